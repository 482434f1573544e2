"""A video or a recording, played in place of the devices."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtMultimedia import QAudioBuffer, QAudioBufferOutput, QAudioFormat, QAudioOutput, QMediaPlayer

from identity_app.devices.frames import Frames, LiveFrame
from identity_app.devices.outputs import primed
from identity_app.media.recordings import RATE


class Playback(QObject):
    """Its frames and sound carry the file's own times."""

    seen = Signal(LiveFrame)
    heard = Signal(np.ndarray, float)  # some sound, and when it ends
    changed = Signal()  # `position` or `playing`
    ended = Signal(str)  # with the problem, if any

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._player: QMediaPlayer | None = None
        self._start: float | None = None  # where to begin, until the file is loaded
        self._frames = Frames(self)
        self._frames.arrived.connect(self.seen)

    @property
    def on(self) -> bool:
        """Also while it is paused."""
        return self._player is not None

    @property
    def playing(self) -> bool:
        return bool(self._player and (self._start is not None or self._player.isPlaying()))

    @property
    def position(self) -> float:
        """In seconds."""
        return self._start or (self._player.position() / 1000 if self._player else 0)

    def start(self, path: Path, position: float = 0) -> None:
        """The file must have passed `playable`."""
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
        for signal in (player.mediaStatusChanged, player.errorOccurred):
            signal.connect(self._check, Qt.ConnectionType.QueuedConnection)
        for signal in (player.positionChanged, player.playingChanged):
            signal.connect(self.changed, Qt.ConnectionType.QueuedConnection)
        self._start = position
        self._frames.start()
        player.setSource(QUrl.fromLocalFile(str(path.absolute())))

    def toggle(self) -> None:
        if self._player and self._start is None:
            (self._player.pause if self.playing else self._player.play)()

    def seek(self, position: float) -> None:
        if self._start is not None:
            self._start = position
        elif self._player:
            self._frames.start()  # Frames from before are dropped.
            self._player.setPosition(round(1000 * position))

    def stop(self) -> None:
        self._frames.stop()
        player, self._player, self._start = self._player, None, None
        if player:
            player.stop()
            player.setVideoSink(None)  # type: ignore[arg-type]
            player.deleteLater()

    def _give(self, buffer: QAudioBuffer) -> None:
        if self.on and buffer.isValid():
            sound = np.nan_to_num(np.frombuffer(buffer.constData(), np.float32), posinf=0, neginf=0)
            self.heard.emit(sound, max(buffer.startTime(), 0) / 1e6 + len(sound) / RATE)

    def _check(self) -> None:
        if not (player := self._player):
            return
        broken = player.error() != QMediaPlayer.Error.NoError
        if broken or player.mediaStatus() == QMediaPlayer.MediaStatus.EndOfMedia:
            self.stop()
            self.ended.emit("The file cannot be played. Save it again as MP4 or WAV." if broken else "")
        elif self._start is not None and player.mediaStatus() == QMediaPlayer.MediaStatus.LoadedMedia:
            start, self._start = self._start, None
            self.seek(start)
            player.play()
