"""From a model's scores to log-likelihood ratios that mean what they say."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from identity_app.models.embeddings import Templates

COHORT_CONDITIONS = 3
LEAST_SCALE = 0.25  # as a share of the usual one, so that a higher score is always better
PAST_KNEE = 0.2  # the share of evidence against that still counts beyond the knee
RAREST_HEEDED = 0.01  # so that one pair of twins does not make a whole gallery alike


@dataclass(frozen=True, eq=False)
class Curve:
    """llr = scale · score + offset + (gain · score − discount) · the cosine of the two settings − doubt.

    Each side adds to the scale and the offset, linearly in its conditions. A shared setting raises the score,
    and leaves less room above it, so what lies above counts for more. Two samples that are both unlike any in
    training look alike too. The doubt is the geometric mean of each side's, so none if one side is familiar.
    """

    centre: np.ndarray
    deviation: np.ndarray
    weights: np.ndarray  # (terms, 2 or 3): for scale, for offset, and for doubt
    knee: float  # Now and then a person is unlike themselves, so LLRs below this are overstated.
    discount: float = 0.0
    gain: float = 0.0
    usual_sharing: float | None = None  # If given, the cosine counts only as far as it exceeds this.

    def against(self, enrolled: Templates) -> Callable[[np.ndarray, Templates], np.ndarray]:
        """What calibrates the scores (enrolled, probes) of any probes."""
        scale, offset, *doubt = self._shares(enrolled)[..., None]

        def calibrate(scores: np.ndarray, probes: Templates) -> np.ndarray:
            probe_scale, probe_offset, *probe_doubt = self._shares(probes)
            llr = (scale + probe_scale) * scores + (offset + probe_offset)
            if self.discount:
                cosine = sharing(enrolled, probes)
                shared = cosine if self.usual_sharing is None else np.maximum(cosine - self.usual_sharing, 0)
                llr += (self.gain * scores - self.discount) * shared
            if doubt:
                llr -= np.sqrt(doubt[0].clip(0)) * np.sqrt(probe_doubt[0].clip(0))
            return bent(llr, self.knee)

        return calibrate

    def _shares(self, side: Templates) -> np.ndarray:
        shares = (terms(side.conditions, self.centre, self.deviation) @ self.weights).T
        shares[0] = np.maximum(shares[0], LEAST_SCALE * abs(self.weights[0, 0]))
        return shares


@dataclass(frozen=True, eq=False)
class Calibration:
    cohort: np.ndarray  # reduced vectors of other people
    curve: Curve | None = None  # None while it is being fitted
    false_rates: tuple[float, ...] = (1.0,)  # falling: the share of strangers who score above ...
    thresholds: tuple[float, ...] = (0.0,)  # ... each of these LLRs
    margin: float = 0.0  # how much higher strangers scored under the camera or microphone that it learnt

    def tail(self, false_rate: ArrayLike) -> np.ndarray:
        """The LLR that this share of comparisons with a stranger exceeds."""
        rarity, known = -np.log(false_rate), -np.log(self.false_rates)
        # Past the measured tail, one nat per factor e, the most that calibrated ratios can need.
        return self.margin + np.interp(rarity, known, self.thresholds) + np.maximum(rarity - known[-1], 0)

    def likeness(self, llr: np.ndarray) -> np.ndarray:
        """As how many usual strangers someone counts who scores each LLR: one over the share who reach it.

        It is 0 below the measured tail, and scaled to a mean of 1 over the usual strangers.
        """
        rarest = max(RAREST_HEEDED, self.false_rates[-1])
        rate = np.exp(np.interp(llr - self.margin, self.thresholds, np.log(self.false_rates), left=np.inf))
        return 1 / np.maximum(rate, rarest) / (1 + np.log(self.false_rates[0] / rarest))


def sharing(enrolled: Templates, probes: Templates) -> np.ndarray:
    """(enrolled, probes): the mean cosine between the settings of their samples."""
    if enrolled.setting is None or probes.setting is None:
        return np.zeros((len(enrolled), len(probes)), np.float32)
    return enrolled.setting @ probes.setting.T


def bent(llr: np.ndarray, knee: float) -> np.ndarray:
    return np.maximum(llr, PAST_KNEE * llr + (1 - PAST_KNEE) * knee)


def terms(conditions: np.ndarray, centre: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    # Clipped, because little is known beyond the conditions that were common in training.
    standard = np.clip((conditions - centre) / deviation, -2.5, 2.5)
    return np.c_[np.ones(len(standard)), standard].astype(np.float32)


def cohort_conditions(scores: np.ndarray) -> np.ndarray:
    """From scores (cohort, samples): the mean and spread of each sample's best twentieth, and its mean."""
    nearest = np.sort(scores, axis=0)[-max(len(scores) // 20, 2) :]
    return np.c_[nearest.mean(0), nearest.std(0), scores.mean(0)]
