"""Thumbnails from the library, fetched off the GUI thread as they are painted."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from identity_app.gui import tasks
from identity_app.gui.library.librarian import Librarian
from identity_app.library import Library

KEPT = 600
WAITING = 120  # more than fit on a screen. Older ones have been scrolled past.
BATCH_SECONDS = 0.05  # Each batch costs a repaint.


class Pictures(QObject):
    arrived = Signal()

    def __init__(self, librarian: Librarian, fetch: Callable[[Library, int], bytes | None]) -> None:
        super().__init__(librarian)
        self._librarian, self._fetch = librarian, fetch
        self._images: dict[int, QImage | None] = {}
        self._wanted: deque[int] = deque(maxlen=WAITING)
        self._task: tasks.Task | None = None

    def of(self, id: int) -> QImage | None:
        """None until it has arrived."""
        if id not in self._images and id not in self._wanted:
            self._wanted.append(id)
            QTimer.singleShot(0, self, self._go_on)
        return self._images.get(id)

    def forget(self) -> None:
        tasks.abandon(self._task)
        self._images, self._task = {}, None
        self._wanted.clear()
        self.arrived.emit()

    def _go_on(self) -> None:
        if self._task or not (self._wanted and self._librarian.outlook):
            return
        library, batch = self._librarian.outlook.library, list(self._wanted)

        def fetch(_: object) -> dict[int, QImage | None]:
            images, due = {}, monotonic() + BATCH_SECONDS
            for id in batch:
                images[id] = QImage.fromData(data) if (data := self._fetch(library, id)) else None
                if monotonic() > due:
                    break
            return images

        def keep(images: dict[int, QImage | None]) -> None:
            self._images, self._task = dict([*self._images.items(), *images.items()][-KEPT:]), None
            self._wanted = deque((id for id in self._wanted if id not in images), WAITING)
            self.arrived.emit()
            self._go_on()

        self._task = tasks.start(self, fetch, keep, lambda _: keep(dict.fromkeys(batch)))
