"""Where the picture has changed, told from thumbnails: far cheaper than any search for faces."""

import cv2
import numpy as np

from identity_app.face.portrait import Box, grey

_SIDE = 120  # cells: in 720p, one is 8 pixels wide, and the smallest face covers sixteen
_SAMPLES = 4  # across a cell. Their mean has a quarter of a camera's noise.
# A cell has changed if its grey level moves by more than noise and a codec's flicker, which grow with it.
_LEVELS, _SHARE = 4, 0.04
_FEWEST_CELLS = 4  # Fewer are a speck, or a blinking light.


class Thumbnail:
    def __init__(self, image: np.ndarray) -> None:
        self.size = np.array(image.shape[1::-1])
        cells = np.maximum(self.size * min(_SIDE / np.sqrt(self.size.prod()), 1 / _SAMPLES), 1).astype(int)
        samples = cv2.resize(image, (_SAMPLES * cells).tolist(), interpolation=cv2.INTER_NEAREST)
        self._levels = cv2.resize(grey(samples), cells.tolist(), interpolation=cv2.INTER_AREA)
        self._cell = self.size / cells

    def changed_in(self, box: Box, earlier: "Thumbnail") -> bool:
        left, top = (box[:2] / self._cell).astype(int)
        right, bottom = np.ceil(np.add(box[:2], box[2:]) / self._cell).astype(int)
        return bool(self._changed(earlier, np.s_[top:bottom, left:right]).any())

    def changes(self, earlier: "Thumbnail | None", margin: float) -> list[Box]:
        """Boxes around all that has changed, with a `margin` in pixels. Without an `earlier`, the whole."""
        whole = [self._box(0, 0, *self._levels.shape[::-1])]
        if earlier is None:
            return whole
        changed = self._changed(earlier, np.s_[:, :]).astype(np.uint8)
        if np.count_nonzero(changed) < _FEWEST_CELLS:
            return []
        reach = 2 * int(np.ceil(margin / self._cell.min())) + 1
        _, _, parts, _ = cv2.connectedComponentsWithStats(
            cv2.dilate(changed, np.ones((reach, reach), np.uint8))
        )
        boxes = [
            self._box(x, y, width, height)
            for x, y, width, height, _ in parts[1:].tolist()
            if changed[y : y + height, x : x + width].sum() >= _FEWEST_CELLS
        ]
        if sum(box[2] * box[3] for box in boxes) >= self.size.prod():  # They overlap.
            return whole
        return boxes

    def _box(self, *cells: int) -> Box:
        x, y, width, height = np.round(cells * np.tile(self._cell, 2)).astype(int).tolist()
        return x, y, width, height

    def _changed(self, earlier: "Thumbnail", cells: tuple[slice, slice]) -> np.ndarray:
        now, then = self._levels[cells].astype(np.float32), earlier._levels[cells]
        return np.abs(now - then) > _LEVELS + _SHARE * now
