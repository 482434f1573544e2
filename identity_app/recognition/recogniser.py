"""A recogniser: front-end, back-end and calibration. Samples in, calibrated likelihood ratios out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from identity_app.gallery import Kind
from identity_app.plda.evidence import pool
from identity_app.recognition import model_file
from identity_app.recognition.back_end import BackEnd
from identity_app.recognition.calibration import Calibration, Templates, cohort_conditions
from identity_app.recognition.samples import measures


class FrontEnd(Protocol):
    def embed(self, samples: Sequence[np.ndarray], /) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Recogniser:
    kind: Kind
    description: str
    front_end: FrontEnd
    back_end: BackEnd
    calibration: Calibration
    margin: float = 0.0  # taken off every LLR: how alike strangers look where it was adapted

    @staticmethod
    def load(path: Path) -> "Recogniser":
        recogniser, fingerprint = model_file.load(path, Recogniser)
        vars(recogniser)["fingerprint"] = fingerprint
        return recogniser

    def save(self, path: Path) -> None:
        model_file.save(self, path)

    @cached_property
    def fingerprint(self) -> str:
        return model_file.fingerprint(self)

    def encode(self, samples: Sequence[np.ndarray]) -> np.ndarray:
        """One float32 *code* per sample: all that is needed to compare it, and what the gallery caches."""
        return self.codes(self.front_end.embed(samples), measures(self.kind, samples))

    def codes(self, vectors: np.ndarray, quality: np.ndarray) -> np.ndarray:
        """The codes of samples with these front-end vectors and `samples.measures`."""
        return self.codes_of_reduced(self.back_end.reduce(vectors), quality)

    def codes_of_reduced(self, reduced: np.ndarray, quality: np.ndarray) -> np.ndarray:
        cohort = cohort_conditions(self._against_cohort(self.back_end.scorer.evidence(reduced)))
        return np.hstack([reduced, cohort, quality], dtype=np.float32)

    @property
    def code_size(self) -> int:
        assert self.calibration.curve
        return self.calibration.cohort.shape[1] + len(self.calibration.curve.centre) - 1

    def templates(self, codes: np.ndarray, groups: np.ndarray | None = None) -> Templates:
        """Pool the codes of each of `np.unique(groups)`; by default each stands alone.

        Near-duplicates share the weight of one sample between them.
        """
        reduced, conditions = np.hsplit(codes, [self.calibration.cohort.shape[1]])
        evidence = self.back_end.scorer.evidence(reduced)
        count = np.ones((len(codes), 1), np.float32)
        if groups is not None:
            weights = _independence(reduced, groups, self.back_end.spread)
            count = pool(weights, groups)[:, None]
            evidence = pool(evidence, groups, weights)
            conditions = pool(conditions, groups, weights) / count
        return Templates(evidence, np.c_[conditions, np.log(count)])

    def template(self, codes: np.ndarray) -> Templates:
        """Pool codes that are all of one person."""
        return self.templates(codes, np.zeros(len(codes), int))

    def against(self, enrolled: Templates) -> Callable[[Templates], np.ndarray]:
        """Prepare `enrolled`. The result gives calibrated LLRs, (enrolled, probes)."""
        assert self.calibration.curve
        score = self.back_end.scorer.against(enrolled.evidence, np.float32)
        calibrate = self.calibration.curve.against(enrolled)
        return lambda probes: calibrate(score(probes.evidence), probes) - self.margin

    def llr(self, enrolled: Templates, probes: Templates) -> np.ndarray:
        return self.against(enrolled)(probes)

    def threshold(self, strangers_per_hundred: float, people: int = 1) -> float:
        """The LLR that a name needs, for no more strangers than that to get one among so many people.

        Never so low that "someone else" would be the likelier answer. A `Lineup` knows better.
        """
        return float(max(self.calibration.threshold(strangers_per_hundred / 100 / people), np.log(people)))

    @cached_property
    def _against_cohort(self) -> Callable[[np.ndarray], np.ndarray]:
        scorer = self.back_end.scorer
        return scorer.against(scorer.evidence(self.calibration.cohort), np.float32)


def _independence(reduced: np.ndarray, groups: np.ndarray, spread: float) -> np.ndarray:
    """Each sample's weight: one over the summed correlation of its noise with that of its group.

    Two samples whose noise has correlation ρ lie (1 − ρ) · `spread` apart. The cube leaves near-copies
    to share one weight, and spares samples that are merely from one sitting.
    """
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    weights = np.ones(len(reduced), np.float32)
    for size in np.unique(sizes[sizes > 1]):
        members = order[starts[sizes == size, None] + np.arange(size)]
        vectors = reduced[members] - reduced[members[:, :1]]
        lengths = np.einsum("gnd,gnd->gn", vectors, vectors)
        distances = lengths[:, :, None] + lengths[:, None] - 2 * vectors @ vectors.transpose(0, 2, 1)
        weights[members] = 1 / (np.clip(1 - distances / spread, 0, 1) ** 3).sum(2)
    return weights
