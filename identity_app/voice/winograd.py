"""3 × 3 convolutions over time and frequency, with 8 multiplications where the plain way has 18.

Along time this is Winograd's minimal filtering F(6, 3) (Lavin and Gray 2016): 8 frames and the 3 taps are
taken as polynomials, multiplied at 8 points, and interpolated to 6 frames. Along frequency the three
neighbours of a bin lie side by side in memory, so BLAS reads them where they are.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

TILE = 6
TILES_AT_ONCE = 16  # So that they stay in the processor's cache.
POINTS = (1, 0, -1, 2, -2, 0.5, -0.5)  # Those that round least. The eighth is infinity.


def _powers(count: int) -> np.ndarray:
    """Takes a polynomial's `count` coefficients to its values at the points."""
    return np.vstack([np.vander(POINTS, count, increasing=True), np.eye(count)[-1]])


_TO_POINTS = np.linalg.inv(_powers(TILE + 2)).T.astype(np.float32, order="C")
_TO_FRAMES = _powers(TILE).T.astype(np.float32, order="C")


@dataclass(frozen=True)
class Planes:
    """(frames, bins, channels) inside a border of zeros, which reaches to a whole number of tiles."""

    padded: np.ndarray
    frames: int

    @classmethod
    def empty(cls, frames: int, bins: int, channels: int) -> "Planes":
        padded = np.empty((frames + -frames % TILE + 2, bins + 2, channels), np.float32)
        padded[0] = padded[frames + 1 :] = padded[:, 0] = padded[:, -1] = 0
        return cls(padded, frames)

    @property
    def values(self) -> np.ndarray:
        return self.padded[1 : self.frames + 1, 1:-1]


class Convolution:
    """A convolution with a bias, and a ReLU after it. `stride` is along frequency."""

    def __init__(self, kernel: np.ndarray, bias: np.ndarray, stride: int) -> None:
        """`kernel` is (outputs, inputs, frequency, time), as PyTorch has it."""
        at_points = np.einsum("pt,oift->pfio", _powers(3), kernel)
        self._kernel = at_points.reshape(TILE + 2, -1, len(kernel)).astype(np.float32, order="C")
        self._bias, self._stride = bias, stride

    def __call__(self, planes: Planes, shortcut: np.ndarray | None = None) -> Planes:
        """`shortcut` has the shape of the result's values, and is added before the ReLU."""
        bins, outputs = planes.values.shape[1] // self._stride, len(self._bias)
        result = Planes.empty(planes.frames, bins, outputs)
        rows = result.padded.reshape(len(result.padded), -1)[1:-1, outputs:-outputs]
        bias, zeros = np.tile(self._bias, bins), np.zeros(bins * outputs, np.float32)
        for start in range(0, planes.frames, TILE * TILES_AT_ONCE):
            end = start + TILE * TILES_AT_ONCE
            products = self._products(planes.padded[start : end + 2])[:, :, : bins * outputs]
            products[0] += bias  # What is added at the point 1 reaches all six frames alike.
            done = rows[start:end]
            np.matmul(_TO_FRAMES, products.swapaxes(0, 1), out=done.reshape(-1, TILE, bins * outputs))
            if shortcut is not None:
                result.values[start:end] += shortcut[start:end]
            np.maximum(done, zeros, out=done)
        rows[planes.frames :] = 0
        return result

    def _products(self, padded: np.ndarray) -> np.ndarray:
        """(points, tiles, bins × outputs). The last bins of a tile straddle the border, and mean nothing."""
        frames, width, channels = padded.shape
        tiles, row, size = frames // TILE, padded.strides[0], padded.itemsize
        overlapping = as_strided(padded, (tiles, TILE + 2, width * channels), (TILE * row, row, size))
        points = np.empty((TILE + 2, tiles, width * channels), np.float32)
        np.matmul(_TO_POINTS, overlapping, out=points.swapaxes(0, 1))
        count = (tiles * width - 2) // self._stride
        neighbours = as_strided(
            points, (TILE + 2, count, 3 * channels), (tiles * row, self._stride * channels * size, size)
        )
        products = np.empty((TILE + 2, tiles * width // self._stride, len(self._bias)), np.float32)
        for phase in range(3):  # BLAS takes no rows that overlap, and every third does not.
            np.matmul(neighbours[:, phase::3], self._kernel, out=products[:, phase:count:3])
        return products.reshape(TILE + 2, tiles, -1)
