"""A person's stored samples, made ready to show."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from identity_app.errors import UserError
from identity_app.gallery import Gallery, StoredSample
from identity_app.gui import icons, theme
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import close_up
from identity_app.gui.widgets.tiles import draw_thumbnail, write
from identity_app.models.samples import recordings, unpack
from identity_app.progress import Progress, track
from identity_app.words import clock

BARS = 56
PLAY_WIDTH = 52
MISFIT = "Does not fit"


@dataclass(eq=False)
class Shown:
    stored: StoredSample
    image: QImage | None = None
    sound: bytes = b""
    peaks: tuple[float, ...] = ()
    seconds: float = 0.0
    misfit: bool = False

    @property
    def flag(self) -> str:
        return "Damaged" if not (self.image or self.sound) else MISFIT if self.misfit else ""

    def describe(self) -> str:
        try:
            added = f", added {datetime.fromisoformat(self.stored.added).astimezone():%Y-%m-%d %H:%M}"
        except (ValueError, TypeError):  # An imported gallery can hold anything.
            added = ""
        return f"{self.stored.source}{added}. {self.flag}".strip()


def load(gallery: Gallery, person: int, known: dict[int, Shown], progress: Progress) -> list[Shown]:
    """Those in `known` are not read again."""
    return [
        known.get(each.id) or _shown(each, gallery.data([each.id]).get(each.id, b""))
        for each in track(gallery.samples(person), "Reading", progress)
    ]


def _shown(stored: StoredSample, data: bytes) -> Shown:
    if stored.kind == "face":
        image = QImage.fromData(data)
        return Shown(stored, None if image.isNull() else close_up(image))
    try:
        speech = np.abs(unpack("voice", data))
    except UserError:
        return Shown(stored)
    peaks = tuple(float(part.max(initial=0)) for part in np.array_split(speech, BARS))
    return Shown(stored, None, data, peaks, len(speech) / recordings().RATE)


def draw_face(painter: QPainter, place: QRectF, face: Shown) -> None:
    caption = face.flag or face.stored.source
    draw_thumbnail(painter, place, face.image, caption, icon="image-off", flagged=bool(face.flag))


def draw_recording(painter: QPainter, place: QRectF, recording: Shown, played: float | None) -> None:
    """`played` is in seconds, while it plays."""
    knob = QRectF(place.left() + 10, place.center().y() - 16, 32, 32)
    fill(painter, knob, theme.colour("accent"), 16)
    icons.draw(painter, "play" if played is None else "square", knob.adjusted(9, 9, -9, -9), "on_accent")
    wave = QRectF(
        place.left() + PLAY_WIDTH, place.top() + 8, place.width() - PLAY_WIDTH - 12, place.height() - 36
    )
    step = wave.width() / BARS
    for index, peak in enumerate(recording.peaks):
        height, heard = max(2, peak * wave.height()), (played or 0) > index / BARS * recording.seconds
        colour = theme.colour("accent" if heard else "warning" if recording.flag else "faint")
        fill(
            painter,
            QRectF(wave.left() + index * step, wave.center().y() - height / 2, step * 0.6, height),
            colour,
            1,
        )
    text = "  ·  ".join(filter(None, [recording.flag, clock(recording.seconds), recording.stored.source]))
    line = QRectF(wave.left(), wave.bottom() + 3, wave.width(), 20)
    write(painter, line, text, "warning" if recording.flag else "muted", centred=False)
