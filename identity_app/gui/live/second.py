"""Choosing a recogniser to run beside the first."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from identity_app.gallery import Kind
from identity_app.gui import icons, tasks
from identity_app.gui.workspace import Workspace
from identity_app.models import installed
from identity_app.recognition.settings import Settings

Choice = tuple[Kind, str]


class SecondPicker(QComboBox):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._choices: list[Choice | None] = [None]
        self.chosen: Choice | None = None
        self.setAccessibleName("Second opinion")
        self.setToolTip("Run another recogniser on the same stream, to compare the two")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(self._choose)
        workspace.settings_changed.connect(self._list)
        self._fill([])
        self._list()

    def _list(self) -> None:
        settings = self._workspace.identity.settings
        tasks.start(self, lambda _: _others(settings), self._fill, self._workspace.complain)

    def _fill(self, others: list[Choice]) -> None:
        self._choices = [None, *others]
        self.clear()
        self.addItem(icons.icon("git-compare-arrows"), "No second opinion")
        for kind, name in others:
            self.addItem(icons.icon(icons.OF_KIND[kind]), f"Also {name} ({kind})")
        self.setCurrentIndex(self._choices.index(self.chosen) if self.chosen in others else 0)
        self._choose(self.currentIndex())

    def _choose(self, index: int) -> None:
        before, self.chosen = self.chosen, self._choices[index]
        if self.chosen != before:
            self.changed.emit()


def _others(settings: Settings) -> list[Choice]:
    ready = ((each.kind, name) for name, each in installed.usable().items())
    return sorted((kind, name) for kind, name in ready if name != getattr(settings, kind))
