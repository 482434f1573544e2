"""A recogniser: front-end, back-end and calibration. Samples in, calibrated likelihood ratios out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from identity_app.gallery import Kind
from identity_app.models import model_file
from identity_app.models.back_end import BackEnd
from identity_app.models.calibration import COHORT_CONDITIONS, Calibration, cohort_conditions
from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.registry import FrontEnd
from identity_app.models.samples import measures
from identity_app.models.threshold import threshold
from identity_app.plda.evidence import pool


@dataclass(frozen=True, eq=False)
class Recogniser:
    kind: Kind
    description: str
    front_end: FrontEnd
    back_end: BackEnd
    calibration: Calibration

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

    def embed(self, samples: Sequence[np.ndarray]) -> Embeddings:
        return self.embeddings(self.front_end.embed(samples), measures(self.kind, samples))

    def embeddings(self, vectors: np.ndarray, quality: np.ndarray) -> Embeddings:
        """Of samples with these front-end vectors and `samples.measures`."""
        return self.embeddings_of_reduced(self.back_end.reduce(vectors), quality)

    def embeddings_of_reduced(self, reduced: np.ndarray, quality: np.ndarray) -> Embeddings:
        cohort = cohort_conditions(self._against_cohort(self.back_end.scorer.evidence(reduced)))
        return Embeddings(*(each.astype(np.float32) for each in (reduced, cohort, quality)))

    @property
    def packed_size(self) -> int:
        """The bytes of one packed embedding. The curve's last condition, the count, is no part of it."""
        assert self.calibration.curve
        return 4 * (self.calibration.cohort.shape[1] + len(self.calibration.curve.centre) - 1)

    def unpacked(self, packed: Iterable[bytes]) -> Embeddings:
        rows = np.frombuffer(b"".join(packed), "<f4").reshape(-1, self.packed_size // 4)
        return Embeddings(*np.hsplit(rows, np.cumsum([self.calibration.cohort.shape[1], COHORT_CONDITIONS])))

    def templates(self, embeddings: Embeddings, groups: np.ndarray | None = None) -> Templates:
        """Pool the embeddings of each of `np.unique(groups)`; by default each stands alone.

        Near-duplicates share the weight of one sample between them.
        """
        evidence = self.back_end.scorer.evidence(embeddings.vectors)
        if groups is None:
            return Templates(evidence, embeddings.cohort, embeddings.quality, np.ones(len(evidence), "f4"))
        weights = _independence(embeddings.vectors, groups, self.back_end.spread)
        count = pool(weights, groups)
        cohort, quality = (
            pool(each, groups, weights) / count[:, None] for each in (embeddings.cohort, embeddings.quality)
        )
        return Templates(pool(evidence, groups, weights), cohort, quality, count)

    def template(self, embeddings: Embeddings) -> Templates:
        """Pool embeddings that are all of one person."""
        return self.templates(embeddings, np.zeros(len(embeddings), int))

    def against(self, enrolled: Templates) -> Callable[[Templates], np.ndarray]:
        """Prepare `enrolled`. The result gives calibrated LLRs, (enrolled, probes)."""
        assert self.calibration.curve
        score = self.back_end.scorer.against(enrolled.evidence, np.float32)
        calibrate = self.calibration.curve.against(enrolled)
        return lambda probes: calibrate(score(probes.evidence), probes)

    def llr(self, enrolled: Templates, probes: Templates) -> np.ndarray:
        return self.against(enrolled)(probes)

    def threshold(self, strictness: float, size: float = 1) -> float:
        """The LLR that a name needs, as `models.threshold` has it."""
        return float(threshold(self.calibration, strictness, size))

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
