"""A microphone, as a stream of 16 kHz mono sound."""

import os
from collections.abc import Sequence
from time import time

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtMultimedia import QAudioDevice, QAudioSource, QMediaDevices
from shiboken6 import isValid

from identity_app.devices import pulse
from identity_app.devices.device import Device
from identity_app.devices.sound import ToMono

# By default Qt holds a quarter of a second, and drops the rest without a word if the window stalls.
BUFFER_SECONDS = 10
# We fetch the sound ourselves: on Windows, Qt 6.8 announces it only when its buffer is half full.
READ_MS = 80


class Microphone(Device):
    heard = Signal(np.ndarray, float)  # some sound, and when it ends

    noun = "microphone"
    blank = "The microphone gives no sound at all. Check that it is not muted, or choose another."

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._reading = QTimer(self, interval=READ_MS)
        self._reading.timeout.connect(self._read)

    @staticmethod
    def available() -> Sequence[QAudioDevice]:
        return QMediaDevices.audioInputs()

    def _obstacle(self) -> str:
        return pulse.LOST if pulse.lost() else ""

    def _open(self, hardware: QAudioDevice) -> bool:
        # Without this, a busy computer loses sound between PulseAudio and Qt's buffer.
        os.environ.setdefault("PULSE_LATENCY_MSEC", "40")
        form = hardware.preferredFormat()
        self._source, self._to_mono = QAudioSource(hardware, form, self), ToMono(form)
        self._source.setBufferSize(form.bytesForDuration(BUFFER_SECONDS * 10**6))
        self._stream = self._source.start()
        if self._stream is None:
            return False
        self._reading.start()
        return True

    def _close(self) -> None:
        self._reading.stop()
        self._source.reset()
        self._source.deleteLater()

    def _read(self) -> None:
        # Qt deletes the stream of a microphone that is unplugged.
        if isValid(self._stream) and len(sound := self._to_mono(bytes(self._stream.readAll().data()))):
            self._delivered(not np.ptp(sound))
            self.heard.emit(sound, time())
