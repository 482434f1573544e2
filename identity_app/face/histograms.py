"""A grid of histograms of how strongly each filter of a bank answers."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from identity_app.face.frontal import FrontalView

_CONTRAST_BLUR = 3


@dataclass(frozen=True, eq=False)
class Histograms:
    """Lengths are in pixels of the view."""

    view: FrontalView
    filters: np.ndarray  # (filters, size, size). Each one's mirror image is among them, or its negative.
    blur: float
    cell: int
    shading: float = 0  # What is smoother than this is taken for light, and removed.
    threshold: float = 1  # An answer counts by how far it passes so many times the usual one at its pixel.

    def describe(self, image: np.ndarray, left: float) -> np.ndarray:
        """The histograms of half a face: `left` times the left half's, and the rest the mirrored right's."""
        rows, columns = (_tents(length, self.cell) for length in image.shape)
        grid = np.sqrt(rows @ self._peaks(image) @ columns.T)
        folded = left * grid + (1 - left) * grid[self._mirrored, :, ::-1]
        return folded[..., : (len(columns) + 1) // 2].ravel()

    @property
    def shape(self) -> tuple[int, int]:
        """Of what `describe` gives: (bins of a histogram, cells)."""
        rows, columns = (len(_tents(length, self.cell)) for length in (self.view.height, self.view.width))
        return 2 * len(self.filters), rows * ((columns + 1) // 2)

    def _peaks(self, image: np.ndarray) -> np.ndarray:
        """(2 × filters, height, width): how far each filter and its negative stand out."""
        image = cv2.GaussianBlur(image, (0, 0), self.blur)
        image = np.log(image + (0.2 * image.mean() + 1))
        if self.shading:
            image -= cv2.GaussianBlur(image, (0, 0), self.shading)
        count, size, _ = self.filters.shape
        padded = cv2.copyMakeBorder(image, *(size // 2,) * 4, cv2.BORDER_REFLECT_101)
        shifted = sliding_window_view(padded, image.shape).reshape(size * size, -1)
        answers = (self.filters.reshape(count, -1) @ shifted).reshape(count, *image.shape)
        strength = np.sqrt(np.einsum("fyx,fyx->yx", answers, answers) / (2 * count))
        contrast = cv2.GaussianBlur(strength, (0, 0), _CONTRAST_BLUR) + (0.3 * strength.mean() + 1e-4)
        gain = self.view.weights / contrast
        answers *= gain
        floor = self.threshold * strength * gain
        peaks = np.empty((2 * count, *image.shape), np.float32)
        np.subtract(answers, floor, out=peaks[:count])
        np.subtract(-floor, answers, out=peaks[count:])
        return np.maximum(peaks, 0, out=peaks)

    @cached_property
    def _mirrored(self) -> np.ndarray:
        signed = np.vstack([self.filters, -self.filters])
        return ((signed[:, None, :, ::-1] - signed) ** 2).sum((2, 3)).argmin(1)


@cache
def _tents(length: int, cell: int) -> np.ndarray:
    """(cells, length): overlapping triangular windows, so that a small shift changes a histogram little."""
    count = round(length / cell)
    centres = (np.arange(count) + 0.5) * length / count - 0.5
    weights = np.maximum(1 - np.abs(np.arange(length) - centres[:, None]) / cell, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
