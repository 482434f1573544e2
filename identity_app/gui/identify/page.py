"""The Identify page: a place to drop files, then one file's answers or a grid of many."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QImage, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from identity_app.gui import tasks
from identity_app.gui.identify import findings
from identity_app.gui.identify.batch import Batch
from identity_app.gui.identify.exporting import ExportMenu
from identity_app.gui.identify.findings import FileFindings
from identity_app.gui.identify.probes import ProbeStrip
from identity_app.gui.identify.viewer import FindingsViewer
from identity_app.gui.widgets.actions import command, icon_for
from identity_app.gui.widgets.basics import button, holding, row
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.files import Drops, DropZone, choose_file, choose_files, choose_folder, files_in
from identity_app.gui.widgets.images import to_array
from identity_app.gui.widgets.page import Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.media.files import expand
from identity_app.progress import Progress
from identity_app.scanning.scanner import IMAGE, Source
from identity_app.words import counted

PURPOSE = "Who is in a photo, a recording or a video"
GROW_MS = 700  # how often the grid takes in the files that are done


class IdentifyPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Identify", PURPOSE)
        self._workspace = workspace
        self._files: list[FileFindings] = []
        self._file: FileFindings | None = None  # the one that is open
        self._coming: list[FileFindings] = []  # The running search adds to it.
        self._walk: Sequence[FileFindings] = ()  # what Previous and Next go through
        self._pasted: np.ndarray | None = None
        self._reviewing: tasks.Task | None = None
        self._stale = False
        self._growing = QTimer(self, interval=GROW_MS)
        self.strip, self.probes = ProgressStrip(), ProbeStrip(workspace)
        self.batch = Batch(workspace)
        self._zone = DropZone(
            "Drop photos, recordings, videos or a folder",
            "A photo and a recording of one person, dropped at once, are judged together.",
            button("Choose a folder…", self.choose_folder, icon="folder-search"),
            button("Paste", self.paste, icon="clipboard-paste"),
            icon="scan-face",
        )
        self._stack = QStackedWidget()
        for each in (self._zone, self.batch):
            self._stack.addWidget(each)
        self._add_buttons()
        self.body.setSpacing(8)
        for widget, stretch in ((self.probes, 0), (self.strip, 0), (self._stack, 1)):
            self.body.addWidget(widget, stretch)
        self._connect()
        self._start_over()

    @cached_property
    def viewer(self) -> FindingsViewer:
        """Made with the first answer: made with the page, the two would hold up the window."""
        made = FindingsViewer(self._workspace)
        made.card.pairing.connect(self._pair)
        self._stack.addWidget(made)
        return made

    def take(self, paths: list[Path], beside: Sequence[FileFindings] = ()) -> None:
        if paths != [probe.path for probe in self.probes.selected()]:
            self.probes.clearSelection()
        self.if_sure(lambda: self._find(lambda: dict.fromkeys(expand(paths)), beside))

    def paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        if data and (files := files_in(data)):
            return self.take(files)
        image: QImage = QGuiApplication.clipboard().image()
        if image.isNull():
            return self._workspace.notify(
                "There is nothing to paste. Copy a picture or a file first.", "accent"
            )

        def convert() -> list[Source]:
            self._pasted = pasted = to_array(image)
            return [pasted]

        self.probes.clearSelection()
        self.if_sure(lambda: self._find(convert))

    def choose(self) -> None:
        if files := choose_files(self, "Choose photos, recordings or videos"):
            self.take(files)

    def choose_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of photos, recordings or videos"):
            self.take([folder])

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._review()

    def _add_buttons(self) -> None:
        self._walking = (
            command(self._stack, "Back to all files", lambda: self._open(None), "Esc", "Alt+Left"),
            command(self._stack, "Previous file", lambda: self._step(-1), "PgUp"),
            command(self._stack, "Next file", lambda: self._step(1), "PgDown"),
        )
        back, *steps = map(icon_for, self._walking, ("arrow-left", "chevron-left", "chevron-right"))
        self._back, self._steps = back, holding(row(*steps, spacing=0))
        self.header.insertWidget(0, back)
        export = button("Export", icon="download")
        export.setMenu(ExportMenu(self._workspace, self, self._on_show))
        self._again = holding(
            row(
                button("Clear", lambda: self.if_sure(self._clear), role="quiet"),
                export,
                button("Files…", self.choose, icon="folder-open", name="Choose files…"),
                button("Folder…", self.choose_folder, icon="folder-search", name="Choose a folder…"),
            )
        )
        self.tools.addWidget(self._steps)
        self.tools.addWidget(self._again)

    def _connect(self) -> None:
        Drops(self, self.take)
        self._zone.dropped.connect(self.take)
        self._growing.timeout.connect(self._grow)
        self.probes.picked.connect(self._try_probe)
        self.batch.tiles.opened.connect(self._begin_walk)
        self._workspace.gallery_changed.connect(self._review)
        self._workspace.settings_changed.connect(self._review)
        self._workspace.gallery_switched.connect(self._start_over)

    # Finding

    def _try_probe(self) -> None:
        for probe in self.probes.selected():
            self.take([probe.path])

    def _pair(self) -> None:
        if file := choose_file(self, "Choose another sample of the same person"):
            self.take([file], self._files)

    @property
    def unexported(self) -> bool:
        return any(each.corrections and each.corrections.unexported for each in self._files)

    def if_sure(self, then: Callable[[], object]) -> None:
        """Corrections live only on this page."""
        if not self.unexported:
            then()
            return
        text = "They have not been exported, and are kept nowhere else."
        dialog = Dialog(
            self.window(), "Discard your corrections?", text, accept="Discard", reject="Keep them"
        )
        dialog.accepted.connect(then)
        dialog.cautious().open()

    def _find(self, sources: Callable[[], Iterable[Source]], beside: Sequence[FileFindings] = ()) -> None:
        identity = self._workspace.identity
        found = self._coming = list(beside)

        def find(progress: Progress) -> list[FileFindings]:
            for each in findings.find(identity, sources(), progress):
                found.append(each)
            return findings.paired(identity, found)

        def stop() -> None:
            if len(found) > len(beside):
                self._list(found)
                self._workspace.notify(f"Stopped after {counted(len(found), 'file')}.", "accent")

        self.strip.abandon()
        task = self.strip.follow(tasks.start(self, find, self._list, self._workspace.complain), "Identifying")
        task.cancelled.connect(stop)
        self._growing.start()

    def _grow(self) -> None:
        if not self.strip.task:
            self._growing.stop()
            self._coming = []
        elif len(self._coming) > 2:  # Two may yet be judged together.
            self._list(self._coming)

    def _start_over(self) -> None:
        self._clear()
        self.probes.refresh()
        if self.probes.items:
            self.probes.select(0)

    def _clear(self) -> None:
        self.strip.abandon()
        self.probes.clearSelection()
        self._list([])

    # Showing

    def _list(self, files: list[FileFindings]) -> None:
        more_of_the_same = len(self._files) > 1 and len(files) > 1 and files[0] is self._files[0]
        self._files = list(files)
        if not more_of_the_same:
            tasks.abandon(self._reviewing)
            self.batch.forget()
            self._walk = ()
        if not any(IMAGE in each.files for each in files[:2]):
            self._pasted = None
        self.batch.show_files(self._files)
        if more_of_the_same:
            self._label()
        else:
            self._open(files[0] if len(files) == 1 else None)

    def _open(self, file: FileFindings | None) -> None:
        """None for the grid, or for the place to drop files."""
        self._stack.setCurrentWidget(self.viewer if file else self.batch if self._files else self._zone)
        if file or self._file:
            self.viewer.show_file(file, self._pasted, alone=len(self._files) == 1)
        self._file = file
        if not file:
            self.batch.show_files(self._files)  # with what was corrected meanwhile
        self._label()
        if self.isVisible() and self._files and not self.probes.hasFocus():
            (self.viewer.take_focus if file else self.batch.setFocus)()

    def _begin_walk(self, file: FileFindings) -> None:
        """The list is fixed now: a file that is confirmed may leave the filter, but not its place in this."""
        self._walk = self.batch.tiles.items
        self._open(file)

    def _step(self, way: int) -> None:
        assert self._file
        if 0 <= (place := self._walk.index(self._file) + way) < len(self._walk):
            file, tiles = self._walk[place], self.batch.tiles
            if file in tiles.items:
                tiles.select(tiles.items.index(file))
            self._open(file)

    def _label(self) -> None:
        file, shown, many = self._file, self._walk, len(self._files) > 1
        for widget in (self._back, self._steps):
            widget.setVisible(many and bool(file))
        for action in self._walking:
            action.setEnabled(many and bool(file))
        self._again.setVisible(bool(self._files))
        if many and file:
            self.subtitle.setText(f"File {shown.index(file) + 1:,} of {len(shown):,}")
        elif many:
            self.subtitle.setText(counted(len(self._files), "file"))
        else:
            self.subtitle.setText(next((probe.caption for probe in self.probes.selected()), PURPOSE))

    def _on_show(self) -> Sequence[FileFindings]:
        return [self._file] if self._file else self.batch.tiles.items

    def _review(self) -> None:
        """The file on show first, as the rest may be many."""
        self._stale = not self.isVisible()
        tasks.abandon(self._reviewing)
        if self._stale or not self._files:
            return
        identity, shown = self._workspace.identity, self._file
        everything = list(dict.fromkeys([*self._files, *self._coming]))

        def step(these: list[FileFindings], rest: list[FileFindings]) -> None:
            def done(_: None) -> None:
                self.batch.show_files(self._files)
                if self._file:
                    self.viewer.refresh()
                if rest:
                    step(rest, [])

            work = partial(findings.review, identity, these)
            self._reviewing = tasks.start(self, work, done, self._workspace.complain)

        step([shown] if shown else [], [each for each in everything if each is not shown])
