"""Whitening and length normalisation (Garcia-Romero and Espy-Wilson, Interspeech 2011)."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.preprocessing import Normalizer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .base import FLOATS

AMPLE = 20  # samples per feature, from which whitening finds more structure than noise
MOST_KEPT = 1024  # features of which all directions can be kept: a full covariance is still cheap


def principal_axes(X: np.ndarray, n_components: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, up to `n_components` axes of non-zero variance (as columns), and their variances."""
    mean = X.mean(0, dtype=np.float64)
    # Centred first, because PCA's fast solver loses precision under a large offset.
    centred = X - mean.astype(X.dtype)
    if not centred.any():
        raise ValueError("All samples are identical. Give samples that differ.")
    pca = PCA(min(n_components or len(X), *X.shape), copy=False, random_state=0).fit(centred)
    moves = pca.explained_variance_ > 10 * np.finfo(X.dtype).eps * pca.explained_variance_[0]
    return mean, pca.components_[moves].T, pca.explained_variance_[moves]


class Whitener(TransformerMixin, BaseEstimator):
    """Centre, project on the leading principal axes, and even out the variance along them.

    Parameters
    ----------
    n_components : int, optional
        The most axes to keep. None keeps all that have any variance. If the samples are too few to span
        the features, of which there are at most 1,024, it also keeps the directions that they miss.
    shrinkage : "auto" or float, default "auto"
        How far the variances are first pulled to their mean, from 0 (exact whitening) to 1 (plain PCA).
        "auto" is near 1 for a few samples per feature, where whitening would level the very directions in
        which people differ. With many, it is the oracle-approximating amount of Chen et al. (2010).
    """

    def __init__(
        self, n_components: int | None = None, *, shrinkage: Literal["auto"] | float = "auto"
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the mean and the projection.

        Parameters
        ----------
        X : array of shape (samples, features)
        y : ignored

        Returns
        -------
        self
        """
        vectors = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        self.mean_, axes, variances = principal_axes(vectors, self.n_components)
        self.variances_ = variances
        misses = len(variances) < vectors.shape[1] <= min(self.n_components or MOST_KEPT, MOST_KEPT)
        keeps_all = misses and len(vectors) < 2 * vectors.shape[1] and self.shrinkage != 0
        size = vectors.shape[1] if keeps_all else len(variances)
        usual = variances.sum() / size
        if self.shrinkage == "auto":
            spread = float(((variances / usual) ** 2).sum()) / size
            oracle = min(1.0, (spread + size) / ((len(vectors) + 1) * max(spread - 1, 1e-12)))
            self.shrinkage_ = max(oracle, 1 / (1 + (len(vectors) / (AMPLE * size)) ** 2))
        elif 0 <= self.shrinkage <= 1:
            self.shrinkage_ = self.shrinkage
        else:
            raise ValueError(f'shrinkage must be "auto" or from 0 to 1, not {self.shrinkage!r}.')
        self.axes_ = axes
        self.gains_ = 1 / np.sqrt((1 - self.shrinkage_) * variances + self.shrinkage_ * usual)
        self.projection_ = axes * self.gains_
        if keeps_all:
            # Turned back to the features, since columns that are zero in training would mislead a model.
            missed = (np.eye(size) - axes @ axes.T) / np.sqrt(self.shrinkage_ * usual)
            self.projection_ = self.projection_ @ axes.T + missed
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Whiten the vectors. float32 stays float32.

        Parameters
        ----------
        X : array of shape (samples, features)

        Returns
        -------
        ndarray of shape (samples, components)
        """
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=FLOATS, reset=False)
        return (vectors - self.mean_.astype(vectors.dtype)) @ self.projection_.astype(vectors.dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class LengthNormalizer(Normalizer):
    """Scale each vector to unit length, which makes heavy-tailed vectors nearly Gaussian."""

    def __init__(self) -> None:
        super().__init__()
