"""Pictures and sound that a program has in memory, in the form that files are read to."""

from typing import Any

import numpy as np
from PIL import Image

from identity_app.errors import UserError
from identity_app.media.photos import upright

BLOCK = 30 * 16_000  # as a file's sound comes


def as_photo(picture: Any) -> np.ndarray:
    """From a PIL image, or a grey, RGB or RGBA array. Floats run from 0 to 1, or to 255 if any is higher."""
    if isinstance(picture, Image.Image):
        return upright(picture.copy())
    if not (isinstance(picture, np.ndarray) and picture.size and picture.shape[2:] in ((), (1,), (3,), (4,))):
        raise UserError(
            f"This {type(picture).__name__} is no path, picture or sound. Give a path, a PIL image, an array "
            "of (height, width) or (height, width, 3) in RGB, or a 1-D array of sound at 16 kHz."
        )
    if picture.dtype != np.uint8:
        levels = np.nan_to_num(picture.astype(np.float32)).clip(0)
        white = 1 if levels.max() <= 1 else max(levels.max(), 255)
        picture = (levels * (255 / white)).round().astype(np.uint8)
    return upright(Image.fromarray(picture[..., 0] if picture.shape[2:] == (1,) else picture))


def as_sound(sound: np.ndarray) -> list[np.ndarray]:
    """Blocks of float32. Integers run over their type's range, and floats from -1 to 1."""
    full = np.iinfo(sound.dtype).max if sound.dtype.kind in "iu" else 1
    samples = np.nan_to_num(sound.astype(np.float32) / full, posinf=0, neginf=0)
    return np.array_split(samples, max(round(len(samples) / BLOCK), 1))
