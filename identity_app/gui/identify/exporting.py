"""The Export button of the Identify page."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from identity_app.gui import tasks
from identity_app.gui.identify.findings import FileFindings
from identity_app.gui.widgets.files import choose_where_to_save
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.lane_files import FORMATS, export_lanes
from identity_app.words import counted

TITLES = {
    ".csv": "Table (CSV)",
    ".rttm": "Turns (RTTM)",
    ".srt": "Subtitles (SRT)",
    ".vtt": "Subtitles (VTT)",
}


class ExportMenu(QMenu):
    """`shown` gives the files that are on show."""

    def __init__(
        self, workspace: Workspace, page: QWidget, shown: Callable[[], Sequence[FileFindings]]
    ) -> None:
        super().__init__(page)
        self._workspace, self._page, self._shown = workspace, page, shown
        self._formats = {
            suffix: self.addAction(f"{title}…", partial(self._export, suffix))
            for suffix, title in TITLES.items()
        }
        self.aboutToShow.connect(self._enable)

    def _enable(self) -> None:
        files = self._shown()
        timed = sum(bool(each.corrections) or len(each.files) > 1 for each in files)
        possible = {".csv": bool(files), ".rttm": timed > 0, ".srt": timed == 1, ".vtt": timed == 1}
        for suffix, action in self._formats.items():
            action.setEnabled(possible[suffix])

    def _export(self, suffix: str) -> None:
        files = list(self._shown())
        stem = Path(files[0].files[0]).stem if len(files) == 1 else "Identified"
        path = choose_where_to_save(self._page, "Export", stem + suffix, f"{TITLES[suffix]} (*{suffix})")
        if not path:
            return
        path = path if path.suffix.lower() in FORMATS else path.with_name(path.name + suffix)
        what = Path(files[0].files[0]).name if len(files) == 1 else counted(len(files), "file")

        def write(_: Progress) -> None:
            export_lanes(path, [lane for each in files for lane in each.lanes()])
            for each in files:
                if each.corrections:
                    each.corrections.mark_exported()

        done = f"Exported who is in {what} to {path.name}."
        tasks.start(self, write, lambda _: self._workspace.notify(done), self._workspace.complain)
