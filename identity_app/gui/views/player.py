"""Playing a recording. QtMultimedia loads at the first use, and the app works without it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QFile, QIODevice, QObject, Signal

from identity_app.devices.outputs import primed
from identity_app.gui import system
from identity_app.gui.workspace import Workspace

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer


class Player(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._player: QMediaPlayer | None = None
        self.playing: Path | bytes | None = None

    @property
    def seconds(self) -> float:
        return self._player.position() / 1000 if self._player else 0.0

    def toggle(self, sound: Path | bytes) -> None:
        if sound == self.playing:
            self.stop()
        else:
            self.play(sound)

    def play(self, sound: Path | bytes, start: float = 0.0) -> None:
        self.stop()
        if problem := system.multimedia_problem():
            return self._workspace.complain(problem)
        from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer

        if QMediaDevices.defaultAudioOutput().isNull():
            return self._workspace.complain("No loudspeaker was found. Connect one, and try again.")
        player = self._player = QMediaPlayer(self)
        player.setAudioOutput(primed(QAudioOutput(player)))
        self.playing, self._start = sound, start
        player.positionChanged.connect(self.changed)
        player.mediaStatusChanged.connect(self._follow)
        player.errorOccurred.connect(self._fail)
        # As a device, so that a file's name cannot make the decoder take it for a playlist.
        source: QFile | QBuffer
        if isinstance(sound, Path):
            source = QFile(str(sound), player)
        else:
            source = QBuffer(player)
            source.setData(sound)
        source.open(QIODevice.OpenModeFlag.ReadOnly)
        player.setSourceDevice(source)
        self.changed.emit()

    def stop(self) -> None:
        player, self._player, self.playing = self._player, None, None
        if player:
            player.blockSignals(True)
            player.stop()
            player.deleteLater()
            self.changed.emit()

    def _follow(self, status: "QMediaPlayer.MediaStatus") -> None:
        assert self._player
        if status == status.LoadedMedia and not self._player.isPlaying():
            self._player.play()
            self._player.setPosition(round(1000 * self._start))
        elif status == status.EndOfMedia:
            self.stop()

    def _fail(self, _: object, reason: str) -> None:
        self.stop()
        self._workspace.complain(f"Cannot play the recording: {reason}. Check that its file is still there.")
