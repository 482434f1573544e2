"""Line icons, drawn sharp at any scale and in the theme's colours."""

from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from identity_app.gui import theme
from identity_app.gui.drawings import svg
from identity_app.paths import RESOURCES

OF_KIND = {"face": "scan-face", "voice": "audio-lines", "both": "user-check"}


@cache
def icon(name: str, role: str = "muted") -> QIcon:
    """`role` is a colour of the theme. The icon follows the theme, and takes the accent when checked."""
    return QIcon(_Engine(name, role))


def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


def draw(painter: QPainter, name: str, place: QRect | QRectF, role: str = "muted") -> None:
    _renderer(name, theme.colour(role).name()).render(painter, QRectF(place))


@lru_cache(maxsize=256)
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg(name, colour)))


class _Engine(QIconEngine):
    def __init__(self, name: str, role: str) -> None:
        super().__init__()
        svg(name, "")  # A wrong name fails here, and not when it is painted.
        self._name, self._role = name, role

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._role)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        checked = state == QIcon.State.On and self._role == "muted"
        role = "faint" if mode == QIcon.Mode.Disabled else "accent" if checked else self._role
        side = min(rect.width(), rect.height())  # A wider place leaves a gap before the text.
        draw(painter, self._name, QRect(rect.topLeft(), QSize(side, side)), role)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
