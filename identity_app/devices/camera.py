"""A camera, as a stream of frames."""

from collections.abc import Sequence
from math import log
from time import time

from PySide6.QtCore import QObject, Signal
from PySide6.QtMultimedia import QCamera, QCameraDevice, QCameraFormat, QMediaCaptureSession, QMediaDevices

from identity_app.devices.device import BUSY, STALLED, Device
from identity_app.devices.frames import Frames, LiveFrame

PIXELS, SMOOTH_FPS = 1280 * 720, 24


class Camera(Device):
    seen = Signal(LiveFrame)

    noun = "camera"
    blank = "The camera shows only black. Open its shutter, or add light."

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.frames = Frames(self, lambda _: time())
        self.frames.arrived.connect(self._give)
        self._working = False

    @staticmethod
    def available() -> Sequence[QCameraDevice]:
        return QMediaDevices.videoInputs()

    def _open(self, hardware: QCameraDevice) -> bool:
        self._session, self._working = QMediaCaptureSession(self), False
        self._session.setVideoSink(self.frames.sink)
        self.frames.start()
        return self._plug(hardware, self._session)

    def _plug(self, hardware: QCameraDevice, session: QMediaCaptureSession) -> bool:
        camera = QCamera(hardware, session)
        if formats := hardware.videoFormats():
            camera.setCameraFormat(min(formats, key=_drawbacks))
        session.setCamera(camera)
        camera.start()
        # An error so far has been signalled already, some of it by the constructor.
        camera.errorOccurred.connect(self._broke)
        return camera.error() == QCamera.Error.NoError

    def _close(self) -> None:
        self.frames.stop()
        if camera := self._session.camera():
            camera.blockSignals(True)
            camera.stop()
        self._session.setVideoSink(None)  # type: ignore[arg-type]
        self._session.deleteLater()

    def _broke(self) -> None:
        self._fail(STALLED if self._working else BUSY)

    def _give(self, frame: LiveFrame) -> None:
        self._working = True
        self._delivered(frame.is_black())
        self.seen.emit(frame)


def _drawbacks(form: QCameraFormat) -> tuple[bool, float, float]:
    """Smooth comes first, then near 720p, then near 30 frames a second."""
    size, rate = form.resolution(), form.maxFrameRate()
    return rate < SMOOTH_FPS, abs(log(max(size.width() * size.height(), 1) / PIXELS)), abs(rate - 30)
