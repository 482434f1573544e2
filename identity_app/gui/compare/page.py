"""Compare: set up, run, read and export."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from identity_app.gui import tasks
from identity_app.gui.compare.setup import Setup
from identity_app.gui.widgets.basics import Banner, button, column, scrolling
from identity_app.gui.widgets.files import Drops, choose_where_to_save
from identity_app.gui.widgets.page import Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace

if TYPE_CHECKING:
    from identity_app.evaluation.exporting import Compared
    from identity_app.gui.compare.results import Results

QUESTION = "Which model is best on your data, by how much, and why."
SCORES = "scores.csv"
EXPORTS = {
    "Report (HTML)": "report.html",
    "Table (CSV)": "table.csv",
    "Table (JSON)": "table.json",
    "Plots (PNG)": "plots.png",
    "Plots (SVG)": "plots.svg",
    "Every trial's scores (CSV)": SCORES,
}


class ComparePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Compare", QUESTION)
        self._workspace, self.setup = workspace, Setup(workspace)
        self.results: Results | None = None
        self._form, self._strip, self._problem = scrolling(column(self.setup)), ProgressStrip(), Banner()
        self._run = button("Compare models", self._compare, icon="play", role="primary")
        self._change = button("Change…", lambda: self._show(None), icon="sliders-horizontal")
        self._forget = button("Clear cache", self._clear_cache, role="quiet")
        self._forget.setToolTip("Erase the features and scores that are kept from compared folders.")
        self.export = button("Export", icon="download", role="primary")
        self.export.setMenu(QMenu(self))
        self._exports = {
            name: self.export.menu().addAction(title, partial(self._export, title, name))
            for title, name in EXPORTS.items()
        }
        for each in (self._forget, self._change, self.export, self._run):
            self.tools.addWidget(each)
        self.body.addWidget(self._strip)
        self.body.addWidget(self._problem)
        self.body.addWidget(self._form, 1)
        Drops(self._form, self.setup.take)
        self.setup.changed.connect(self._update)
        workspace.gallery_changed.connect(self._gallery_changed)
        self._update()

    def _compare(self) -> None:
        self._problem.say("")
        task = tasks.start(
            self, self.setup.job(), self._show, lambda problem: self._problem.say(problem, "bad")
        )
        self._strip.follow(task, "Reading the data").finished.connect(self._update)
        self._update()

    def _show(self, comparison: "Compared | None") -> None:
        from identity_app.gui.compare.results import Results

        if self.results:
            self.results.hide()
            self.results.deleteLater()
        self.results = Results(self._workspace, comparison) if comparison else None
        if self.results:
            self.body.addWidget(self.results, 1)
            self._exports[SCORES].setVisible(hasattr(comparison, "protocol"))
        self.subtitle.setText(comparison.title if comparison else QUESTION)
        self._update()

    def _update(self) -> None:
        idle = self._strip.task is None
        self._run.setEnabled(idle and self.setup.ready)
        for widget in (self.setup, self._forget, self._change, self.export):
            widget.setEnabled(idle)
        for before in (self._form, self._run, self._forget):
            before.setVisible(not self.results)
        for after in (self._change, self.export):
            after.setVisible(bool(self.results))

    def _gallery_changed(self) -> None:
        """Someone who was removed must not live on here."""
        if self.setup.source.value == "gallery" and (self.results or self._strip.task):
            self._strip.abandon()
            self._show(None)
            self._problem.say("The gallery has changed. Compare again for its present people.")

    def _export(self, title: str, name: str) -> None:
        from identity_app.evaluation.exporting import export, export_scores

        assert self.results
        comparison, suffix = self.results.comparison, name[name.index(".") :]
        if path := choose_where_to_save(self, f"Export: {title}", name, f"*{suffix}"):
            path = path if path.suffix else path.with_suffix(suffix)
            task = tasks.start(
                self,
                lambda _: (export_scores if name == SCORES else export)(comparison, path),
                lambda _: self._workspace.notify(f"Wrote {path.name}."),
                self._workspace.complain,
            )
            self._strip.follow(task, "Exporting").finished.connect(self._update)
            self._update()

    def _clear_cache(self) -> None:
        from identity_app.evaluation import cache

        tasks.start(
            self,
            lambda _: cache.clear(),
            lambda _: self._workspace.notify("The cache is empty."),
            self._workspace.complain,
        )
