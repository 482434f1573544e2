"""The remembered folders."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gui import tasks
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import STRETCH, Banner, button, column, row
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.report import show_report
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.library import Folder
from identity_app.library.travel import SidecarReport
from identity_app.words import counted, printable

FORGETTING = "The library erases all that it knows of it, with your decisions. Your files stay as they are."
WRITING = (
    "Each photo with a named face gets an XMP file beside it, for digiKam, Lightroom and others. Whoever can "
    "see the photo can then read the names. The photos, and all else in their sidecars, stay as they are."
)


class Folders(QWidget):
    scan_wanted = Signal()
    working = Signal(object, str)  # a Task, and its stage

    def __init__(self, librarian: Librarian) -> None:
        super().__init__()
        self._librarian, self._workspace = librarian, librarian.workspace
        self.tiles = Tiles(
            "Folders",
            QSize(600, 56),
            _draw,
            lambda each: f"{each.path}, {_detail(each)}",
            key=lambda each: each.path,
        )
        self._forget = command(self.tiles, "Forget…", self._ask_to_forget, "Del", "Backspace")
        self._skipped = Banner("", "warning", button("Details…", self._show_skipped))
        tools = row(
            button("Look for changes", self.scan_wanted.emit, icon="refresh-cw"),
            button("Write names to sidecars…", self._ask_to_write, icon="tags"),
            STRETCH,
            button_for(self._forget, "trash-2"),
        )
        self.setLayout(column(tools, self._skipped, self.tiles, spacing=12))
        self.tiles.picked.connect(lambda: self._forget.setEnabled(bool(self.tiles.selected())))

    def reset(self) -> None:
        self.tiles.show_items([])

    def refresh(self) -> None:
        if outlook := self._librarian.outlook:
            self.tiles.show_items(outlook.folders)
            roots = tuple(each.path for each in outlook.folders)
            self._unread = sorted(
                each for each in {*outlook.unreadable, *self._librarian.problems} if each[0].startswith(roots)
            )
            skipped = len(self._unread)
            self._skipped.say(f"{counted(skipped, 'file')} could not be read." if skipped else "", "warning")

    def _show_skipped(self) -> None:
        show_report(self, "Files that could not be read", {"Skipped": self._unread})

    def _ask_to_forget(self) -> None:
        assert self._librarian.outlook
        library, paths = self._librarian.outlook.library, [each.path for each in self.tiles.selected()]
        what = printable(Path(paths[0]).name) if len(paths) == 1 else counted(len(paths), "folder")

        def forget() -> None:
            task = tasks.start(self, lambda _: library.forget(*paths), failed=self._workspace.complain)
            self.working.emit(task, "Forgetting")

        dialog = Dialog(self, f"Forget {what}?", FORGETTING, accept="Forget").cautious()
        dialog.accepted.connect(forget)
        dialog.open()

    def _ask_to_write(self) -> None:
        assert self._librarian.outlook
        library = self._librarian.outlook.library

        def tell(report: SidecarReport) -> None:
            self._workspace.notify(f"Wrote {counted(report.written, 'sidecar')}.")
            if report.problems:
                show_report(self, "Some names were not written", {"Skipped": report.problems})

        def write() -> None:
            self.working.emit(
                tasks.start(self, library.write_sidecars, tell, self._workspace.complain), "Writing names"
            )

        dialog = Dialog(self, "Write the names beside the photos?", WRITING, accept="Write")
        dialog.accepted.connect(write)
        dialog.open()


def _detail(folder: Folder) -> str:
    away = f". {folder.away:,} cannot be reached now; all about them is kept" if folder.away else ""
    return counted(folder.files, "file") + away


def _draw(painter: QPainter, place: QRectF, folder: Folder) -> None:
    draw_badge(painter, place, None, folder.path, _detail(folder), icon="unplug" if folder.away else "folder")
