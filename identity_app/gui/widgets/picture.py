"""A photo with a box around each face."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from identity_app.gui import theme
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import draw_rounded, fitted

MOST_ZOOM = 3


class Mark(NamedTuple):
    box: tuple[int, int, int, int]  # in pixels of the original photo
    text: str
    role: str
    chosen: bool = False


def draw_box(painter: QPainter, box: QRectF, text: str, role: str, chosen: bool = False) -> None:
    """A face's box, with its name beneath. `role` is good, warning or accent."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(_bright(role), 4 if chosen else 2))
    painter.drawRoundedRect(box, 8, 8)
    painter.restore()
    _draw_name(painter, box, text, role, [])


def _draw_name(painter: QPainter, box: QRectF, text: str, role: str, taken: list[QRectF]) -> None:
    """Beneath the box or else above it, and not at all if other names have `taken` both places."""
    painter.save()
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold)
    painter.setFont(font)
    metrics, within = painter.fontMetrics(), painter.window()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(max(box.width(), 150)))
    width, height = metrics.horizontalAdvance(text) + 16, metrics.height() + 6
    left = max(0, min(box.center().x() - width / 2, within.width() - width))
    tops = min(box.bottom() + 5, within.height() - height), max(box.top() - 5 - height, 0)
    places = (QRectF(left, top, width, height) for top in tops)
    if text and (tag := next((each for each in places if not any(map(each.intersects, taken))), None)):
        taken.append(tag)
        fill(painter, tag, _bright(role), 6)
        painter.setPen(QColor(theme.DARK.on_accent))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()


def _bright(role: str) -> QColor:
    """In either theme, to stand out from the photo."""
    return QColor(getattr(theme.DARK, role))


class PictureView(QWidget):
    clicked = Signal(int)  # the index of a mark

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, accessibleName="Photo")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)
        self.show_image(None)

    def show_image(self, image: QImage | None, width: int = 0, marks: Sequence[Mark] = ()) -> None:
        """`width` is that of the original, of which `image` may be a smaller copy."""
        self._image, self._width, self.marks = image, width, marks
        self.setAccessibleDescription(", ".join(mark.text for mark in marks))
        self.update()

    def place_of(self, mark: Mark) -> QRectF:
        place = self._place()
        scale = place.width() / self._width
        return QRectF(*(scale * each for each in mark.box)).translated(place.topLeft())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            fill(painter, QRectF(self.rect()), theme.colour("well"), 10)
            if self._image:
                draw_rounded(painter, self._image, self._place(), 10)
                for mark in self.marks:
                    draw_box(painter, self.place_of(mark), "", mark.role, mark.chosen)
                taken: list[QRectF] = []
                for mark in sorted(self.marks, key=lambda mark: (not mark.chosen, mark.role != "good")):
                    _draw_name(painter, self.place_of(mark), mark.text, mark.role, taken)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._mark_at(event.position()) is not None and len(self.marks) > 1
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._mark_at(event.position())) is not None:
            self.clicked.emit(index)

    def _mark_at(self, point: QPointF) -> int | None:
        return next((i for i, mark in enumerate(self.marks) if self.place_of(mark).contains(point)), None)

    def _place(self) -> QRectF:
        assert self._image
        size = QSizeF(self._image.size())
        room = QRectF(QPointF(), QSizeF(self.size()).boundedTo(size * MOST_ZOOM))
        room.moveCenter(QRectF(self.rect()).center())
        return fitted(size, room)
