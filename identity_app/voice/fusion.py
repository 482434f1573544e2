"""Several systems' i-vectors to one short vector, learnt without speaker labels.

Each system errs in its own way, and all agree on the speaker. So each is scaled until views of one
clip differ equally in all directions, and the principal axes of them all together describe the voice.
The other axes hold what the systems disagree on: the microphone, the room, the background, the words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

SHRINKAGE = 0.01


@dataclass(frozen=True, eq=False)
class Fusion:
    means: tuple[np.ndarray, ...]  # Each (rank,).
    projection: np.ndarray  # (sum of ranks, dimensions), of any float type
    n_setting: int = 0  # the last dimensions, which describe the setting

    def __call__(self, ivectors: Sequence[np.ndarray]) -> np.ndarray:
        """From each system's (clips, rank) to (clips, dimensions)."""
        return np.hstack(_directions(ivectors, self.means)) @ self._projection

    @cached_property
    def _projection(self) -> np.ndarray:
        return self.projection.astype(np.float32, copy=False)


def train_fusion(
    ivectors: Sequence[np.ndarray], clips: np.ndarray, dimensions: int, most_setting: int = 0
) -> Fusion:
    """`clips` numbers, from 0 with no gaps, the clip that each row is a view of."""
    means = tuple(vectors.mean(axis=0) for vectors in ivectors)
    directions = _directions(ivectors, means)
    scaling = block_diag(*(_within_clip_whitener(vectors, clips) for vectors in directions))
    projection = scaling @ principal_axes(np.hstack(directions) @ scaling)[:, : dimensions + most_setting]
    return Fusion(means, projection.astype(np.float16), max(projection.shape[1] - dimensions, 0))


def principal_axes(vectors: np.ndarray) -> np.ndarray:
    """As columns, the widest first."""
    return np.linalg.eigh(np.cov(vectors.T, dtype=vectors.dtype))[1][:, ::-1]


def _directions(ivectors: Sequence[np.ndarray], means: Sequence[np.ndarray]) -> list[np.ndarray]:
    """An i-vector's length tells mostly how long its clip is."""
    centred = (vectors - mean for vectors, mean in zip(ivectors, means, strict=True))
    return [vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12) for vectors in centred]


def _within_clip_whitener(vectors: np.ndarray, clips: np.ndarray) -> np.ndarray:
    sums = np.zeros((clips.max() + 1, vectors.shape[1]))
    np.add.at(sums, clips, vectors)
    variances, axes = np.linalg.eigh(np.cov((vectors - (sums / np.bincount(clips)[:, None])[clips]).T))
    return axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-12)
