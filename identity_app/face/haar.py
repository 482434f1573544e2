"""OpenCV's Haar cascade for frontal faces, on grey images."""

from pathlib import Path

import cv2
import numpy as np

from identity_app.face.per_thread import PerThread
from identity_app.face.portrait import typical_landmarks

_WINDOW = 20  # pixels: the smallest face that it sees
_SCALE_STEP = 1.2  # between the sizes that it tries
_OCTAVE = _SCALE_STEP**4
_SMALL_VIEW = 110 * 110  # pixels, which it scans whole in 2 ms


def haar_proposals(view: np.ndarray) -> list[np.ndarray]:
    """Rough landmarks for each box that the cascade finds."""
    # OpenCV tries every other pixel for small faces, but every pixel from twice their size, which takes
    # most of its time. So it is given one octave at a time, until the view is too small for that to matter.
    hits, zoom = [], 1.0
    while min(view.shape) >= _WINDOW:
        last = view.size < _SMALL_VIEW
        largest = 0 if last else 2 * _WINDOW - 1
        found = _cascade().detectMultiScale(view, _SCALE_STEP, 0, maxSize=(largest, largest))
        hits += [tuple(np.multiply(hit, zoom).round().astype(int)) for hit in found]
        if last:
            break
        view, zoom = cv2.resize(view, None, fx=1 / _OCTAVE, fy=1 / _OCTAVE), zoom * _OCTAVE
    # Grouping drops a lone hit, so each is given twice: the aligner's check is the better judge.
    boxes, _ = cv2.groupRectangles(hits * 2, groupThreshold=1)
    return [typical_landmarks(np.array([x + 0.5 * w, y + 0.535 * h]), 0.91 * w) for x, y, w, h in boxes]


def haar_hits(view: np.ndarray, smallest: int) -> int:
    """At how many places and sizes it fires, in a fine scan. They are dozens around an upright face."""
    return len(_cascade().detectMultiScale(view, 1.1, 0, minSize=(smallest, smallest)))


def _load() -> cv2.CascadeClassifier:
    # From memory, because on Windows OpenCV cannot open a path with non-ASCII letters.
    text = (
        Path(cv2.__file__).with_name("data").joinpath("haarcascade_frontalface_alt2.xml").read_text("utf-8")
    )
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


_cascade = PerThread(_load)
