"""A matplotlib plot in the theme's colours, drawn off the GUI thread."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from identity_app.gui import tasks, theme
from identity_app.gui.widgets.images import fitted, to_qimage
from identity_app.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from identity_app.evaluation.plots import Ink

Draw = Callable[["Figure", "Ink"], object]

DPI = 90
SETTLE_MS = 40


class Chart(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(180, 120)
        self.image = QImage()
        self._draw: Draw | None = None
        self._stale = self._busy = False
        self._timer = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._timer.timeout.connect(self._render)
        theme.changed.connect(self._redraw)

    def plot(self, draw: Draw | None) -> None:
        """`draw` is called on another thread, whenever the size or the theme changes."""
        self._draw = draw
        if draw is None:
            self._show(QImage())
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.image.isNull():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(fitted(QSizeF(self.image.size()), QRectF(self.rect())), self.image)

    def _redraw(self) -> None:
        self._stale = True
        if not self._timer.isActive():
            self._timer.start()

    def _render(self) -> None:
        if not (self._draw and self._stale and self.isVisible()) or self._busy:
            return
        draw, size, ratio, colours = self._draw, self.size(), self.devicePixelRatioF(), theme.colours()
        self._stale, self._busy = False, True
        task = tasks.start(self, lambda progress: _image(draw, size, ratio, colours, progress), self._show)
        task.finished.connect(self._rendered)

    def _rendered(self) -> None:
        self._busy = False
        self._render()

    def _show(self, image: QImage) -> None:
        self.image = image if self._draw else QImage()
        self.update()


def _image(draw: Draw, size: QSize, ratio: float, colours: theme.Colours, progress: Progress) -> QImage:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from identity_app.evaluation.plots import Ink

    progress("Drawing", 0, 0)
    figure = Figure(
        (size.width() / DPI, size.height() / DPI), DPI * ratio, facecolor=colours.card, layout="constrained"
    )
    draw(figure, Ink(colours.card, colours.text, colours.muted, colours.well))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return to_qimage(np.asarray(canvas.buffer_rgba()))
