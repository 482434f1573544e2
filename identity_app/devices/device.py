"""What a camera and a microphone share: starting and stopping, noticing a failure, and getting over it."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtMultimedia import QAudioDevice, QCameraDevice

from identity_app.devices import permission

Hardware = QCameraDevice | QAudioDevice

TICK_MS = 1000
# In ticks and not by the clock, so that a computer that wakes from sleep does not blame the device.
PATIENCE_TICKS = 5
RETRY_TICKS = 3  # A camera's light would flicker if it were tried more often.

MISSING = "No {0} was found. Plug one in, and it starts by itself."
ASKING = "The system is asking whether this app may use the {0}. Allow that, and it starts."
BUSY = "The {0} cannot be opened. Close any other program that is using it, and it starts by itself."
STALLED = "The {0} has stopped responding. Check its cable and close other programs that use it."


class Device(QObject):
    """From `start` to `stop` it is on whenever it can be."""

    changed = Signal()  # `on` or `problem`

    noun: ClassVar[str]
    blank: ClassVar[str]  # what to say when it delivers, but only black or silence

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.on = False
        self.problem = ""  # with `on`, a warning that goes by itself
        self.name = ""
        self._choose: Callable[[], Hardware | None] = lambda: None
        self._hardware: Hardware | None = None
        self._stalled = self._blank = self._rest = 0
        self._asked = False
        self._watch = QTimer(self, interval=TICK_MS)
        self._watch.timeout.connect(self._check)

    @staticmethod
    def available() -> Sequence[Hardware]:
        raise NotImplementedError

    @property
    def wanted(self) -> bool:
        return self._watch.isActive()

    def start(self, choose: Callable[[], Hardware | None]) -> None:
        """`choose` gives the one to use, if it is there. It is asked again and again."""
        self.stop()
        self._choose = choose
        self._watch.start()
        self._try()

    def stop(self) -> None:
        self._watch.stop()
        self._turn_off("")

    def _try(self) -> None:
        self._hardware = hardware = self._choose()
        if hardware is None:
            return self._fail(MISSING)
        if obstacle := self._obstacle():
            return self._fail(obstacle)
        match permission.status(self.noun):
            case Qt.PermissionStatus.Undetermined:
                if not self._asked:
                    self._asked = True
                    permission.request(self.noun, self)
                self._fail(ASKING)
            case Qt.PermissionStatus.Denied:
                self._fail(permission.refusal(self.noun))
            case Qt.PermissionStatus.Granted:
                self.on, self.name, self._stalled, self._blank = True, hardware.description(), 0, 0
                if self._open(hardware):
                    self.changed.emit()  # An earlier problem stands until something is delivered.
                else:
                    self._fail(BUSY)

    def _delivered(self, blank: bool) -> None:
        self._stalled, self._blank = 0, self._blank if blank else 0
        self._say(self.blank if self._blank > PATIENCE_TICKS else "")

    def _check(self) -> None:
        """Qt goes on reporting no error after a device or the sound server has died."""
        self._stalled, self._blank, self._rest = self._stalled + 1, self._blank + 1, self._rest - 1
        if self.on and id_of(self._choose()) != id_of(self._hardware):
            # It was unplugged, and the sound server would slip in another microphone.
            self._turn_off("")
            self._try()
        elif self.on and self._stalled > PATIENCE_TICKS:
            self._fail(STALLED)
        elif not self.on and self._rest <= 0:
            self._try()

    def _fail(self, problem: str) -> None:
        self._rest = RETRY_TICKS if self.on else 0
        if self.on:
            self._turn_off(problem.format(self.noun))
        self._say(problem.format(self.noun))

    def _turn_off(self, problem: str) -> None:
        if self.on:
            self._close()
        self.on, self.problem = False, problem
        self.changed.emit()

    def _say(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.changed.emit()

    def _obstacle(self) -> str:
        """Why it must not even be tried."""
        return ""

    def _open(self, hardware: Any) -> bool:
        """Whether it worked. Either way `_close` follows."""
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError


def id_of(hardware: Hardware | None) -> str:
    return bytes(hardware.id().data()).hex() if hardware else ""
