"""What all the estimators share: checking input, the EM loop, and every question asked of a fitted model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import roc_auc_score
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from .evidence import CosineScorer, Scorer, pool
from .inference import cluster, posterior
from .prepared import PreparedGallery, group_labels
from .shrinkage import Amount
from .statistics import People

FLOATS = [np.float64, np.float32]
OnIteration = Callable[[float], None] | None


class Estimator(TransformerMixin, BaseEstimator, ABC):
    """Learns from labelled vectors to compare people whom it has never seen."""

    scorer_: Scorer | CosineScorer
    _training_dtype: Any = np.float64

    def llr(
        self,
        enrolled: ArrayLike,
        probes: ArrayLike,
        labels: ArrayLike | None = None,
        probe_labels: ArrayLike | None = None,
    ) -> np.ndarray:
        """Natural-log likelihood ratios of "same person" to "different people". A baseline gives cosines.

        Parameters
        ----------
        enrolled, probes : array of shape (samples, features)
        labels, probe_labels : array of shape (samples,), optional
            Pools each person's samples on that side exactly, in the order of `np.unique`.

        Returns
        -------
        ndarray of shape (enrolled, probes)
            Per sample, or per person. float32 vectors get float32 scores, in half the time.
        """
        evidence = self._evidence(enrolled, labels)
        single = all(getattr(each, "dtype", None) == np.float32 for each in (enrolled, probes))
        against = self.scorer_.against(evidence, np.float32 if single else np.float64)
        return against(self._evidence(probes, probe_labels))

    def prepare(self, X: ArrayLike, labels: ArrayLike) -> PreparedGallery:
        """Enrol people for fast scoring against many probes.

        Parameters
        ----------
        X : array of shape (samples, features)
        labels : array of shape (samples,)

        Returns
        -------
        PreparedGallery
        """
        check_is_fitted(self)
        return PreparedGallery(self.scorer_, self._evidence).add(X, labels)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Rate the model on people whom it was not trained on, for model selection.

        Parameters
        ----------
        X : array of shape (samples, features)
        y : array of shape (samples,)

        Returns
        -------
        float
            The area under the ROC curve, over all pairs of at most 2,000 samples.
        """
        evidence = self._evidence(X)
        person = group_labels(y, len(evidence))[1]
        kept = np.argsort(person, kind="stable")[:2000]
        pairs = np.triu_indices(len(kept), 1)
        scores = self.scorer_.against(evidence[kept])(evidence[kept])
        return float(roc_auc_score((person[kept, None] == person[kept])[pairs], scores[pairs]))

    def _evidence(self, X: ArrayLike, labels: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        evidence = self.scorer_.evidence(validate_data(self, X, dtype=FLOATS, reset=False))
        return evidence if labels is None else pool(evidence, group_labels(labels, len(evidence))[1])

    def _people(self, X: ArrayLike, y: ArrayLike) -> People:
        vectors, labels = validate_data(self, X, y, dtype=self._training_dtype, ensure_min_samples=2)
        people = People(vectors, group_labels(labels, len(vectors))[1])
        if len(people) < 2:
            raise ValueError("All samples are of one person (1 class). Give samples of at least two people.")
        first = np.unique(people.person, return_index=True)[1][people.person]
        if not any((vectors[i] != vectors[j]).any() for i, j in enumerate(first)):
            raise ValueError(
                "Nobody has two different samples, so the model cannot learn how one person varies. "
                "Add a second sample for some people, or compare with Cosine, which needs none."
            )
        return people

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class PLDA(Estimator):
    """x = μ + F h + within-person variation, with h shared by one person's samples."""

    n_identity: int | None
    shrinkage: Amount
    max_iter: int
    tol: float
    scorer_: Scorer
    mean_: np.ndarray
    identity_basis_: np.ndarray
    noise_covariance_: np.ndarray

    def fit(self, X: ArrayLike, y: ArrayLike, *, on_iteration: OnIteration = None) -> Self:
        """Train by EM.

        Parameters
        ----------
        X : array of shape (samples, features)
        y : array of shape (samples,)
            Each sample's person, as labels of any kind.
        on_iteration : callable, optional
            Called with the objective after each iteration.

        Returns
        -------
        self
        """
        return self._converge(self._iterations(self._people(X, y)), on_iteration)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The posterior mean of h for each sample alone.

        Parameters
        ----------
        X : array of shape (samples, features)

        Returns
        -------
        ndarray of shape (samples, rank)
        """
        return self.identity_posterior(X)[0]

    def identity_posterior(
        self, X: ArrayLike, labels: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The posterior of h, along the columns of F. A mixture has `rank` columns per component.

        Parameters
        ----------
        X : array of shape (samples, features)
        labels : array of shape (samples,), optional
            Pools each person's samples into one row, in the order of `np.unique(labels)`.

        Returns
        -------
        mean, variance : ndarray of shape (samples or people, rank)
        """
        evidence = self._evidence(X, labels)
        return self.scorer_.identity(evidence)

    def identify(
        self,
        enrolled: ArrayLike,
        probes: ArrayLike,
        labels: ArrayLike | None = None,
        *,
        stranger: float = 0.0,
    ) -> np.ndarray:
        """The posterior probability that each probe is each enrolled person.

        Parameters
        ----------
        enrolled, probes : array of shape (samples, features)
        labels : array of shape (samples,), optional
            The person of each enrolled sample, as in `llr`.
        stranger : float, default 0
            The prior probability of someone else, below 1. At 0 the set is closed.

        Returns
        -------
        ndarray of shape (people + 1, probes)
            The last row is "someone else".
        """
        return posterior(self.llr(enrolled, probes, labels), stranger)

    def cluster(self, X: ArrayLike, *, threshold: float | None = None) -> np.ndarray:
        """Group samples by person, agglomeratively. The number of people is found too.

        Parameters
        ----------
        X : array of shape (samples, features)
        threshold : float, optional
            The log odds above which two groups merge. By default, log(groups − 1).

        Returns
        -------
        ndarray of shape (samples,)
            People numbered from 0, in order of appearance.
        """
        evidence = self._evidence(X)

        def compare(groups: np.ndarray) -> Callable[[slice], np.ndarray]:
            pooled = pool(evidence, groups)
            against = self.scorer_.against(pooled)
            sizes, size = np.unique(np.bincount(groups), return_inverse=True)
            # The Chinese restaurant prior. Without it, a person with many samples is split into clusters.
            prior = -betaln(sizes[:, None], sizes)
            return lambda block: against(pooled[block]) + prior[size[block]][:, size].T

        return cluster(len(evidence), compare, threshold)

    def sample(
        self, n_people: int, n_samples: int = 1, *, random_state: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw `n_samples` vectors for each of `n_people` new people.

        Parameters
        ----------
        n_people, n_samples : int
        random_state : int or numpy.random.Generator, optional

        Returns
        -------
        X : ndarray of shape (n_people × n_samples, features)
        y : ndarray of shape (n_people × n_samples,)
        """
        check_is_fitted(self)
        drawn = self._draw(n_people, n_samples, np.random.default_rng(random_state))
        return drawn.reshape(n_people * n_samples, -1), np.repeat(np.arange(n_people), n_samples)

    @abstractmethod
    def _iterations(self, people: People) -> Iterator[float]:
        """Endless EM: each step stores the current parameters, yields their objective and updates them."""

    @abstractmethod
    def _scorer(self) -> Scorer: ...

    @abstractmethod
    def _draw(self, n_people: int, n_samples: int, rng: np.random.Generator) -> np.ndarray:
        """Shape (people, samples, features)."""

    def _converge(self, iterations: Iterator[float], on_iteration: OnIteration) -> Self:
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        if self.n_identity is not None:
            check_scalar(self.n_identity, "n_identity", Integral, min_val=1)
        if self.shrinkage != "auto" and (
            isinstance(self.shrinkage, str) or not 0 <= np.min(self.shrinkage) <= np.max(self.shrinkage) <= 1
        ):
            raise ValueError(
                f'shrinkage must be "auto", or one or two shares from 0 to 1, not {self.shrinkage!r}.'
            )
        self.objectives_ = [next(iterations)]
        self.converged_ = False
        for objective in islice(iterations, self.max_iter):
            self.converged_ = abs(objective - self.objectives_[-1]) < self.tol
            self.objectives_.append(objective)
            if on_iteration:
                on_iteration(objective)
            if self.converged_:
                break
        self.n_iter_ = len(self.objectives_) - 1
        self.scorer_ = self._scorer()
        return self
