"""A person's round picture."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui.portraits import Portraits
from identity_app.gui.widgets.tiles import draw_avatar


class Avatar(QWidget):
    def __init__(self, portraits: Portraits, size: int = 40) -> None:
        super().__init__()
        self._portraits = portraits
        self.setFixedSize(size, size)
        portraits.arrived.connect(self.update)
        self.show_image(None)

    def show_person(self, person: int | None, name: str = "") -> "Avatar":
        self._shown: tuple[int | None, QImage | None, str, str] = person, None, name, ""
        self.update()
        return self

    def show_image(self, image: QImage | None, icon: str = "") -> "Avatar":
        self._shown = None, image, "", icon
        self.update()
        return self

    def paintEvent(self, event: QPaintEvent) -> None:
        person, image, name, icon = self._shown
        with QPainter(self) as painter:
            image = image if person is None else self._portraits.of(person)
            draw_avatar(painter, QRectF(self.rect()), image, name, icon)
