"""What the stream makes of the face, of the voice, and of both."""

from collections.abc import Sequence

from identity_app.gui import icons
from identity_app.gui.capture.indicators import LevelMeter
from identity_app.gui.live.stream import Stream
from identity_app.gui.live.timeline import RecentTurns
from identity_app.gui.live.who import Who, headline
from identity_app.gui.portraits import Portraits
from identity_app.gui.widgets.basics import Card, Elided, label, row
from identity_app.recognition.answers import Answer, Reason
from identity_app.words import percent

NEARER = 1.25  # how much larger another face must be to take over its card


class _SecondOpinion(Elided):
    def __init__(self) -> None:
        super().__init__("", "small")

    def show_answers(self, recognisers: list[str], answers: Sequence[Answer | None]) -> None:
        self.setVisible(len(recognisers) > 1)
        says = "…"
        if answer := answers[1] if answers[1:] else None:
            says = headline(answer) + (
                f", {percent(answer.candidates[0].probability)}" if answer.name else ""
            )
        self.setText(f"By {recognisers[-1]}: {says}")


class FaceCard(Card):
    """For the nearest face."""

    def __init__(self, stream: Stream, portraits: Portraits) -> None:
        self._who = Who(portraits, "Nearest face", icons.OF_KIND["face"])
        self._second, self._count = _SecondOpinion(), label("", "small")
        super().__init__("Face", self._who, self._second)
        self.header.addWidget(self._count)
        self._stream, self._track = stream, 0
        self._shown: object = None
        stream.watched.connect(self._show)
        self._show()

    def _show(self) -> None:
        sightings, recognisers = self._stream.scene.sightings, self._stream.recognisers("face")
        answers: tuple[Answer | None, ...] = ()
        if sightings:
            nearest = max(
                sightings, key=lambda each: each.box[3] * (NEARER if each.track == self._track else 1)
            )
            self._track, answers = nearest.track, nearest.answers
        before, self._shown = self._shown, (len(sightings), answers, recognisers)
        if self._shown == before:
            return
        if answers and answers[0]:
            self._who.show_answer(answers[0])
        else:
            self._who.show_nobody("Looking…" if sightings else "No face")
        self._second.show_answers(recognisers, answers)
        self._count.setText(f"nearest of {len(sightings)}" if len(sightings) > 1 else "")


class VoiceCard(Card):
    def __init__(self, stream: Stream, portraits: Portraits) -> None:
        self._who, self._second = Who(portraits, "Speaker", icons.OF_KIND["voice"]), _SecondOpinion()
        self._meter, self._timeline = LevelMeter(), RecentTurns()
        self._meter.setFixedWidth(120)
        top = row(self._who, self._meter, spacing=16)
        top.setStretch(0, 1)
        super().__init__("", top, self._timeline, self._second)
        self._stream = stream
        stream.heard.connect(self._meter.show_sound)
        stream.listened.connect(self._show)
        self._show()

    def _show(self) -> None:
        hearing = self._stream.scene.hearing
        if hearing is None:
            self._meter.reset()
            self._who.show_nobody("Not listening")
        elif answer := hearing.answers[0]:
            self._who.show_answer(answer)
        else:
            self._who.show_nobody("Listening…" if hearing.speaking else "Silence")
        self._second.show_answers(self._stream.recognisers("voice"), hearing.answers if hearing else ())
        if hearing or not self._stream.file:  # A file's last turns stay when it ends.
            self._timeline.show_hearing(hearing)


class VerdictCard(Card):
    def __init__(self, stream: Stream, portraits: Portraits) -> None:
        self._who = Who(portraits, "Face and voice together", icons.OF_KIND["both"])
        super().__init__("Face and voice", self._who)
        stream.fused.connect(self._show)
        self._show(None)

    def _show(self, answer: Answer | None) -> None:
        if answer is None:
            self._who.show_nobody("No verdict", "It takes one face and a voice")
        elif answer.reason is Reason.DISAGREE:
            self._who.show_answer(answer, "They seem to be two people", "They disagree")
        else:
            self._who.show_answer(answer, unnamed="Not sure" if answer.message else "Unknown")
