"""The parts of a timeline, and how each is painted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from identity_app.gui import icons, theme
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.tiles import draw_avatar, write
from identity_app.gui.widgets.time_axis import TICK_ROOM, TimeAxis
from identity_app.words import clock, counted

PLAY_ROOM = 32  # at the right of a band's head
ROOMY_HEAD = 180  # A narrower one has no portrait.


class Block(NamedTuple):
    start: float
    end: float
    heard: bool  # or else seen

    def describe(self) -> str:
        return f"{'heard' if self.heard else 'seen'} from {clock(self.start)} to {clock(self.end)}"


class PersonBand(NamedTuple):
    """One person's row."""

    title: str
    blocks: Sequence[Block]  # by their start
    colour: int
    image: QImage | None = None
    remark: str = ""  # in place of the number of turns

    def describe(self) -> str:
        heard, seen = (
            _seconds([each for each in self.blocks if each.heard is kind]) for kind in (True, False)
        )
        if heard and seen:
            times = f"{clock(heard)} heard, {clock(seen)} seen"
        else:
            times = (
                f"{clock(heard)} in {counted(len(self.blocks), 'turn')}" if heard else f"{clock(seen)} seen"
            )
        return f"{clock(heard or seen)}, {self.remark}" if self.remark else times


def _seconds(blocks: Sequence[Block]) -> float:
    """What overlaps counts once."""
    total = reached = 0.0
    for start, end, _ in blocks:
        total, reached = total + max(end - max(start, reached), 0), max(reached, end)
    return total


def draw_head(painter: QPainter, place: QRectF, band: PersonBand, detail: str, playing: bool) -> None:
    left = place.left() + 8
    if place.width() >= ROOMY_HEAD:
        face = QRectF(left, place.center().y() - 15, 30, 30)
        if band.image:
            draw_avatar(painter, face, band.image)
        else:
            fill(painter, face, theme.series(band.colour), 15)
            icon = icons.OF_KIND["voice" if band.blocks[0].heard else "face"]
            icons.draw(painter, icon, face.adjusted(7, 7, -7, -7), "on_accent")
        left = face.right() + 8
    line = QRectF(left, place.center().y() - 17, place.right() - PLAY_ROOM - left, 18)
    write(painter, line, band.title, strong=True, centred=False)
    write(painter, line.translated(0, 16), detail, "muted", centred=False)
    knob = QRectF(place.right() - PLAY_ROOM + 8, place.center().y() - 7, 14, 14)
    icons.draw(painter, "pause" if playing else "play", knob, "accent" if playing else "muted")


def places_of(band: PersonBand, track: QRectF, axis: TimeAxis) -> list[tuple[int, QRectF]]:
    """The blocks in view, by index. Of someone who is both seen and heard, the face runs above the voice."""
    both, inner = len({each.heard for each in band.blocks}) > 1, track.adjusted(0, 5, 0, -5)
    top, height = inner.top(), inner.height()
    rows = {False: (top, 0.3 * height), True: (top + 0.38 * height, 0.62 * height)}
    first, last, places = axis.start, axis.end, []
    covered = {False: -1.0, True: -1.0}  # Hours of talk have many turns to a pixel.
    for index, (start, end, heard) in enumerate(band.blocks):
        if start < last and end > first and (right := axis.x(min(end, last))) > covered[heard]:
            left = axis.x(max(start, first))
            y, tall = rows[heard] if both else (top, height)
            width = max(right - left - 1, 2)  # The gap tells two turns that touch from one.
            places.append((index, QRectF(left, y, width, tall)))
            covered[heard] = left + width
    return places


def draw_blocks(
    painter: QPainter, track: QRectF, band: PersonBand, axis: TimeAxis, chosen: int | None
) -> None:
    fill(painter, track.adjusted(0, 2, 0, -2), _faded(theme.colour("well"), 0.6), 6)
    colours = {True: theme.series(band.colour), False: _faded(theme.series(band.colour), 0.55)}
    for index, place in places_of(band, track, axis):
        if place.width() > 6:
            fill(painter, place, colours[band.blocks[index].heard], 3)
        else:
            painter.fillRect(place, colours[band.blocks[index].heard])
        if index == chosen:
            outline(painter, place.adjusted(-1, -1, 1, 1), "text", 4)


def outline(painter: QPainter, place: QRectF, role: str, radius: float) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour(role), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(place, radius, radius)
    painter.restore()


def draw_ruler(painter: QPainter, place: QRectF, axis: TimeAxis) -> None:
    for time in axis.ticks():
        x = round(axis.x(time))
        painter.setPen(theme.colour("faint"))
        painter.drawLine(QLineF(x, place.top() + 6, x, place.bottom() - 2))
        if x + painter.fontMetrics().horizontalAdvance(clock(time)) < place.right():
            line = QRectF(x + 4, place.top(), TICK_ROOM, place.height())
            write(painter, line, clock(time), "muted", centred=False)


def draw_wave(painter: QPainter, place: QRectF, peaks: np.ndarray, rate: float, axis: TimeAxis) -> None:
    """`peaks` are from 0 to 1, `rate` to the second. One bar stands for the highest of those beneath it."""
    xs = np.arange(place.left(), place.right() - 1, 3)
    edges = ((axis.start + (xs - axis.left) / axis.width * axis.length) * rate).astype(int)
    edges = edges[edges < len(peaks)]
    if not len(edges):
        return
    heights = np.maximum.reduceat(peaks[: int(axis.end * rate) + 1], edges) * (place.height() / 2 - 3) + 0.5
    middle = place.center().y()
    painter.setPen(QPen(theme.colour("faint"), 2, c=Qt.PenCapStyle.FlatCap))
    bars = zip(xs.tolist(), heights.tolist(), strict=False)
    painter.drawLines([QLineF(x + 1, middle - half, x + 1, middle + half) for x, half in bars])


def _faded(colour: QColor, opacity: float) -> QColor:
    colour.setAlphaF(opacity)
    return colour
