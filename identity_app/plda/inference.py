"""Questions about identity that need only likelihood ratios: who is it, and who belongs together?"""

from collections.abc import Callable

import numpy as np

from .evidence import log_sum_exp

SETTLED = 8  # samples in a group from which its posterior hardly moves
SCORES_AT_ONCE = 4_000_000  # 32 MB


def posterior(llr: np.ndarray, stranger: float = 0.0) -> np.ndarray:
    """The probability that each probe is each person, by Bayes' rule.

    Parameters
    ----------
    llr : ndarray of shape (people, probes)
    stranger : float, default 0
        The prior probability of someone else, below 1. The people share the rest equally.

    Returns
    -------
    ndarray of shape (people + 1, probes)
        The last row is "someone else".
    """
    if not 0 <= stranger < 1:
        raise ValueError(
            f"The prior probability of a stranger must be at least 0 and below 1, not {stranger}."
        )
    if not len(llr):
        return np.ones((1, llr.shape[1]))
    odds = np.log(stranger * len(llr) / (1 - stranger)) if stranger else -np.inf
    joint = np.vstack([llr, np.full(llr.shape[1], odds)])
    return np.exp(joint - log_sum_exp(joint.copy()))


def cluster(
    n_samples: int,
    compare: Callable[[np.ndarray], Callable[[slice], np.ndarray]],
    threshold: float | None = None,
) -> np.ndarray:
    """Merge samples into people, and number them in order of appearance.

    `compare(groups)` pools the samples, and returns what scores all groups against a slice of them.
    Each round merges groups that are each other's best match. By default the LLR has to outweigh the
    prior odds against any one of the other groups being the match.
    """
    groups = np.arange(n_samples)
    while (n := groups.max(initial=0) + 1) > 1:
        best, score = _best_matches(compare(groups), n)
        everyone, sizes = np.arange(n), np.bincount(groups)
        likely = score > (np.log(n - 1) if threshold is None else threshold)
        mutual = likely & (best[best] == everyone)
        # A settled group absorbs all smaller groups that match it best at once, not one a round.
        strays = likely & (sizes[best] >= SETTLED) & (sizes < sizes[best]) & mutual[best]
        if not mutual.any():
            if not likely.any():
                break
            # Rounding can break a tie differently in the two directions.
            first = np.argmax(score)
            best[best[first]], mutual[[first, best[first]]] = first, True
        leader = np.where(mutual, np.minimum(everyone, best), everyone)
        leader[strays] = leader[best[strays]]
        groups = np.unique(leader, return_inverse=True)[1][groups]
    first_seen = np.unique(groups, return_index=True)[1]
    return np.argsort(np.argsort(first_seen))[groups]


def _best_matches(against: Callable[[slice], np.ndarray], n: int) -> tuple[np.ndarray, np.ndarray]:
    best, score = np.empty(n, int), np.empty(n)
    step = max(SCORES_AT_ONCE // n, 1)
    for start in range(0, n, step):
        block = slice(start, start + step)
        scores = against(block).T
        np.fill_diagonal(scores[:, block], -np.inf)
        best[block], score[block] = scores.argmax(1), scores.max(1)
    return best, score
