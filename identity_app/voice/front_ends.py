"""Speech to one vector a clip. The input is joined speech, as `speech_only` gives it, at any level."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from identity_app.voice.bands import Band, in_both_bands
from identity_app.voice.features import Features, speech_spectra
from identity_app.voice.fusion import Fusion
from identity_app.voice.spectrum import SAMPLE_RATE, pieces
from identity_app.voice.total_variability import TotalVariability
from identity_app.voice.ubm import UBM, Statistics
from identity_app.voice.xvector import XVectorNetwork

BATCH_CLIPS = 64
LONGEST_PIECE = 30 * SAMPLE_RATE


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """A kind of features, and the UBM trained on them."""

    features: Features
    ubm: UBM
    decorrelators: np.ndarray  # (components, features, features), of any float type

    def statistics(self, spectra: np.ndarray) -> Statistics:
        counts, offsets = self.ubm.statistics(self.features(spectra))
        return Statistics(counts, (offsets[:, None] @ self._decorrelators)[:, 0])

    @cached_property
    def _decorrelators(self) -> np.ndarray:
        return self.decorrelators.astype(np.float32)


def collect_statistics(
    models: Sequence[AcousticModel],
    speeches: Iterable[np.ndarray],
    n_clips: int,
    dtype: DTypeLike = np.float32,
) -> list[Statistics]:
    """Each model's statistics of all the clips. Long clips go in pieces, so memory stays bounded."""
    shapes = [(n_clips, *model.ubm.means.shape) for model in models]
    totals = [Statistics(np.zeros(shape[:2], np.float32), np.zeros(shape, dtype)) for shape in shapes]
    for clip, speech in enumerate(speeches):
        for piece in pieces(speech, LONGEST_PIECE):
            spectra = speech_spectra(piece)
            for model, total in zip(models, totals, strict=True):
                counts, offsets = model.statistics(spectra)
                total.counts[clip] += counts
                total.offsets[clip] += offsets
    return totals


@dataclass(frozen=True, eq=False)
class SupervectorFrontEnd:
    """The means of the UBM, MAP-adapted to the clip, minus the UBM's own.

    They are scaled so that distance bounds the divergence of two adapted mixtures (Campbell et al. 2006).
    """

    model: AcousticModel
    relevance: float = 4.0

    def embed(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, components × features) float32."""
        [(counts, offsets)] = collect_statistics([self.model], speeches, len(speeches))
        offsets *= (np.sqrt(self.model.ubm.weights) / (counts + self.relevance))[..., None]
        return offsets.reshape(len(speeches), self.model.ubm.means.size)


@dataclass(frozen=True, eq=False)
class IVectorFrontEnd:
    """The fused i-vectors of several systems. Each system is an acoustic model and an extractor.

    With a `network`, its x-vector stands before them in each band.
    """

    models: tuple[AcousticModel, ...]
    extractors: tuple[TotalVariability, ...]
    fusion: Fusion
    narrow_fusion: Fusion | None = None  # of the last systems alone, which hear only a telephone's band
    network: XVectorNetwork | None = None

    def embed(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, dimensions) float32: the `bands`, side by side."""
        size = sum(self._n_network + each.projection.shape[1] for each in self.fusions)
        vectors = np.empty((len(speeches), size), np.float32)
        for start in range(0, len(speeches), BATCH_CLIPS):
            batch = speeches[start : start + BATCH_CLIPS]
            ivectors = self.ivectors(batch)
            parts = [fusion(ivectors[-len(fusion.means) :]) for fusion in self.fusions]
            if self.network:
                wide, narrow = np.hsplit(in_both_bands(self.network.embed, batch), 2)
                parts = [wide, parts[0], narrow, parts[1]]
            vectors[start : start + BATCH_CLIPS] = np.hstack(parts)
        return vectors

    @property
    def _n_network(self) -> int:
        return self.network.size if self.network else 0

    @property
    def fusions(self) -> list[Fusion]:
        return [fusion for fusion in (self.fusion, self.narrow_fusion) if fusion]

    @property
    def bands(self) -> list[Band]:
        """The wide band, and then the narrow one."""
        bands, end = [], 0
        for fusion in self.fusions:
            start, end = end, end + self._n_network + fusion.projection.shape[1]
            middle = end - fusion.n_setting
            bands.append(Band((start, middle), (middle, end) if fusion.n_setting else None))
        return bands

    def ivectors(self, speeches: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each system's (clips, rank) i-vectors, before fusion."""
        systems = zip(self.extractors, collect_statistics(self.models, speeches, len(speeches)), strict=True)
        return [extractor.ivectors(statistics) for extractor, statistics in systems]

    def supervector(self) -> SupervectorFrontEnd:
        return SupervectorFrontEnd(self.models[0])
