"""Who was there, for how long, and who was absent."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableView, QWidget

from identity_app.gui.widgets.basics import STRETCH, button, label, named, row
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.recognition.live.stays import Stay
from identity_app.recognition.live.summary import Attendance, export_summary, periods, summarise
from identity_app.words import clock, counted, printable, shown_name

Save = Callable[[str, Callable[[Path, list[Path]], None]], None]


def plain_table(name: str, model: QAbstractItemModel) -> QTableView:
    """The first column takes the spare room."""
    table = named(QTableView(showGrid=False, wordWrap=False), name)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setModel(model)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(26)
    header = table.horizontalHeader()
    header.setResizeContentsPrecision(0)  # By the rows on show, however long the table is.
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table


class SummaryDialog(Dialog):
    """It is shown beside the window and not over it, so Live goes on."""

    def __init__(self, parent: QWidget, stays: Sequence[Stay], enrolled: Sequence[str], save: Save) -> None:
        by_period, self._enrolled = periods(stays), enrolled
        self._stays, self._period = list(by_period.values()), named(QComboBox(), "Period")
        for period in by_period:
            self._period.addItem(
                f"{period:%A, %d %B %Y}" if isinstance(period, date) else printable(period.name)
            )
        self._rows, self._count = QStandardItemModel(0, 4), label("", "muted")
        self._rows.setHorizontalHeaderLabels(["Name", "First", "Last", "Total"])
        table = plain_table("Who was there", self._rows)
        table.horizontalHeader().setMinimumSectionSize(84)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

        def export() -> None:
            summary = self._summary
            save("summary", lambda path, inputs: export_summary(summary, path, inputs))

        top = row(
            self._period, STRETCH, button("Export…", export, icon="download", name="Export the summary")
        )
        super().__init__(parent, "Summary", "", top, table, self._count, reject="Close")
        self._rows.setParent(self)
        self.resize(560, 480)
        self._period.currentIndexChanged.connect(self._show)
        self._show(0)

    def _show(self, period: int) -> None:
        self._summary = summarise(self._stays[period], self._enrolled)
        self._rows.setRowCount(0)
        for each in self._summary:
            self._rows.appendRow([QStandardItem(cell) for cell in _cells(each)])
        statuses = [each.status for each in self._summary]
        came = counted(statuses.count("present"), "person", "people")
        self._count.setText(f"{came} recognised, {statuses.count('absent'):,} absent")


def _cells(each: Attendance) -> list[str]:
    name = shown_name(each.name) if each.name else "Unknown people"
    if not each.origin:
        return [name, "", "", "Absent"]
    return [name, each.origin.shown(each.first), each.origin.shown(each.last), clock(each.seconds)]
