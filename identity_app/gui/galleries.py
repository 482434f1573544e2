"""Creating, opening, exporting and importing galleries, and opening the demo's."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from identity_app.gallery.database import check
from identity_app.gui import tasks
from identity_app.gui.widgets.files import choose_file, choose_where_to_save
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.joining import Imported
from identity_app.words import counted

if TYPE_CHECKING:
    from identity_app.recognition.demo import Demo

KINDS = "Galleries (*.db);;All files (*)"


class Galleries(QObject):
    def __init__(self, workspace: Workspace, window: QWidget, if_sure: Callable[[Callable], None]) -> None:
        super().__init__(window)
        self._workspace, self._window, self._if_sure = workspace, window, if_sure
        self.strip = ProgressStrip()
        self._demo = ExitStack()
        self._before_demo: Path | None = None
        workspace.demo_wanted.connect(self.start_demo)
        workspace.gallery_switched.connect(self._switched)

    def create(self) -> None:
        path = choose_where_to_save(self._window, "Create a gallery", "New gallery.db", KINDS)
        if path and path.exists():
            self._workspace.complain(
                f"{path.name} exists, and was left as it is. Choose another name, or open it."
            )
        elif path:
            self._open(path)

    def open(self) -> None:
        if path := choose_file(self._window, "Open a gallery", KINDS):
            # Checked first, as opening would make a gallery of an empty file.
            tasks.start(self, lambda _: check(path), lambda _: self._open(path), self._workspace.complain)

    def open_default(self) -> None:
        self._open(None)

    def export(self) -> None:
        identity, workspace = self._workspace.identity, self._workspace
        if path := choose_where_to_save(self._window, "Export the gallery", "People.db", KINDS):
            task = tasks.start(
                self,
                lambda progress: identity.gallery.export_to(path, progress),
                lambda written: workspace.notify(f"Exported {counted(written, 'sample')} to {path.name}."),
                workspace.complain,
            )
            self.strip.follow(task, "Exporting")

    def import_people(self) -> None:
        identity, workspace = self._workspace.identity, self._workspace
        path = choose_file(self._window, "Import people from a gallery", KINDS)
        if not path:
            return

        def tell(imported: Imported) -> None:
            if identity is workspace.identity:
                text = f"Imported {counted(len(imported.added), 'sample')} from {path.name}."
                workspace.added(imported.added, text, imported.remarks)

        task = tasks.start(self, partial(identity.import_people, path), tell, workspace.complain)
        self.strip.follow(task, "Importing")

    def start_demo(self) -> None:
        if not (self._workspace.demo or self.strip.task):
            self._if_sure(self._prepare_demo)

    def _prepare_demo(self) -> None:
        workspace = self._workspace

        def enrol(progress: Progress) -> "Demo":
            from identity_app.recognition.demo import demo_gallery

            return self._demo.enter_context(demo_gallery(progress))

        def show(demo: "Demo") -> None:
            self._before_demo = workspace.gallery_path
            workspace.switch_to(demo.identity, demo)
            workspace.go_to("Identify")

        task = self.strip.follow(tasks.start(self, enrol, show, workspace.complain), "Preparing the demo")
        for gave_up in (task.cancelled, task.failed):
            gave_up.connect(lambda: workspace.go_to("People"))

    def leave_demo(self) -> None:
        self._leave(lambda: self._workspace.switch_to(self._workspace.identity.on(self._before_demo)))

    def close(self) -> None:
        self._demo.close()

    def _open(self, path: Path | None) -> None:
        self._leave(lambda: self._workspace.open_gallery(path))

    def _leave(self, switch: Callable[[], None]) -> None:
        def leave() -> None:
            switch()
            self._workspace.go_to("People")

        self._if_sure(leave)

    def _switched(self) -> None:
        if not self._workspace.demo:
            self._demo.close()
