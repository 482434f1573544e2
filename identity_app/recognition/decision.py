"""A probe's evidence against a gallery, and whom the decision rule names on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from identity_app.models.calibration import Calibration
from identity_app.models.threshold import least_odds, prior_against, threshold
from identity_app.plda.evidence import log_sum_exp


@dataclass(frozen=True, eq=False)
class Scores:
    """Of one probe. For several, each array has a last axis of probes."""

    people: np.ndarray  # ids, ascending
    llr: np.ndarray  # of each of them
    threshold: np.ndarray  # the LLR that a name needs
    prior_against: np.ndarray  # the log odds of "someone else" against any one member
    least_odds: float  # the posterior odds that a name needs

    @staticmethod
    def of(
        people: np.ndarray, llr: np.ndarray, calibration: Calibration, strictness: float, size: ArrayLike = 1
    ) -> "Scores":
        """`size` is each probe's effective gallery size."""
        size = np.broadcast_to(size, llr.shape[1:])
        bar, prior = threshold(calibration, strictness, size), prior_against(calibration, size)
        return Scores(people, llr, bar, prior, least_odds(strictness))

    def __getitem__(self, probe: int) -> "Scores":
        bar, prior = self.threshold[probe], self.prior_against[probe]
        return replace(self, llr=self.llr[:, probe], threshold=bar, prior_against=prior)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each person's, and last that of someone else."""
        joint = np.concatenate([self.llr, [self.prior_against]], dtype=float)
        return np.exp(joint - log_sum_exp(joint.copy()))

    @property
    def named(self) -> np.ndarray:
        """Whether the best candidate gets the name."""
        best = self.probabilities[:-1].max(0, initial=0)
        return (self.llr.max(0, initial=-np.inf) >= self.threshold) & (best >= self.least_odds * (1 - best))

    @property
    def best(self) -> np.ndarray:
        """The best candidate's id."""
        return self.people[self.llr.argmax(0)]

    def llr_of(self, person: ArrayLike | None) -> float | None:
        """None if they are not among the people."""
        return next(iter(self.llr[self.people == person].tolist()), None)


def summed(parts: Sequence[Scores]) -> Scores:
    """A face and a voice are independent, so their LLRs add. Someone not enrolled by one gets 0 from it."""
    people = np.unique(np.concatenate([part.people for part in parts]))
    llr = np.zeros(len(people))
    for part in parts:
        llr[np.searchsorted(people, part.people)] += part.llr
    bar, prior = np.max([(part.threshold, part.prior_against) for part in parts], axis=0)
    return Scores(people, llr, bar, prior, parts[0].least_odds)
