"""Guided enrolment from the microphone."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar

from identity_app.devices.microphone import Microphone
from identity_app.gui.capture.indicators import LevelMeter
from identity_app.gui.guided.step import Step
from identity_app.gui.widgets.basics import STRETCH, Card, Glyph, label, row
from identity_app.gui.worker import Work
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.live.voice_guide import PASSAGE, WANTED_SECONDS, Recorded, VoiceGuide
from identity_app.scanning.appearance import Detection


class VoiceStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        microphone = Microphone(workspace)
        super().__init__(workspace, microphone, newest_only=False)
        self.recorded = Recorded(0, ())
        self._meter, self._count = LevelMeter(), label("", "muted")
        self._bar = QProgressBar(textVisible=False, maximum=100)
        self._bar.setAccessibleName("Speech so far")
        passage = label(PASSAGE, "large", wrap=True)
        passage.setAlignment(Qt.AlignmentFlag.AlignCenter)
        passage.setContentsMargins(40, 0, 40, 0)
        ask = label(
            "Read this aloud in your usual voice, or say anything you like, in any language.", "muted"
        )
        self.body.addWidget(Card("", STRETCH, row(STRETCH, ask, STRETCH), 6, passage, STRETCH), 1)
        level = row(Glyph("mic"), self._meter)
        level.setStretch(1, 1)
        self.body.addLayout(level)
        self.body.addLayout(row(label("Speech so far", "strong"), STRETCH, self._count))
        self.body.addWidget(self._bar)
        microphone.heard.connect(self._meter.show_sound)
        microphone.heard.connect(self.worker.offer)
        microphone.changed.connect(self._meter.reset)
        self.worker.done.connect(self._show)

    @property
    def usable(self) -> bool:
        return self.recorded.usable

    def appearances(self) -> list[Detection]:
        return self.recorded.appearances(self.identity.recogniser("voice")) if self.usable else []

    def discard(self) -> None:
        self._show(Recorded(0, ()))

    def _prepare(self, progress: Progress) -> Work:
        guide = VoiceGuide()
        return lambda pieces: guide.hear(np.concatenate(pieces))

    def _show(self, recorded: Recorded) -> None:
        was_done, self.recorded = self.recorded.done, recorded
        self._bar.setValue(round(100 * recorded.share))
        self._count.setText(f"{int(recorded.share * WANTED_SECONDS)} of {WANTED_SECONDS:.0f} seconds")
        self.advanced.emit()
        if recorded.done and not was_done:
            self.completed.emit()
