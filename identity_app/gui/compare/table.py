"""Tables of results."""

from collections.abc import Sequence
from math import isnan

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGridLayout, QHeaderView, QTableWidget, QTableWidgetItem

from identity_app.evaluation import plots, table
from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.results import Result
from identity_app.gui.widgets.basics import Elided, label, tooltip

MARK = QSize(22, 10)
ROW_HEIGHT = 28


def mark(result: Result) -> QPixmap:
    """The model's line, as in the plots."""
    pixmap = QPixmap(MARK * 2)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    pen = QPen(QColor(plots.colour(result)), 3, c=Qt.PenCapStyle.FlatCap)
    if dashes := plots.dashes(result):
        pen.setDashPattern([length * 2 / 3 for length in dashes])
    with QPainter(pixmap) as painter:
        painter.setPen(pen)
        painter.drawLine(0, MARK.height() // 2, MARK.width(), MARK.height() // 2)
    return pixmap


def plain_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], notes: Sequence[str] = ()
) -> QGridLayout:
    """A few rows of text. `notes` explain their first cells."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    grid.setColumnStretch(0, 1)
    for line, (first, *cells) in enumerate([header, *rows]):
        grid.addWidget(name := Elided(first, "" if line else "strong"), line, 0)
        name.setToolTip(tooltip(notes[line - 1] if notes and line else first))
        for place, cell in enumerate(cells, 1):
            grid.addWidget(label(cell, "" if line else "small"), line, place, Qt.AlignmentFlag.AlignRight)
    return grid


class _Cell(QTableWidgetItem):
    def __init__(self, text: str, order: float | str, tip: str = "") -> None:
        super().__init__(text)
        self.order = order
        self.setToolTip(tooltip(tip))
        self.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        across = Qt.AlignmentFlag.AlignLeft if isinstance(order, str) else Qt.AlignmentFlag.AlignHCenter
        self.setTextAlignment(across | Qt.AlignmentFlag.AlignVCenter)

    def __lt__(self, other: QTableWidgetItem) -> bool:
        return self.order < other.order  # type: ignore[attr-defined]


class ResultsTable(QTableWidget):
    def __init__(self, comparison: Comparison) -> None:
        eer, *rest = table.columns(comparison)
        super().__init__(len(comparison.results), len(rest) + 4)
        self.setAccessibleName("Results")
        heads = [
            ("Model", "Point at a model to read what it does."),
            (eer.title, eer.meaning),
            ("95% interval", "Of the EER, from resampling the tested people."),
            ("Standing", "Whether the gap to the best model is more than noise."),
            *((each.title, each.meaning) for each in rest),
        ]
        for place, (title, meaning) in enumerate(heads):
            self.setHorizontalHeaderItem(place, _Cell(title, 0 if place else "", meaning))
        for line, result in enumerate(comparison.results):
            name = _Cell(result.name, result.name.casefold(), result.about)
            name.setIcon(QIcon(mark(result)))
            cells = [name, _Cell(eer.text(result), line), _Cell(eer.interval(result), line)]
            cells.append(_Cell(table.standing(comparison, result), line))
            for each in rest:
                value, interval = float(each.value(result)), each.interval(result)
                cells.append(
                    _Cell(each.text(result), 0 if isnan(value) else value, interval and f"95%: {interval}")
                )
            for place, cell in enumerate(cells):
                self.setItem(line, place, cell)
        self.setIconSize(MARK)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        # Room for an arrow in every header would leave none for the names.
        self.horizontalHeader().setSortIndicatorShown(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(True)
        self._titles = [title for title, _ in heads]
        self.horizontalHeader().sortIndicatorChanged.connect(self._mark_sorted)

    def _mark_sorted(self, sorted_by: int, order: Qt.SortOrder) -> None:
        arrow = " ↑" if order == Qt.SortOrder.AscendingOrder else " ↓"
        self.setHorizontalHeaderLabels(
            [title + arrow * (place == sorted_by) for place, title in enumerate(self._titles)]
        )
