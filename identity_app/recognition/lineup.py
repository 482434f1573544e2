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
# These were chosen on held-out people. Where high scores are rare, very high ones are rarer still, so
# fewer than `FEW_RIVALS` count for less again.
FEW_RIVALS, LEAST_DISCOUNT = 6, 1 / 3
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
        self._first = codes[np.unique(owners, return_index=True)[1]]
        self._around: dict[int, float] = {}
        some = np.arange(0, len(templates), len(templates) // MOST_COMPARED + 1)
        pairs = recogniser.llr(templates[some], recogniser.templates(self._first[some]))
        each = recogniser.calibration.likeness(pairs[~np.eye(len(some), dtype=bool)])
        self._around_anyone = each.sum() / max(len(each), 1) * (len(templates) - 1)

    def meet(self, probes: Templates, strangers_per_hundred: float) -> Met:
        llr = self._against(probes)
        people, likeness = len(llr), self._likeness(llr)
        discount = np.sqrt(people * likeness / min(people, FEW_RIVALS)).clip(LEAST_DISCOUNT, 1)
        # Never fewer than one: the best may be the only member who shares the probe's camera.
        rivals = np.maximum(people * likeness * discount, 1)
        odds_against = np.log(1 + (people - 1) * likeness / CURVE_LIKENESS)
        threshold = self._recogniser.calibration.threshold(strangers_per_hundred / 100 / rivals)
        # Never so low that "someone else" would be the likelier answer.
        return Met(llr, np.maximum(threshold, odds_against), np.log(people) - odds_against)

    def _likeness(self, llr: np.ndarray) -> np.ndarray:
        """For each probe: half from its own scores, half from the members', and the usual 1 as a prior."""
        each = self._recogniser.calibration.likeness(llr)
        # A few who share a camera vanish in the mean of a large gallery, but not among the best's own scores.
        around_best = np.array([self._around_member(member) for member in llr.argmax(0).tolist()])
        members = (around_best + self._around_anyone) / 2
        likeness = (1 + each.sum(0) - each.max(0) + members) / (2 * len(llr) - 1)
        # A margin stands for strangers that the recogniser's own people, likely its members, do not show.
        return np.maximum(likeness, 1) if self._recogniser.margin else likeness

    def _around_member(self, member: int) -> float:
        """The summed likeness of all the others to one."""
        if member not in self._around:
            llr = self._against(self._recogniser.templates(self._first[[member]]))
            self._around[member] = self._recogniser.calibration.likeness(np.delete(llr, member)).sum()
        return self._around[member]
