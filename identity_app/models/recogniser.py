"""A recogniser: front-end, back-end and calibration. Samples in, calibrated likelihood ratios out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from identity_app.gallery import Kind
from identity_app.models import model_file
from identity_app.models.back_end import BackEnd
from identity_app.models.calibration import COHORT_CONDITIONS, Calibration, cohort_conditions
from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.guard import Compared, Guard
from identity_app.models.registry import FrontEnd
from identity_app.models.samples import measures
from identity_app.models.threshold import threshold
from identity_app.plda.evidence import pool

PAIRS_AT_ONCE = 1_000_000  # of one person's samples. All pairs of 10,000 would take a gigabyte.


@dataclass(frozen=True, eq=False)
class Fallback:
    """For a pair of which either side lacks something, such as the treble of speech.

    Its back-end takes columns of the front-end's vectors that are blind to that in every sample.
    Its LLRs meet the same thresholds as the others, so its calibration needs no tail.
    """

    back_end: BackEnd
    calibration: Calibration
    measure: int  # A sample needs it if this one of its `samples.measures` ...
    least: float  # ... is below this.


@dataclass(frozen=True, eq=False)
class Recogniser:
    kind: Kind
    description: str
    front_end: FrontEnd
    back_end: BackEnd
    calibration: Calibration
    fallback: Fallback | None = None
    guard: Guard | None = None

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
        vectors, quality = self.front_end.embed(samples), measures(self.kind, samples)
        if not self.guard:
            return self.embeddings(vectors, quality)
        vectors, setting = self.guard.inspect(samples, vectors)
        return replace(self.embeddings(vectors, quality), setting=setting)

    def advice(self, embeddings: Embeddings) -> list[str]:
        """What embedding showed to be wrong with these samples of one person."""
        return self.guard.advice(embeddings.setting) if self.guard and embeddings.setting is not None else []

    def embeddings(self, vectors: np.ndarray, quality: np.ndarray) -> Embeddings:
        """Of samples with these front-end vectors and `samples.measures`. No guard sees them."""
        back_end = self.back_end
        setting = back_end.setting(vectors) if back_end.setting else None
        own = self.embeddings_of_reduced(
            back_end.reduce(vectors), back_end.quality(vectors, quality), setting
        )
        if not self.fallback:
            return own
        suited = (quality[:, [self.fallback.measure]] >= self.fallback.least).astype(np.float32)
        return replace(own, suited=suited, fallback=self.fallen_back.embeddings(vectors, quality))

    def embeddings_of_reduced(
        self, reduced: np.ndarray, quality: np.ndarray, setting: np.ndarray | None = None
    ) -> Embeddings:
        cohort = np.zeros((len(reduced), COHORT_CONDITIONS))
        if len(self.calibration.cohort):
            cohort = cohort_conditions(self._against_cohort(self.back_end.scorer.evidence(reduced)))
        return Embeddings(reduced.astype("f4"), cohort.astype("f4"), quality.astype("f4"), setting)

    @cached_property
    def fallen_back(self) -> "Recogniser":
        """The fallback, as a recogniser of its own."""
        assert self.fallback
        return replace(
            self, back_end=self.fallback.back_end, calibration=self.fallback.calibration, fallback=None
        )

    @property
    def packed_size(self) -> int:
        """The bytes of one packed embedding."""
        return 4 * sum(self._widths())

    def unpacked(self, packed: Iterable[bytes]) -> Embeddings:
        rows = np.frombuffer(b"".join(packed), "<f4").reshape(-1, self.packed_size // 4)
        return self._from_columns(iter(np.hsplit(rows, np.cumsum(self._widths()))))

    def _widths(self) -> list[int]:
        assert self.calibration.curve
        # The curve's last condition, the count, is no part of an embedding.
        quality = len(self.calibration.curve.centre) - COHORT_CONDITIONS - 1
        setting = [self._setting_size] if self._setting_size else []
        fallback = [1, *self.fallen_back._widths()] if self.fallback else []
        return [self.calibration.cohort.shape[1], COHORT_CONDITIONS, quality, *setting, *fallback]

    @property
    def _setting_size(self) -> int:
        if self.guard:
            return self.guard.size
        return len(self.back_end.setting.mean) if self.back_end.setting else 0

    def _from_columns(self, rest: Iterator[np.ndarray]) -> Embeddings:
        own = Embeddings(next(rest), next(rest), next(rest), next(rest) if self._setting_size else None)
        if not self.fallback:
            return own
        return replace(own, suited=next(rest), fallback=self.fallen_back._from_columns(rest))

    def templates(self, embeddings: Embeddings, groups: np.ndarray | None = None) -> Templates:
        """Pool the embeddings of each of `np.unique(groups)`; by default each stands alone.

        Near-duplicates share the weight of one sample between them.
        """
        if embeddings.suited is None or embeddings.fallback is None:
            return self._pooled(embeddings, groups)
        suited, fallback = (
            embeddings.suited[:, 0] > 0,
            self.fallen_back.templates(embeddings.fallback, groups),
        )
        if groups is not None:
            group = np.unique(groups, return_inverse=True)[1]
            any_suited = np.bincount(group, suited) > 0
            if not (kept := suited == any_suited[group]).all():
                embeddings, groups = embeddings[kept], groups[kept]
            suited = any_suited
        return replace(self._pooled(embeddings, groups), suited=suited, fallback=fallback)

    def _pooled(self, embeddings: Embeddings, groups: np.ndarray | None) -> Templates:
        evidence = self.back_end.scorer.evidence(embeddings.vectors)
        cohort, quality, setting = embeddings.cohort, embeddings.quality, embeddings.setting
        if groups is None:
            return Templates(evidence, cohort, quality, np.ones(len(evidence), "f4"), setting)
        weights = _independence(embeddings.vectors, groups, self.back_end.spread)
        count = pool(weights, groups)

        def mean(rows: np.ndarray) -> np.ndarray:
            return pool(rows, groups, weights) / count[:, None]

        setting = None if setting is None else mean(setting)
        return Templates(pool(evidence, groups, weights), mean(cohort), mean(quality), count, setting)

    def template(self, embeddings: Embeddings) -> Templates:
        """Pool embeddings that are all of one person."""
        return self.templates(embeddings, np.zeros(len(embeddings), int))

    def against(self, enrolled: Templates) -> Callable[[Templates], np.ndarray]:
        """Prepare `enrolled`. The result gives calibrated LLRs, (enrolled, probes)."""
        compare = self.comparing(enrolled)
        return lambda probes: compare(probes).llr

    def comparing(self, enrolled: Templates) -> Callable[[Templates], Compared]:
        """`against`, with what the calibration's `likeness` takes beside the LLRs."""
        calibrated = self._calibrated(enrolled)
        if not self.guard or enrolled.setting is None:
            return lambda probes: Compared(llr := calibrated(probes), llr)
        correct = self.guard.against(enrolled.setting, enrolled.count)
        return lambda probes: Compared(*correct(calibrated(probes), probes.setting, probes.count))

    def _calibrated(self, enrolled: Templates) -> Callable[[Templates], np.ndarray]:
        assert self.calibration.curve
        score = self.back_end.scorer.against(enrolled.evidence, np.float32)
        calibrate = self.calibration.curve.against(enrolled)
        if enrolled.fallback is None:
            return lambda probes: calibrate(score(probes.evidence), probes)
        fall_back = self.fallen_back.against(enrolled.fallback)

        def llr(probes: Templates) -> np.ndarray:
            assert enrolled.suited is not None and probes.suited is not None and probes.fallback is not None
            suited, own = enrolled.suited[:, None] & probes.suited, calibrate(score(probes.evidence), probes)
            return own if suited.all() else np.where(suited, own, fall_back(probes.fallback))

        return llr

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
        step = max(PAIRS_AT_ONCE // members.size, 1)
        for some in (slice(start, start + step) for start in range(0, size, step)):
            products = vectors[:, some] @ vectors.transpose(0, 2, 1)
            alike = np.clip(1 - (lengths[:, some, None] + lengths[:, None] - 2 * products) / spread, 0, 1)
            weights[members[:, some]] = 1 / (alike * alike * alike).sum(2)
    return weights
