"""The PLDA of Prince and Elder (ICCV 2007), for vectors as long as an image.

An orthogonal change of a person's n samples leaves √n times their mean, with covariance
nFFᵀ + GGᵀ + Σ, and n − 1 residuals, with covariance GGᵀ + Σ. So the model is a set of factor
analysers, one per count, that share F, G and Σ. EM needs each one's scatter only through its product
with a thin matrix, so nothing of size features × features is ever formed for long vectors.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from .base import FLOATS, PLDA
from .evidence import Scorer
from .gaussian import diagonalise
from .shrinkage import Amount, choose_shrinkage, within_target
from .statistics import People

SHORT = 512  # features up to which a whole covariance is cheap
DEFAULT_RANK = 128


@dataclass(frozen=True)
class _Scatter:
    """The statistics of the data and the shrinkage prior, known only by products with thin matrices."""

    people: People
    within_times: Callable[[np.ndarray], np.ndarray]  # multiplies by the within covariance
    dof: float
    prior_people: float
    prior_count: float
    sphere: float
    proportion: float

    @property
    def n_samples(self) -> float:
        return self.dof + len(self.people) + self.prior_people

    def of_means(self, thin: np.ndarray, within: np.ndarray) -> Iterator[tuple[float, float, np.ndarray]]:
        """For each count n: n, the number of people, and their scatter of √n · mean times `thin`."""
        for count, means in self.centred_means():
            yield count, len(means), count * (means.T @ (means @ thin))
        yield self.prior_count, self.prior_people, self.of_prior(thin, within)

    def centred_means(self) -> Iterator[tuple[float, np.ndarray]]:
        for count in np.unique(self.people.counts):
            alike = np.flatnonzero(self.people.counts == count)
            for block in np.array_split(alike, -(-len(alike) // 512)):
                yield count, self.people.means[block] - self.people.mean

    def of_prior(self, thin: np.ndarray | float, within: np.ndarray) -> np.ndarray:
        between = self.sphere * thin + self.proportion * within
        return self.prior_people * (self.prior_count * between + within)


class PrinceElderPLDA(PLDA):
    """x = μ + F h + G w + ε, with h, w ~ N(0, I) and ε ~ N(0, Σ), Σ diagonal.

    Parameters
    ----------
    n_identity, n_session : int, optional
        The ranks of F and G. Both default to 128, but F has full rank for up to 512 features.
    shrinkage, max_iter, tol : as in `GaussianPLDA`

    Attributes
    ----------
    mean_, noise_covariance_ : ndarray of shape (features,)
        μ, and the diagonal of Σ.
    identity_basis_, session_basis_ : ndarray of shape (features, rank)
        F and G, with the strongest column first.
    """

    _training_dtype = FLOATS  # A float64 copy of long vectors would take twice their memory again.

    def __init__(
        self,
        n_identity: int | None = None,
        n_session: int | None = None,
        *,
        shrinkage: Amount = "auto",
        max_iter: int = 20,
        tol: float = 1e-4,
    ) -> None:
        self.n_identity = n_identity
        self.n_session = n_session
        self.shrinkage = shrinkage
        self.max_iter = max_iter
        self.tol = tol

    def decompose(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Split each sample's x − μ into its expected F h, G w and ε.

        Parameters
        ----------
        X : array of shape (samples, features)

        Returns
        -------
        identity, session, noise : ndarray of shape (samples, features)
        """
        identity = self.transform(X) @ self.identity_basis_.T
        rest = np.asarray(X) - self.mean_ - identity
        residual = self._within_solve(rest.T).T * self.noise_covariance_
        return identity, rest - residual, residual

    def _iterations(self, people: People) -> Iterator[float]:
        size = people.X.shape[1]
        usual = size if size <= SHORT else DEFAULT_RANK
        n_session = DEFAULT_RANK if self.n_session is None else self.n_session
        check_scalar(n_session, "n_session", Integral, min_val=0)
        rank, n_session = min(self.n_identity or usual, size), min(n_session, size - 1)
        scatter, variances = self._regularised(people, rank, n_session)
        total = scatter.dof * variances + scatter.of_prior(1.0, variances)
        total += sum(count * np.einsum("nd,nd->d", means, means) for count, means in scatter.centred_means())
        floor = 1e-4 * variances
        bases, noise = _guess(scatter, variances, rank, n_session)
        self.mean_ = people.mean
        while True:
            self.identity_basis_, self.session_basis_ = bases[:, :rank], bases[:, rank:]
            self.noise_covariance_ = noise
            log_likelihood, bases, explained = _step(scatter, bases, noise, rank)
            log_likelihood -= 0.5 * (scatter.n_samples * np.log(2 * np.pi * noise) + total / noise).sum()
            noise = np.maximum((total - explained) / scatter.n_samples, floor)
            yield log_likelihood / scatter.n_samples

    def _regularised(self, people: People, rank: int, n_session: int) -> tuple[_Scatter, np.ndarray]:
        """The scatter, and the diagonal of the within covariance."""
        size = people.X.shape[1]
        some = (
            np.arange(size) if size <= SHORT else np.random.default_rng(0).choice(size, SHORT, replace=False)
        )
        short = People(people.X[:, some].astype(np.float64), people.person)
        shrinkage = choose_shrinkage(short, self.shrinkage)
        if self.shrinkage == "auto":
            # A rank well below both the number of features and the amount of data needs less shrinkage.
            shrinkage = shrinkage.for_low_rank(
                2 * (n_session + 1) / min(len(some), people.dof), 2 * rank / min(len(some), len(people))
            )
        self.shrinkage_ = shrinkage.within, shrinkage.between
        if size <= SHORT:
            covariance = shrinkage.within_covariance(short)
            variances = np.diag(covariance)

            def within_times(thin: np.ndarray) -> np.ndarray:
                return covariance @ thin
        else:
            sample = (
                np.sum([np.einsum("nd,nd->d", rows, rows) for rows in people.residuals()], 0) / people.dof
            )
            target = shrinkage.within * within_target(sample, shrinkage.spherical)
            variances = (1 - shrinkage.within) * sample + target

            def within_times(thin: np.ndarray) -> np.ndarray:
                product = sum(rows.T @ (rows @ thin) for rows in people.residuals())
                return (1 - shrinkage.within) / people.dof * product + target[:, None] * thin

        dof, n_people, count = shrinkage.pseudo_counts(people)
        sphere = shrinkage.sphere * variances.mean()
        return _Scatter(
            people, within_times, people.dof + dof, n_people, count, sphere, shrinkage.proportion
        ), variances

    def _within_solve(self, columns: np.ndarray) -> np.ndarray:
        """(GGᵀ + Σ)⁻¹ `columns`, by the Woodbury identity."""
        scaled = self.session_basis_ / self.noise_covariance_[:, None]
        inner = np.eye(scaled.shape[1]) + self.session_basis_.T @ scaled
        return columns / self.noise_covariance_[:, None] - scaled @ np.linalg.solve(inner, scaled.T @ columns)

    def _scorer(self) -> Scorer:
        sessions = self.session_basis_
        self.session_basis_ = diagonalise(sessions, sessions / self.noise_covariance_[:, None])[0]
        self.identity_basis_, projection, variances = diagonalise(
            self.identity_basis_, self._within_solve(self.identity_basis_)
        )
        return Scorer(self.mean_[None], projection[None], variances[None])

    def _draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        return (
            self.mean_
            + rng.standard_normal((n_people, 1, self.identity_basis_.shape[1])) @ self.identity_basis_.T
            + rng.standard_normal((n_people, n_samples, self.session_basis_.shape[1])) @ self.session_basis_.T
            + rng.standard_normal((n_people, n_samples, len(self.mean_))) * np.sqrt(self.noise_covariance_)
        )


def _guess(
    scatter: _Scatter, variances: np.ndarray, rank: int, n_session: int
) -> tuple[np.ndarray, np.ndarray]:
    """[F G] and Σ, from the leading directions of the scatter of the means and of the residuals."""
    scale = np.sqrt(variances)[:, None]
    rng = np.random.default_rng(0)

    def leading(times: Callable[[np.ndarray], np.ndarray], n: int) -> np.ndarray:
        product = rng.standard_normal((len(scale), min(n + 16, len(scale))))
        for _ in range(3):
            span = np.linalg.qr(product)[0]
            product = times(span / scale) / scale
        values, vectors = np.linalg.eigh(span.T @ product)
        return scale * (span @ vectors * np.sqrt(np.maximum(values, 1e-4)))[:, ::-1][:, :n]

    def between_times(thin: np.ndarray) -> np.ndarray:
        parts = scatter.of_means(thin, scatter.within_times(thin))
        return sum((product / count for count, _, product in parts), np.zeros_like(thin)) / (
            len(scatter.people) + scatter.prior_people
        )

    sessions = leading(scatter.within_times, n_session) * np.sqrt(0.7)
    return np.hstack([leading(between_times, rank), sessions]), variances - (sessions**2).sum(1)


def _step(
    scatter: _Scatter, bases: np.ndarray, noise: np.ndarray, rank: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """One EM step on [F G]: the factors' part of the log-likelihood, new bases, and scatter explained."""
    thin = bases / noise[:, None]
    inner, within = bases.T @ thin, scatter.within_times(thin)
    size = len(inner)
    log_likelihood, cross = 0.0, np.zeros_like(bases)
    regressors, latents = np.zeros_like(inner), np.zeros_like(inner)
    residuals = 0, scatter.dof, scatter.dof * within  # With a count of 0, F has no part in them.
    for count, n, product in chain([residuals], scatter.of_means(thin, within)):
        gain = np.r_[np.full(rank, np.sqrt(count)), np.ones(size - rank)]
        precision = np.eye(size) + inner * np.outer(gain, gain)
        covariance = np.linalg.inv(precision)
        to_latent = gain[:, None] * covariance
        projected = thin.T @ product @ to_latent
        second_moment = n * covariance + to_latent.T @ projected
        log_likelihood += 0.5 * (gain @ np.diag(projected) - n * np.linalg.slogdet(precision)[1])
        cross += product @ (to_latent * gain)
        regressors += second_moment * np.outer(gain, gain)
        latents[rank:, rank:] += second_moment[rank:, rank:] / scatter.n_samples
        if count:
            latents[:rank, :rank] += second_moment[:rank, :rank] / (scatter.n_samples - scatter.dof)
    bases = np.linalg.solve(regressors, cross.T).T
    # Minimum divergence, as in the Gaussian model.
    return float(log_likelihood), bases @ np.linalg.cholesky(latents), np.einsum("dk,dk->d", bases, cross)
