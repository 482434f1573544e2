"""What to train, on what, and under which name."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from identity_app.gallery import Kind
from identity_app.gui.compare.catalogue import Catalogue
from identity_app.gui.widgets.basics import STRETCH, Card, column, holding, label, row
from identity_app.gui.widgets.fields import KINDS, OneOf, PathField
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.progress import Progress

if TYPE_CHECKING:
    from identity_app.evaluation.training import Outcome

WAYS = {
    "adapt": "Tunes a recogniser to your camera or microphone, from 20 people. A test says if it helped.",
    "new": "Learns everything from your people. It does well from a few hundred, and may take minutes.",
}


def _titled(title: str, field: QWidget) -> QWidget:
    field.setAccessibleName(title)
    return holding(column(label(title, "strong"), field, spacing=4))


class TrainingForm(Card):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self.kind, self.way = (
            OneOf("Kind", KINDS),
            OneOf("Method", {"adapt": "Adapt a recogniser", "new": "Train from nothing"}),
        )
        self.source = OneOf("People", {"folder": "A folder", "gallery": "The gallery"})
        self.network = PathField("speaker network", "Or a network of your own", folder=False, file="ONNX")
        self.data = PathField("training data", "One subfolder per person", file="Vectors")
        self.base, self.front_end, self.back_end, self.name = (
            QComboBox(),
            QComboBox(),
            QComboBox(),
            QLineEdit(),
        )
        self._about = label("", "small", wrap=True)
        self._base, self._name = _titled("Start from", self.base), _titled("Name", self.name)
        self._front, self._back = _titled("Front-end", self.front_end), _titled("Back-end", self.back_end)
        super().__init__(
            "",
            self.kind,
            column(4, label("People", "strong"), self.source, self.data, spacing=4),
            column(4, label("Method", "strong"), self.way, self._about, spacing=6),
            self._base,
            row(self._front, self._back),
            self.network,
            self._name,
            STRETCH,
        )
        self._workspace, self._catalogue = workspace, Catalogue(workspace, self)
        self.kind.changed.connect(self._offer)
        for field in (self.way, self.source, self.data, self.network):
            field.changed.connect(self._update)
        self._catalogue.changed.connect(self._offer)
        self._offer()

    @property
    def ready(self) -> bool:
        return bool(self._catalogue.offers and (self._path or self.source.value == "gallery"))

    @property
    def _path(self) -> Path | None:
        return self.data.path if self.source.value == "folder" else None

    @property
    def _network(self) -> Path | None:
        return self.network.path if self.kind.value == "voice" else None

    def take(self, paths: list[Path]) -> None:
        self.source.pick("folder")
        self.data.set(paths[0])

    def name_for(self, kind: str) -> str:
        return self.name.text().strip() or f"my-{kind}"

    def job(self, on_iteration: Callable[[float], None]) -> Callable[[Progress], "Outcome"]:
        kind, path, name = cast(Kind, self.kind.value), self._path, self.name_for(self.kind.value)
        identity = self._workspace.identity
        on_vectors, options = bool(path and path.is_file()), {"back_end": self.back_end.currentData()}
        if self.way.value == "adapt" and not on_vectors:
            options = {"adapt": self.base.currentText()}
        elif not on_vectors:
            options["front_end"] = str(self._network or self.front_end.currentData())

        def run(progress: Progress) -> "Outcome":
            from identity_app.evaluation.training import Dataset, Job

            if not on_vectors:
                installed.place_for(name, kind, replace=True)  # A bad name is better refused before the work.
            data = Dataset.at(kind, path) if path else Dataset.of_gallery(kind, identity.gallery)
            return Job(data, settings=identity.settings, **options).run(progress, on_iteration)

        return run

    def _offer(self) -> None:
        self.name.setPlaceholderText(f"my-{self.kind.value}")
        if offer := self._catalogue.offers.get(self.kind.value):
            for box in (self.base, self.front_end, self.back_end):
                box.clear()
            self.base.addItems(offer.recognisers)
            self.base.setCurrentText(getattr(self._workspace.identity.settings, self.kind.value))
            self.back_end.addItem("Recommended", None)
            for box, titles in ((self.front_end, offer.front_ends), (self.back_end, offer.back_ends)):
                for name, title in titles.items():
                    if name not in offer.unavailable:
                        box.addItem(title, name)
        self._update()

    def _update(self) -> None:
        vectors = self._path is not None and self._path.is_file()
        adapting = self.way.value == "adapt" and not vectors
        self._about.setText(
            "Trains a back-end for these vectors, as a file to load from Python."
            if vectors
            else WAYS[self.way.value]
        )
        for widget, shown in (
            (self.way, not vectors),
            (self._name, not vectors),
            (self._base, adapting),
            (self.data, self.source.value == "folder"),
            (self.network, not adapting and not vectors and self.kind.value == "voice"),
            (self._front, not adapting and not vectors),
            (self._back, not adapting),
        ):
            widget.setVisible(shown)
        self.front_end.setEnabled(not self._network)
        self.changed.emit()
