"""What PLDA is compared with: a projection, then the cosine. Their `llr` is that cosine, uncalibrated."""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .base import FLOATS, Estimator
from .evidence import CosineScorer
from .preprocessing import principal_axes
from .shrinkage import choose_shrinkage
from .statistics import People, gram


class _Projection(Estimator):
    @abstractmethod
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the projection.

        Parameters
        ----------
        X : array of shape (samples, features)
        y : array of shape (samples,)
            Each sample's person. `Cosine` and `PCACosine` need none.

        Returns
        -------
        self
        """

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Project the vectors, and scale them to unit length.

        Parameters
        ----------
        X : array of shape (samples, features)

        Returns
        -------
        ndarray of shape (samples, components)
        """
        return self._evidence(X)


class _Unsupervised(_Projection):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


class Cosine(_Unsupervised):
    """The cosine of the vectors, with no projection.

    Parameters
    ----------
    centre : bool, default False
        Whether to subtract the training mean first.
    """

    def __init__(self, *, centre: bool = False) -> None:
        self.centre = centre

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        vectors = validate_data(self, X, dtype=FLOATS)
        self.scorer_ = CosineScorer(vectors.mean(0, dtype=np.float64) * self.centre)
        return self


class PCACosine(_Unsupervised):
    """Eigenfaces, or eigenvoices: the cosine on the leading principal components.

    Parameters
    ----------
    n_components : int or None, default 100
        The most to keep. None keeps all.
    """

    def __init__(self, n_components: int | None = 100) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        vectors = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        self.scorer_ = CosineScorer(*principal_axes(vectors, self.n_components)[:2])
        return self


class LDACosine(_Projection):
    """The cosine on the linear discriminants of the training people.

    Parameters
    ----------
    n_components : int, optional
        The most to keep. The default and the limit is one fewer than there are people.
    """

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        people = self._people(X, y)
        self.scorer_ = CosineScorer(people.mean, _discriminants(people, self.n_components))
        return self


class FisherCosine(_Projection):
    """Fisherfaces, or Fishervoices: PCA, then LDA, then the cosine.

    Parameters
    ----------
    n_components : int, optional
        As in `LDACosine`.
    n_principal : int, optional
        The axes that PCA keeps. By default (samples − people) / 3, at least people and at most 300.
    """

    def __init__(self, n_components: int | None = None, *, n_principal: int | None = None) -> None:
        self.n_components = n_components
        self.n_principal = n_principal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        people = self._people(X, y)
        mean, axes, _ = principal_axes(
            people.X, self.n_principal or min(max(people.dof // 3, len(people)), 300)
        )
        reduced = People((people.X - mean) @ axes, people.person)
        self.scorer_ = CosineScorer(mean, axes @ _discriminants(reduced, self.n_components))
        return self


def _discriminants(people: People, n_components: int | None) -> np.ndarray:
    within = choose_shrinkage(people, "auto").within_covariance(people)
    vectors = linalg.eigh(gram(people.means - people.mean, people.counts), within)[1]
    return vectors[:, ::-1][:, : min(n_components or len(people), len(people) - 1)]
