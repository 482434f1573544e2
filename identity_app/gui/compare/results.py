"""A finished comparison: the verdict, and tabs of plots, tables and cases."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from identity_app.evaluation import plots, table
from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.diarisation import Diarisation
from identity_app.evaluation.exporting import Compared
from identity_app.gui.compare.cases import ProbeRankings, WorstErrors
from identity_app.gui.compare.plots import PlotsView
from identity_app.gui.compare.table import ResultsTable, plain_table
from identity_app.gui.views.chart import Chart
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, column, holding, label, scrolling
from identity_app.gui.workspace import Workspace

MOST_SKIPPED = 200


class Results(QWidget):
    def __init__(self, workspace: Workspace, comparison: Compared) -> None:
        super().__init__()
        self.comparison, self.tabs = comparison, QTabWidget()
        self._notes = holding(column(Banner(comparison.verdict)))
        whole = column(self._notes, self.tabs)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        if isinstance(comparison, Diarisation):
            self._show_diarisation(comparison)
            failures = []
        else:
            self._show_trials(workspace, comparison)
            failures = [f"{name} failed. {reason}" for name, reason in comparison.failures]
        if failures:
            more = " The protocol lists the others that failed." if len(failures) > 2 else ""
            whole.insertWidget(1, Banner(" ".join(failures[:2]) + more, "bad"))
        lines = [*comparison.statement, *failures]
        lines += [f"{name} is left out. {reason}" for name, reason in comparison.skipped[:MOST_SKIPPED]]
        if len(comparison.skipped) > MOST_SKIPPED:
            lines.append("The report lists the other files that are left out.")
        bullets = (label(f"•  {line}", wrap=True) for line in lines)
        self._add("Protocol", scrolling(column(*bullets, STRETCH, spacing=6)))

    def _show_trials(self, workspace: Workspace, comparison: Comparison) -> None:
        self.plots, self.table = PlotsView(comparison), ResultsTable(comparison)
        self.plots.enlarged.connect(self._notes.setHidden)
        self.plots.enlarged.connect(self.tabs.tabBar().setHidden)
        self._add("Plots", self.plots)
        self._add(
            "Table", self.table, *([label(comparison.caution, "small", wrap=True)] * bool(comparison.caution))
        )
        if sides := table.side_by_side(comparison):
            cards = (Card("", plain_table(*each)) for each in sides.values())
            self._add("Conditions", scrolling(column(*cards, STRETCH)))
        self._add("Worst errors", WorstErrors(workspace, comparison))
        if comparison.data.vectors is None:
            self._add("Probe", ProbeRankings(comparison))

    def _show_diarisation(self, comparison: Diarisation) -> None:
        chart = Chart("Errors")
        chart.plot(partial(plots.speaker_errors, comparison.results))
        notes = [each.about for each in comparison.results]
        self._add("Errors", Card("", plain_table(*comparison.as_text(), notes), chart))

    def _add(self, title: str, *widgets: QWidget) -> None:
        self.tabs.addTab(holding(column(4, *widgets, spacing=4)), title)
