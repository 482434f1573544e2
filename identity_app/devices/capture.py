"""The camera and the microphone with no window, as one stream of pieces."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from time import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, QTimer
from PySide6.QtGui import QGuiApplication

from identity_app.devices.camera import Camera
from identity_app.devices.device import Device, Hardware
from identity_app.devices.microphone import Microphone
from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.recognition.live.following import Piece
from identity_app.recognition.live.stays import Origin

DEVICES: dict[Kind, type[Device]] = {"face": Camera, "voice": Microphone}
WAKE_MS = 200  # how soon it notices that it should stop, when no device delivers


def application() -> QCoreApplication:
    """Turning a frame into an image needs a GUI application, but that needs no screen."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QCoreApplication.instance() or QGuiApplication(["identity-app", *platform])


def listed() -> dict[str, Sequence[Hardware]]:
    """Under "camera" and "microphone"."""
    application()
    return {each.noun: each.available() for each in DEVICES.values()}


def captured(
    wanted: Mapping[Kind, str | None],
    going_on: Callable[[], bool],
    frame_seconds: Callable[[], float],
    tell: Callable[[str], None],
) -> Generator[Piece, None, None]:
    """From each `wanted` device, given by its number or by part of its name; None is the default one.

    A device that fails is waited for, and `tell` hears of that. Frames are dropped for a slow reader,
    and sound is not.
    """
    app, owner = application(), QObject()
    choices = {kind: _Choice(DEVICES[kind], name) for kind, name in wanted.items()}
    if not any(choose() for choose in choices.values()):
        missing = " and no ".join(DEVICES[kind].noun for kind in wanted)
        raise UserError(f"No {missing} was found. Plug one in, or give a file with --file.")
    pieces: deque[Piece] = deque()
    camera, microphone = Camera(owner), Microphone(owner)
    devices: dict[Kind, Device] = {"face": camera, "voice": microphone}
    told: dict[Kind, str] = {}

    def report(kind: Kind) -> None:
        device = devices[kind]
        if not device.on:
            pieces.append(Piece(time(), kind, Origin(device.name), None))
        state = device.problem or (f"The {device.noun} is on: {device.name}" if device.on else "")
        if state and state != told.get(kind):
            told[kind] = state
            tell(state)

    camera.seen.connect(
        lambda frame: pieces.append(Piece(frame.time, "face", Origin(camera.name), frame.rgb))
    )
    microphone.heard.connect(
        lambda sound, end: pieces.append(Piece(end, "voice", Origin(microphone.name), sound.view))
    )
    QTimer(owner, interval=WAKE_MS).start()
    try:
        for kind, choose in choices.items():
            devices[kind].changed.connect(partial(report, kind))
            devices[kind].start(choose)
        while going_on():
            camera.frames.apart = frame_seconds()
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # Only a running event loop would do it.
            while pieces:
                yield pieces.popleft()
    finally:
        for device in devices.values():
            device.stop()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class _Choice:
    """The device that the user named, and no other. With no name, the one in use or else the default."""

    def __init__(self, kind: type[Device], name: str | None) -> None:
        self._available, self._named = kind.available, name is not None
        self._last = None if name is None else _named(kind, name)

    def __call__(self) -> Hardware | None:
        def rank(each: Hardware) -> tuple[bool, bool, bool]:
            """By name first, as one that is plugged in again may have a new id."""
            name, key = (last.description(), last.id()) if (last := self._last) else (None, None)
            return each.description() == name, each.id() == key, each.isDefault()

        best = max(self._available(), key=rank, default=None)
        if best is None or (self._named and not rank(best)[0]):
            return None
        self._last = best
        return best


def _named(kind: type[Device], name: str) -> Hardware:
    present, wanted = kind.available(), name.casefold()
    exact = [each for n, each in enumerate(present, 1) if wanted in (str(n), each.description().casefold())]
    fitting = exact or [each for each in present if wanted in each.description().casefold()]
    if len(fitting) != 1:
        raise UserError(
            f"{'More than one' if fitting else 'No'} {kind.noun} is called {name!r}. "
            "See their numbers and names with: identity-app live --devices"
        )
    return fitting[0]
