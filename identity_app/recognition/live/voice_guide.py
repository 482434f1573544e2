"""Taking enough of one person's speech from a microphone."""

from dataclasses import dataclass, replace

import numpy as np

from identity_app.models.recogniser import Recogniser
from identity_app.scanning.appearance import Detection
from identity_app.scanning.speakers import voices_in
from identity_app.voice.speech import SAMPLE_RATE, speech_seconds

PASSAGE = (
    "Early on a bright June morning, we took the old ferry across the bay. Huge waves shook the deck, "
    "and a few noisy gulls chased us all the way. On the far shore we found a quiet café, "
    "where we enjoyed fresh bread, orange juice and a view of the hills."
)
WANTED_SECONDS, LEAST_SECONDS = 12.0, 3.0  # of speech
STEP = SAMPLE_RATE // 5
BLOCK = 8 * SAMPLE_RATE  # A block without speech is dropped, so waiting takes no memory.


@dataclass(frozen=True)
class Recorded:
    seconds: float  # of speech
    blocks: tuple[np.ndarray, ...]

    @property
    def share(self) -> float:
        return min(self.seconds / WANTED_SECONDS, 1)

    @property
    def usable(self) -> bool:
        return self.seconds >= LEAST_SECONDS

    @property
    def done(self) -> bool:
        return self.seconds >= WANTED_SECONDS

    def appearances(self, recogniser: Recogniser) -> list[Detection]:
        """The voice that speaks most, if there is enough speech."""
        voices = voices_in(lambda: [[np.concatenate(self.blocks)[None]]], recogniser) if self.usable else []
        if len(voices) < 2:
            return voices
        main = max(voices, key=lambda voice: voice.seconds)
        crowd = f"There seem to be {len(voices)} voices. The one that speaks most was taken."
        return [replace(main, advice=(*main.advice, crowd))]


class VoiceGuide:
    def __init__(self) -> None:
        self._blocks: list[np.ndarray] = []
        self._in_blocks = 0.0  # seconds of speech
        self._tail = np.zeros(0, np.float32)
        self._measured = 0
        self._recorded = Recorded(0.0, ())

    def hear(self, sound: np.ndarray) -> Recorded:
        """Take the next piece of 16 kHz mono sound."""
        if self._recorded.done:
            return self._recorded
        self._tail = np.r_[self._tail, sound]
        if len(self._tail) - self._measured >= STEP:
            seconds = speech_seconds(self._tail)
            self._recorded = Recorded(self._in_blocks + seconds, (*self._blocks, self._tail))
            if len(self._tail) >= BLOCK:
                self._blocks += [self._tail] if seconds else []
                self._in_blocks, self._tail = self._in_blocks + seconds, self._tail[:0]
            self._measured = len(self._tail)
        return self._recorded
