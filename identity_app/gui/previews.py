"""What a file looks like: its photo or its first frame, and the wave of its sound."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QImage

from identity_app.gui import system
from identity_app.gui.widgets.images import close_up, to_qimage
from identity_app.media.files import AnyPath
from identity_app.media.photos import read_pages
from identity_app.models.samples import recordings
from identity_app.progress import Progress
from identity_app.scanning.appearance import Detection

LARGEST_SIDE = 1800
PEAKS_PER_SECOND = 50
LOUD = 99.5  # the percentile of the peaks that fills the wave's height, so that one bang does not flatten it
QUIET = 0.01  # Anything below is not blown up to look like speech.


class Still(NamedTuple):
    image: QImage
    width: int  # of the original


@dataclass(eq=False)
class Preview:
    stills: dict[int, Still] = field(default_factory=dict)  # by page; of a video, its first frame
    peaks: np.ndarray = field(default_factory=lambda: np.zeros(0))
    seconds: float = 0.0  # 0 for a photo


def portrait_of(appearance: Detection | None) -> QImage | None:
    if appearance and appearance.kind == "face" and appearance.samples:
        return close_up(to_qimage(appearance.samples[0]))
    return None


def preview(
    source: AnyPath | np.ndarray, appearances: Iterable[Detection], progress: Progress, *, wave: bool = True
) -> Preview:
    """Without the `wave` it is quick, and any sound shows as silence."""
    if isinstance(source, np.ndarray):
        return Preview({0: _still(source, LARGEST_SIDE)})
    found = list(appearances)
    wanted = {each.page for each in found} or {0}
    pages = enumerate(islice(read_pages(source), max(wanted) + 1))
    if stills := {page: _still(photo, LARGEST_SIDE) for page, photo in pages if page in wanted}:
        return Preview(stills)
    system.multimedia_problem()  # Playback's libraries load here, and not on the GUI thread.
    tracks, first = recordings().tracks(source), _first_frame(source)
    peaks = _peaks(source, progress) if tracks.sound and wave else np.zeros(int(tracks.sound))
    ends = (end for each in found for _, end in each.spans)
    seconds = max(tracks.seconds, len(peaks) / PEAKS_PER_SECOND, *ends)
    return Preview({} if first is None else {0: _still(first, LARGEST_SIDE)}, peaks, seconds)


def thumbnail(path: AnyPath, side: int) -> QImage | None:
    """None for a recording."""
    image = next(read_pages(path), None)
    image = _first_frame(path) if image is None else image
    return None if image is None else _still(image, side).image


def _first_frame(path: AnyPath) -> np.ndarray | None:
    return next((frame.image() for frame in recordings().frames(path)), None)


def _still(image: np.ndarray, longest: int) -> Still:
    import cv2  # Unlike Qt, it lets the GUI thread run while it shrinks a large photo.

    scale = min(1, longest / max(image.shape))
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = to_qimage(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    return Still(small.convertToFormat(QImage.Format.Format_RGB32), image.shape[1])


def _peaks(path: AnyPath, progress: Progress) -> np.ndarray:
    hop, parts = recordings().RATE // PEAKS_PER_SECOND, []
    for block in recordings().sound_blocks(path):
        progress("Drawing", 0, 0)
        parts.append(np.maximum.reduceat(np.abs(block), np.arange(0, len(block), hop)))
    peaks = np.concatenate(parts)
    return (peaks / max(np.percentile(peaks, LOUD), QUIET)).clip(0, 1)
