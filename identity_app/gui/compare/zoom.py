"""A chart that can be zoomed with the wheel or the keys, and moved by dragging."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from identity_app.gui.views.chart import Chart, Draw

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from identity_app.evaluation.plots import Ink

STEP = 1.4  # for one notch of the wheel
CLOSEST = 50  # Beyond that, a curve is single trials.
MIDDLE = np.full(2, 0.5)
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class ZoomChart(Chart):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self._whole: Draw | None = None
        self._held = MIDDLE
        # The part that is shown: its lower left corner and its side, as shares of the whole plot.
        self.corner, self.side = np.zeros(2), 1.0

    def plot(self, draw: Draw | None) -> None:
        self._whole, corner, side = draw, self.corner, self.side

        def part(figure: "Figure", ink: "Ink") -> None:
            assert draw
            draw(figure, ink)
            for axes in figure.axes:
                (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
                axes.set_xlim(*(left + (right - left) * (corner[0] + np.array([0, side]))))
                axes.set_ylim(*(bottom + (top - bottom) * (corner[1] + np.array([0, side]))))

        super().plot(part if draw else None)

    def zoom(self, factor: float, about: np.ndarray = MIDDLE) -> None:
        side = float(np.clip(self.side / factor, 1 / CLOSEST, 1))
        self._look(self.corner + about * (self.side - side), side)

    def reset(self) -> None:
        self._look(np.zeros(2), 1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(STEP ** (event.angleDelta().y() / 120), self._share(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = self._share(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._held = self._held, self._share(event.position())
        self._look(self.corner + (before - self._held) * self.side, self.side)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self._look(self.corner + np.array(step) * self.side / 10, self.side)
        elif event.text() in ("+", "=", "-"):
            self.zoom(1 / STEP if event.text() == "-" else STEP)
        else:
            super().keyPressEvent(event)

    def _share(self, place: QPointF) -> np.ndarray:
        return np.array([place.x() / self.width(), 1 - place.y() / self.height()])

    def _look(self, corner: np.ndarray, side: float) -> None:
        self.corner, self.side = corner.clip(0, 1 - side), side
        self.plot(self._whole)
