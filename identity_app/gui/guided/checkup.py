"""Test my set-up: a look, a few words, and what to change."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from identity_app.devices.camera import Camera
from identity_app.devices.frames import LiveFrame
from identity_app.gui import tasks
from identity_app.gui.capture.viewfinder import Viewfinder
from identity_app.gui.guided.report import CheckupReport
from identity_app.gui.guided.step import Step
from identity_app.gui.guided.voice_step import VoiceStep
from identity_app.gui.guided.wizard import Wizard
from identity_app.gui.widgets.basics import button, column, holding, label, named
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.recognition.live.checkup import FRAME_SECONDS, FRAMES, check_up

TITLES = {"Camera": "Sit as you usually do", "Microphone": "Speak as you usually do", "Result": "Your set-up"}
LISTEN_MS = 35_000  # A microphone in which no speech is heard must get its result too.


class CheckupDialog(Wizard):
    """Nothing of it is stored."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        self._look, self._voice = _LookStep(workspace), VoiceStep(workspace)
        self._identity, self._report, self._progress = (
            workspace.identity,
            CheckupReport(workspace),
            ProgressStrip(),
        )
        self._listened, self._patience = False, QTimer(singleShot=True, interval=LISTEN_MS)
        last = column(self._progress, self._report)
        last.addStretch(1)
        again = button("Test again", self._again, icon="rotate-ccw")
        super().__init__(parent, TITLES, [self._look, self._voice], holding(last), again)
        self.setWindowTitle("Test my set-up")
        self._patience.setParent(self)
        self._patience.timeout.connect(self._give_up)
        self._voice.device.changed.connect(self._wait)
        self.begin()

    def _wait(self) -> None:
        if not self._voice.device.on:
            self._patience.stop()
        elif not self._patience.isActive():
            self._patience.start()

    def _give_up(self) -> None:
        self._listened = True
        self._voice.completed.emit()

    def _again(self) -> None:
        self._listened = False
        self._progress.abandon()
        self.begin()

    def conclude(self) -> None:
        identity, frames, blocks = self._identity, list(self._look.frames), self._voice.recorded.blocks
        listened = self._voice.usable or self._listened
        sound = np.concatenate([np.zeros(0, np.float32), *blocks]) if listened else None
        self._report.hide()
        task = tasks.start(
            self,
            lambda progress: check_up(identity, [each.rgb() for each in frames], sound, progress),
            self._report.show_checkup,
            self._report.fail,
        )
        self._progress.follow(task, "Measuring")


class _LookStep(Step):
    """It gives no hints: what is tested is how the user really sits."""

    def __init__(self, workspace: Workspace) -> None:
        camera = Camera(workspace)
        super().__init__(workspace, camera)
        self.frames: list[LiveFrame] = []
        preview, self._bar = (
            Viewfinder(),
            named(QProgressBar(textVisible=False, maximum=FRAMES), "Filmed so far"),
        )
        hint = label("Look at your screen for ten seconds. Nothing is stored.", "large")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body.addWidget(preview, 1)
        self.body.addWidget(hint)
        self.body.addWidget(self._bar)
        camera.seen.connect(preview.show_frame)
        camera.seen.connect(self._take)

    @property
    def usable(self) -> bool:
        return len(self.frames) >= FRAMES // 3

    def discard(self) -> None:
        self.frames = []
        self._bar.setValue(0)

    def _take(self, frame: LiveFrame) -> None:
        if self.frames and frame.time - self.frames[-1].time < FRAME_SECONDS:
            return
        self.frames.append(frame)
        self._bar.setValue(len(self.frames))
        self.advanced.emit()
        if len(self.frames) == FRAMES:
            self.completed.emit()
