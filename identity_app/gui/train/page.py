"""Train: watch the likelihood rise, read the held-out score, and use the model."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from identity_app.gui import tasks
from identity_app.gui.train.form import TrainingForm
from identity_app.gui.views.chart import Chart
from identity_app.gui.widgets.basics import (
    STRETCH,
    Banner,
    Card,
    Elided,
    button,
    clear,
    column,
    label,
    row,
    tooltip,
)
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.files import Drops, choose_where_to_save
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.models.recogniser import Recogniser
from identity_app.progress import Progress
from identity_app.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from identity_app.evaluation.plots import Ink
    from identity_app.evaluation.training import Outcome

SHOWN = ("members_named", "strangers_named", "eer", "cllr")


class TrainPage(Page):
    _iterated = Signal(float)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Train", "Fit a recogniser to your own people, camera or microphone.")
        self._workspace, self.form = workspace, TrainingForm(workspace)
        self.outcome: Outcome | None = None
        self.likelihoods: list[float] = []
        self._strip, self._problem, self._verdict = ProgressStrip(), Banner(), Banner()
        self._run = button("Start training", self._train, icon="play", role="primary")
        self._use = button("Use this model", lambda: self._install(use=True), icon="check", role="primary")
        self._stay = button("Keep the present one", self._discard, icon="check", role="primary")
        self._anyway = button("Use anyway", lambda: self._install(use=True))
        self._keep = button("Install only", lambda: self._install(use=False))
        self._save = button("Save as…", self._save_as)
        self.chart, self._figures, self._skipped = Chart("Likelihood"), QGridLayout(), Elided("", "small")
        self._idle = EmptyState(
            "chart-spline", "Choose the people", "The likelihood is drawn here as the model trains."
        )
        self._curve = Card("Likelihood", self._idle, self.chart)
        self._score = Card(
            "On people it has not seen",
            self._figures,
            self._verdict,
            row(self._skipped, STRETCH, self._save, self._keep, self._anyway),
            row(STRETCH, self._use, self._stay),
        )
        self.form.setFixedWidth(340)
        self._at_once = label("The first estimate was the best already.", "small")
        self._curve.header.addWidget(self._at_once)
        right = column(self._curve, self._score, spacing=14)
        right.setStretch(0, 1)
        self.tools.addWidget(self._run)
        self.body.addWidget(self._strip)
        self.body.addWidget(self._problem)
        self.body.addLayout(row(self.form, right, spacing=14), 1)
        Drops(self, lambda paths: None if self._strip.task else self.form.take(paths))
        self._iterated.connect(self._plot)
        self.form.changed.connect(self._update)
        self._update()

    def _discard(self) -> None:
        self.outcome, self.likelihoods = None, []
        self.chart.plot(None)
        self._update()

    def _train(self) -> None:
        self._discard()
        self._follow(tasks.start(self, self.form.job(self._iterated.emit), self._trained), "Reading the data")

    def _follow(self, task: tasks.Task, stage: str) -> None:
        self._problem.say("")
        task.failed.connect(lambda problem: self._problem.say(problem, "bad"))
        self._strip.follow(task, stage).finished.connect(self._update)
        self._update()

    def _plot(self, likelihood: float) -> None:
        self.likelihoods.append(likelihood)
        self.chart.plot(partial(_draw, list(self.likelihoods)))
        self._update()

    def _trained(self, outcome: "Outcome") -> None:
        from identity_app.evaluation.table import BY_KEY, columns

        self.outcome = outcome
        self._verdict.say(outcome.verdict, {1: "good", 0: "accent", -1: "warning"}[outcome.gain])
        self._skipped.setText(f"{counted(len(outcome.skipped), 'file')} skipped" if outcome.skipped else "")
        self._skipped.setToolTip(tooltip("\n".join(f"{name}: {why}" for name, why in outcome.skipped[:20])))
        clear(self._figures)
        shown = [BY_KEY[key] for key in SHOWN if outcome.check and BY_KEY[key] in columns(outcome.check)]
        for line, result in enumerate(outcome.check.results if outcome.check else (), 1):
            self._figures.addWidget(Elided(result.name, "strong"), line, 0)
            for place, each in enumerate(shown, 1):
                self._figures.addWidget(label(each.text(result)), line, place)
                if line == 1:
                    head = label(each.title, "small")
                    head.setToolTip(tooltip(each.meaning))
                    self._figures.addWidget(head, 0, place)

    def _install(self, *, use: bool, replace: bool = False) -> None:
        assert self.outcome and isinstance(self.outcome.model, Recogniser)
        model, identity = self.outcome.model, self._workspace.identity
        name = self.form.name_for(model.kind)
        if installed.is_taken(name) and not replace:
            text = "The old one cannot be brought back. To keep both, cancel and type another name."
            asking = Dialog(self, f"Replace the recogniser {name}?", text, accept="Replace")
            asking.accepted.connect(lambda: self._install(use=use, replace=True))
            return asking.open()

        def install(progress: Progress) -> None:
            installed.install(name, model, replace=replace)
            # Under the name of the one in use, it is in use from now on either way.
            if use or name == getattr(identity.settings, model.kind):
                identity.use(name, progress)

        said = f"Now using {name}." if use else f"Installed {name}. Choose it in Settings."
        task = tasks.start(self, install, lambda _: self._workspace.notify(said))
        task.finished.connect(self._workspace.settings_changed)
        self._follow(task, "Installing")

    def _save_as(self) -> None:
        assert self.outcome
        model = self.outcome.model
        if path := choose_where_to_save(
            self, "Save the model", f"{self.form.name_for('model')}.npz", "*.npz"
        ):
            saved = f"Wrote {path.name}."
            self._follow(
                tasks.start(self, lambda _: model.save(path), lambda _: self._workspace.notify(saved)),
                "Saving",
            )

    def _update(self) -> None:
        idle = self._strip.task is None
        self._run.setEnabled(idle and self.form.ready)
        self.form.setEnabled(idle)
        self._score.setEnabled(idle)
        self._score.setVisible(self.outcome is not None)
        whole = bool(self.outcome and isinstance(self.outcome.model, Recogniser))
        better = bool(self.outcome and self.outcome.gain > 0)
        self._keep.setVisible(whole)
        self._use.setVisible(whole and better)
        for each in (self._stay, self._anyway):
            each.setVisible(whole and not better)
        self._at_once.setVisible(self.outcome is not None and len(self.likelihoods) == 1)
        self.chart.setVisible(bool(self.likelihoods))
        self._idle.setVisible(not self.likelihoods)
        if self.outcome:
            self._idle.say("This back-end has no likelihood")
        else:
            title = "Preparing" if not idle else "Ready to train" if self.form.ready else "Choose the people"
            self._idle.say(title, "The likelihood is drawn here as the model trains.")


def _draw(likelihoods: list[float], figure: "Figure", ink: "Ink") -> None:
    from identity_app.evaluation.plots import COLOURS, dress

    axes = dress(figure.subplots(), ink, "EM iteration", "Log-likelihood")
    axes.plot(range(1, len(likelihoods) + 1), likelihoods, "o-", color=COLOURS[0], markersize=4)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.locator_params("x", integer=True, min_n_ticks=1)
