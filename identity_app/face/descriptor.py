"""The hand-crafted descriptor: histograms of edges, lines and stripes, over a head turned to the front."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import cv2
import numpy as np

from identity_app.face.alignment import Aligner, descend
from identity_app.face.frontal import FACE, FrontalView, camera_of, yaw_of
from identity_app.face.histograms import Histograms
from identity_app.face.portrait import LANDMARKS, grey


def _derivatives(order: int) -> np.ndarray:
    """Sobel's, along six directions."""
    angles = np.linspace(0, np.pi, 6, endpoint=False)[:, None, None]
    filters = np.zeros((len(angles), 3, 3), np.float32)
    for in_x in range(order + 1):
        along_x, along_y = cv2.getDerivKernels(in_x, order - in_x, 3)
        share = comb(order, in_x) * np.cos(angles) ** in_x * np.sin(angles) ** (order - in_x)
        filters += share * (along_y @ along_x.T)
    return filters


def _stripes() -> np.ndarray:
    """Gabor's, in eight directions, odd and even."""
    y, x = np.mgrid[-3:4, -3:4]
    angles = np.linspace(0, np.pi, 8, endpoint=False)[:, None, None, None]
    phases = np.array([0, np.pi / 2])[:, None, None]
    across, along = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
    window = np.exp(-((across / 1.2) ** 2 + (along / 1.6) ** 2) / 2)
    filters = window * np.cos(2 * np.pi * across / 4.5 + phases)
    filters -= window * filters.sum((2, 3), keepdims=True) / window.sum((2, 3), keepdims=True)
    filters /= np.linalg.norm(filters, axis=(2, 3), keepdims=True)
    return filters.reshape(-1, *x.shape).astype(np.float32)


_EDGES, _LINES, _STRIPES = _derivatives(1), _derivatives(2), _stripes()
_CLOSE_UP = FrontalView(80, 88, step=1, oval=1.2)
_OUTLINE = FrontalView(64, 72, step=2, middle=100, oval=1.2)
_HEAD = FrontalView(48, 56, step=3, middle=95, oval=1.2)

# Only edges need the shading removed: a soft shadow is an edge too, but not a line.
LAYERS = (
    Histograms(_CLOSE_UP, _EDGES, blur=0.7, cell=5, shading=4),
    Histograms(_CLOSE_UP, _STRIPES, blur=0.6, cell=7, threshold=1.5),
    Histograms(FACE, _EDGES, blur=0.8, cell=5, shading=4),
    Histograms(FACE, _LINES, blur=2, cell=6),
    Histograms(_OUTLINE, _STRIPES, blur=0.5, cell=7, threshold=1.5),
    Histograms(_HEAD, _EDGES, blur=0.7, cell=5, shading=4),
    Histograms(_HEAD, _LINES, blur=1, cell=5),
)


@dataclass(frozen=True)
class DescriptorFrontEnd:
    aligner: Aligner
    layers: tuple[Histograms, ...]

    def embed(self, portraits: Sequence[np.ndarray]) -> np.ndarray:
        if len(portraits) == 0:
            return np.empty((0, len(self._describe(np.zeros((1, 1), np.uint8), LANDMARKS))), np.float32)
        images = map(grey, portraits)
        return np.array(
            [self._describe(each, descend(each, LANDMARKS, self.aligner.stages)) for each in images]
        )

    def in_cells(self, values: np.ndarray) -> np.ndarray:
        """(n, bins) to (n, cells): the sum over each histogram."""
        shapes = [layer.shape for layer in self.layers]
        parts = np.hsplit(values, np.cumsum(np.prod(shapes, axis=1))[:-1])
        return np.hstack([part.reshape(-1, *shape).sum(1) for part, shape in zip(parts, shapes, strict=True)])

    def in_bins(self, values: np.ndarray) -> np.ndarray:
        """(n, cells) to (n, bins): each cell's value for all of its histogram."""
        bins, cells = zip(*(layer.shape for layer in self.layers), strict=True)
        return np.hstack(list(map(np.tile, np.hsplit(values, np.cumsum(cells)[:-1]), bins)))

    def _describe(self, portrait: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        camera = camera_of(landmarks)
        images = {view: view.of(portrait, camera) for view in {layer.view for layer in self.layers}}
        # The two halves of a face are nearly alike, and the one nearer the camera is seen better.
        left = float(1 / (1 + np.exp(-3 * yaw_of(landmarks))))
        return np.concatenate([layer.describe(images[layer.view], left) for layer in self.layers])
