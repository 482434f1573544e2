"""The open gallery's library, kept up to date off the GUI thread."""

from collections.abc import Callable
from time import monotonic
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from identity_app.gallery import Undo
from identity_app.gui import tasks
from identity_app.gui.workspace import Workspace
from identity_app.library import Folder, Library
from identity_app.library.census import Census
from identity_app.library.library import Confirmation
from identity_app.library.strangers import Stranger
from identity_app.progress import Progress
from identity_app.words import counted

T = TypeVar("T")

LONGEST_REST = 15  # seconds, after which even a very large library shows what is new


class Outlook(NamedTuple):
    """All that the page shows, as of one moment."""

    library: Library
    state: object
    census: Census
    folders: list[Folder]
    unreadable: list[tuple[str, str]]
    tagged: list[Stranger]
    strangers: list[Stranger] | None  # None unless they were wanted


class Librarian(QObject):
    """A decision hides its appearances at once and waits its turn, so the user never waits for one."""

    changed = Signal()  # `outlook`, `problem` or what is hidden
    looking = Signal(object)  # a Task
    held = Signal(object, str, object)  # appearances, the name that they did not get, and the Confirmation

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.wants_strangers = workspace, False
        self._task: tasks.Task | None = None
        self.reset()

    def reset(self) -> None:
        tasks.abandon(self._task)
        self.outlook: Outlook | None = None
        self.problem: str | None = None  # why the library cannot be used
        self.problems: list[tuple[str, str]] = []  # the files that the last scan could not read
        self._task, self._again, self._rested = None, False, 0.0
        self._hidden: dict[object, np.ndarray] = {}
        self._stored: list[object] = []  # decisions that the next look will see

    def shown(self, lists: list[np.ndarray]) -> list[np.ndarray]:
        """Each list of appearances, without those on which a decision is under way."""
        if not (self._hidden and lists):
            return lists
        hidden = np.isin(np.concatenate(lists), np.concatenate(list(self._hidden.values())))
        masks = np.split(hidden, np.cumsum([len(each) for each in lists[:-1]], dtype=int))
        return [each[~mask] for each, mask in zip(lists, masks, strict=True)]

    @property
    def suggestions(self) -> dict[int, np.ndarray]:
        """Those that are shown, by person."""
        suggested = self.outlook.census.suggestions if self.outlook else {}
        if not self._hidden:
            return suggested
        left = dict(zip(suggested, self.shown(list(suggested.values())), strict=True))
        return {person: ids for person, ids in left.items() if len(ids)}

    def watch(self) -> None:
        """Look, unless that would take more than a tenth of the time, which a scan needs."""
        if not self._task and monotonic() > self._rested:
            self.look()

    def look(self) -> None:
        if self._task:
            self._again = True
            return
        identity, before, wanted = self.workspace.identity, self.outlook, self.wants_strangers
        stored, self._stored, self._again, started = self._stored, [], False, monotonic()

        def look(progress: Progress) -> Outlook:
            library = before.library if before else Library(identity)
            state = library.state()
            if before and before.state == state and not (wanted and before.strangers is None):
                return before
            census = library.census(progress)
            census.counts, census.suggestions  # noqa: B018 (They are worked out here, not on the GUI thread.)
            strangers = library.strangers(progress) if wanted else None
            return Outlook(
                library, state, census, library.folders(), library.unreadable(), library.tagged(), strangers
            )

        def saw(outlook: Outlook | None, problem: str | None = None) -> None:
            for each in stored:
                del self._hidden[each]
            if stored or outlook is not self.outlook or problem != self.problem:
                self.outlook, self.problem = outlook, problem
                self.changed.emit()

        def go_on() -> None:
            if self._task is task:
                self._task, self._rested = None, monotonic() + min(9 * (monotonic() - started), LONGEST_REST)
                if self._again:
                    self.look()

        task = self._task = tasks.start(self, look, saw, lambda problem: saw(None, problem))
        task.cancelled.connect(lambda: saw(before))
        task.finished.connect(go_on)
        self.looking.emit(task)

    def confirm(self, appearances: np.ndarray, name: str) -> None:
        def tell(done: Confirmation) -> None:
            if done.labelled:
                self.workspace.changed(f"Named {counted(len(appearances), 'appearance')} {name}.", done.undo)
            else:
                self.held.emit(appearances, name, done)

        self._queue(appearances, lambda library: library.confirm(appearances, name), tell)

    def decide(self, appearances: np.ndarray, work: Callable[[Library], Undo], text: str) -> None:
        self._queue(appearances, work, lambda undo: self.workspace.changed(text, undo))

    def _queue(
        self, appearances: np.ndarray, work: Callable[[Library], T], tell: Callable[[T], None]
    ) -> None:
        if not (self.outlook and len(appearances)):
            return
        library, token = self.outlook.library, object()

        def done(result: T) -> None:
            if token in self._hidden:  # Otherwise another gallery has been opened.
                tell(result)

        def end() -> None:
            if token in self._hidden:
                self._stored.append(token)
                self.look()

        # It reports no progress, and so closing the window cannot cancel it.
        tasks.start(
            self, lambda _: work(library), done, self.workspace.complain, in_order=True
        ).finished.connect(end)
        self._hidden[token] = appearances
        self.changed.emit()
