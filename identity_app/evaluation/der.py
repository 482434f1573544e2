"""The diarisation error rate, with overlapping speech scored."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from identity_app.media.rttm import Segment

COLLAR = 0.25  # seconds on each side of a reference boundary that are not scored, as is usual


class SpeakerErrors(NamedTuple):
    """In seconds. Where two people speak at once, each counts."""

    missed: float
    false_alarm: float
    confusion: float
    total: float  # of the reference's speech

    @property
    def rate(self) -> float:
        wrong = self.missed + self.false_alarm + self.confusion
        return wrong / self.total if self.total else float(wrong > 0)

    @staticmethod
    def summed(parts: Iterable["SpeakerErrors"]) -> "SpeakerErrors":
        """Of several recordings, each of which weighs as much as it has speech."""
        return SpeakerErrors(*np.reshape(list(parts), (-1, 4)).sum(0).tolist())


def speaker_errors(
    reference: Sequence[Segment], found: Sequence[Segment], collar: float = COLLAR
) -> SpeakerErrors:
    """For one recording, with the speakers paired in the way that gives the least error."""
    reference = [each for each in reference if each.end > each.start]
    edges = [time for each in reference for time in (each.start, each.end)]
    collars = [Segment("", time - collar, time + collar, "") for time in edges]
    times = np.unique([time for each in (*reference, *found, *collars) for time in (each.start, each.end)])
    seconds = np.diff(times) * ~_speaking(collars, times).any(0)
    true, said = _speaking(reference, times), _speaking(found, times)
    agreed = (true * seconds) @ said.T
    right = agreed[linear_sum_assignment(agreed, maximize=True)].sum()
    n_true, n_said = true.sum(0), said.sum(0)
    both = np.minimum(n_true, n_said) @ seconds
    total = n_true @ seconds
    return SpeakerErrors(*map(float, (total - both, n_said @ seconds - both, both - right, total)))


def _speaking(segments: Sequence[Segment], times: np.ndarray) -> np.ndarray:
    """(speakers, stretches between the times): who speaks in each."""
    row = {speaker: row for row, speaker in enumerate(dict.fromkeys(each.speaker for each in segments))}
    speaking = np.zeros((len(row), max(len(times) - 1, 0)), bool)
    for each in segments:
        speaking[row[each.speaker], slice(*np.searchsorted(times, (each.start, each.end)))] = True
    return speaking
