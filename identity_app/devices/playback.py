"""A video or a recording, played in place of the devices."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtMultimedia import QAudioBuffer, QAudioBufferOutput, QAudioFormat, QAudioOutput, QMediaPlayer

from identity_app.devices.frames import Frames, LiveFrame
from identity_app.devices.outputs import primed
from identity_app.errors import UserError
from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE, Tracks, tracks


def playable(path: Path) -> Tracks:
    """Ask this first: Qt's player would follow a playlist to other files, or to the network."""
    if read_photo(path) is not None:
        raise UserError("This is a photo. Choose a video or a recording, or drop it on Identify.")
    return tracks(path)


class Playback(QObject):
    seen = Signal(LiveFrame)
    heard = Signal(np.ndarray)
    ended = Signal(str)  # with the problem, if any

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._player: QMediaPlayer | None = None
        self._frames = Frames(self)
        self._frames.arrived.connect(self.seen)

    @property
    def on(self) -> bool:
        return self._player is not None

    @property
    def position(self) -> float | None:
        """In seconds."""
        return self._player.position() / 1000 if self._player else None

    def start(self, path: Path) -> None:
        self.stop()
        player = self._player = QMediaPlayer(self)
        form = QAudioFormat()
        form.setSampleFormat(QAudioFormat.SampleFormat.Float)
        form.setSampleRate(RATE)
        form.setChannelCount(1)
        sound = primed(QAudioBufferOutput(form, player))
        sound.audioBufferReceived.connect(self._give, Qt.ConnectionType.QueuedConnection)
        player.setAudioBufferOutput(sound)
        player.setAudioOutput(primed(QAudioOutput(player)))
        player.setVideoSink(self._frames.sink)
        player.mediaStatusChanged.connect(self._check, Qt.ConnectionType.QueuedConnection)
        player.errorOccurred.connect(self._check, Qt.ConnectionType.QueuedConnection)
        self._frames.start()
        player.setSource(QUrl.fromLocalFile(str(path.absolute())))
        player.play()

    def stop(self) -> None:
        self._frames.stop()
        player, self._player = self._player, None
        if player:
            player.stop()
            player.setVideoSink(None)  # type: ignore[arg-type]
            player.deleteLater()

    def _give(self, buffer: QAudioBuffer) -> None:
        if self.on and buffer.isValid():
            self.heard.emit(np.nan_to_num(np.frombuffer(buffer.constData(), np.float32), posinf=0, neginf=0))

    def _check(self) -> None:
        if not self._player:
            return
        broken = self._player.error() != QMediaPlayer.Error.NoError
        if broken or self._player.mediaStatus() == QMediaPlayer.MediaStatus.EndOfMedia:
            self.stop()
            self.ended.emit("The file cannot be played. Save it again as MP4 or WAV." if broken else "")
