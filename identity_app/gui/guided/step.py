"""One step of a wizard: a device, and something that takes samples from it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from identity_app.devices.device import Device
from identity_app.gui.capture.indicators import on_air
from identity_app.gui.capture.picker import DevicePicker
from identity_app.gui.widgets.basics import STRETCH, Banner, button, column, row
from identity_app.gui.worker import Work, Worker
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress


class Step(QWidget):
    """Its device is on only while it shows."""

    advanced = Signal()  # `usable` may have changed
    completed = Signal()

    def __init__(self, workspace: Workspace, device: Device) -> None:
        super().__init__()
        self.identity, self.device = workspace.identity, device
        device.setParent(self)
        self._picker, self._trouble = DevicePicker(device, workspace.preferences), Banner()
        again = button("Start again", self.begin, icon="rotate-ccw", role="quiet")
        self.body = column(row(self._picker, on_air(device), STRETCH, again), self._trouble, spacing=12)
        self.setLayout(self.body)
        self._picker.changed.connect(self._start_device)
        device.changed.connect(self._show_trouble)

    @property
    def has_device(self) -> bool:
        return self._picker.usable

    @property
    def usable(self) -> bool:
        """Whether there is enough to go on with."""
        raise NotImplementedError

    def begin(self) -> None:
        self.discard()
        if not self.device.wanted:
            self._start_device()

    def end(self) -> None:
        """Take no more."""

    def discard(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocus()
        self._picker.start_device()

    def hideEvent(self, event: QHideEvent) -> None:
        self.device.stop()

    def _start_device(self) -> None:
        if self.isVisible():
            self._picker.start_device()

    def _show_trouble(self) -> None:
        self._trouble.say(self.device.problem, "warning")


class GuidedStep(Step):
    """A guide follows what the device gives, off the GUI thread."""

    def __init__(self, workspace: Workspace, device: Device, *, newest_only: bool) -> None:
        super().__init__(workspace, device)
        self.worker = Worker(self, newest_only=newest_only)
        self.worker.failed.connect(self._fail)

    def begin(self) -> None:
        super().begin()
        self.worker.start(self._prepare)

    def end(self) -> None:
        self.worker.stop()

    def _prepare(self, progress: Progress) -> Work:
        raise NotImplementedError

    def _fail(self, problem: str) -> None:
        self.device.stop()
        self._trouble.say(problem, "bad")
