"""Keeping up with a stream off the GUI thread."""

from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from identity_app.gui import tasks
from identity_app.progress import Progress

Work = Callable[[list[Any]], object]


class Worker(QObject):
    """Runs one piece of work at a time, on whatever was offered while the last one ran.

    With `newest_only` that is one item, and stale ones are dropped. Otherwise nothing is ever dropped.
    """

    done = Signal(object)
    failed = Signal(str)

    def __init__(self, owner: QObject, *, newest_only: bool) -> None:
        super().__init__(owner)
        self._waiting: deque[Any] = deque(maxlen=1 if newest_only else None)
        self._work: Work | None = None
        self._task: tasks.Task | None = None

    def start(self, prepare: Callable[[Progress], Work]) -> tasks.Task:
        """Begin afresh. `prepare`, which may be slow, gives the work."""
        self.stop()
        self._task = tasks.start(self, prepare, self._prepared, self._fail)
        self._task.cancelled.connect(self.stop)
        return self._task

    def stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._work = self._task = None
        self._waiting.clear()

    def offer(self, item: object, *, urgent: bool = True) -> None:
        """What is not `urgent` may wait for the next that is, since each turn of work has its price."""
        if self._work or self._task:
            self._waiting.append(item)
            if urgent:
                self._go_on()

    def _prepared(self, work: Work) -> None:
        self._work, self._task = work, None
        self._go_on()

    def _go_on(self) -> None:
        if self._work and self._waiting and not self._task:
            work, items = self._work, list(self._waiting)
            self._waiting.clear()
            self._task = tasks.start(self, lambda _: work(items), self._finish, self._fail)

    def _finish(self, result: object) -> None:
        self._task = None
        self._go_on()
        self.done.emit(result)

    def _fail(self, problem: str) -> None:
        self.stop()
        self.failed.emit(problem)
