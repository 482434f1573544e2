"""Who is speaking into a microphone, and who spoke when."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from identity_app.models.embeddings import Templates
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import as_speech_sample
from identity_app.recognition.answers import Answer
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.naming import Naming
from identity_app.scanning.speakers import PAUSE_SECONDS
from identity_app.voice.speech import SAMPLE_RATE, find_speech

STEP = int(0.25 * SAMPLE_RATE)  # new sound between two answers ...
LONGEST_STEP = SAMPLE_RATE  # ... and at most, when catching up
HELD = 10 * SAMPLE_RATE
LEAST = int(1.25 * SAMPLE_RATE)  # speech behind an answer
LATEST = int(1.5 * SAMPLE_RATE)  # speech that is checked for a change of speaker
AFTER_CHANGE = int(0.75 * SAMPLE_RATE)  # how much of that is surely the new speaker's
UNKNOWN_AFTER = int(2.5 * SAMPLE_RATE)  # Before that, no name only means too little speech.
CHANGE_LLR = -np.log(10)
TIMELINE_SECONDS = 30


@dataclass(frozen=True)
class Turn:
    """One person's unbroken speech, in seconds of the stream."""

    start: float
    end: float
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Hearing:
    time: float  # seconds of sound so far
    speaking: bool
    answers: tuple[Answer | None, ...]  # one per recogniser; None in silence, and until it has heard enough
    timelines: tuple[tuple[Turn, ...], ...]  # one per recogniser


class Listener:
    """Follows the turns of a stream of sound, and names each speaker as the evidence adds up.

    Parameters
    ----------
    identity : Identity
    recognisers : sequence of Recogniser, optional
        All hear the same speech. By default, the one in use.
    """

    def __init__(self, identity: Identity, recognisers: Sequence[Recogniser] = ()) -> None:
        self._followers = [
            _Follower(identity, each) for each in recognisers or [identity.recogniser("voice")]
        ]
        self._sound = np.zeros(0, np.float32)
        self._total = self._judged = 0
        self._speaking = False
        self._hearing = self._report()

    def hear(self, sound: np.ndarray) -> Hearing:
        """Take the next piece of sound.

        Parameters
        ----------
        sound : ndarray of shape (samples,)
            Mono float32 at 16 kHz.

        Returns
        -------
        Hearing
            Its `answers` are for the present speaker. Until there is news, it is the same object.
        """
        for start in range(0, len(sound), LONGEST_STEP):
            piece = sound[start : start + LONGEST_STEP]
            self._sound, self._total = np.r_[self._sound, piece][-HELD:], self._total + len(piece)
            if self._total - self._judged >= STEP:
                self._judged = self._total
                self._judge()
                self._hearing = self._report()
        return self._hearing

    def _report(self) -> Hearing:
        return Hearing(
            self._total / SAMPLE_RATE,
            self._speaking,
            tuple(each.answer for each in self._followers),
            tuple(tuple(each.turns) for each in self._followers),
        )

    def _judge(self) -> None:
        spans = find_speech(self._sound)
        pause = PAUSE_SECONDS * SAMPLE_RATE
        self._speaking = bool(len(spans) and len(self._sound) - spans[-1, 1] < pause)
        if not self._speaking:
            for follower in self._followers:
                follower.end_turn()
            return
        # After a pause anyone may be speaking, so what came before it says nothing.
        first = np.flatnonzero(np.r_[True, spans[1:, 0] - spans[:-1, 1] >= pause])[-1]
        places = np.concatenate([np.arange(start, end) for start, end in spans[first:]])
        for follower in self._followers:
            follower.follow(self._sound[places], places + (self._total - len(self._sound)))


class _Follower:
    """What one recogniser makes of the speech."""

    def __init__(self, identity: Identity, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._naming = Naming(identity, recogniser)
        self._since = 0  # the sample before which all speech belongs to earlier turns
        self._open = False  # whether the last turn goes on
        self._heard = 0
        self.turns: deque[Turn] = deque()

    @property
    def answer(self) -> Answer | None:
        answer = self._naming.answer
        return answer if answer and (answer.name or self._heard >= UNKNOWN_AFTER) else None

    def follow(self, speech: np.ndarray, places: np.ndarray) -> None:
        """`places` gives each sample's place in the stream."""
        if self._open and places[0] / SAMPLE_RATE - self.turns[-1].end >= PAUSE_SECONDS:
            self.end_turn()
        speech, places = speech[places >= self._since], places[places >= self._since]
        if not len(speech):
            return
        if self._open and len(speech) >= LATEST + AFTER_CHANGE and self._has_changed(speech):
            change = float(places[-(LATEST + AFTER_CHANGE) // 2]) / SAMPLE_RATE
            self.turns[-1] = replace(self.turns[-1], end=max(change, self.turns[-1].start))
            self.end_turn()
            speech, places = speech[-AFTER_CHANGE:], places[-AFTER_CHANGE:]
            self._since = places[0]
        self._heard = len(speech)
        if len(speech) >= LEAST:
            self._naming.judge(self._naming.scores(self._template(speech)))
        self._extend(places[0] / SAMPLE_RATE, places[-1] / SAMPLE_RATE)

    def end_turn(self) -> None:
        if self._open:
            self._since = int(self.turns[-1].end * SAMPLE_RATE) + 1
        self._open = False
        self._naming.forget()

    def _has_changed(self, speech: np.ndarray) -> bool:
        """Whether the latest speech is someone else's than the rest of the turn."""
        latest = self._template(speech[-LATEST:])
        scores = self._naming.scores(latest)
        support, best = self._naming.support(scores), scores.llr.max(initial=-np.inf)
        if support == best >= scores.threshold:
            return False
        earlier = self._template(speech[:-LATEST])
        if best >= scores.threshold:
            before = self._naming.scores(earlier)
            if (before.llr_of(scores.best) or 0) < 0:
                return True
        same = self._recogniser.llr(earlier, latest).item()
        # A name goes as soon as the evidence turns against it. A nameless turn needs more, as
        # cutting it by mistake throws away the speech that would have earned one.
        return same < CHANGE_LLR if self._naming.person is None else same + support < 0

    def _extend(self, start: float, end: float) -> None:
        name = self._naming.answer.name if self._naming.answer else None
        if self._open:
            last = self.turns[-1]
            if last.name in (None, name):  # A name covers the speech that earned it.
                self.turns.pop()
                if name and not last.name and start - last.start > PAUSE_SECONDS:
                    self.turns.append(replace(last, end=start))
                else:
                    start = last.start
            else:
                start = last.end
        self.turns.append(Turn(float(start), float(max(start, end)), name))
        self._open = True
        while self.turns[0].end < end - TIMELINE_SECONDS:
            self.turns.popleft()

    def _template(self, speech: np.ndarray) -> Templates:
        return self._recogniser.templates(self._recogniser.embed([as_speech_sample(speech)]))
