"""The sufficient statistics of labelled vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

MANY = 0.6  # people per feature with one sample count, from whom their scatter is less work than their means
BLOCK = 2**18  # numbers taken from X at a time, so that memory does not grow with the data


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """Scatter within people, and one row per person. A prior takes the same form, as pseudo-observations."""

    within: np.ndarray  # (features, features)
    dof: float  # samples − people
    means: np.ndarray  # (rows, features), centred
    counts: np.ndarray  # samples behind each mean
    weights: np.ndarray  # people that each row stands for

    def __add__(self, other: "SufficientStatistics") -> "SufficientStatistics":
        return SufficientStatistics(
            self.within + other.within,
            self.dof + other.dof,
            np.vstack([self.means, other.means]),
            np.r_[self.counts, other.counts],
            np.r_[self.weights, other.weights],
        )

    def __mul__(self, share: float) -> "SufficientStatistics":
        return SufficientStatistics(
            self.within * share, self.dof * share, self.means, self.counts, self.weights * share
        )

    @property
    def n_samples(self) -> float:
        return self.dof + float(self.weights.sum())

    @cached_property
    def total(self) -> np.ndarray:
        means, counts, _ = self.loose
        return self.within + gram(means, counts) + sum(count * scatter for count, _, scatter in self.batches)

    @cached_property
    def of_means(self) -> np.ndarray:
        """Σ weight · mean meanᵀ."""
        means = self.loose[0]
        return means.T @ means + sum(scatter for _, _, scatter in self.batches)

    @cached_property
    def batches(self) -> list[tuple[float, float, np.ndarray]]:
        """For each number of samples that many people have: it, their weight, and the scatter of their means.

        An EM step then costs no more for thousands of people than for hundreds.
        """
        alike = [self.counts == count for count in np.unique(self.counts[self._batched])]
        return [
            (self.counts[each][0], self.weights[each].sum(), gram(self.means[each], self.weights[each]))
            for each in alike
        ]

    @cached_property
    def loose(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the people in no batch: their means times √weight, their counts and their weights."""
        few = ~self._batched
        return self.means[few] * np.sqrt(self.weights[few, None]), self.counts[few], self.weights[few]

    @cached_property
    def _batched(self) -> np.ndarray:
        _, alike, sizes = np.unique(self.counts, return_inverse=True, return_counts=True)
        return sizes[alike] >= MANY * len(self.within)


class People:
    """Vectors grouped by person. `sample_weights` scales the precision of each sample."""

    def __init__(self, X: np.ndarray, person: np.ndarray, sample_weights: np.ndarray | None = None) -> None:
        self.X, self.person, self.sample_weights = X, person, sample_weights
        weights = np.ones(len(X)) if sample_weights is None else sample_weights
        self.sizes = np.bincount(person)
        self.counts = np.bincount(person, weights)
        average = sparse.csr_array((weights / self.counts[person], (person, np.arange(len(X)))))
        self.means: np.ndarray = average.astype(X.dtype) @ X

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def dof(self) -> int:
        return len(self.X) - len(self)

    @cached_property
    def mean(self) -> np.ndarray:
        """Each person counts once, however many samples they have."""
        return self.means.mean(0, dtype=np.float64)

    def residuals(
        self, chosen: np.ndarray | None = None, weights: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        """Samples less their person's mean, in blocks: of the `chosen` people, times √`weights` of each."""
        rows = np.arange(len(self.X)) if chosen is None else np.flatnonzero(chosen[self.person])
        step = max(BLOCK // self.X.shape[1], 256)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            residuals = self.X[block].astype(np.float64, copy=False)
            residuals -= self.means[self.person[block]]
            if self.sample_weights is not None:
                residuals *= np.sqrt(self.sample_weights[block, None])
            if weights is not None:
                residuals *= np.sqrt(weights[self.person[block], None])
            yield residuals

    def scatter(self, chosen: np.ndarray | None = None, weights: np.ndarray | None = None) -> np.ndarray:
        scatter = np.zeros((self.X.shape[1],) * 2)
        for residuals in self.residuals(chosen, weights):
            scatter += residuals.T @ residuals
        return scatter

    @cached_property
    def within(self) -> np.ndarray:
        return self.scatter()

    def split_scatter(self, chosen: np.ndarray) -> np.ndarray:
        """The scatter of the `chosen` people. With that of the others, it gives `within` for free."""
        own = self.scatter(chosen)
        if "within" not in vars(self):
            self.within = own + self.scatter(~chosen)
        return own

    def statistics(self) -> SufficientStatistics:
        return SufficientStatistics(
            self.within, self.dof, self.means - self.mean, self.counts, np.ones(len(self))
        )


def turns(person: np.ndarray) -> np.ndarray:
    """Number each person's samples from 0, in a fixed random order."""
    order = np.lexsort((np.random.default_rng(0).random(len(person)), person))
    turn = np.empty(len(person), int)
    turn[order] = np.arange(len(person)) - np.searchsorted(person[order], person[order])
    return turn


def gram(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Σ weight · row rowᵀ."""
    scaled = rows * np.sqrt(weights)[:, None]
    return scaled.T @ scaled
