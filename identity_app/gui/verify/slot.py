"""A place for one of the two samples."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from identity_app.errors import UserError
from identity_app.gallery.records import KINDS
from identity_app.gui import tasks
from identity_app.gui.previews import Preview, preview
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.basics import button
from identity_app.gui.widgets.files import Drops, DropZone
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.lanes import STRANGERS
from identity_app.scanning.appearance import Appearance, Reading


class Slot(QStackedWidget):
    changed = Signal()
    overflowed = Signal(list)  # the rest, when several files are dropped

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._workspace = workspace
        self.reading: Reading[Appearance] | None = None
        self._zone, self.stage = DropZone("Drop a photo or a recording", pick="file"), Stage(workspace)
        self._strip = ProgressStrip()
        self._zone.layout().addWidget(self._strip)  # type: ignore[union-attr]
        self.stage.foot.addWidget(button("Clear", self.clear, icon="x", role="quiet"))
        self.addWidget(self._zone)
        self.addWidget(self.stage)
        self._zone.dropped.connect(self.take)
        Drops(self.stage, self.take)

    def take(self, paths: list[Path]) -> None:
        identity, (path, *rest) = self._workspace.identity, paths

        def read(progress: Progress) -> tuple[Reading[Appearance], Preview]:
            reading = identity.scan(path, progress)
            if reading.problem:
                raise UserError(f"{path.name}: {reading.problem}")
            return reading, preview(path, reading.appearances, progress)

        def show(found: tuple[Reading[Appearance], Preview]) -> None:
            self.reading, made = found
            tags = [
                Tag(each, f"{STRANGERS[kind]} {number}" if each.spans else "")
                for kind in KINDS
                for number, each in enumerate(self.reading.of(kind), 1)
            ]
            self.stage.show_file(str(path), made, tags)
            self.setCurrentWidget(self.stage)
            self.changed.emit()

        self.clear()
        self._strip.follow(tasks.start(self, read, show, self._workspace.complain), "Reading")
        if rest:
            self.overflowed.emit(rest[:1])

    def clear(self) -> None:
        self._strip.abandon()
        self.reading = None
        self.stage.show_file("", Preview())
        self.setCurrentWidget(self._zone)
        self.changed.emit()
