"""Enrolled people, as a probe meets them: score normalisation against the gallery.

Calibration knows how strangers score in the usual setting. A gallery shows how they score in this one, as
its members are strangers to each other, and all but one of them to any probe. Where they look alike, each
counts as several rivals and a name needs more. Where they do not, twenty may count as one.
"""

from typing import NamedTuple

import numpy as np

from identity_app.recognition.calibration import Templates
from identity_app.recognition.recogniser import Recogniser

MOST_COMPARED = 200  # members, with each other
# Both were chosen on held-out people.
LEAST_DISCOUNT = 1 / 3  # Where high scores are rare, very high ones are rarer still.
CURVE_LIKENESS = 0.5  # that of the strangers for whom the calibrated LLRs hold as they are


class Met(NamedTuple):
    llr: np.ndarray  # (people, probes)
    threshold: np.ndarray  # the LLR that each probe needs for a name
    lift: np.ndarray  # on each probe's log odds of being a member, as against someone else


class Lineup:
    def __init__(self, recogniser: Recogniser, codes: np.ndarray, owners: np.ndarray) -> None:
        """One row for each of `np.unique(owners)`."""
        self._recogniser, templates = recogniser, recogniser.templates(codes, owners)
        self._against = recogniser.against(templates)
        some = np.arange(0, len(templates), len(templates) // MOST_COMPARED + 1)
        samples = recogniser.templates(codes[np.unique(owners, return_index=True)[1][some]])
        pairs = recogniser.llr(templates[some], samples)[~np.eye(len(some), dtype=bool)]
        self._own_likeness = recogniser.calibration.likeness(pairs).sum() / max(len(pairs), 1)

    def meet(self, probes: Templates, strangers_per_hundred: float) -> Met:
        llr = self._against(probes)
        people, likeness = len(llr), self._likeness(llr)
        # Never fewer than one: the best may be the only member who shares the probe's camera.
        rivals = np.maximum(people * likeness * np.sqrt(likeness).clip(LEAST_DISCOUNT, 1), 1)
        odds_against = np.log(1 + (people - 1) * likeness / CURVE_LIKENESS)
        threshold = self._recogniser.calibration.threshold(strangers_per_hundred / 100 / rivals)
        # Never so low that "someone else" would be the likelier answer.
        return Met(llr, np.maximum(threshold, odds_against), np.log(people) - odds_against)

    def _likeness(self, llr: np.ndarray) -> np.ndarray:
        """For each probe. Its own scores and the gallery's count alike, and the usual 1 as one more."""
        each, others = self._recogniser.calibration.likeness(llr), len(llr) - 1
        likeness = (1 + each.sum(0) - each.max(0) + others * self._own_likeness) / (1 + 2 * others)
        # A margin stands for strangers that the recogniser's own people, likely its members, do not show.
        return np.maximum(likeness, 1) if self._recogniser.margin else likeness
