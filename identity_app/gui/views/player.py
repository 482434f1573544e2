"""Playing a recording or a video. QtMultimedia loads at the first use, and the app works without it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QFile, QIODevice, QObject, QTimer, Signal
from PySide6.QtGui import QImage

from identity_app.devices.outputs import primed
from identity_app.gui import system
from identity_app.gui.workspace import Workspace
from identity_app.scanning.appearance import Span

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer

    from identity_app.devices.frames import Frames

SEEK_MS = 100  # A seek restarts the decoders, so of those that a drag asks for, only some are made.
INTO_FRAME = 0.005  # seconds; sent to the very start of a frame, Qt shows the one before
SHORT_GAP = 0.3  # seconds; it is played through, as a seek would sound worse


class Player(QObject):
    changed = Signal()
    filmed = Signal(QImage, float)  # a frame with its own time: in some formats a seek lands on a later one

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._player: QMediaPlayer | None = None
        self._frames: Frames | None = None
        self._wanted: float | None = None  # where to go, once the player is ready for it
        self._loaded, self._rest = False, QTimer(self, singleShot=True, interval=SEEK_MS)
        self._rest.timeout.connect(self._go)
        self.source: Path | bytes | None = None  # what is open, playing or paused
        self.playing: Path | bytes | None = None
        self.only: Sequence[Span] = ()

    @property
    def seconds(self) -> float:
        if self._wanted is not None:
            return self._wanted
        return self._player.position() / 1000 if self._player else 0.0

    def toggle(self, sound: Path | bytes) -> None:
        if sound == self.playing:
            self.stop()
        else:
            self.play(sound)

    def play(
        self, sound: Path | bytes, start: float = 0.0, only: Sequence[Span] = (), *, film: bool = False
    ) -> None:
        """With `only`, it skips what lies between those spans, and pauses after the last."""
        if problem := system.multimedia_problem() or (not film and _no_loudspeaker()):
            return self._workspace.complain(problem)
        self._open(sound, film)
        self.playing, self.only = sound, only
        self._seek(start)

    def cue(self, video: Path, seconds: float) -> None:
        """Show a frame, paused. Nobody asked for playback, so it is no error if there is none to be had."""
        if not system.multimedia_problem():
            self._open(video, film=True)
            self.playing = None
            self.seek(seconds + INTO_FRAME)

    def seek(self, seconds: float) -> None:
        self.only = ()
        self._seek(seconds)

    def pause(self) -> None:
        self.playing, self.only = None, ()
        if self._player and self._loaded:
            self._player.pause()
        self.changed.emit()

    def stop(self) -> None:
        """And let go of the file."""
        player, self._player, self.source, self.playing = self._player, None, None, None
        self._wanted, self._loaded, self.only = None, False, ()
        if self._frames:
            self._frames.stop()
        if player:
            player.blockSignals(True)
            player.stop()
            player.setVideoSink(None)  # type: ignore[arg-type]
            player.deleteLater()
            self.changed.emit()

    def _open(self, sound: Path | bytes, film: bool) -> None:
        if sound == self.source:
            return
        self.stop()
        from PySide6.QtMultimedia import QAudioOutput, QMediaPlayer

        player = self._player = QMediaPlayer(self)
        self.source = sound
        player.setAudioOutput(primed(QAudioOutput(player)))
        if film:
            self._watch(player)
        player.positionChanged.connect(self._keep_within)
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

    def _watch(self, player: "QMediaPlayer") -> None:
        from identity_app.devices.frames import Frames

        if not self._frames:
            self._frames = Frames(self)
            self._frames.arrived.connect(lambda frame: self.filmed.emit(frame.image, frame.time))
        self._frames.start()
        player.setVideoSink(self._frames.sink)

    def _seek(self, seconds: float) -> None:
        if self._player:
            self._wanted = seconds
            self._go()
            self.changed.emit()

    def _go(self) -> None:
        if self._player and self._loaded and self._wanted is not None and not self._rest.isActive():
            self._rest.start()
            if (position := round(1000 * self._wanted)) != self._player.position():
                self._player.setPosition(position)
            self._wanted = None
            (self._player.pause if self.playing is None else self._player.play)()

    def _keep_within(self) -> None:
        if self.only and self._wanted is None:
            now = self.seconds
            start = next((start for start, end in self.only if end > now), None)
            if start is None:
                self.pause()
            elif start > now + SHORT_GAP:
                self._seek(start)
        self.changed.emit()

    def _follow(self, status: "QMediaPlayer.MediaStatus") -> None:
        if status == status.LoadedMedia and not self._loaded:
            self._loaded = True
            self._go()
        elif status == status.EndOfMedia and self._wanted is None:
            self.stop()

    def _fail(self, _: object, reason: str) -> None:
        asked = self.playing is not None
        self.stop()
        if asked:
            self._workspace.complain(f"Cannot play the file: {reason}. Check that it is still there.")


def _no_loudspeaker() -> str:
    from PySide6.QtMultimedia import QMediaDevices

    missing = QMediaDevices.defaultAudioOutput().isNull()
    return "No loudspeaker was found. Connect one, and try again." if missing else ""
