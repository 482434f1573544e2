"""What a camera and a microphone share: permission, starting and stopping, and noticing that one has died."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtMultimedia import QAudioDevice, QCameraDevice

Hardware = QCameraDevice | QAudioDevice

TICK_MS = 1000
# In ticks and not by the clock, so that a computer that wakes from sleep does not blame the device.
PATIENCE_TICKS = 5

MISSING = "No {0} was found. Plug one in, and it starts by itself."
REFUSED = "This app may not use the {0}. Allow that in your system's privacy settings, then try again."
BUSY = "The {0} cannot be opened. Close any other program that is using it, then try again."
if sys.platform == "darwin":
    BUSY += " Also allow your terminal to use it, in Privacy & Security."
STALLED = "The {0} has stopped responding. Check its cable, close other programs that use it, and try again."


class Device(QObject):
    changed = Signal()  # `on` or `problem`

    noun: ClassVar[str]
    permission: ClassVar[Callable[[], Any]]
    blank: ClassVar[str]  # what to say when it delivers, but only black or silence

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.on = False
        self.problem = ""  # with `on`, a warning that goes by itself
        self.name = ""
        self._wanted: Hardware | None = None
        self._stalled = self._blank = 0
        self._watch = QTimer(self, interval=TICK_MS)
        self._watch.timeout.connect(self._check)

    @staticmethod
    def available() -> Sequence[Hardware]:
        raise NotImplementedError

    def start(self, hardware: Hardware | None) -> None:
        self.stop()
        if hardware is None:
            return self._fail(MISSING)
        self._wanted, self.name = hardware, hardware.description()
        self._ask()

    def stop(self) -> None:
        self._watch.stop()
        if self.on:
            self._close()
        self.on, self.problem, self._wanted = False, "", None
        self.changed.emit()

    def _ask(self) -> None:
        app, hardware = QCoreApplication.instance(), self._wanted
        if app is None or hardware is None or self.on:  # The user may answer long after leaving the page.
            return
        permission = type(self).permission()
        # Without an app bundle Qt cannot ask on macOS. The system then asks in the terminal's name.
        unbundled = sys.platform == "darwin" and not hasattr(sys, "frozen")
        match Qt.PermissionStatus.Granted if unbundled else app.checkPermission(permission):
            case Qt.PermissionStatus.Undetermined:
                app.requestPermission(permission, self, self._answered)
            case Qt.PermissionStatus.Denied:
                self._fail(REFUSED)
            case Qt.PermissionStatus.Granted:
                self.on, self._stalled, self._blank = True, 0, 0
                self._watch.start()
                if self._open(hardware):
                    self.changed.emit()
                else:
                    self._fail(BUSY)

    def _answered(self, permission: Any) -> None:
        if permission.status() == Qt.PermissionStatus.Granted:
            self._ask()
        elif self._wanted:
            self._fail(REFUSED)

    def _delivered(self, blank: bool) -> None:
        self._stalled = 0
        if not blank:
            self._blank = 0
            self._say("")

    def _check(self) -> None:
        """Qt goes on reporting no error after a device or the sound server has died."""
        self._stalled, self._blank = self._stalled + 1, self._blank + 1
        if self._stalled > PATIENCE_TICKS:
            self._fail(STALLED)
        elif self._blank > PATIENCE_TICKS:
            self._say(self.blank)

    def _fail(self, problem: str) -> None:
        self.stop()
        self._say(problem.format(self.noun))

    def _say(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.changed.emit()

    def _open(self, hardware: Any) -> bool:
        """Whether it worked. Either way `_close` follows."""
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError
