"""Turning a face to the front, by laying its photo over a simple model of a head."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

_MIDLINE = 95.5
_MEAN_LANDMARKS = np.array([(74.4, 91.9), (116.6, 91.9), (95.5, 116.3), (77.5, 135.4), (113.5, 135.4)])
"""The mean of the aligner's landmarks in a portrait."""


@dataclass(frozen=True)
class FrontalView:
    """A part of the head, seen from the front. `step` and `middle` are in pixels of a portrait."""

    width: int
    height: int
    step: float
    middle: float = 108  # from the top
    oval: float = 1  # how much larger than the face the oval is, beyond which the background fades out

    def of(self, portrait: np.ndarray, camera: np.ndarray) -> np.ndarray:
        """From a grey portrait, and its `camera_of`."""
        if self.step >= 2:  # Sampling alone would alias.
            portrait = cv2.GaussianBlur(portrait, (0, 0), 0.4 * self.step)
        sources = self._surface @ camera
        view = cv2.remap(portrait, sources, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return view.astype(np.float32)

    @cached_property
    def weights(self) -> np.ndarray:
        """From 1 for a pixel that counts to 0 for one that does not."""
        radius = np.linalg.norm((self._points - (_MIDLINE, 100)) / (50, 68), axis=-1) / self.oval
        return np.clip((1.08 - radius) / 0.16, 0, 1).astype(np.float32)

    @cached_property
    def _points(self) -> np.ndarray:
        """The point of a frontal portrait that each pixel shows."""
        x, y = (self.step * (np.arange(size) - (size - 1) / 2) for size in (self.width, self.height))
        return np.stack(np.meshgrid(_MIDLINE + x, self.middle + y), axis=-1)

    @cached_property
    def _surface(self) -> np.ndarray:
        return _on_head(self._points).astype(np.float32)


FACE = FrontalView(72, 84, step=4 / 3)
"""Forehead to chin, and cheek to cheek."""


def camera_of(landmarks: np.ndarray) -> np.ndarray:
    """(4, 2): the affine map from the head to a portrait that fits its landmarks best."""
    return np.linalg.lstsq(_on_head(_MEAN_LANDMARKS), landmarks)[0].astype(np.float32)


def yaw_of(landmarks: np.ndarray) -> float:
    """How far a face is turned to the right, about in radians, from its landmarks in a portrait."""
    return float(camera_of(landmarks)[2, 0])


def _on_head(points: np.ndarray) -> np.ndarray:
    """(x, y, depth, 1) for points of a frontal portrait. The head is an ellipsoid with a bump for a nose."""
    x, y = points[..., 0] - _MIDLINE, points[..., 1] - 114
    skull = 52 * np.sqrt(np.maximum(1 - (x / 52) ** 2 - ((y + 6) / 95) ** 2, 0.02))
    nose = 26 * np.exp(-((x / 8) ** 2 + (y / np.where(y < 0, 16, 8)) ** 2) / 2)
    return np.stack([x, y, skull + nose, np.ones_like(x)], axis=-1)
