"""PLDA for vectors far longer than its training set is large.

Most of a new vector then lies outside the training samples' principal axes. The cosine uses that rest, so a
model that drops it loses to the cosine. Here all its directions are modelled like the last axis.
"""

from dataclasses import dataclass

import numpy as np

from .evidence import WEIGHT, Scorer, pool, unit_length


@dataclass(frozen=True, eq=False)
class Split:
    """A vector's coordinates on the axes, each times its gain, followed by its rest."""

    mean: np.ndarray
    axes: np.ndarray  # (features, axes), orthonormal
    gains: np.ndarray
    normalise: bool

    def __call__(self, X: np.ndarray) -> np.ndarray:
        centred = (X - self.mean).astype(np.float32, copy=False)
        along = centred @ self.axes
        both = np.c_[along * self.gains, (centred - along @ self.axes.T) * self.gains[-1]]
        return unit_length(both) if self.normalise else both


def wide_llr(scorer: Scorer, enrolled: np.ndarray, groups: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """LLRs (groups, probes) of what `Split` gives. `scorer` is of the axes, and the rest adds its own LLR."""
    size = scorer.means.shape[1]
    left, right = scorer.evidence(enrolled[:, :size]), scorer.evidence(probes[:, :size])
    along = scorer.against(pool(left, groups))(right)
    # The evidence of a unit step along the last axis: its squared length, and its λ.
    step = np.exp(scorer.log_weights)[:, None] * scorer.projections[:, -1] ** 2
    gain, variance = step.sum(), (step * scorer.variances).sum() / step.sum()
    b, b_probe = (each[:, 0, WEIGHT].astype(np.float32) for each in (left, right))
    rest, rest_probe = enrolled[:, size:], probes[:, size:]
    # A pair's rests are taken to have as many directions as explain their length.
    length = (pool(_squares(rest), groups, b) / pool(b, groups))[:, None] + _squares(rest_probe)
    directions = length / 2 * gain / (variance * (1 + variance))

    def log_evidence(squares: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return (gain * squares / (1 + weight * variance) - directions * np.log1p(weight * variance)) / 2

    a, a_probe = pool(rest, groups, b), rest_probe * b_probe[:, None]
    own, other, b = _squares(a)[:, None], _squares(a_probe), pool(b, groups)[:, None]
    joint = log_evidence(own + 2 * a @ a_probe.T + other, b + b_probe)
    return along + joint - log_evidence(own, b) - log_evidence(other, b_probe)


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("nd,nd->n", rows, rows)
