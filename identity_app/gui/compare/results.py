"""A finished comparison: the verdict, the table, and tabs of plots and cases."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabWidget, QWidget

from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.plots import PLOTS, Ink, Plot, Plots
from identity_app.evaluation.results import Result
from identity_app.gui.compare.cases import ProbeRankings, WorstErrors
from identity_app.gui.compare.table import ResultsTable
from identity_app.gui.views.chart import Chart
from identity_app.gui.widgets.basics import (
    STRETCH,
    Banner,
    Card,
    Elided,
    column,
    label,
    row,
    scrolling,
    tooltip,
)
from identity_app.gui.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABS = {
    "Curves": ("DET", "ROC", "CMC"),
    "Scores": ("Scores",),
    "Calibration and subspace": ("Calibration", "Subspace"),
}
MOST_SKIPPED = 200


class Results(QWidget):
    def __init__(self, workspace: Workspace, comparison: Comparison) -> None:
        super().__init__()
        self.comparison, self.table, self.tabs = comparison, ResultsTable(comparison), QTabWidget()
        self.charts = {plot: Chart(plot.title) for plot in PLOTS}
        for title, shown in TABS.items():
            self._add(Card("", row(*(self._captioned(plot) for plot in PLOTS if plot.title in shown))), title)
        errors = WorstErrors(workspace, comparison, lambda: self.table.selected)
        self._add(errors, "Worst errors")
        if comparison.data.vectors is None:
            self._add(ProbeRankings(comparison), "Probe")
        self._add(self._protocol(), "Protocol")
        self.table.ticked_changed.connect(self._plot)
        self.table.itemSelectionChanged.connect(errors.refresh)
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.table)
        halves.addWidget(self.tabs)
        halves.setStretchFactor(1, 1)
        halves.setSizes([self.table.sizeHint().height(), 1])
        failed = " ".join(f"{name} failed. {reason}" for name, reason in comparison.failures[:2])
        more = " The protocol lists the others that failed." if len(comparison.failures) > 2 else ""
        whole = column(Banner(comparison.verdict), Banner(failed + more, "bad"), halves)
        whole.setStretch(2, 1)
        if comparison.caution:
            whole.addWidget(label(comparison.caution, "small", wrap=True))
        self.setLayout(whole)
        self._plot()

    def _add(self, widget: QWidget, title: str) -> None:
        page = QWidget()
        page.setLayout(column(8, widget, spacing=0))
        self.tabs.addTab(page, title)

    def _captioned(self, plot: Plot) -> QWidget:
        self.charts[plot].setToolTip(tooltip(plot.caption))
        caption = row(label(plot.title, "strong"), Elided(plot.caption, "small"))
        caption.setStretch(1, 1)
        both = QWidget()
        both.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)  # Equal widths.
        both.setLayout(column(caption, self.charts[plot], spacing=4))
        return both

    def _protocol(self) -> QWidget:
        comparison = self.comparison
        lines = [*comparison.statement, *(f"{name} failed. {reason}" for name, reason in comparison.failures)]
        lines += [f"{name} is left out. {reason}" for name, reason in comparison.skipped[:MOST_SKIPPED]]
        if len(comparison.skipped) > MOST_SKIPPED:
            lines.append("The report lists the other files that are left out.")
        return scrolling(column(*(label(f"•  {line}", wrap=True) for line in lines), STRETCH, spacing=6))

    def _plot(self) -> None:
        results, same = self.table.ticked, self.comparison.protocol.trials.same

        def draw(plot: Plot, results: list[Result], figure: "Figure", ink: Ink) -> None:
            plot.draw(Plots(results, same, ink), figure)

        for plot, chart in self.charts.items():
            chart.plot(partial(draw, plot, results) if results else None)
