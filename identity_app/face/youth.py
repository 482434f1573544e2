"""Making a grown face younger, as the public photos that may be trained on show no children."""

import cv2
import numpy as np

from identity_app.face.portrait import CENTRE, PORTRAIT_SIZE

_Y, _X = np.indices((PORTRAIT_SIZE, PORTRAIT_SIZE), np.float32)
_SIDE, _OUT = np.sign(_X - CENTRE[0]).astype(np.float32), np.abs(_X - CENTRE[0]).astype(np.float32)


def _near(out: float, y: float, across: float, down: float) -> np.ndarray:
    """A soft spot on each side of the face, `out` pixels from its middle."""
    return np.exp(-(((_OUT - out) / across) ** 2 + ((_Y - y) / down) ** 2) / 2)


_EYES, _BROWS, _LIPS = _near(21, 92, 9, 6), _near(22, 80, 16, 4), _near(0, 136, 14, 5)
# How far a toddler's features lie from an adult's: larger eyes, a higher skull, fuller cheeks, a shorter
# nose and jaw, a smaller mouth and a thinner neck.
_OUTWARDS = 0.1 * _EYES * (_OUT - 21) + _OUT * (
    0.14 * _near(45, 55, 30, 30)
    + 0.07 * _near(45, 118, 12, 18)
    - 0.16 * _near(0, 136, 20, 10)
    - 0.2 * _near(0, 180, 45, 16)
)
_DOWNWARDS = (
    0.35 * _EYES * (_Y - 92)
    - 2 * _BROWS
    - 14 * _near(0, 30, 60, 22)
    - 3 * _near(0, 120, 16, 9)
    - 9 * _near(0, 168, 45, 18)
)
_SKIN = _near(0, 108, 40, 50) * (1 - np.clip(1.5 * (_EYES + _LIPS + _near(0, 120, 9, 3)), 0, 1))


def younger(portrait: np.ndarray) -> np.ndarray:
    """A grey portrait with a toddler's skin and proportions."""
    image = portrait.astype(np.float32)
    # Closing takes out what is thin and dark: wrinkles, stubble and brows.
    smooth = cv2.GaussianBlur(cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((9, 9))), (0, 0), 2)
    image += 0.7 * _SKIN * (smooth - image)
    x, y = _X - _SIDE * _OUTWARDS, _Y - _DOWNWARDS
    moved = cv2.remap(image, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return moved.clip(0, 255).astype(np.uint8)
