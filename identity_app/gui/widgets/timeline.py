"""Who is heard or seen when: a band for each person, under a ruler and the sound's wave."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QSizePolicy, QToolTip

from identity_app.gui import theme
from identity_app.gui.widgets import bands
from identity_app.gui.widgets.bands import PersonBand
from identity_app.gui.widgets.basics import fill, styled, tooltip
from identity_app.gui.widgets.time_axis import TimeAxis
from identity_app.words import printable

RULER, WAVE, BAND, MARGIN = 22, 34, 42, 8
WIDEST_HEAD, HEAD_SHARE = 220, 0.42
REACH = 3  # pixels beside a block that still count as on it, since one may be two pixels wide
SKIP_SECONDS = 5
NOTCH = 120  # a turn of the wheel, in Qt's units
ZOOM_PER_NOTCH, VIEW_PER_NOTCH = 1.3, 0.1


class Spot(NamedTuple):
    """A band, and perhaps one of its blocks, by index."""

    band: int
    block: int | None = None


class Timeline(QAbstractScrollArea):
    picked = Signal()  # the user has changed `chosen`
    sought = Signal(float)  # in seconds
    played = Signal(Spot)
    dragged = Signal(Spot, int)  # onto another band

    def __init__(self) -> None:
        super().__init__()
        styled(self, role="timeline").setAccessibleName("Who is there when")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.axis, self.playhead, self.draggable = TimeAxis(), 0.0, False
        self.bands: Sequence[PersonBand] = ()
        self.chosen: Spot | None = None
        self.solo: int | None = None  # the band that is being played alone
        self._details: list[str] = []
        self._peaks, self._rate = np.zeros(0), 1.0
        self._pressed: tuple[QPointF, Spot | None] | None = None  # None for the ruler and the wave
        self._target: int | None = None
        self.horizontalScrollBar().actionTriggered.connect(self._follow_scroll_bar)
        self.verticalScrollBar().setSingleStep(BAND // 2)

    def show_sound(self, seconds: float, peaks: np.ndarray, rate: float) -> None:
        """`peaks` has `rate` values to the second, from 0 to 1."""
        axis, self._peaks, self._rate = self.axis, peaks, rate
        length = axis.length if axis.zoomed else seconds
        axis.seconds = max(seconds, 0.1)
        axis.look_at(axis.start, length)
        self.updateGeometry()
        self._arrange()

    def show_bands(self, shown: Sequence[PersonBand]) -> None:
        self.bands, self._details = shown, [band.describe() for band in shown]
        self.chosen = self._pressed = self._target = None
        self.setAccessibleDescription("; ".join(map(self.describe, map(Spot, range(len(shown))))))
        self.updateGeometry()
        self._arrange()

    def describe(self, spot: Spot) -> str:
        band = self.bands[spot.band]
        detail = self._details[spot.band] if spot.block is None else band.blocks[spot.block].describe()
        return f"{printable(band.title)}, {detail}"

    def choose(self, spot: Spot | None) -> None:
        """And scroll to its band."""
        self.chosen, bar = spot, self.verticalScrollBar()
        if spot:
            bar.setValue(min(max(bar.value(), (spot.band + 1) * BAND - bar.pageStep()), spot.band * BAND))
        self.viewport().update()

    def go_to(self, spot: Spot) -> None:
        """Pick a block as the user does, with the playhead at its start."""
        start = self.bands[spot.band].blocks[spot.block or 0].start
        self.sought.emit(start)
        self.reveal(start)
        self.pick(spot)

    def pick(self, spot: Spot) -> None:
        self.choose(spot)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.describe(spot)))
        self.picked.emit()

    def move_playhead(self, time: float) -> None:
        """The view follows it, unless the user has scrolled away."""
        axis, before, self.playhead = self.axis, self.playhead, time
        if axis.start <= before <= axis.end and not axis.start <= time <= axis.end:
            return self.reveal(time)
        for each in (before, time):
            self.viewport().update(QRect(round(axis.x(each)) - 6, 0, 13, self.height()))

    def reveal(self, time: float) -> None:
        self.axis.reveal(time)
        self._arrange()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """By default about the playhead, if that is in view."""
        axis = self.axis
        if about is None:
            about = self.playhead if axis.start <= self.playhead <= axis.end else axis.start + axis.length / 2
        axis.zoom(factor, about)
        self._arrange()

    def show_all(self) -> None:
        self.axis.look_at(0, self.axis.seconds)
        self._arrange()

    def head_of(self, band: int) -> QRectF:
        top = self._top() + band * BAND - self.verticalScrollBar().value()
        return QRectF(MARGIN / 2, top, self.axis.left - MARGIN, BAND)

    def track_of(self, band: int) -> QRectF:
        return QRectF(self.axis.left, self.head_of(band).top(), self.axis.width, BAND)

    # Size and scrolling

    def sizeHint(self) -> QSize:
        return QSize(600, self._height_for(len(self.bands)))

    def minimumSizeHint(self) -> QSize:
        return QSize(240, self._height_for(min(len(self.bands), 1)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _height_for(self, rows: int) -> int:
        """With room for the scroll bar, so that zooming moves nothing."""
        return self._top() + rows * BAND + self.horizontalScrollBar().sizeHint().height() + 2

    def _top(self) -> int:
        return RULER + (WAVE if len(self._peaks) else 0)

    def _arrange(self) -> None:
        axis, across, down = self.axis, self.horizontalScrollBar(), self.verticalScrollBar()
        axis.left = min(WIDEST_HEAD, round(HEAD_SHARE * self.width()))
        axis.width = max(self.viewport().width() - axis.left - MARGIN, 1)
        across.setRange(0, round(1000 * (axis.seconds - axis.length)))
        across.setPageStep(round(1000 * axis.length))
        across.setSingleStep(round(1000 * VIEW_PER_NOTCH * axis.length))
        across.setValue(round(1000 * axis.start))
        down.setPageStep(self.viewport().height() - self._top())
        down.setRange(0, max(len(self.bands) * BAND - down.pageStep(), 0))
        self.viewport().update()

    def _follow_scroll_bar(self) -> None:
        self.axis.look_at(self.horizontalScrollBar().sliderPosition() / 1000, self.axis.length)
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, keys, axis = event.angleDelta(), event.modifiers(), self.axis
        notches = max(turn.x(), turn.y(), key=abs) / NOTCH
        sideways = abs(turn.x()) > abs(turn.y()) or keys & Qt.KeyboardModifier.ShiftModifier
        if keys & Qt.KeyboardModifier.ControlModifier:
            self.zoom(ZOOM_PER_NOTCH**notches, axis.time(max(event.position().x(), axis.left)))
        elif sideways or not self.verticalScrollBar().maximum():
            axis.look_at(axis.start - notches * VIEW_PER_NOTCH * axis.length, axis.length)
            self._arrange()
        else:
            super().wheelEvent(event)

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        axis, whole = self.axis, QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            bands.draw_ruler(painter, QRectF(axis.left, 0, axis.width, RULER), axis)
            bands.draw_wave(
                painter, QRectF(axis.left, RULER, axis.width, WAVE), self._peaks, self._rate, axis
            )
            painter.setClipRect(whole.adjusted(0, self._top(), 0, 0))
            first = self.verticalScrollBar().value() // BAND
            for index in range(first, min(first + int(whole.height()) // BAND + 2, len(self.bands))):
                self._draw_band(painter, index)
            painter.setClipping(False)
            if axis.start <= self.playhead <= axis.end:
                x, colour = round(axis.x(self.playhead)), theme.colour("text")
                painter.fillRect(QRectF(x - 1, 4, 2, whole.height()), colour)
                fill(painter, QRectF(x - 4, 2, 8, 8), colour, 4)

    def _draw_band(self, painter: QPainter, index: int) -> None:
        head, track, block = self.head_of(index), self.track_of(index), None
        if self.chosen and self.chosen.band == index:
            block = self.chosen.block
            fill(painter, head.adjusted(0, 2, 0, -2), theme.colour("accent_soft"), 8)
        bands.draw_head(painter, head, self.bands[index], self._details[index], index == self.solo)
        bands.draw_blocks(painter, track, self.bands[index], self.axis, block)
        if index == self._target:
            bands.outline(painter, head.united(track).adjusted(0, 2, 0, -2), "accent", 8)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, left = event.position(), event.button() == Qt.MouseButton.LeftButton
        spot = self._spot_at(point)
        if spot:
            self.pick(spot)
        if left and spot and self._on_knob(point):
            self.played.emit(spot)
        elif left:
            self._pressed = point, spot
            if point.x() >= self.axis.left:
                self.sought.emit(self.axis.time(point.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if spot := self._spot_at(event.position()):
            self.played.emit(spot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._pressed:
            return
        point, (origin, spot) = event.position(), self._pressed
        if spot and (spot.block is not None or origin.x() < self.axis.left):
            over = self._spot_at(point)
            far = (point - origin).manhattanLength() >= QApplication.startDragDistance()
            self._target = over.band if self.draggable and far and over and over.band != spot.band else None
            if self.draggable and far:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()
        elif origin.x() >= self.axis.left:
            self.sought.emit(self.axis.time(point.x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, target = self._pressed, self._target
        self._let_go()
        if pressed and target is not None:
            self.dragged.emit(pressed[1], target)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            point = QPointF(event.pos())
            spot = self._spot_at(point)
            text = (
                "" if not spot else "Play only this person" if self._on_knob(point) else self.describe(spot)
            )
            QToolTip.showText(event.globalPos(), tooltip(text), self)
        elif isinstance(event, QNativeGestureEvent) and event.gestureType().name == "ZoomNativeGesture":
            self.zoom(1 + event.value(), self.axis.time(event.position().x()))
        else:
            return super().viewportEvent(event)
        return True

    def _let_go(self) -> None:
        self._pressed = self._target = None
        self.viewport().unsetCursor()
        self.viewport().update()

    def _on_knob(self, point: QPointF) -> bool:
        return 0 <= self.head_of(0).right() - point.x() < bands.PLAY_ROOM

    def _spot_at(self, point: QPointF) -> Spot | None:
        index = int((point.y() - self.head_of(0).top()) // BAND)
        if point.y() < self._top() or index >= len(self.bands):
            return None
        near = [
            (not place.contains(point), abs(place.center().y() - point.y()), block)
            for block, place in bands.places_of(self.bands[index], self.track_of(index), self.axis)
            if place.left() - REACH <= point.x() <= place.right() + REACH
        ]
        return Spot(index, min(near)[2] if near else None)

    # The keys

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, plain = Qt.Key(event.key()), not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        jumps = {
            Qt.Key.Key_Home: 0.0,
            Qt.Key.Key_End: self.axis.seconds,
            Qt.Key.Key_Left: self.playhead - SKIP_SECONDS,
            Qt.Key.Key_Right: self.playhead + SKIP_SECONDS,
        }
        if key == Qt.Key.Key_Escape and self._pressed:
            self._let_go()
        elif plain and self.bands and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            band = self.chosen.band + (1 if key == Qt.Key.Key_Down else -1) if self.chosen else 0
            self.pick(Spot(min(max(band, 0), len(self.bands) - 1)))
        elif plain and self.bands and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._step(1 if key == Qt.Key.Key_Right else -1)
        elif key in jumps:
            self.sought.emit(jumps[key])
            self.reveal(self.playhead)
        else:
            super().keyPressEvent(event)

    def _step(self, way: int) -> None:
        """To the band's next or last block: from the chosen one, or else from the playhead."""
        band, block = self.chosen or Spot(0)
        blocks = self.bands[band].blocks
        if block is None:
            block = sum(each.start < self.playhead for each in blocks) - (way > 0)
        self.go_to(Spot(band, min(max(block + way, 0), len(blocks) - 1)))
