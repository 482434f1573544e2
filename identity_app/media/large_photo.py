"""A large photo, of which only as much is decoded and converted as is looked at."""

from collections.abc import Callable

import numpy as np
from PIL import Image


class LargePhoto:
    """Upright. `image` may be reduced by a whole `step`; `sharper` then decodes it anew, at a finer one."""

    def __init__(
        self,
        image: Image.Image,
        size: tuple[int, int],
        step: int = 1,
        sharper: Callable[[float], tuple[Image.Image, int]] | None = None,
    ) -> None:
        self.size = size
        self._image, self._step, self._sharper = image, step, sharper

    def part(self, box: tuple[int, int, int, int], zoom: float) -> tuple[np.ndarray, tuple[int, int], int]:
        """A box as RGB at `zoom` times its size or more, its corner, and the pixels that one of it spans."""
        if self._sharper and self._step > 1 and zoom * self._step > 1:
            self._image, self._step = self._sharper(zoom)
        step, (x, y, width, height) = self._step, box
        further = max(int(1 / (zoom * step) + 0.01), 1)  # The hundredth forgives rounding.
        left, top = x // step, y // step
        right, bottom = -(-(x + width) // step), -(-(y + height) // step)
        part = self._image.reduce(further, (left, top, right, bottom))
        return np.asarray(part.convert("RGB")), (left * step, top * step), step * further
