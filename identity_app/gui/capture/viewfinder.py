"""The moving picture."""

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from identity_app.devices.frames import LiveFrame
from identity_app.gui import theme
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import draw_rounded, fitted

RADIUS = 10


class Viewfinder(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.mirrored = True  # as people expect to see themselves
        self.image: QImage | None = None
        self.setAccessibleName("Preview")
        self.setMinimumSize(240, 135)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_frame(self, frame: LiveFrame | None) -> None:
        self.image = frame.image if frame else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRectF(self.rect())
        with QPainter(self) as painter:
            fill(painter, whole, theme.colour("well"), RADIUS)
            if self.image is None:
                return
            place = fitted(QSizeF(self.image.size()), whole)
            painter.save()
            if self.mirrored:
                painter.translate(whole.width(), 0)
                painter.scale(-1, 1)
            draw_rounded(painter, self.image, place, RADIUS)
            painter.restore()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_over(painter, place)

    def draw_over(self, painter: QPainter, place: QRectF) -> None:
        """`place` is where the picture is."""
