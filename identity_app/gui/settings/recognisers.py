"""Choosing the recogniser for faces and for voices, and fetching the optional networks."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout

from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.gui import icons, tasks
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, Glyph, button, holding, label, named, row
from identity_app.gui.widgets.files import choose_folder
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import downloadable
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity
from identity_app.recognition.upgrading import upgrade

Outcomes = list[tuple[str, str | None]]

OFFER = (
    "Neural networks recognise much better in hard light and poses, and by short or changed speech: {}. "
    "Nothing about you is sent."
)


class RecognisersCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        note = "Nobody has to enrol again: the gallery is prepared anew from its stored samples."
        super().__init__("Recognisers", label(note, "muted", wrap=True))
        self._workspace = workspace
        self.boxes = {kind: named(QComboBox(), f"{kind.capitalize()} recogniser") for kind in KINDS}
        self._about = {kind: label(role="muted", wrap=True) for kind in KINDS}
        table = QGridLayout()
        table.setSpacing(12)
        for line, kind in enumerate(KINDS):
            table.addLayout(row(Glyph(icons.OF_KIND[kind]), label(f"{kind.capitalize()}s")), line, 0)
            table.addWidget(self.boxes[kind], line, 1)
            table.addWidget(self._about[kind], line, 2)
            self.boxes[kind].setFixedWidth(190)
            self.boxes[kind].textActivated.connect(self._use)
        table.setColumnStretch(2, 1)
        self._each = {
            each: button(f"Download {each.title}", partial(self.download, [each.kind]), icon="download")
            for each in downloadable()
        }
        self._both = button("Download both", self.download, icon="download", role="primary")
        self._offer = Banner()
        self._buttons = holding(
            row(STRETCH, button("From a folder…", self._from_folder), *self._each.values(), self._both)
        )
        self._buttons.hide()
        self.strip = ProgressStrip()
        self.body.addLayout(table)
        self.body.addWidget(self._offer)
        self.body.addWidget(self._buttons)
        self.body.addWidget(self.strip)
        workspace.settings_changed.connect(self._look)

    def download(self, kinds: Sequence[Kind] = (), folder: Path | None = None) -> None:
        """With no `kinds`, as `upgrade` has it."""
        self._switch(lambda identity, progress: list(upgrade(identity, kinds, folder, progress)))

    def showEvent(self, event: QShowEvent) -> None:
        self._look()

    def _from_folder(self) -> None:
        if folder := choose_folder(self, "Choose the folder with the networks' files"):
            self.download(folder=folder)

    def _use(self, name: str) -> None:
        def use(identity: Identity, progress: Progress) -> Outcomes:
            identity.use(name, progress)
            return [(name, None)]

        if name not in (self._workspace.identity.settings.face, self._workspace.identity.settings.voice):
            self._switch(use)

    def _switch(self, work: Callable[[Identity, Progress], Outcomes]) -> None:
        workspace, identity = self._workspace, self._workspace.identity
        if self.strip.task:
            return

        def switched(outcomes: Outcomes) -> None:
            workspace.identity.settings = identity.settings  # Another gallery may be open by now.
            names = " and ".join(name for name, problem in outcomes if not problem)
            problems = [problem for _, problem in outcomes if problem]
            workspace.notify(
                " ".join([f"Now using {names}."] * bool(names) + problems), "bad" if problems else "good"
            )

        task = self.strip.follow(
            tasks.start(self, partial(work, identity), switched, workspace.complain), "Starting"
        )
        task.cancelled.connect(lambda: workspace.notify("Stopped. The recogniser is as it was.", "accent"))
        task.finished.connect(workspace.settings_changed)
        self._offer.say("")
        self._buttons.hide()
        for box in self.boxes.values():
            box.setEnabled(False)

    def _look(self) -> None:
        tasks.start(self, lambda _: installed.usable(), self._show)

    def _show(self, found: dict[str, Recogniser]) -> None:
        if self.strip.task:
            return
        for kind, box in self.boxes.items():
            about = {name: each.description for name, each in found.items() if each.kind == kind}
            in_use = getattr(self._workspace.identity.settings, kind)
            box.clear()
            box.addItems(list(about))
            box.setCurrentIndex(box.findText(in_use))
            box.setEnabled(True)
            self._about[kind].setText(about.get(in_use, f"{in_use} is missing or damaged. Choose another."))
        missing = [each for each in self._each if not each.ready]
        self._offer.say(OFFER.format(", and ".join(each.offer for each in missing)) if missing else "")
        self._buttons.setVisible(bool(missing))
        self._both.setVisible(len(missing) > 1)
        for each, its in self._each.items():
            its.setVisible(each in missing)
