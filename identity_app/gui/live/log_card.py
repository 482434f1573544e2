"""Who was recognised, and when."""

from datetime import datetime
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QStackedWidget, QTableView

from identity_app.gui import icons, tasks
from identity_app.gui.widgets.basics import Card, button, label, tooltip
from identity_app.gui.widgets.files import choose_where_to_save
from identity_app.gui.workspace import Workspace
from identity_app.recognition.answers import BY, Answer
from identity_app.recognition.live.log import Log

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class LogModel(QAbstractTableModel):
    """Newest first."""

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.log, self._rows = Log(), 0

    def note(self, answer: Answer, when: datetime, source: str, position: float | None) -> None:
        if self.log.note(answer, when, source, position):
            self.beginInsertRows(_TOP, 0, 0)
            self._rows += 1
            self.endInsertRows()

    def clear(self) -> None:
        self.beginResetModel()
        self.log, self._rows = Log(), 0
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = _TOP) -> int:
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        visit = self.log.visits[self._rows - 1 - index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return (visit.name, f"{visit.first:%H:%M:%S}")[index.column()]
            case Qt.ItemDataRole.DecorationRole if index.column() == 0:
                return icons.icon(icons.OF_KIND[visit.kind])
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(
                    f"{visit.name}, by {BY[visit.kind]}, until {visit.last:%H:%M:%S}\n{visit.source}"
                )
        return None


class LogCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self._views = QStackedWidget()
        super().__init__("Log", self._views)
        self._workspace, self.model = workspace, LogModel(self)
        self._buttons = (
            button("", self._export, icon="download", role="quiet", name="Export the log as CSV"),
            button("", self.model.clear, icon="trash-2", role="quiet", name="Clear the log"),
        )
        for each in self._buttons:
            self.header.addWidget(each)
        empty = label(
            "Everyone who is recognised is listed here until you close the app.", "muted", wrap=True
        )
        empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._views.addWidget(empty)
        self._views.addWidget(self._table())
        self._views.setMinimumHeight(40)
        self.model.rowsInserted.connect(self._show)
        self.model.modelReset.connect(self._show)
        self._show()

    def _table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Who was recognised")
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(26)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, self.fontMetrics().horizontalAdvance("00:00:00") + 16)
        return table

    def _show(self) -> None:
        filled = bool(self.model.rowCount())
        self._views.setCurrentIndex(filled)
        for each in self._buttons:
            each.setEnabled(filled)

    def _export(self) -> None:
        if path := choose_where_to_save(
            self, "Export the log", f"log-{datetime.now():%Y-%m-%d}.csv", "CSV (*.csv)"
        ):
            log, workspace = self.model.log, self._workspace
            tasks.start(
                self,
                lambda _: log.export(path),
                lambda _: workspace.notify(f"Saved {path.name}."),
                workspace.complain,
            )
