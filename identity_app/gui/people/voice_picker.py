"""Asking which voice in a conversation is the person's."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from identity_app.gui import tasks
from identity_app.gui.previews import Preview, preview
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.workspace import Workspace
from identity_app.recognition.enrolment import Enrolment
from identity_app.recognition.lanes import STRANGERS
from identity_app.scanning.appearance import Detection
from identity_app.words import printable

HOW = "Listen to each speaker with the button beside them, or with P. Then select the right one."


class VoicePicker(Dialog):
    """Nobody is selected at first, so that Enter cannot enrol a guess."""

    chosen = Signal(int)  # counted from 1, in the order in which they first speak

    def __init__(self, workspace: Workspace, parent: QWidget, enrolment: Enrolment) -> None:
        self.stage = Stage(workspace)
        title = f"Which speaker is {printable(enrolment.name)}?"
        super().__init__(parent, title, HOW, self.stage, accept="Enrol", reject="Skip this file")
        self._file, self._voices = enrolment.file, enrolment.choices
        self._tags = [Tag(voice, f"{STRANGERS['voice']} {n}") for n, voice in enumerate(self._voices, 1)]
        self._voice: Detection | None = None
        self.ok.setEnabled(False)
        self.setMinimumWidth(720)
        self.stage.clicked.connect(self._select)
        self.accepted.connect(lambda: self.chosen.emit(self._voices.index(self._voice) + 1))
        self._show(Preview())
        self.stage.timeline.setFocus()
        file, voices = self._file, self._voices
        tasks.start(self, lambda progress: preview(file, voices, progress), self._show, workspace.complain)

    def _show(self, made: Preview) -> None:
        self.stage.show_file(self._file, made, self._tags, self._voice)
        QTimer.singleShot(0, self, self.adjustSize)  # once the layouts know of the wave

    def _select(self, voice: Detection) -> None:
        self._voice = voice
        self.ok.setEnabled(True)
        self.ok.setText(f"Enrol {self._tags[self._voices.index(voice)].text}")
