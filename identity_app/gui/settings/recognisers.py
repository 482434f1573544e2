"""Choosing the recogniser for faces and for voices, and fetching SFace."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout

from identity_app.gallery.records import KINDS
from identity_app.gui import icons, tasks
from identity_app.gui.widgets.basics import Banner, Card, Glyph, button, label, named, row
from identity_app.gui.widgets.files import choose_folder
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.models.downloads import download
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FRONT_ENDS
from identity_app.progress import Progress

SFACE = "sface"
OFFER = (
    "SFace, a neural network, recognises faces much better in hard light and poses. "
    "It is an 11 MB download from huggingface.co. Nothing about you is sent."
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
        self._offer = Banner(
            "",
            "accent",
            button("From a folder…", self._from_folder),
            button("Download SFace", self.download, icon="download", role="primary"),
        )
        self.strip = ProgressStrip()
        self.body.addLayout(table)
        self.body.addWidget(self._offer)
        self.body.addWidget(self.strip)
        workspace.settings_changed.connect(self._look)

    def download(self, folder: Path | None = None) -> None:
        def fetch(progress: Progress) -> None:
            download(FRONT_ENDS[SFACE].files, folder, progress)

        self._use(SFACE, fetch)

    def showEvent(self, event: QShowEvent) -> None:
        self._look()

    def _from_folder(self) -> None:
        if folder := choose_folder(self, "Choose the folder with the YuNet and SFace ONNX files"):
            self.download(folder)

    def _use(self, name: str, first: Callable[[Progress], None] | None = None) -> None:
        workspace, identity = self._workspace, self._workspace.identity
        if self.strip.task or (not first and name in (identity.settings.face, identity.settings.voice)):
            return

        def switch(progress: Progress) -> None:
            if first:
                first(progress)
            identity.use(name, progress)

        def switched(_: None) -> None:
            workspace.identity.settings = identity.settings  # Another gallery may be open by now.
            workspace.notify(f"Now using {name}.")

        task = self.strip.follow(tasks.start(self, switch, switched, workspace.complain), "Starting")
        task.cancelled.connect(lambda: workspace.notify("Stopped. The recogniser is as it was.", "accent"))
        task.finished.connect(workspace.settings_changed)
        self._offer.say("")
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
        self._offer.say("" if FRONT_ENDS[SFACE].ready else OFFER)
