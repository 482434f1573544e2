"""What all pages share: the open gallery, the settings, notices and undo."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from identity_app.errors import UserError
from identity_app.gallery import Gallery, Person, Undo
from identity_app.gallery.store import default_path
from identity_app.gui import tasks
from identity_app.gui.portraits import Portraits
from identity_app.gui.preferences import preferences
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity
from identity_app.recognition.settings import Settings

if TYPE_CHECKING:
    from identity_app.recognition.enrolment import Enrolment

WATCH_MS = 1000
UNDO_SECONDS = 60


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "good"
    undoable: bool = False


class Workspace(QObject):
    gallery_changed = Signal()  # `people` is new: after any change, by any program, and after a switch
    gallery_switched = Signal()  # `identity` is another one
    settings_changed = Signal()  # a recogniser or the strictness, or the list of installed recognisers
    noticed = Signal(Notice)
    undo_changed = Signal()
    page_wanted = Signal(str)
    demo_wanted = Signal()

    def __init__(self, identity: Identity) -> None:
        super().__init__()
        self.preferences = preferences()
        self.portraits = Portraits(self)
        self.demo: Any = None  # while the demo's gallery is open: what `demo_gallery` gave
        self._undos: list[tuple[float, Undo]] = []  # each with the time at which it lapses
        self._looking: tasks.Task | None = None
        self._watch = QTimer(self, interval=WATCH_MS)
        self._watch.timeout.connect(self._look)
        self._watch.timeout.connect(self._look_at_settings)
        self._saved = identity.settings
        with suppress(UserError):
            self._saved = Settings.load()
        self._lapse = QTimer(self, interval=WATCH_MS)
        self._lapse.timeout.connect(self._let_lapse)
        self.switch_to(identity)

    # The gallery

    @property
    def gallery_path(self) -> Path:
        return self.identity.gallery_path

    @property
    def gallery_name(self) -> str:
        return "My gallery" if self.gallery_path == default_path() else self.gallery_path.stem

    def switch_to(self, identity: Identity, demo: Any = None) -> None:
        self.identity, self.demo = identity, demo
        self.people: list[Person] = []
        self.loaded = False  # whether `people`, or `problem`, is known yet
        self.problem: str | None = None  # why the gallery cannot be used
        self._revision: int | None = None
        self.forget_undo()
        self.portraits.reset(identity)
        self.gallery_switched.emit()
        self._watch.start()
        self.refresh()

    def open_gallery(self, path: Path | None) -> None:
        """Open or create it. One that is refused leaves the present gallery open."""
        identity = self.identity.on(path)

        def opened(gallery: Gallery) -> None:
            self.preferences.setValue("gallery", str(gallery.path.absolute()) if path else "")
            self.switch_to(identity)

        tasks.start(self, lambda _: identity.gallery, opened, self.complain)

    def refresh(self) -> None:
        """Look for changes now. Call it after changing the gallery."""
        tasks.abandon(self._looking)
        self._looking = None
        self._look()

    def close(self) -> None:
        self._watch.stop()
        self.forget_undo()
        tasks.stop_all()
        self.preferences.sync()

    def _look(self) -> None:
        if self._looking and self._looking.running:
            return
        identity, known = self.identity, self._revision

        def look(_: Progress) -> tuple[int, list[Person]] | None:
            revision = identity.gallery.revision()
            return None if revision == known else (revision, identity.gallery.people())

        self._looking = tasks.start(
            self, look, lambda seen: self._saw(*seen) if seen else None, partial(self._saw, None, [])
        )

    def _look_at_settings(self) -> None:
        """The command line changes them too."""

        def saw(saved: Settings) -> None:
            if saved not in (self._saved, self.identity.settings):
                self.identity.settings = saved
                self.settings_changed.emit()
            self._saved = saved

        tasks.start(self, lambda _: Settings.load(), saw, in_order=True)

    def _saw(self, revision: int | None, people: list[Person], problem: str | None = None) -> None:
        if problem and problem == self.problem:
            return
        self._revision, self.people, self.problem, self.loaded = revision, people, problem, True
        self.portraits.keep_only(people)
        self.gallery_changed.emit()

    # Changes, and taking them back

    def change(self, work: Callable[[Gallery], Undo], text: str) -> tasks.Task:
        """Change the gallery off the GUI thread, then say `text` and offer to undo it."""
        identity = self.identity
        return tasks.start(
            self,
            lambda _: work(identity.gallery),
            lambda undo: self.changed(text, undo) if identity is self.identity else None,
            self.complain,
            in_order=True,
        )

    def changed(self, text: str, undo: Undo, remarks: Sequence[str] = ()) -> None:
        """Tell of a change that was made already."""
        self._undos.append((monotonic() + UNDO_SECONDS, undo))
        self._lapse.start()
        self.undo_changed.emit()
        self.noticed.emit(
            Notice(" ".join([text, *remarks[:3]]), "warning" if remarks else "good", undoable=True)
        )
        self.refresh()

    def enrolled(
        self,
        enrolments: "Sequence[Enrolment]",
        text: str,
    ) -> None:
        """Tell of samples that were added, and offer to take them out again."""
        samples = [sample for each in enrolments for sample in each.added]
        if samples or not any(each.held for each in enrolments):
            self.added(samples, text)

    def added(self, samples: Sequence[int], text: str, remarks: Sequence[str] = ()) -> None:
        gallery = self.identity.gallery
        if samples:
            self.changed(text, lambda: gallery.remove_samples(samples), remarks)
        else:
            self.notify("Nothing was added: the gallery has this already.", "accent")

    @property
    def can_undo(self) -> bool:
        return bool(self._undos)

    def undo(self) -> None:
        if not self._undos:
            return
        identity, (_, undo) = self.identity, self._undos.pop()
        self.undo_changed.emit()

        def take_back(_: Progress) -> None:
            undo()

        def failed(problem: str) -> None:
            if identity is self.identity:  # It may work at the next try, and it holds the only copy.
                self._undos.append((monotonic() + UNDO_SECONDS, undo))
                self._lapse.start()
                self.undo_changed.emit()
            self.complain(problem)

        task = tasks.start(self, take_back, lambda _: self.notify("Undone."), failed, in_order=True)
        task.finished.connect(self.refresh)

    def forget_undo(self) -> None:
        self._undos.clear()
        self._lapse.stop()
        self.undo_changed.emit()

    def _let_lapse(self) -> None:
        """What was removed lives on only in its undo, so with that it is gone for good."""
        self._undos = [(lapses, undo) for lapses, undo in self._undos if lapses > monotonic()]
        if not self._undos:
            self.forget_undo()

    # Talking to the user

    def notify(self, text: str, tone: str = "good") -> None:
        self.noticed.emit(Notice(text, tone))

    def complain(self, problem: str) -> None:
        self.notify(problem, "bad")

    def go_to(self, page: str) -> None:
        """By its title in the sidebar."""
        self.page_wanted.emit(page)
