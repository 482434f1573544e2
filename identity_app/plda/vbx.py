"""Who speaks when: VBx, a Bayesian hidden Markov model whose states are speakers.

After Landini, Profant, Diez and Burget, "Bayesian HMM clustering of x-vector sequences", 2022. Variational
Bayes alternates two steps. Each speaker's posterior q(h) comes from the evidence of all windows, pooled with
their responsibilities γ as soft counts. Then forward-backward gives new γ from each window's

    E[log p(x | h)] = a·E[h] − ½ b Σ λ E[h²] + c

It starts from too many speakers. Iterating drops some, but leaves two states for one voice if each has
fitted its own windows, so the nearest are merged in between. All speakers are equally likely to come next.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .evidence import FIT, WEIGHT, Scorer, pool

if TYPE_CHECKING:
    from .base import PLDA

Distances = Callable[[np.ndarray], np.ndarray]
"""From labels 0, 1, ... to the symmetric distances between their groups."""

WINDOWS_PER_START = 10  # for each speaker to start from
MOST_STARTS = 200
ITERATIONS = 5  # between two merges, each of which goes on from where the last left off
SETTLED = 0.05  # the largest change in a responsibility at which iterating stops


def diarise(
    model: "PLDA",
    X: ArrayLike,
    *,
    n_speakers: int | None = None,
    stay: float = 0.9,
    scale: float = 0.3,
    penalty: float = 3.0,
) -> np.ndarray:
    """Say who speaks in each window of one recording, by VBx.

    Parameters
    ----------
    model : PLDA
        Any fitted PLDA model.
    X : array of shape (windows, features)
        In the order of time. Memory grows with the square of their number: 5,000 take about 300 MB.
    n_speakers : int, optional
        By default, their number is found.
    stay : float, default 0.9
        The probability that a turn goes on from one window to the next.
    scale : float, default 0.3
        What a window counts for (F_A). Windows that overlap are not independent, so it is below 1.
    penalty : float, default 3
        What a speaker costs (F_B). More gives fewer speakers.

    Returns
    -------
    ndarray of shape (windows,)
        Speakers are numbered from 0, in the order in which they first speak.
    """
    evidence, scorer = model._evidence(X), model.scorer_
    if not isinstance(scorer, Scorer):
        raise TypeError(f"{type(model).__name__} gives no likelihoods. Use a PLDA model.")
    if not (n_speakers is None or (isinstance(n_speakers, Integral) and 1 <= n_speakers <= len(evidence))):
        raise ValueError(f"n_speakers must be from 1 to the {len(evidence)} windows, not {n_speakers!r}.")
    if not (0 <= stay < 1 and scale > 0 and penalty > 0):
        raise ValueError("stay must be at least 0 and below 1, and scale and penalty must be above 0.")
    hmm = SpeakerHMM(scorer, evidence, np.full(len(evidence) - 1, stay), scale, penalty)
    return hmm.merged(hmm.start(n_speakers or 1), hmm.against_merging, n_speakers)


@dataclass(frozen=True, eq=False)
class SpeakerHMM:
    scorer: Scorer
    evidence: np.ndarray  # of each window
    stay: np.ndarray  # the probability that the turn goes on, from each window to the next
    scale: float
    penalty: float

    def start(self, least: int = 1) -> np.ndarray:
        """Labels for too many speakers, by Ward's clustering."""
        points = self.evidence[..., :WEIGHT] / self.evidence[..., WEIGHT, None]
        points = (points / np.sqrt(1 + self.scorer.variances)).reshape(len(points), -1).astype(np.float32)
        count = max(min(len(points) // WINDOWS_PER_START, MOST_STARTS), least + 1)
        labels = merge(np.arange(len(points)), lambda labels: ward(points, labels), count=count)
        return self.resegmented(labels, least)

    def merged(self, labels: np.ndarray, distances: Distances, count: int | None = None) -> np.ndarray:
        """Merge down to `count` speakers, or else those whose distance is negative."""
        return merge(labels, distances, count, lambda labels: self.resegmented(labels, count or 1))

    def resegmented(self, labels: np.ndarray, least: int = 1) -> np.ndarray:
        """Variational Bayes from these labels. It is void if it would leave fewer than `least` speakers."""
        shares = np.eye(labels.max() + 1)[labels]
        for _ in range(ITERATIONS if labels.any() else 0):
            before, shares = shares, forward_backward(self._log_likelihoods(shares), self.stay)
            if np.abs(shares - before).max() < SETTLED:
                break
        found = in_order(shares.argmax(1))
        return found if found.max() + 1 >= least else labels

    def against_merging(self, labels: np.ndarray) -> np.ndarray:
        """The log odds that each two speakers are different people."""
        pooled = pool(self.evidence, labels) * (self.scale / self.penalty)
        alone = self.scorer.log_evidence(pooled)
        return alone[:, None] + alone - [self.scorer.log_evidence(pooled + each) for each in pooled]

    def _log_likelihoods(self, shares: np.ndarray) -> np.ndarray:
        """(windows, speakers)."""
        scorer, evidence = self.scorer, self.evidence
        pooled = np.tensordot(shares * (self.scale / self.penalty), evidence, (0, 0))
        mean, variance = (
            each.reshape(len(pooled), *scorer.variances.shape) for each in scorer.identity(pooled)
        )
        terms = np.exp(scorer.log_terms(pooled) - scorer.log_evidence(pooled))
        expected = np.empty_like(pooled)  # what each of a, b and c is multiplied by
        expected[..., :WEIGHT] = mean
        expected[..., WEIGHT] = -0.5 * ((mean**2 + variance) * scorer.variances).sum(2)
        expected[..., FIT] = terms.reshape(len(scorer.variances), -1, len(pooled)).sum(1).T
        return self.scale * np.tensordot(evidence, expected, ((1, 2), (1, 2)))


def forward_backward(log_likelihoods: np.ndarray, stay: np.ndarray) -> np.ndarray:
    """Each window's posterior over the speakers. When a turn ends, any of them may go on."""
    likelihoods = np.exp(np.maximum(log_likelihoods - log_likelihoods.max(1, keepdims=True), -60))
    # The chain is reversible, so the backward pass is a forward one from the end, and one loop does both.
    both = np.stack([likelihoods, likelihoods[::-1]], axis=1)
    stays = np.stack([stay, stay[::-1]], axis=1)[..., None]
    moves = (1 - stays) / likelihoods.shape[1]
    predicted = np.ones_like(both)
    for step in range(len(stay)):
        joint = predicted[step] * both[step]
        predicted[step + 1] = joint * (stays[step] / joint.sum(1, keepdims=True)) + moves[step]
    posterior = predicted[:, 0] * likelihoods * predicted[::-1, 1]
    return posterior / posterior.sum(1, keepdims=True)


def merge(
    labels: np.ndarray,
    distances: Distances,
    count: int | None = None,
    refine: Callable[[np.ndarray], np.ndarray] = lambda labels: labels,
) -> np.ndarray:
    """Merge groups down to `count`, or else while a distance is negative, and `refine` after each round.

    A round takes groups that are each other's nearest: the closest of these, and at most a third of what
    may still go, so that the last merges come one by one.
    """
    while (spare := labels.max() + 1 - (count or 1)) > 0:
        apart = distances(labels)
        np.fill_diagonal(apart, np.inf)
        apart = np.minimum(apart, apart.T)  # Rounding must not keep the closest two from being mutual.
        groups, nearest, gap = np.arange(len(apart)), apart.argmin(1), apart.min(1)
        going = np.flatnonzero(
            (nearest[nearest] == groups) & (nearest < groups) & (gap < (np.inf if count else 0))
        )
        if not len(going):
            break
        going = going[np.argsort(gap[going])[: max(spare // 3, 1)]]
        groups[going] = nearest[going]
        labels = refine(in_order(groups[labels]))
    return labels


def ward(points: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The scatter that merging each two groups would add."""
    sizes = np.bincount(labels, weights).astype(points.dtype)
    means = pool(points, labels, weights) / sizes[:, None]
    squares = np.einsum("nd,nd->n", means, means)
    return (squares[:, None] + squares - 2 * means @ means.T) / (1 / sizes[:, None] + 1 / sizes)


def in_order(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 as they first appear."""
    _, first, group = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[group]
