"""The face as light-normalised pixels, which is what Prince and Elder model."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from identity_app.face.frontal import FACE
from identity_app.face.portrait import grey

_CROP = np.s_[52:164, 48:144]  # The part of a portrait that the oval covers.


@dataclass(frozen=True)
class PixelFrontEnd:
    width: int = 48
    height: int = 56

    def embed(self, portraits: Sequence[np.ndarray]) -> np.ndarray:
        vectors = [self._vector(portrait) for portrait in portraits]
        return np.array(vectors, np.float32).reshape(-1, self.width * self.height)

    def picture(self, vector: np.ndarray) -> np.ndarray:
        """A vector, or a direction among vectors, as a grey image in which zero is mid-grey."""
        image = vector.reshape(self.height, self.width)
        return np.round(127.5 + 127.5 * image / (np.abs(image).max() or 1)).astype(np.uint8)

    def _vector(self, portrait: np.ndarray) -> np.ndarray:
        face = cv2.resize(grey(portrait)[_CROP], (self.width, self.height), interpolation=cv2.INTER_AREA)
        image = np.log(face.astype(np.float32) + 10)
        detail = image - cv2.GaussianBlur(image, (0, 0), 4)
        detail = np.tanh(detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 3) + 1e-3))
        # Averaging with the mirror image cancels much of a turn of the head, and of light from one side.
        return (detail + detail[:, ::-1]) / 2 * cv2.resize(FACE.weights, (self.width, self.height))
