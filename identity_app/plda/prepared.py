"""A gallery prepared for fast scoring, which takes additions without being rebuilt."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .evidence import CosineScorer, Scorer, pool


def group_labels(labels: ArrayLike, n_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, sorted, and each sample's place among them."""
    labels = np.asarray(labels)
    if labels.shape != (n_samples,):
        raise ValueError(
            f"There are {n_samples} samples but labels of shape {labels.shape}. Give one label each."
        )
    return np.unique(labels, return_inverse=True)


class PreparedGallery:
    """People's pooled evidence, made by `prepare`. A probe costs one float32 matrix–vector product.

    Parameters
    ----------
    scorer : Scorer or CosineScorer
    to_evidence : callable, optional
        Turns vectors into evidence. By default, `add` and `llr` take evidence.
    """

    def __init__(
        self, scorer: Scorer | CosineScorer, to_evidence: Callable[[Any], np.ndarray] = np.asarray
    ) -> None:
        self._scorer, self._to_evidence = scorer, to_evidence
        self._row: dict[Any, int] = {}
        self._settled = np.empty(0)
        self._changed: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._row)

    @property
    def labels(self) -> list[Any]:
        """The person of each row of `llr`: sorted within one addition, and later additions below."""
        return list(self._row)

    def add(self, X: ArrayLike, labels: ArrayLike) -> Self:
        """Enrol samples, of new people or of those already here.

        Parameters
        ----------
        X : array of shape (samples, features)
        labels : array of shape (samples,)

        Returns
        -------
        self
        """
        evidence = self._to_evidence(X)
        names, person = group_labels(labels, len(evidence))
        rows = [self._row.setdefault(name, len(self._row)) for name in names.tolist()]
        pooled = pool(evidence, person)
        if not len(self._settled):
            return self._settle(pooled)
        for row, added in zip(rows, pooled, strict=True):
            before = self._settled[row] if row < len(self._settled) else 0
            self._changed[row] = self._changed.get(row, before) + added
        changed = np.array(list(self._changed.values()))
        if len(changed) <= len(self._settled) // 8:  # While few have changed, only they are prepared anew.
            self._against_changed = self._scorer.against(changed, np.float32)
            return self
        everyone = np.resize(self._settled, (len(self), *changed.shape[1:]))
        everyone[list(self._changed)] = changed
        return self._settle(everyone)

    def llr(self, probes: ArrayLike) -> np.ndarray:
        """Score probes against everyone, in the order of `labels`.

        Parameters
        ----------
        probes : array of shape (probes, features)

        Returns
        -------
        ndarray of shape (people, probes)
        """
        evidence = self._to_evidence(probes)
        scores = self._against_settled(evidence)
        if self._changed:
            scores = np.pad(scores, [(0, len(self) - len(scores)), (0, 0)])
            scores[list(self._changed)] = self._against_changed(evidence)
        return scores

    def _settle(self, evidence: np.ndarray) -> Self:
        self._settled, self._changed = evidence, {}
        self._against_settled = self._scorer.against(evidence, np.float32)
        return self
