"""Video frames of any format, as upright images."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic

import cv2
import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage, QTransform
from PySide6.QtMultimedia import QVideoFrame, QVideoSink

from identity_app.devices.outputs import primed

_converter = ThreadPoolExecutor(1, "frames")


@dataclass(frozen=True, eq=False)
class LiveFrame:
    image: QImage  # in Format_RGB32
    time: float  # in seconds

    def rgb(self) -> np.ndarray:
        return cv2.cvtColor(self._pixels(), cv2.COLOR_BGRA2RGB)

    def is_black(self) -> bool:
        return bool(self._pixels()[::16, ::16, :3].max() < 16)

    def _pixels(self) -> np.ndarray:
        image = self.image
        rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
        return rows[:, : 4 * image.width()].reshape(image.height(), image.width(), 4)


def _time_in_file(frame: QVideoFrame) -> float:
    return max(frame.startTime(), 0) / 1e6


class Frames(QObject):
    """Gives what arrives at its `sink` as `LiveFrame`s. Converting may mean decoding, so a thread does it."""

    arrived = Signal(LiveFrame)
    _converted = Signal(object, LiveFrame)

    def __init__(self, owner: QObject, time_of: Callable[[QVideoFrame], float] = _time_in_file) -> None:
        super().__init__(owner)
        self.apart = 0.0  # the seconds between frames that are wanted; others are dropped unconverted
        self._time_of, self._taken_at = time_of, 0.0
        self.sink = primed(QVideoSink(self))
        self._newest: deque[tuple[QVideoFrame, float]] | None = None  # a new one for each start
        # Queued: were a decoder's thread to wait for Python, stopping it from Python would deadlock.
        self.sink.videoFrameChanged.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self._converted.connect(self._give, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        self._newest = deque(maxlen=1)

    def stop(self) -> None:
        self._newest = None

    def _take(self, frame: QVideoFrame) -> None:
        due = monotonic() - self._taken_at >= self.apart
        if due and frame.isValid() and (newest := self._newest) is not None:
            self._taken_at = monotonic()
            newest.append((QVideoFrame(frame), self._time_of(frame)))
            _converter.submit(self._convert, newest)

    def _convert(self, newest: deque[tuple[QVideoFrame, float]]) -> None:
        if newest:  # An earlier turn may have taken this frame.
            self._converted.emit(newest, _converted(*newest.pop()))

    def _give(self, origin: object, frame: LiveFrame) -> None:
        if origin is self._newest and not frame.image.isNull():
            self.arrived.emit(frame)


def _converted(frame: QVideoFrame, time: float) -> LiveFrame:
    # `toImage` applies the rotation of the frame's format, but not that of the frame itself.
    image = frame.toImage().transformed(QTransform().rotate(frame.rotation().value))
    return LiveFrame(image.convertToFormat(QImage.Format.Format_RGB32), time)
