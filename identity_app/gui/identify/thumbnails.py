"""Small pictures of whole files. Only those that are painted are read, off the GUI thread."""

from collections import OrderedDict

from PySide6.QtCore import QObject, QRectF, QSizeF, Signal
from PySide6.QtGui import QImage, QPainter

from identity_app.gui import icons, tasks, theme
from identity_app.gui.previews import thumbnail
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.images import draw_rounded, fitted

SPARE = 1.2  # A picture is read this much larger than it is shown, as tiles grow with the window.
KEPT = 400  # more than fit on the largest screen
WAITING = 60  # a screenful; those asked for before have been scrolled past
ICON = 32


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._looks: OrderedDict[str, QImage | str] = OrderedDict()  # a picture, or else an icon
        self._wanted: dict[str, int] = {}  # each with its longest side, in pixels
        self._task: tasks.Task | None = None

    def draw(self, painter: QPainter, place: QRectF, file: str) -> None:
        fill(painter, place, theme.colour("well"), 8)
        look = self._looks.get(file)
        if look is None:
            side = SPARE * max(place.width(), place.height()) * painter.device().devicePixelRatioF()
            self._wanted = dict([*self._wanted.items(), (file, round(side))][-WAITING:])
            return self._fetch()
        self._looks.move_to_end(file)
        if isinstance(look, QImage):
            draw_rounded(painter, look, fitted(QSizeF(look.size()), place), 8)
        else:
            square = QRectF(0, 0, *[min(ICON, place.height() / 2)] * 2)
            square.moveCenter(place.center())
            icons.draw(painter, look, square)

    def forget(self) -> None:
        tasks.abandon(self._task)
        self._task = None
        self._looks.clear()
        self._wanted.clear()

    def _fetch(self) -> None:
        if self._wanted and not self._task:
            file, side = next(iter(self._wanted.items()))
            self._task = tasks.start(
                self,
                lambda _: thumbnail(file, side) or "audio-lines",
                lambda look: self._keep(file, look),
                lambda _: self._keep(file, "file-x"),
            )

    def _keep(self, file: str, look: QImage | str) -> None:
        self._task, self._looks[file] = None, look
        self._wanted.pop(file, None)
        if len(self._looks) > KEPT:
            self._looks.popitem(last=False)
        self.arrived.emit()
        self._fetch()
