"""A recording's spectrogram, and under it who is heard or seen when."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons, theme
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import draw_rounded
from identity_app.gui.widgets.tiles import write
from identity_app.words import clock

LANE, AXIS, LEAST_SPECTROGRAM, MOST_ROWS = 26, 22, 48, 5
TOUCHING_SECONDS = 0.5
TICKS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200)


class Lane(NamedTuple):
    text: str
    icon: str
    spans: Sequence[tuple[float, float]]
    chosen: bool = False

    @property
    def extent(self) -> tuple[float, float]:
        return self.spans[0][0], self.spans[-1][1]


def _rows_of(lanes: Sequence[Lane]) -> list[list[int]]:
    """Lanes of one kind share a row if one is over before the next begins."""
    rows: list[list[int]] = []
    for index, lane in sorted(enumerate(lanes), key=lambda each: (each[1].icon, each[1].extent)):
        for row in rows:
            last = lanes[row[-1]]
            if last.icon == lane.icon and last.extent[1] <= lane.extent[0] + TOUCHING_SECONDS:
                row.append(index)
                break
        else:
            rows.append([index])
    return rows


class Timeline(QWidget):
    clicked = Signal(int)  # the index of a lane
    sought = Signal(float)  # in seconds

    def __init__(self) -> None:
        super().__init__(accessibleName="Who is there when")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.playhead: float | None = None
        self.show_sound(None, 0, [])

    def show_sound(self, spectrogram: QImage | None, seconds: float, lanes: Sequence[Lane]) -> None:
        self.spectrogram, self._seconds, self.lanes = spectrogram, max(seconds, 0.1), lanes
        rows = _rows_of(lanes)
        chosen = next((number for number, row in enumerate(rows) if any(lanes[i].chosen for i in row)), 0)
        self._rows = rows[max(0, chosen + 1 - MOST_ROWS) :][:MOST_ROWS]
        least = len(self._rows) * LANE + AXIS
        self.setMinimumHeight(least + (LEAST_SPECTROGRAM if spectrogram else 0))
        self.setMaximumHeight(2000 if spectrogram else least)
        self.setAccessibleDescription(
            "; ".join(f"{lane.text} from {clock(lane.spans[0][0])}" for lane in lanes)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self._lanes_top()
        with QPainter(self) as painter:
            if self.spectrogram:
                draw_rounded(painter, self.spectrogram, QRectF(0, 0, self.width(), top - AXIS), 10)
            step = next((each for each in TICKS if self._x(each) > 70), TICKS[-1])
            for time in range(0, int(self._seconds - step / 2) + 1, step):
                write(
                    painter, QRectF(self._x(time), top - AXIS, 70, AXIS), clock(time), "muted", centred=False
                )
            for number, row in enumerate(self._rows):
                track = QRectF(0, top + number * LANE, self.width(), LANE - 3)
                fill(painter, track, theme.colour("well"), 6)
                for index in row:
                    self._draw_lane(painter, index, track, alone=len(row) == 1)
            if self.playhead is not None:
                painter.setPen(QPen(theme.colour("accent"), 2))
                painter.drawLine(QLineF(self._x(self.playhead), 0, self._x(self.playhead), self.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = int((event.position().y() - self._lanes_top()) // LANE)
        time = event.position().x() / self.width() * self._seconds
        if 0 <= row < len(self._rows):
            begun = [index for index in self._rows[row] if self.lanes[index].extent[0] <= time]
            self.clicked.emit(begun[-1] if begun else self._rows[row][0])
        elif self.spectrogram:
            self.sought.emit(time)

    def _draw_lane(self, painter: QPainter, index: int, track: QRectF, *, alone: bool) -> None:
        lane, colour = self.lanes[index], theme.series(index)
        colour.setAlphaF(0.45 if lane.chosen else 0.25)
        for start, end in lane.spans:
            fill(
                painter,
                QRectF(self._x(start), track.top(), max(self._x(end - start), 2), track.height()),
                colour,
                6,
            )
        left, right = map(self._x, lane.extent)
        if alone:
            left, right = min(left, max(0, self.width() - 150)), self.width()
        if right - left > 30:
            icons.draw(painter, lane.icon, QRectF(left + 8, track.center().y() - 7, 14, 14), "text")
            line = QRectF(left + 28, track.top(), right - left - 30, track.height())
            write(painter, line, lane.text, strong=lane.chosen, centred=False)

    def _lanes_top(self) -> int:
        return self.height() - len(self._rows) * LANE

    def _x(self, seconds: float) -> float:
        return seconds / self._seconds * self.width()
