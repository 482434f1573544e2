"""Who was there, and when."""

import hashlib
import os
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFrame, QHeaderView, QStackedWidget

from identity_app.gui import icons, tasks, theme
from identity_app.gui.live.stream import Stream
from identity_app.gui.live.summary import SummaryDialog, plain_table
from identity_app.gui.widgets.basics import Card, Elided, button, label, named, row, tooltip
from identity_app.gui.widgets.files import choose_where_to_save
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.answers import BY
from identity_app.recognition.live.log import LogFile, export
from identity_app.recognition.live.stays import Event, Stay
from identity_app.words import clock, printable

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
WIDE = 480  # From this width there is room for the source.


class LogModel(QAbstractTableModel):
    """Newest first."""

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.stays: list[Stay] = []  # oldest first

    def add(self, stay: Stay) -> None:
        self.beginInsertRows(_TOP, 0, 0)
        self.stays.append(stay)
        self.endInsertRows()

    def show_stays(self, stays: list[Stay]) -> None:
        self.beginResetModel()
        self.stays = stays
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.stays)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 4

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        stay = self.stays[-1 - index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                length = clock(stay.last - stay.first)
                return (stay.who, printable(stay.origin.name), _when(stay), length)[index.column()]
            case Qt.ItemDataRole.DecorationRole if index.column() == 0:
                return icons.icon(icons.OF_KIND[stay.kind])
            case Qt.ItemDataRole.ForegroundRole if index.column() or not stay.name:
                return theme.colour("muted")
            case Qt.ItemDataRole.ToolTipRole:
                span = " to ".join(map(stay.origin.shown, (stay.first, stay.last)))
                return tooltip(f"{stay.who}, by {BY[stay.kind]}, from {span}\n{stay.origin.name}")
        return None


class LogCard(Card):
    """Each gallery has its own list, and its own file if the user wants one."""

    _restored = Signal(list)

    def __init__(self, workspace: Workspace, stream: Stream) -> None:
        self._views, self._file = QStackedWidget(), Elided("", "small")
        self._keep = named(QCheckBox("Keep in a file"), "Keep the log in a file")
        super().__init__("Log", self._views, row(self._keep, self._file))
        self._workspace, self._session, self.model = workspace, stream.session, LogModel(self)
        self._opening: tasks.Task | None = None
        self._problem = ""
        self._file.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._keep.setToolTip("Write each stay to a CSV file at once. It holds no picture and no sound.")
        self._keep.clicked.connect(self._choose_file)
        self._buttons = (
            button("", self._summarise, icon="clipboard-list", role="quiet", name="Summary"),
            button("", self._export, icon="download", role="quiet", name="Export the log as CSV"),
            button("", self._clear, icon="trash-2", role="quiet", name="Clear the log"),
        )
        self.header.setSpacing(0)
        for each in self._buttons:
            self.header.addWidget(each)
        empty = label("Nobody has been here yet.", "muted", wrap=True)
        empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._views.addWidget(empty)
        self._views.addWidget(self._make_table())
        self._views.setMinimumHeight(40)
        self.model.rowsInserted.connect(self._show)
        self.model.modelReset.connect(self._show)
        self._restored.connect(self._put_back)
        stream.followed.connect(self._note)
        self.start_afresh()

    def start_afresh(self) -> None:
        """For the gallery that is open now."""
        self.model.show_stays([])
        remembered = str(self._workspace.preferences.value(self._preference, ""))
        self._keep_in(Path(remembered) if remembered else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._table.setColumnHidden(1, self.width() < WIDE)

    def _make_table(self) -> QFrame:
        table = self._table = plain_table("Who was recognised", self.model)
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.horizontalHeader().hide()
        table.horizontalHeader().setMinimumSectionSize(self.fontMetrics().horizontalAdvance("00:00") + 12)
        table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        return table

    def _note(self, events: list[Event]) -> None:
        for event in events:
            if event.event == "arrive":
                self.model.add(event.stay)
        if events or any(self._session.scene.parts):  # Someone's stay grows.
            self._table.viewport().update()
        problem = self._session.log.problem if self._session.log else ""
        if problem and problem != self._problem:
            self._workspace.complain(problem)
        self._problem = problem

    def _show(self) -> None:
        filled = bool(self.model.rowCount())
        self._views.setCurrentIndex(filled)
        for each in self._buttons:
            each.setEnabled(filled)

    # The file

    @property
    def _preference(self) -> str:
        gallery = hashlib.sha256(os.fsencode(self._workspace.gallery_path.absolute()))
        return f"live/log_{gallery.hexdigest()[:16]}"

    def _choose_file(self, wanted: bool) -> None:
        name = ""
        if wanted:  # Not `choose_where_to_save`, which would ask about replacing a log that is only added to.
            start, asking = str(Path.home() / "live-log.csv"), QFileDialog.Option.DontConfirmOverwrite
            name, _ = QFileDialog.getSaveFileName(
                self, "Keep the log in", start, "CSV (*.csv)", options=asking
            )
        self._workspace.preferences.remove(self._preference)
        self._keep_in(Path(name) if name else None)

    def _keep_in(self, path: Path | None) -> None:
        tasks.abandon(self._opening)
        self._use(None)
        if not path:
            return
        listed, gallery = list(self.model.stays), self._workspace.gallery_path

        def open_log(_: Progress) -> tuple[LogFile, list[Stay]]:
            log = LogFile(path, [gallery])
            return log, log.merged(listed)

        def opened(log: LogFile, stays: list[Stay]) -> None:
            known = set(listed)
            self.model.show_stays(stays + (since := [each for each in self.model.stays if each not in known]))
            log.keep(since)
            self._use(log)

        self._opening = tasks.start(self, open_log, lambda both: opened(*both), self._workspace.complain)

    def _use(self, log: LogFile | None) -> None:
        self._session.log = log
        self._keep.setChecked(bool(log))
        self._file.setText(log.path.name if log else "")
        self._file.setToolTip(tooltip(str(log.path) if log else ""))
        if log and not self._workspace.demo:
            self._workspace.preferences.setValue(self._preference, str(log.path))

    # The buttons

    def _summarise(self) -> None:
        SummaryDialog(
            self, self.model.stays, [each.name for each in self._workspace.people], self._save
        ).show()

    def _export(self) -> None:
        stays = list(self.model.stays)
        self._save("log", lambda path, inputs: export(stays, path, inputs))

    def _save(self, noun: str, write: Callable[[Path, list[Path]], None]) -> None:
        """The file that is being kept may hold more than the list, so it is never written over."""
        workspace, kept = self._workspace, [log.path] if (log := self._session.log) else []
        if path := choose_where_to_save(
            self, f"Export the {noun}", f"{noun}-{date.today()}.csv", "CSV (*.csv)"
        ):
            saved = f"Saved {path.name}."
            tasks.start(
                self, lambda _: write(path, kept), lambda _: workspace.notify(saved), workspace.complain
            )

    def _clear(self) -> None:
        """Those who are still there stay listed."""
        stays, log = self.model.stays, self._session.log
        self.model.show_stays([each for each in stays if not each.over])
        text = "Cleared the log." + (f" {log.path.name} keeps its rows." if log else "")
        self._workspace.changed(text, lambda: self._restored.emit(stays))

    def _put_back(self, stays: list[Stay]) -> None:
        self.model.show_stays(list(dict.fromkeys(stays + self.model.stays)))


def _when(stay: Stay) -> str:
    day = None if stay.origin.is_file else date.fromtimestamp(stay.first)
    return stay.origin.shown(stay.first) if day in (None, date.today()) else f"{day:%d %b}"
