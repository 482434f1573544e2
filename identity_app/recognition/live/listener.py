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
from identity_app.scanning import windows
from identity_app.scanning.diarisation import apart, caution, diarised
from identity_app.scanning.windows import PAUSE_SECONDS, Windows, window_vectors
from identity_app.voice.speech import SAMPLE_RATE, find_speech

STEP = int(0.25 * SAMPLE_RATE)  # new sound between two answers ...
LONGEST_STEP = SAMPLE_RATE  # ... and at most, when catching up
HELD = 10 * SAMPLE_RATE
LEAST = int(1.25 * SAMPLE_RATE)  # speech behind an answer
LATEST = windows.STEPS * windows.STEP  # speech that is checked for a change of speaker
AFTER_CHANGE = LATEST // 2  # how much of that is surely the new speaker's
GROWTH = (
    1.15  # A turn is judged again when it is this many times as long: much the same speech says the same.
)
UNKNOWN_AFTER = int(2.5 * SAMPLE_RATE)  # Before that, no name only means too little speech.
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
        self._windows: deque[Windows] = deque(maxlen=HELD // windows.STEP)  # of this turn
        self._judged: deque[tuple[int, Templates]] = deque(maxlen=HELD // STEP)  # the turn, up to each place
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
        if (change := self._change(speech, places)) is not None:
            ended = max(float(places[change]) / SAMPLE_RATE, self.turns[-1].start)
            self.turns[-1] = replace(self.turns[-1], end=ended)
            self.end_turn()
            # The change is known only to within a step.
            speech, places = speech[change + windows.STEP :], places[change + windows.STEP :]
            self._since = places[0]
        self._heard = len(speech)
        judged = np.searchsorted(places, self._judged[-1][0]) if self._judged else 0
        if len(speech) >= max(LEAST, GROWTH * judged):
            self._judged.append((places[-1], self._template(speech)))
            self._naming.judge(self._naming.scores(self._judged[-1][1]))
        self._extend(places[0] / SAMPLE_RATE, places[-1] / SAMPLE_RATE)

    def end_turn(self) -> None:
        if self._open:
            self._since = int(self.turns[-1].end * SAMPLE_RATE) + 1
        self._open = False
        self._naming.forget()
        self._windows.clear()
        self._judged.clear()

    def _change(self, speech: np.ndarray, places: np.ndarray) -> int | None:
        """The sample of the speech from which it is someone else's, if it is."""
        if not self._open or len(speech) < LATEST:
            return None
        if (change := self._diarised_change(speech, places)) is not None:
            return change
        return len(speech) - AFTER_CHANGE - windows.STEP if self._is_refuted(speech, places) else None

    def _diarised_change(self, speech: np.ndarray, places: np.ndarray) -> int | None:
        """By the rule that tells a file's speakers apart."""
        middle = places[-LATEST // 2]
        if (
            self._windows
            and np.count_nonzero((places > self._windows[-1].steps[0, 0]) & (places <= middle)) < STEP
        ):
            return None
        vector = window_vectors(speech[-LATEST:], np.array([[0, LATEST]]), self._recogniser)
        self._windows.append(Windows(np.array([[middle, middle + windows.STEP]]), np.ones(1), vector))
        heard = Windows.joined(self._windows)
        found = diarised([heard])
        if not len(others := np.flatnonzero(found.speaker != found.speaker[-1])):
            return None
        change = int(np.searchsorted(places, heard.steps[others[-1] + 1, 0]))
        if not (earlier := self._until(places[change])):
            return None
        voices = Templates.joined([earlier, self._template(speech[change:])])
        both = found.tallies[found.speaker[[others[-1], -1]]]
        return change if apart(both, voices, self._recogniser)[0, 1] > 0 else None

    def _is_refuted(self, speech: np.ndarray, places: np.ndarray) -> bool:
        """Whether the latest speech is another member's, or speaks against the name. That may show sooner."""
        if not (earlier := self._until(places[-AFTER_CHANGE - STEP])):
            return False
        latest = self._template(speech[-LATEST:])
        scores = self._naming.scores(latest)
        support, best = self._naming.support(scores), scores.llr.max(initial=-np.inf)
        if best >= scores.threshold:
            return bool(support < best and (self._naming.scores(earlier).llr_of(scores.best) or 0) < 0)
        if self._naming.person is None:
            return False
        earlier = self._until(places[-LATEST]) or earlier
        allowance = 2 * caution(self._recogniser, earlier)  # for each of the two LLRs
        return self._recogniser.llr(earlier, latest).item() + support < -allowance

    def _until(self, place: int) -> Templates | None:
        """The most of this turn that was judged before the place."""
        return next((template for end, template in reversed(self._judged) if end <= place), None)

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
