"""A mixture of PLDA models (Senoussaoui et al., Interspeech 2011). Each person is of one component."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.cluster import KMeans
from sklearn.utils import check_scalar

from .base import PLDA, OnIteration
from .evidence import Scorer, pool
from .gaussian import Factors
from .prepared import group_labels
from .shrinkage import Amount, choose_shrinkage
from .statistics import People, SufficientStatistics


class MixturePLDA(PLDA):
    """x = μₖ + Fₖ h + ε, ε ~ N(0, Σₖ), where the component k is unknown when scoring.

    The pooled data are each component's prior, worth as many people as there are features, so that a
    small component falls back on what all share.

    Parameters
    ----------
    n_components : int, default 2
        How many components EM looks for. `fit(..., components=)` overrides it.
    random_state : int, RandomState or None, default 0
        Seeds the k-means that starts EM.
    n_identity, shrinkage, max_iter, tol : as in `GaussianPLDA`

    Attributes
    ----------
    weights_ : ndarray of shape (components,)
        The share of people in each component.
    mean_, identity_basis_, noise_covariance_ : ndarray
        As in `GaussianPLDA`, stacked along a first axis of components.
    """

    def __init__(
        self,
        n_components: int = 2,
        n_identity: int | None = None,
        *,
        shrinkage: Amount = "auto",
        max_iter: int = 20,
        tol: float = 1e-4,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.n_identity = n_identity
        self.shrinkage = shrinkage
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        components: ArrayLike | None = None,
        *,
        on_iteration: OnIteration = None,
    ) -> Self:
        """Train by EM, with the components given or found.

        Parameters
        ----------
        X, y, on_iteration : as in `GaussianPLDA.fit`
        components : array of shape (samples,), optional
            The component of each sample's person, such as their sex. The fitted components are then in
            the order of `np.unique(components)`.

        Returns
        -------
        self
        """
        people = self._people(X, y)
        given = None
        if components is not None:
            component = group_labels(components, len(people.X))[1]
            given = np.zeros(len(people), int)
            given[people.person] = component
            if (given[people.person] != component).any():
                raise ValueError("One person's samples have different components. Give each person only one.")
        return self._converge(self._iterations(people, given), on_iteration)

    def component_proba(self, X: ArrayLike, labels: ArrayLike | None = None) -> np.ndarray:
        """The posterior probability of each component.

        Parameters
        ----------
        X, labels : as in `identity_posterior`

        Returns
        -------
        ndarray of shape (samples or people, components)
        """
        evidence = self._evidence(X, labels)
        return special.softmax(self.scorer_.log_terms(evidence), axis=0).T

    def _iterations(self, people: People, given: np.ndarray | None = None) -> Iterator[float]:
        start = self._k_means(people) if given is None else given
        membership = np.eye(start.max() + 1)[:, start]
        size = people.X.shape[1]
        centres = membership @ people.means / membership.sum(1, keepdims=True)
        shrinkage = choose_shrinkage(people, self.shrinkage)
        self.shrinkage_ = shrinkage.within, shrinkage.between
        # Centres overfit a small set, so they are shrunk towards the overall mean.
        borrowed = min(1, size / len(people))
        self.mean_ = borrowed * people.mean + (1 - borrowed) * centres
        apart = people.means - self.mean_[start]
        pooled = SufficientStatistics(people.within, people.dof, apart, people.counts, np.ones(len(people)))
        # What is borrowed brings its own share of the shrinkage along.
        prior = shrinkage.prior(people) * (1 + size / len(people)) + pooled * (size / len(people))

        def statistics(k: int) -> SufficientStatistics:
            shares = membership[k]
            within = people.scatter(shares > 1e-12, shares)
            return SufficientStatistics(
                within, shares @ (people.sizes - 1), people.means - self.mean_[k], people.counts, shares
            )

        factors = [Factors.guess(statistics(k) + prior, self.n_identity) for k in range(len(membership))]
        while True:
            # Add-one smoothing keeps every weight above zero.
            self.weights_ = (membership.sum(1) + 1) / (len(people) + len(membership))
            self._factors = factors
            self.identity_basis_ = np.array([each.basis for each in factors])
            self.noise_covariance_ = np.array([each.noise for each in factors])
            if given is None and len(factors) > 1:
                scorer = self._scorer()
                membership = special.softmax(
                    scorer.log_terms(pool(scorer.evidence(people.X), people.person)), axis=0
                )
            steps = [each.step(statistics(k) + prior) for k, each in enumerate(factors)]
            choice = (membership.sum(1) + 1) @ np.log(self.weights_) + special.entr(membership).sum()
            yield (sum(fit for fit, _ in steps) + choice) / (len(people.X) + len(factors) * prior.n_samples)
            factors = [improved for _, improved in steps]
            if borrowed < 1:
                components = zip(membership, factors, self.mean_, strict=True)
                self.mean_ = np.array([_best_mean(people, *component) for component in components])

    def _k_means(self, people: People) -> np.ndarray:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        means = people.means - people.mean
        n = min(self.n_components, len(np.unique(means, axis=0)))
        found = KMeans(n, n_init=4, random_state=self.random_state).fit_predict(
            means / (np.abs(means).max() or 1)
        )
        return np.unique(found, return_inverse=True)[1]

    def _scorer(self) -> Scorer:
        return Scorer(
            self.mean_,
            np.array([each.projection for each in self._factors]),
            np.array([each.variances for each in self._factors]),
            np.log(self.weights_),
            np.array([each.whitener for each in self._factors]) if len(self._factors) > 1 else None,
        )

    def _draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        drawn = [
            mean + sum(each.draw(n_people, n_samples, rng))
            for mean, each in zip(self.mean_, self._factors, strict=True)
        ]
        return np.array(drawn)[rng.choice(len(drawn), n_people, p=self.weights_), np.arange(n_people)]


def _best_mean(people: People, shares: np.ndarray, factors: Factors, mean: np.ndarray) -> np.ndarray:
    """The likeliest μ of a component: each person's mean weighs by its precision, (FFᵀ + Σ/n)⁻¹."""
    if shares.sum() < 1:
        return mean
    counts, apart = people.counts, people.means - mean
    # Outside the span of F the precision is n Σ⁻¹; along each column it is lower by 1/(1 + nλ).
    plain = (shares * counts) @ apart / (shares @ counts)
    precisions = (shares * counts)[:, None] / (1 + counts[:, None] * factors.variances)
    along = (precisions * ((apart - plain) @ factors.projection)).sum(0) / precisions.sum(0)
    return mean + plain + factors.basis @ (along / np.maximum(factors.variances, 1e-9))
