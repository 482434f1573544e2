"""A stand-in for a camera. Its frames enter the real capture session, in a webcam's own pixel format."""

from itertools import cycle

import cv2
import numpy as np
from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtMultimedia import QVideoFrame, QVideoFrameFormat, QVideoFrameInput
from shiboken6 import isValid

from identity_app.devices.camera import Camera


class Webcam:
    def __init__(self, monkeypatch, fps=15):
        self.plugged, self.busy, self.sent = True, False, 0
        self._fps, self._frames, self._input = fps, iter(()), None
        monkeypatch.setattr(Camera, "available", staticmethod(lambda: [self] * self.plugged))
        monkeypatch.setattr(Camera, "_plug", lambda camera, hardware, session: self._connect(session))

    def id(self):
        return QByteArray(b"webcam")

    def description(self):
        return "Webcam"

    def isDefault(self):
        return True

    @property
    def in_use(self):
        return self._input is not None and isValid(self._input)

    def films(self, images):
        """Show these RGB images over and over. With none, the camera hangs."""
        self.plays(self.tape(images))

    @staticmethod
    def tape(images):
        return [cv2.cvtColor(image, cv2.COLOR_RGB2YUV_YUYV) for image in images]

    def plays(self, tape):
        self._frames = cycle(tape)

    def _connect(self, session):
        if self.busy:
            return False
        self._input = QVideoFrameInput(session)
        session.setVideoFrameInput(self._input)
        timer = QTimer(session, interval=1000 // self._fps, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(self._send)
        timer.start()
        return True

    def _send(self):
        if (pixels := next(self._frames, None)) is None:
            return
        height, width = pixels.shape[:2]
        form = QVideoFrameFormat(QSize(width, height), QVideoFrameFormat.PixelFormat.Format_YUYV)
        frame = QVideoFrame(form)
        frame.map(QVideoFrame.MapMode.WriteOnly)
        rows = np.frombuffer(frame.bits(0), np.uint8).reshape(height, frame.bytesPerLine(0))
        rows[:, : 2 * width] = pixels.reshape(height, -1)
        frame.unmap()
        self.sent += self._input.sendVideoFrame(frame)
