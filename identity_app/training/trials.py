"""Trials: pairs of an enrolled side and a probe, for calibrating and for comparing."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Trials:
    """Pairs of rows of a data set."""

    enrolled: np.ndarray
    probes: np.ndarray
    same: np.ndarray
    fold: np.ndarray | None = None  # where a list sets folds
    pooled: dict[int, np.ndarray] = field(default_factory=dict)  # enrolled rows that stand for several

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, kept: np.ndarray) -> "Trials":
        fold = None if self.fold is None else self.fold[kept]
        return Trials(self.enrolled[kept], self.probes[kept], self.same[kept], fold, self.pooled)

    def templates(self) -> tuple[list[np.ndarray], np.ndarray]:
        """The rows of each distinct enrolled side, and each trial's place among those."""
        distinct, place = np.unique(self.enrolled, return_inverse=True)
        return [self.pooled.get(row, np.array([row])) for row in distinct.tolist()], place
