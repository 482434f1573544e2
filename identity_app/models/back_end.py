"""From a front-end's vectors to evidence: a projection, length normalisation and a scorer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from identity_app.plda.evidence import CosineScorer, Scorer, unit_length


@dataclass(frozen=True, eq=False)
class Generative:
    """F, G and the diagonal of Σ of a Prince–Elder model, which scoring does not need but Explore shows."""

    identity_basis: np.ndarray
    session_basis: np.ndarray
    noise: np.ndarray
    length: float  # that of a typical vector before length normalisation


@dataclass(frozen=True, eq=False)
class BackEnd:
    mean: np.ndarray
    projection: np.ndarray | None
    normalise: bool
    scorer: Scorer | CosineScorer
    spread: float  # the usual squared distance between two independent reduced vectors of one person
    generative: Generative | None = None

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        """The vectors that the scorer takes."""
        return reduced(vectors, self.mean, self._projection, self.normalise)

    @cached_property
    def _projection(self) -> np.ndarray | None:
        # Stored at half precision, in which no processor multiplies quickly.
        return None if self.projection is None else self.projection.astype(np.float32)


def reduced(
    vectors: np.ndarray, mean: np.ndarray, projection: np.ndarray | None, normalise: bool
) -> np.ndarray:
    centred = (vectors - mean).astype(np.float32, copy=False)
    projected = centred if projection is None else centred @ projection
    return unit_length(projected) if normalise else projected
