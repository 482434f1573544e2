"""The signs that a camera or a microphone is on while the window is minimised."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPen
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from identity_app.gui import icons

RED = "#e5262d"


class OnAirSign:
    """A red dot on the window's icon, and in the system's tray if it has one."""

    def __init__(self, window: QWidget) -> None:
        self._window, self.text = window, ""
        self._tray: QSystemTrayIcon | None = None

    def show(self, text: str) -> None:
        """With no `text`, the signs go."""
        self.text, icon = text, _dotted() if text else icons.app_icon()
        self._window.setWindowIcon(icon)
        QGuiApplication.setWindowIcon(icon)  # The Dock's.
        if text and not self._tray and QSystemTrayIcon.isSystemTrayAvailable():
            self._tray, menu = QSystemTrayIcon(icon, self._window), QMenu(self._window)
            menu.addAction("Show Identity", self._window.showNormal)
            menu.addAction("Stop and quit", self._window.close)
            self._tray.setContextMenu(menu)
        if self._tray:
            self._tray.setToolTip(f"Identity: {text}")
            self._tray.setVisible(bool(text))


def _dotted() -> QIcon:
    picture = icons.app_icon().pixmap(QSize(256, 256), 1)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(Qt.GlobalColor.white, 12))
        painter.setBrush(QColor(RED))
        painter.drawEllipse(QRect(118, 118, 130, 130))
    return QIcon(picture)
