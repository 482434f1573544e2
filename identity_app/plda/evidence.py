"""The scoring core that every PLDA model shares.

With W the within-person covariance and FᵀW⁻¹F = V diag(λ) Vᵀ, what a sample x says about its
person's identity factor h is its *evidence*: a weight b, and a = b·VᵀFᵀW⁻¹(x − μ). The evidence of
one person's samples adds. Integrating out h ~ N(0, I/u) leaves

    log E(a, b) = ½ Σ a²/(u + bλ) − ½ Σ log(1 + bλ/u)
    llr(enrolled, probe) = log E(enrolled + probe) − log E(enrolled) − log E(probe)

A Gaussian model has b = u = 1. Heavy-tailed noise varies b from sample to sample. A heavy-tailed h
sums E over several u, and a mixture sums it over components, each weighted by a third additive
term, c = log p(x | h = 0).

Evidence is an array of shape (samples, components, rank + 2) whose last axis holds a, b and c.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import DTypeLike

WEIGHT, FIT = -2, -1  # where b and c stand in the last axis
BLOCK = 500_000  # scores summed over terms at a time, so that they stay in the cache
ROWS = 512  # samples turned into evidence at a time, for the same reason
WEIGHT_BITS = 4  # kept of a fractional weight: each distinct weight costs a matrix product


def log_evidence(a: np.ndarray, b: np.ndarray, variances: np.ndarray, u: float = 1.0) -> np.ndarray:
    """log E for `a` (n, rank) and `b` (n,)."""
    levels, level = np.unique(b, return_inverse=True)
    precision = u + levels[:, None] * variances
    fit = (a * a) @ (1 / precision[0]) if len(levels) == 1 else np.einsum("nr,nr->n", a, a / precision[level])
    return 0.5 * (fit - np.log(precision / u).sum(1)[level])


def log_sum_exp(terms: np.ndarray) -> np.ndarray:
    """Over the first axis, overwriting `terms`. SciPy's is several times slower, and slow to import."""
    if len(terms) == 1:
        return terms[0]
    peak = terms.max(0)
    terms -= peak
    # Far below the peak, exp underflows through denormal numbers, which are very slow.
    np.maximum(terms, -60, out=terms)
    return np.log(np.exp(terms, out=terms).sum(0)) + peak


def pool(rows: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Add up the rows of each group, each times its weight: one row per `np.unique(groups)`."""
    if weights is not None and (weights != 1).any():
        rows = (rows.T * weights).T
    if (np.diff(groups) > 0).all():
        return rows
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    pooled = np.empty((len(starts), *rows.shape[1:]), rows.dtype)
    for size in np.unique(sizes):  # np.add.reduceat is ten times slower on rows
        alike = sizes == size
        pooled[alike] = rows[order[starts[alike, None] + np.arange(size)]].sum(1)
    return pooled


def expected_scales(
    projected: np.ndarray,
    distances: np.ndarray,
    person: np.ndarray | None,
    variances: np.ndarray,
    u: np.ndarray,
    b: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """E‖h‖² of each person and E[εᵀW⁻¹ε] of each sample, given their precision scales `u` and `b`.

    `projected` is VᵀFᵀW⁻¹(x − μ) and `distances` is (x − μ)ᵀW⁻¹(x − μ). With `person` None, each
    sample stands alone.
    """
    a, weight = projected * b[:, None], b
    if person is not None:
        a, weight = pool(a, person), np.bincount(person, b)
    spread = 1 / (u[:, None] + weight[:, None] * variances)
    h = a * spread
    second_moment = h * h + spread
    owner = slice(None) if person is None else person
    residuals = (
        distances - 2 * np.einsum("nr,nr->n", projected, h[owner]) + (second_moment @ variances)[owner]
    )
    return second_moment.sum(1), np.maximum(residuals, 0)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A fitted model as plain arrays, each with one entry per mixture component."""

    means: np.ndarray  # μ
    projections: np.ndarray  # W⁻¹FV
    variances: np.ndarray  # λ
    log_weights: np.ndarray = field(default_factory=lambda: np.zeros(1))
    whiteners: np.ndarray | None = None  # triangular roots of W⁻¹, where b or c needs them
    noise_dof: float | None = None
    identity_dof: float | None = None
    scales: np.ndarray = field(default_factory=lambda: np.ones(1))  # u
    scale_log_weights: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def evidence(self, X: np.ndarray) -> np.ndarray:
        components, rank = self.variances.shape
        evidence = np.empty((len(X), components, rank + 2))
        evidence[..., WEIGHT], evidence[..., FIT] = 1, 0
        for start, k in product(range(0, len(X), ROWS), range(components)):
            centred, block = X[start : start + ROWS] - self.means[k], evidence[start : start + ROWS, k]
            projected = np.matmul(centred, self.projections[k], out=block[:, :rank])
            if self.whiteners is None:
                continue
            white = centred @ self.whiteners[k]
            distances = np.einsum("nd,nd->n", white, white)
            if components > 1:
                block[:, FIT] = np.log(np.diag(self.whiteners[k])).sum() - 0.5 * distances
            else:
                block *= self._reliability(projected, distances)[:, None]
        return evidence

    def _reliability(self, projected: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The expected noise precision of each sample alone, by variational Bayes."""
        assert self.noise_dof and self.identity_dof
        u = b = np.ones(len(projected))
        n_features, rank = self.projections.shape[1:]
        for _ in range(5):
            norms, residuals = expected_scales(projected, distances, None, self.variances[0], u, b)
            u = (self.identity_dof + rank) / (self.identity_dof + norms)
            b = (self.noise_dof + n_features) / (self.noise_dof + residuals)
        return b

    def terms(self) -> Iterator[tuple[int, float, float]]:
        """The component, scale and log prior weight of each Gaussian term."""
        for k, s in product(range(len(self.means)), range(len(self.scales))):
            yield k, float(self.scales[s]), float(self.log_weights[k] + self.scale_log_weights[s])

    def log_terms(self, evidence: np.ndarray) -> np.ndarray:
        """Each term's share of E, shape (terms, samples)."""
        return np.array(
            [
                prior
                + evidence[:, k, FIT]
                + log_evidence(evidence[:, k, :WEIGHT], evidence[:, k, WEIGHT], self.variances[k], u)
                for k, u, prior in self.terms()
            ]
        )

    def log_evidence(self, evidence: np.ndarray) -> np.ndarray:
        return log_sum_exp(self.log_terms(evidence))

    def identity(self, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean and variance of h, each (n, components × rank).

        A mixture's components have a block each, which is zero when the person is not of it.
        """
        shares = np.exp(self.log_terms(evidence) - self.log_evidence(evidence))
        mean, second_moment = np.zeros((2, *evidence[..., :WEIGHT].shape))
        for share, (k, u, _) in zip(shares[..., None], self.terms(), strict=True):
            spread = 1 / (u + evidence[:, k, WEIGHT, None] * self.variances[k])
            h = evidence[:, k, :WEIGHT] * spread
            mean[:, k] += share * h
            second_moment[:, k] += share * (h * h + spread)
        return mean.reshape(len(mean), -1), (second_moment - mean**2).reshape(len(mean), -1)

    def against(
        self, enrolled: np.ndarray, dtype: DTypeLike = np.float64
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Prepare `enrolled` evidence. The result maps probe evidence to LLRs (enrolled, probes)."""
        # Quadrature over u is far coarser than single precision, so double would only cost time.
        return _Enrolled(self, enrolled, np.float32 if len(self.scales) > 1 else dtype)


class _Enrolled:
    """For probes of one weight, each term's score matrix is one matrix product.

    Expanding (a₁ + a₂)² leaves a cross term, a term of the enrolled row alone, and a term of the
    probe that depends on the enrolled row only through its weight. The last two become extra columns.
    """

    def __init__(self, scorer: Scorer, evidence: np.ndarray, dtype: DTypeLike) -> None:
        self.scorer, self.dtype = scorer, dtype
        self.evidence = _with_few_weights(evidence)
        self.levels, self.level = np.unique(self.evidence[:, 0, WEIGHT], return_inverse=True)
        self.own = scorer.log_evidence(self.evidence)
        self.a = self.evidence[..., :WEIGHT].astype(dtype, copy=False)
        self.columns = lru_cache(maxsize=3)(self._columns)

    def __call__(self, probes: np.ndarray) -> np.ndarray:
        probes = _with_few_weights(probes)
        weights = probes[:, 0, WEIGHT]
        scores = np.empty((len(probes), len(self.evidence)), self.dtype)
        for weight in np.unique(weights):
            rows, enrolled = np.flatnonzero(weights == weight), self.columns(float(weight)).transpose(0, 2, 1)
            if self.scorer.whiteners is None and len(rows) == len(probes):
                for start in range(0, len(probes), 2 * ROWS):
                    block = slice(start, start + 2 * ROWS)
                    np.matmul(self._rows(probes[block], weight)[0], enrolled[0], out=scores[block])
                continue
            probed, step = self._rows(probes[rows], weight), max(BLOCK // max(len(self.evidence), 1), 64)
            for start in range(0, len(rows), step):
                block = slice(start, start + step)
                scores[rows[block]] = self._student_tail(log_sum_exp(probed[:, block] @ enrolled), weight)
        return scores.T

    def _student_tail(self, llr: np.ndarray, weight: float) -> np.ndarray:
        """Soften negative LLRs for the uncertainty in the noise precision b.

        A negative LLR is about proportional to the b of the side with less weight. Averaging the
        likelihood ratio over the gamma posterior of b gives a Student's t tail.
        """
        if self.scorer.noise_dof is None:
            return llr
        samples = np.clip(self.evidence[:, 0, WEIGHT], 1, max(weight, 1))
        shape = ((self.scorer.noise_dof + self.scorer.means.shape[1]) / 2 * samples).astype(self.dtype)
        return np.maximum(llr, -shape * np.log1p(np.abs(llr) / shape))

    def _spreads(self, k: int, u: float, weight: float) -> np.ndarray:
        return 1 / (u + (self.levels[:, None] + weight) * self.scorer.variances[k])

    def _blank(self, n: int) -> tuple[np.ndarray, int]:
        components, rank = self.scorer.variances.shape
        terms = components * len(self.scorer.scales)
        return np.zeros((terms, n, rank + 1 + len(self.levels)), self.dtype), rank

    def _columns(self, weight: float) -> np.ndarray:
        columns, rank = self._blank(len(self.evidence))
        columns[:, np.arange(len(self.evidence)), rank + 1 + self.level] = 1
        for term, (k, u, prior) in zip(columns, self.scorer.terms(), strict=True):
            spreads = self._spreads(k, u, weight)
            np.multiply(self.a[:, k], spreads.astype(self.dtype)[self.level], out=term[:, :rank])
            alone = (
                np.einsum("nr,nr->n", self.a[:, k], term[:, :rank]) + np.log(u * spreads).sum(1)[self.level]
            )
            term[:, rank] = 0.5 * alone + prior + self.evidence[:, k, FIT] - self.own
        return columns

    def _rows(self, probes: np.ndarray, weight: float) -> np.ndarray:
        rows, rank = self._blank(len(probes))
        rows[..., rank] = 1
        squares, own = probes[..., :WEIGHT] ** 2, self.scorer.log_evidence(probes)
        for term, (k, u, _) in zip(rows, self.scorer.terms(), strict=True):
            term[:, :rank] = probes[:, k, :WEIGHT]
            alone = squares[:, k] @ (0.5 * self._spreads(k, u, weight).T)
            term[:, rank + 1 :] = alone + (probes[:, k, FIT] - own)[:, None]
        return rows


def _with_few_weights(evidence: np.ndarray) -> np.ndarray:
    """Rescale evidence so that fractional weights, which are estimates anyway, fall on a coarse grid."""
    weights = evidence[:, 0, WEIGHT]
    whole = weights == np.round(weights)
    if whole.all():
        return evidence
    fraction, exponent = np.frexp(weights)
    rounded = np.where(whole, weights, np.ldexp(np.round(fraction * 2**WEIGHT_BITS), exponent - WEIGHT_BITS))
    evidence = evidence * np.divide(rounded, weights, out=np.ones(len(weights)), where=~whole)[:, None, None]
    evidence[..., WEIGHT] = rounded[:, None]
    return evidence


def unit_length(X: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(lengths > 0, lengths, 1)


@dataclass(frozen=True, eq=False)
class CosineScorer:
    """`Scorer`'s interface for the baselines: evidence is a unit vector, and the score is a cosine."""

    mean: np.ndarray
    projection: np.ndarray | None = None

    def evidence(self, X: np.ndarray) -> np.ndarray:
        centred = X - self.mean
        return unit_length(centred if self.projection is None else centred @ self.projection)

    def against(
        self, enrolled: np.ndarray, dtype: DTypeLike = np.float64
    ) -> Callable[[np.ndarray], np.ndarray]:
        directions = unit_length(enrolled).astype(dtype)
        return lambda probes: directions @ unit_length(probes).astype(dtype).T
