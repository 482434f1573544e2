"""From a front-end's vectors to evidence: a projection, length normalisation and a scorer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from identity_app.models.samples import CONDITIONS
from identity_app.plda.evidence import CosineScorer, Scorer, unit_length


@dataclass(frozen=True, eq=False)
class Generative:
    """F, G and the diagonal of Σ of a Prince–Elder model, which scoring does not need but Explore shows."""

    identity_basis: np.ndarray
    session_basis: np.ndarray
    noise: np.ndarray
    length: float  # that of a typical vector before length normalisation


@dataclass(frozen=True, eq=False)
class Setting:
    """The columns of a front-end's vectors that tell more of how a sample was made than of whom it is.

    Two samples that are alike here share something, be it a line, a room or a kind of thing never met.
    """

    columns: tuple[int, int]
    mean: np.ndarray
    deviation: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors."""
        return unit_length((vectors[:, slice(*self.columns)] - self.mean) / self.deviation).astype(np.float32)


@dataclass(frozen=True, eq=False)
class BackEnd:
    mean: np.ndarray
    projection: np.ndarray | None
    normalise: bool
    scorer: Scorer | CosineScorer
    spread: float  # the usual squared distance between two independent reduced vectors of one person
    generative: Generative | None = None
    columns: tuple[int, int] | None = None  # of the front-end's vectors, if it does not take them all
    setting: Setting | None = None
    heeds_length: bool = False  # as one with a `setting` always does
    telling: tuple[int, int] | None = None  # the reduced columns whose length it heeds, if not all
    joints: tuple[int, ...] = ()  # The reduced columns between these are normalised each on their own.

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        """The vectors that the scorer takes."""
        whole = reduced(self._own(vectors), self.mean, self._projection, self.normalise and not self.joints)
        return np.hstack(list(map(unit_length, np.hsplit(whole, self.joints)))) if self.joints else whole

    def quality(self, vectors: np.ndarray, measures: np.ndarray) -> np.ndarray:
        """The conditions that calibration takes from the samples themselves.

        One may be how unusual each vector is: the length that normalising takes from it.
        """
        if not (self.setting or self.heeds_length):
            return measures[:, :CONDITIONS]
        whole = reduced(self._own(vectors), self.mean, self._projection, normalise=False)
        length = np.linalg.norm(whole[:, slice(*self.telling)] if self.telling else whole, axis=1)
        return np.c_[measures[:, :CONDITIONS], np.log(length + 1e-12)]

    def _own(self, vectors: np.ndarray) -> np.ndarray:
        return vectors[:, slice(*self.columns)] if self.columns else vectors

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
