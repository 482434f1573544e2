"""A picture that is looked at in parts, each no more finely than it needs."""

from collections.abc import Iterator
from typing import Protocol

import cv2
import numpy as np

from identity_app.face.geometry import transform, transform_back, warp, zoom_of
from identity_app.face.portrait import FACE_SIZE, Box, extent

_HEAD = 1.5  # sides of a face, from its middle to the farthest corner of its portrait
_MOST_ASPECT = 8  # A longer strip, once tilted, would fill a square far larger than itself.


class Reducible(Protocol):
    """A photo that is cheaper to decode at a reduced size."""

    @property
    def size(self) -> tuple[int, int]: ...

    def part(self, box: Box, zoom: float) -> tuple[np.ndarray, tuple[int, int], int]:
        """A box as RGB at `zoom` times its size or more, its corner, and the pixels that one of it spans."""


class Picture:
    """Points and boxes are in the pixels of the original, whatever size was decoded."""

    def __init__(self, source: np.ndarray | Reducible) -> None:
        self._source = source
        width, height = source.shape[1::-1] if isinstance(source, np.ndarray) else source.size
        self.box: Box = (0, 0, width, height)

    def pixels(self, part: Box, zoom: float) -> tuple[np.ndarray, np.ndarray]:
        """An image of a part, sharp enough for a view at `zoom`, and the map from it to the original."""
        # Of a part that lies outside, the nearest pixel is left: a view continues the edge.
        x, y = min(part[0], self.box[2] - 1), min(part[1], self.box[3] - 1)
        width, height = max(part[2], 1), max(part[3], 1)
        if isinstance(self._source, np.ndarray):
            image, step = self._source[y : y + height, x : x + width], 1
        else:
            image, (x, y), step = self._source.part((x, y, width, height), zoom)
        return image, np.array([[step, 0, x + (step - 1) / 2], [0, step, y + (step - 1) / 2]])

    def head(self, landmarks: np.ndarray, pixels: float = FACE_SIZE) -> tuple[np.ndarray, np.ndarray]:
        """`pixels` of all that the portrait of a face may show, with the face so many wide or more."""
        centre, side = extent(landmarks)
        return self.pixels(self.around(centre, _HEAD * side), pixels / side)

    def view(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """As `warp`."""
        corners = transform_back(np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size, matrix)
        low, high = corners.min(axis=0), corners.max(axis=0)
        image, back = self.pixels(self.around((low + high) / 2, (high - low) / 2 + 1), zoom_of(matrix))
        return warp(image, np.c_[matrix[:, :2] @ back[:, :2], transform(back[:, 2], matrix)], size)

    def overview(self, part: Box, zoom: float, angle: float, border: int) -> tuple[np.ndarray, np.ndarray]:
        """A part zoomed and turned, with a border for faces that its edge cuts, and the map to it."""
        matrix = cv2.getRotationMatrix2D((0, 0), angle, zoom)
        span = np.abs(matrix[:, :2]) @ part[2:]
        span += 2 * min(0.15 * span.min(), border) + 1
        matrix[:, 2] = span / 2 - matrix[:, :2] @ middle(part)
        return self.view(matrix, (int(span[0]), int(span[1]))), matrix

    def around(self, centre: np.ndarray, reach: float | np.ndarray) -> Box:
        """As much of a square or oblong as lies in the picture."""
        corners = np.clip([centre - reach, centre + reach], 0, self.box[2:]).round().astype(int)
        (left, top), (right, bottom) = corners.tolist()
        return left, top, right - left, bottom - top

    def sections(self) -> Iterator[Box]:
        """The whole, or a long strip in parts that overlap by its breadth."""
        width, height = self.box[2:]
        breadth, length = sorted((width, height))
        for start in range(0, max(length - breadth, 1), (_MOST_ASPECT - 1) * breadth):
            size = min(_MOST_ASPECT * breadth, length - start)
            yield (0, start, width, size) if height > width else (start, 0, size, height)


def middle(box: Box) -> np.ndarray:
    return np.add(box[:2], np.divide(box[2:], 2))


def side_of(box: Box) -> float:
    """That of a square of the same area."""
    return float(np.sqrt(box[2] * box[3]))
