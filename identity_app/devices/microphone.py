"""A microphone, as a stream of 16 kHz mono sound."""

import os
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QMicrophonePermission, Signal
from PySide6.QtMultimedia import QAudioDevice, QAudioSource, QMediaDevices

from identity_app.devices.device import Device
from identity_app.devices.sound import ToMono

# By default Qt holds a quarter of a second, and drops the rest without a word if the window stalls.
BUFFER_SECONDS = 10


class Microphone(Device):
    heard = Signal(np.ndarray)

    noun, permission = "microphone", QMicrophonePermission
    blank = "The microphone gives no sound at all. Check that it is not muted, or choose another."

    @staticmethod
    def available() -> Sequence[QAudioDevice]:
        return QMediaDevices.audioInputs()

    def _open(self, hardware: QAudioDevice) -> bool:
        # Without this, a busy computer loses sound between PulseAudio and Qt's buffer.
        os.environ.setdefault("PULSE_LATENCY_MSEC", "40")
        form = hardware.preferredFormat()
        self._source, self._to_mono = QAudioSource(hardware, form, self), ToMono(form)
        self._source.setBufferSize(form.bytesForDuration(BUFFER_SECONDS * 10**6))
        self._stream = self._source.start()
        if self._stream is None:
            return False
        self._stream.readyRead.connect(self._read)
        return True

    def _close(self) -> None:
        if self._stream is not None:
            self._stream.blockSignals(True)
        self._source.reset()
        self._source.deleteLater()

    def _read(self) -> None:
        if self.on and len(sound := self._to_mono(bytes(self._stream.readAll().data()))):
            self._delivered(not np.ptp(sound))
            self.heard.emit(sound)
