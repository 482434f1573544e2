"""Heavy-tailed PLDA (Kenny, Odyssey 2010), trained by variational Bayes.

A Student's t is a Gaussian whose precision is scaled by a gamma variable: u for a person's h, and b
for a sample's ε. Given the expected scales, the model is Gaussian PLDA on reweighted statistics.
"""

from collections.abc import Iterator
from numbers import Integral, Real

import numpy as np
from scipy import optimize, special, stats
from sklearn.utils import check_scalar

from .base import PLDA
from .evidence import Scorer, expected_scales
from .gaussian import Factors
from .shrinkage import Amount, choose_shrinkage
from .statistics import People, SufficientStatistics

LEARNT_DOF = 2.0, 1e4  # from where the variance becomes finite to as good as Gaussian
QUANTILES = (np.arange(32) + 0.5) / 32  # enough to stand for a whole distribution


class HeavyTailedPLDA(PLDA):
    """x = μ + F h + ε, with Student's t distributions on h and on ε.

    Parameters
    ----------
    identity_dof, noise_dof : float, optional
        The degrees of freedom of h and of ε. None learns them.
    n_scales : int, default 7
        The most Gaussians by which scoring approximates the distribution of h.
    n_identity, shrinkage, max_iter, tol : as in `GaussianPLDA`

    Attributes
    ----------
    mean_, identity_basis_, noise_covariance_ : ndarray
        μ (features,), F (features, rank) and the scale matrix Σ of ε (features, features).
    identity_dof_, noise_dof_ : float
    objectives_ : list of float
        The variational lower bound per sample.
    """

    def __init__(
        self,
        n_identity: int | None = None,
        *,
        identity_dof: float | None = None,
        noise_dof: float | None = None,
        n_scales: int = 7,
        shrinkage: Amount = "auto",
        max_iter: int = 20,
        tol: float = 1e-4,
    ) -> None:
        self.n_identity = n_identity
        self.identity_dof = identity_dof
        self.noise_dof = noise_dof
        self.n_scales = n_scales
        self.shrinkage = shrinkage
        self.max_iter = max_iter
        self.tol = tol

    def _iterations(self, people: People) -> Iterator[float]:
        check_scalar(self.n_scales, "n_scales", Integral, min_val=1)
        for name in ("identity_dof", "noise_dof"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Real, min_val=0.5, max_val=1e12)
        shrinkage = choose_shrinkage(people, self.shrinkage)
        self.mean_, self.shrinkage_ = people.mean, (shrinkage.within, shrinkage.between)
        prior = shrinkage.prior(people)
        factors = Factors.guess(people.statistics() + prior, self.n_identity)
        centred, person = people.X - self.mean_, people.person
        n_features, rank = factors.basis.shape
        u, b = np.ones(len(people)), np.ones(len(centred))
        while True:
            white = centred @ factors.whitener
            projected, distances = centred @ factors.projection, np.einsum("nd,nd->n", white, white)
            norms, residuals = expected_scales(projected, distances, person, factors.variances, u, b)
            self.identity_dof_, u, identity_cost = _gamma_posterior(norms, rank, self.identity_dof)
            self.noise_dof_, b, noise_cost = _gamma_posterior(residuals, n_features, self.noise_dof)
            self._factors = factors
            self.identity_basis_, self.noise_covariance_ = factors.basis, factors.noise

            weighted = People(centred, person, b)
            means = weighted.means * np.sqrt(u)[:, None]
            statistics = (
                SufficientStatistics(weighted.within, people.dof, means, weighted.counts / u, np.ones(len(u)))
                + prior
            )
            log_likelihood, factors = factors.step(statistics)
            # The Gaussian term already holds the log determinant of u I.
            bound = log_likelihood + identity_cost - 0.5 * rank * np.log(u).sum() + noise_cost
            yield float(bound / statistics.n_samples)

    def _scorer(self) -> Scorer:
        factors = self._factors
        scales, log_weights = _quadrature(self.identity_dof_, len(factors.variances), self.n_scales)
        return Scorer(
            self.mean_[None],
            factors.projection[None],
            factors.variances[None],
            whiteners=factors.whitener[None],
            noise_dof=self.noise_dof_,
            identity_dof=self.identity_dof_,
            scales=scales,
            scale_log_weights=log_weights,
        )

    def _draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        identities, noise = self._factors.draw(n_people, n_samples, rng)
        u = rng.gamma(self.identity_dof_ / 2, 2 / self.identity_dof_, (n_people, 1, 1))
        b = rng.gamma(self.noise_dof_ / 2, 2 / self.noise_dof_, (n_people, n_samples, 1))
        return self.mean_ + identities / np.sqrt(u) + noise / np.sqrt(b)


def _gamma_posterior(
    squares: np.ndarray, size: int, fixed_dof: float | None
) -> tuple[float, np.ndarray, float]:
    """From Student vectors' expected squared lengths: dof, expected scales, and their term of the bound.

    The prior of the dof is `size` imagined Gaussian vectors, so that a few outliers make no heavy tail.
    """
    imagined = stats.chi2.ppf(QUANTILES, size)

    def log_likelihood(dof: float) -> float:
        """Of the Student vectors, with the scales integrated out and constants dropped."""
        normaliser = (
            special.gammaln(size / 2) - special.betaln(dof / 2, size / 2) - size / 2 * np.log(dof / 2)
        )
        spread = np.log1p(squares / dof).sum() + size * np.log1p(imagined / dof).mean()
        return float((len(squares) + size) * normaliser - (dof + size) / 2 * spread)

    if fixed_dof is None:
        best = optimize.minimize_scalar(lambda t: -log_likelihood(np.exp(t)), bounds=np.log(LEARNT_DOF))
        dof = float(np.exp(best.x))
    else:
        dof = float(fixed_dof)
    scales = (dof + size) / (dof + squares)
    return dof, scales, log_likelihood(dof) + 0.5 * float(scales @ squares)


def _quadrature(dof: float, rank: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Quadrature nodes for u and their log weights, about one posterior deviation apart in log u."""
    low, high = np.log(stats.gamma.ppf([0.001, 0.999], dof / 2, scale=2 / dof))
    n = min(int((high - low) / np.sqrt(2 / (dof + rank))) + 1, most)
    if n == 1 or dof > 50 * rank + 1000:  # no sample can tell such scales apart
        return np.ones(1), np.zeros(1)
    log_scales = low + (np.arange(n) + 0.5) * (high - low) / n
    return np.exp(log_scales), special.log_softmax(dof / 2 * (log_scales - np.exp(log_scales)))
