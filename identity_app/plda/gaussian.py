"""Gaussian PLDA (Kenny 2010; Garcia-Romero and Espy-Wilson 2011), and its EM step, which others reuse."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import linalg

from .base import PLDA
from .evidence import Scorer
from .shrinkage import Amount, choose_shrinkage
from .statistics import People, SufficientStatistics, gram


@dataclass(frozen=True, eq=False)
class Factors:
    """F and Σ, with F rotated so that FᵀΣ⁻¹F is diagonal."""

    basis: np.ndarray
    noise: np.ndarray
    whitener: np.ndarray  # triangular, whitener · whitenerᵀ = Σ⁻¹
    projection: np.ndarray  # Σ⁻¹F
    variances: np.ndarray  # the diagonal of FᵀΣ⁻¹F, largest first

    @classmethod
    def of(cls, basis: np.ndarray, noise: np.ndarray) -> "Factors":
        whitener = linalg.lapack.dtrtri(linalg.cholesky(noise))[0]
        basis, projection, variances = diagonalise(basis, whitener @ (whitener.T @ basis))
        return cls(basis, noise, whitener, projection, variances)

    @classmethod
    def guess(cls, statistics: SufficientStatistics, rank: int | None, diagonal: bool = False) -> "Factors":
        """The method-of-moments estimate. With equal counts and a full Σ it is the maximum likelihood."""
        within = statistics.within / statistics.dof
        shares = statistics.weights / statistics.weights.sum()
        values, vectors = linalg.eigh(statistics.of_means / statistics.weights.sum(), within)
        # A column of zeros would never move under EM.
        variances = np.maximum(values[::-1] - shares @ (1 / statistics.counts), 1e-4)
        basis = within @ vectors[:, ::-1] * np.sqrt(variances)
        left_out = basis[:, rank or len(basis) :]
        noise = within + left_out @ left_out.T
        return cls.of(basis[:, :rank], np.diag(np.diag(noise)) if diagonal else noise)

    def step(self, statistics: SufficientStatistics, diagonal: bool = False) -> tuple[float, "Factors"]:
        """The log-likelihood of `statistics`, and the factors after one EM step."""
        n_samples = statistics.n_samples
        rank = len(self.variances)
        cross, moments = np.zeros_like(self.basis), np.zeros((2, rank, rank))
        log_likelihood = n_samples * (
            np.log(np.diag(self.whitener)).sum() - 0.5 * len(self.noise) * np.log(2 * np.pi)
        ) - 0.5 * np.vdot(self.whitener @ self.whitener.T, statistics.total)
        for count, weight, scatter in statistics.batches:
            spread = 1 / (1 + count * self.variances)  # the posterior variance of h
            with_h = scatter @ (self.projection * (count * spread))
            moment = (self.projection * (count * spread)).T @ with_h
            log_likelihood += 0.5 * (np.diag(moment) @ (1 / spread) + weight * np.log(spread).sum())
            moment.flat[:: rank + 1] += weight * spread
            moments[0] += moment
            moments[1] += count * moment
            cross += count * with_h
        means, counts, weights = statistics.loose
        spread = 1 / (1 + counts[:, None] * self.variances)
        h = means @ self.projection * (counts[:, None] * spread)
        log_likelihood += 0.5 * (np.vdot(h, h / spread) + weights @ np.log(spread).sum(1))
        moments[0] += h.T @ h + np.diag(weights @ spread)
        moments[1] += gram(h, counts) + np.diag(weights * counts @ spread)
        cross += means.T @ (h * counts[:, None])
        basis = np.linalg.solve(moments[1], cross.T).T
        noise = (statistics.total - basis @ cross.T) / n_samples
        noise = np.diag(np.diag(noise)) if diagonal else (noise + noise.T) / 2
        # Minimum divergence: fold the fitted prior of h into F, which speeds EM greatly.
        basis = basis @ np.linalg.cholesky(moments[0] / statistics.weights.sum())
        return float(log_likelihood), Factors.of(basis, noise)

    def draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """F h (people, 1, features) and ε (people, samples, features)."""
        n_features, rank = self.basis.shape
        return (
            rng.standard_normal((n_people, 1, rank)) @ self.basis.T,
            rng.standard_normal((n_people, n_samples, n_features)) @ linalg.cholesky(self.noise),
        )


def diagonalise(basis: np.ndarray, projection: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From F and W⁻¹F: FV, W⁻¹FV and λ, largest first."""
    variances, rotation = np.linalg.eigh(basis.T @ projection)
    rotation = np.ascontiguousarray(rotation[:, ::-1])
    return basis @ rotation, projection @ rotation, np.maximum(variances[::-1], 0)


class GaussianPLDA(PLDA):
    """x = μ + F h + ε, with h ~ N(0, I) and ε ~ N(0, Σ).

    Parameters
    ----------
    n_identity : int, optional
        The rank of F. None, or a rank above the features, gives the two-covariance model.
    noise : {"full", "diagonal"}, default "full"
        The form of Σ.
    shrinkage : "auto", float or (float, float), default "auto"
        The prior's share, from 0 to 1, in the within- and between-person covariances. "auto"
        chooses it on held-out people.
    max_iter, tol : int and float, default 30 and 1e-4
        EM stops after `max_iter` iterations, or when the objective per sample gains less than `tol`.

    Attributes
    ----------
    mean_, identity_basis_, noise_covariance_ : ndarray
        μ (features,), F (features, rank) and Σ (features, features).
    shrinkage_ : (float, float)
        The shares used, within and between.
    objectives_ : list of float
        The log posterior per sample, before EM and after each iteration.
    """

    def __init__(
        self,
        n_identity: int | None = None,
        *,
        noise: Literal["full", "diagonal"] = "full",
        shrinkage: Amount = "auto",
        max_iter: int = 30,
        tol: float = 1e-4,
    ) -> None:
        self.n_identity = n_identity
        self.noise = noise
        self.shrinkage = shrinkage
        self.max_iter = max_iter
        self.tol = tol

    def _iterations(self, people: People) -> Iterator[float]:
        if self.noise not in ("full", "diagonal"):
            raise ValueError(f'noise must be "full" or "diagonal", not {self.noise!r}.')
        diagonal = self.noise == "diagonal"
        shrinkage = choose_shrinkage(people, self.shrinkage)
        self.mean_, self.shrinkage_ = people.mean, (shrinkage.within, shrinkage.between)
        statistics = people.statistics() + shrinkage.prior(people)
        factors = Factors.guess(statistics, self.n_identity, diagonal)
        while True:
            self._factors = factors
            self.identity_basis_, self.noise_covariance_ = factors.basis, factors.noise
            log_likelihood, factors = factors.step(statistics, diagonal)
            yield log_likelihood / statistics.n_samples

    def _scorer(self) -> Scorer:
        return Scorer(self.mean_[None], self._factors.projection[None], self._factors.variances[None])

    def _draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        identities, noise = self._factors.draw(n_people, n_samples, rng)
        return self.mean_ + identities + noise
