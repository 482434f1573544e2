"""Choosing the data and the models."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QWidget

from identity_app.gallery import Kind
from identity_app.gui.compare.catalogue import Catalogue
from identity_app.gui.widgets.basics import STRETCH, Card, clear, column, holding, label, named, row
from identity_app.gui.widgets.fields import KINDS, OneOf, PathField, Ticks
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.words import counted

if TYPE_CHECKING:
    from identity_app.evaluation.exporting import Compared

FAIRNESS = (
    "No back-end is trained on the people it is tested on, and every model gets the same trials. "
    "A folder of recordings with RTTM files compares who spoke when."
)


class Setup(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._catalogue = workspace, Catalogue(workspace, self)
        self.kind = OneOf("Kind", KINDS)
        self.source = OneOf(
            "Test on", {"folder": "A folder", "gallery": "The gallery", "demo": "Demo people"}
        )
        self.data = PathField("test data", "One subfolder per person", file="Vectors")
        self.training = PathField("training data", "The people of the other folds", file="Vectors")
        self.trials = PathField("trial list", "All pairs", folder=False, file="List")
        self.trials.setToolTip("LFW's pairs.txt, or a VoxCeleb- or Kaldi-style list")
        self._about = label("", "muted")
        self._about.setMinimumHeight(self.data.sizeHint().height())
        self.front_ends, self.back_ends, self.norms, self.recognisers = Ticks(), Ticks(), Ticks(), Ticks()
        self.norms.offer({"on": "On", "off": "Off"}, ["on"])
        self.which = OneOf("Models", {"ladder": "The field's ladder", "own": "My own choice"})
        self.network = PathField("speaker network", "Or a network of your own", folder=False, file="ONNX")
        self.conditions = Ticks()
        self.folds = named(QSpinBox(minimum=2, maximum=100, value=3), "Folds")
        self.seed = named(QSpinBox(maximum=999_999), "Seed")
        self.prior = QDoubleSpinBox(decimals=4, minimum=0.0001, maximum=0.9999, singleStep=0.01, value=0.01)
        self.prior.setAccessibleName("minDCF prior")
        numbers = (
            column(label(each.accessibleName(), "strong"), each, spacing=4)
            for each in (self.folds, self.seed, self.prior)
        )
        self._conditions = holding(column(label("Also try the probes", "strong"), self.conditions, spacing=4))
        self._front = holding(column(label("Front-ends", "strong"), self.front_ends, self.network, 4))
        self._whole = holding(column(4, label("Installed recognisers", "strong"), self.recognisers))
        data = Card(
            "Data",
            self.kind,
            column(4, label("Test on", "strong"), self.source, self.data, self._about),
            column(label("Train on", "strong"), self.training, spacing=2),
            column(label("Trials", "strong"), self.trials, spacing=2),
            self._conditions,
            row(*numbers),
            STRETCH,
            label(FAIRNESS, "small", wrap=True),
        )
        self._steps = column(spacing=8)
        self._ladder = holding(self._steps)
        self._own = holding(
            column(
                self._front,
                column(label("Back-ends", "strong"), self.back_ends, 4),
                column(label("Length normalisation", "strong"), self.norms),
                self._whole,
            )
        )
        self._every = label("Your vectors go through every back-end.", "muted", wrap=True)
        models = Card("Models", self.which, self._ladder, self._every, self._own, STRETCH)
        both = row(data, models, spacing=14)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(both)
        if workspace.demo:
            self.source.pick("demo")
        self.kind.changed.connect(self._offer)
        for signal in (self.which.changed, self.source.changed, self.data.changed, workspace.gallery_changed):
            signal.connect(self._update)
        self._catalogue.changed.connect(self._offer)
        self._update()

    @property
    def ready(self) -> bool:
        return bool(self._catalogue.offers) and (self.source.value != "folder" or self.data.path is not None)

    def take(self, paths: list[Path]) -> None:
        self.source.pick("folder")
        self.data.set(paths[0])

    def job(self) -> Callable[[Progress], "Compared"]:
        """The comparison as it is set up now."""
        kind, source, identity = cast(Kind, self.kind.value), self.source.value, self._workspace.identity
        folder, training, trials = self.data.path, self.training.path, self.trials.path
        own, files = self.which.value == "own", not self._on_vectors
        network = [str(self.network.path)] if self.network.path and kind == "voice" else []
        front_ends = [*self.front_ends.values, *network] if own and files else []
        whole, back_ends = (
            self.recognisers.values if own and files else [],
            self.back_ends.values if own else [],
        )
        normalise = [each == "on" for each in (own and self.norms.values) or ["on"]]
        conditions = self.conditions.values if files else []
        folds, seed, prior = self.folds.value(), self.seed.value(), self.prior.value()
        installed, adapted = ([each[1:] for each in whole if each[0] == mark] for mark in "=+")
        if whole and not (front_ends and back_ends):  # Unticking either list leaves the recognisers alone.
            front_ends = back_ends = []

        def run(progress: Progress) -> "Compared":
            from identity_app.evaluation import Dataset, choose, compare, diarisation

            if source == "folder" and folder:
                if kind == "voice" and diarisation.holds_conversations(folder):
                    return diarisation.compare_diarisation(folder, installed, seed=seed, progress=progress)
                data = Dataset.at(kind, folder)
            else:
                data = (
                    Dataset.of_demo(kind) if source == "demo" else Dataset.of_gallery(kind, identity.gallery)
                )
            return compare(
                data,
                choose(data, front_ends, back_ends, normalise, installed, adapted),
                training=Dataset.at(kind, training) if training else None,
                trials=trials,
                folds=folds,
                seed=seed,
                prior=prior,
                conditions=conditions,
                strictness=identity.settings.strangers_per_hundred,
                progress=progress,
            )

        return run

    @property
    def _on_vectors(self) -> bool:
        return self.source.value == "folder" and self.data.path is not None and self.data.path.is_file()

    def _offer(self) -> None:
        if offer := self._catalogue.offers.get(self.kind.value):
            self.front_ends.offer(offer.front_ends, offer.usual, offer.unavailable)
            self.back_ends.offer(offer.back_ends, self.back_ends.values or offer.usual)
            ways = {"=": "as it is", "+": "adapted"}
            titles = {
                mark + name: f"{name}, {way}" for name in offer.recognisers for mark, way in ways.items()
            }
            self.recognisers.offer(titles, [f"={name}" for name in offer.recognisers])
            self.conditions.offer(
                {name: name.capitalize() for name in offer.conditions}, self.conditions.values
            )
            clear(self._steps)
            for name, about in offer.ladder.items():
                self._steps.addLayout(
                    column(label(name, "strong"), label(about, "small", wrap=True), spacing=0)
                )
        self._update()

    def _update(self) -> None:
        source = self.source.value
        people = sum(bool(getattr(person, f"{self.kind.value}s")) for person in self._workspace.people)
        enrolled = f"{counted(people, 'person', 'people')} with a {self.kind.value}"
        self._about.setText(
            enrolled if source == "gallery" else "Synthetic people: good for a first look only"
        )
        self._about.setVisible(source != "folder")
        self.data.setVisible(source == "folder")
        self._ladder.setVisible(self.which.value == "ladder" and not self._on_vectors)
        self._every.setVisible(self.which.value == "ladder" and self._on_vectors)
        self._own.setVisible(self.which.value == "own")
        self.network.setVisible(self.kind.value == "voice")
        for each in (self._front, self._whole, self._conditions):
            each.setEnabled(not self._on_vectors)
        self.changed.emit()
