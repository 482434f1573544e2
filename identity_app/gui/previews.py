"""What a file looks like: its photo, the frames of its video, and its spectrogram."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QImage

from identity_app.gui.widgets.images import close_up, to_qimage
from identity_app.media.files import AnyPath
from identity_app.media.photos import read_pages
from identity_app.models.samples import recordings
from identity_app.progress import Progress
from identity_app.scanning.appearance import Detection

LARGEST_SIDE = 1800
COLUMNS, BANDS, HIGHEST_HZ, RANGE_DB = 1600, 160, 6000, 65


class Still(NamedTuple):
    image: QImage
    width: int  # of the original


@dataclass(eq=False)
class Preview:
    stills: dict[float, Still] = field(default_factory=dict)  # by `first_seen`
    spectrogram: QImage | None = None
    seconds: float = 0.0


def first_seen(face: Detection) -> float:
    """The time of the frame, or the number of the page, that its box is in."""
    return face.spans[0][0] if face.spans else face.page


def portrait_of(appearance: Detection | None) -> QImage | None:
    return close_up(to_qimage(appearance.samples[0])) if appearance and appearance.kind == "face" else None


def preview(source: AnyPath | np.ndarray, appearances: Iterable[Detection], progress: Progress) -> Preview:
    if isinstance(source, np.ndarray):
        return Preview({0.0: _still(source)})
    found = list(appearances)
    wanted = {first_seen(each) for each in found if each.kind == "face"} or {0.0}
    pages = enumerate(islice(read_pages(source), int(max(wanted)) + 1))
    if stills := {float(page): _still(photo) for page, photo in pages if page in wanted}:
        return Preview(stills)
    from identity_app.scanning.faces import frame_step

    tracks = recordings().tracks(source)
    made = Preview(seconds=tracks.seconds or max((end for one in found for _, end in one.spans), default=0.0))
    for time, frame in recordings().video_frames(source, frame_step(tracks.seconds)):
        progress("Drawing", 0, 0)
        if time in wanted or wanted == {0}:  # A film may begin after its sound.
            made.stills[time] = _still(frame)
        if time >= max(wanted):
            break
    if tracks.sound:
        made.spectrogram, made.seconds = _spectrogram(source, made.seconds or 3600, progress)
    return made


def _still(image: np.ndarray) -> Still:
    import cv2  # Unlike Qt, it lets the GUI thread run while it shrinks a large photo.

    scale = min(1, LARGEST_SIDE / max(image.shape))
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = to_qimage(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    return Still(small.convertToFormat(QImage.Format.Format_RGB32), image.shape[1])


def _spectrogram(path: AnyPath, seconds: float, progress: Progress) -> tuple[QImage | None, float]:
    """About `COLUMNS` wide however long the recording is, and its true length."""
    import cv2

    from identity_app.voice.spectrum import SAMPLE_RATE, decibels, power_spectra

    hop, n_fft, heard, parts = max(64, round(seconds * SAMPLE_RATE / COLUMNS)), 1024, 0, []
    # The low bands, where the pitch is, get more of the height.
    bands = (np.linspace(1, 0.08, BANDS) ** 1.6 * HIGHEST_HZ * n_fft / SAMPLE_RATE).astype(int)
    for block in recordings().sound_blocks(path):
        progress("Drawing", 0, 0)
        parts.append(power_spectra(np.diff(block), window=512, hop=hop, n_fft=n_fft)[:, bands])
        heard += len(block)
    level = decibels(np.vstack(parts).T)
    if not level.size:
        return None, heard / SAMPLE_RATE
    top = max(np.percentile(level, 99.9), -100 + RANGE_DB)  # Digital silence stays dark.
    shades = (255 * ((level - top) / RANGE_DB + 1).clip(0, 1) ** 1.4).astype(np.uint8)
    return to_qimage(cv2.applyColorMap(shades, cv2.COLORMAP_MAGMA)[..., ::-1]), heard / SAMPLE_RATE
