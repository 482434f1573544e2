"""The sources of the Live page, fed to a live session off the GUI thread."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from identity_app.devices.camera import Camera
from identity_app.devices.device import Device
from identity_app.devices.frames import LiveFrame
from identity_app.devices.microphone import Microphone
from identity_app.devices.playback import Playback
from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.gui import tasks
from identity_app.gui.worker import Work, Worker
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import Tracks
from identity_app.progress import Progress
from identity_app.recognition.live.following import FRAME_SECONDS, PIECE
from identity_app.recognition.live.session import Scene, Session
from identity_app.recognition.live.stays import Origin


class Stream(QObject):
    seen = Signal(LiveFrame)
    heard = Signal(np.ndarray)
    watched = Signal()  # the scene's sightings are new
    listened = Signal()  # its hearing is new
    fused = Signal(object)  # the answer for face and voice together, or None
    followed = Signal(list)  # after each step, the arrivals and departures that it brought
    preparing = Signal(tasks.Task)
    failed = Signal(str)

    def __init__(self, workspace: Workspace, owner: QObject) -> None:
        super().__init__(owner)
        self._workspace = workspace
        self.camera, self.microphone, self.playback = Camera(self), Microphone(self), Playback(self)
        self.devices: dict[Kind, Device] = {"face": self.camera, "voice": self.microphone}
        self.file: Path | None = None  # what plays, or has played, in place of the devices
        self.tracks = Tracks(False, False, 0)  # of that file
        self.second: tuple[Kind, str] | None = None  # a recogniser to run beside the first
        self.previewed = True  # whether anyone sees the picture
        self.scene, self.session = Scene(), Session()
        self._workers = {"face": Worker(self, newest_only=True), "voice": Worker(self, newest_only=False)}
        self._running: set[Kind] = set()
        self._unheard = 0  # samples
        for source in (self.camera, self.playback):
            source.seen.connect(self._see)
        for sounding in (self.microphone, self.playback):
            sounding.heard.connect(self._hear)
        for device in self.devices.values():
            device.changed.connect(self._device_changed)
        self.playback.ended.connect(self._conclude)
        for worker in self._workers.values():
            worker.done.connect(self._follow)
            worker.failed.connect(self.failed)

    def play(self, file: Path, tracks: Tracks) -> None:
        self.stop()
        self.file, self.tracks = file, tracks
        self.playback.start(file)

    def seek(self, position: float) -> None:
        """After the file's end, it plays again from there."""
        assert self.file
        self.forget()
        if self.playback.on:
            self.playback.seek(position)
        else:
            self.playback.start(self.file, position)

    def stop(self) -> None:
        self.file = None
        for source in (self.camera, self.microphone, self.playback):
            source.stop()
        self.forget()

    def forget(self, *kinds: Kind) -> None:
        """Drop the evidence so far. Recognition begins afresh with the next frame or sound."""
        for kind in kinds or KINDS:
            self._running.discard(kind)
            self._workers[kind].stop()
            self.session.end(kind)
        self._follow()

    def recognisers(self, kind: Kind) -> list[str]:
        """Their names, in the order of their answers."""
        first = getattr(self._workspace.identity.settings, kind)
        return [first, self.second[1]] if self.second and self.second[0] == kind else [first]

    def _conclude(self) -> None:
        """At a file's end, the sound that still waits is heard out."""
        self.forget("face")
        if "voice" in self._running:
            self._workers["voice"].offer(None)

    def _device_changed(self) -> None:
        for kind, device in self.devices.items():
            if kind in self._running and not device.on and not self.file:
                self.forget(kind)

    def _see(self, frame: LiveFrame) -> None:
        self._offer("face", frame, lambda newest: self.session.see(newest[0].rgb(), newest[0].time))
        self.seen.emit(frame)

    def _hear(self, sound: np.ndarray, end: float) -> None:
        self._unheard += len(sound)
        if enough := self._unheard >= PIECE:
            self._unheard = 0
        self._offer("voice", (sound, end), self._listen, urgent=enough)
        self.heard.emit(sound)

    def _listen(self, waiting: list[tuple[np.ndarray, float] | None]) -> None:
        if pieces := list(filter(None, waiting)):
            self.session.hear(np.concatenate([sound for sound, _ in pieces]), pieces[-1][1])
        if waiting[-1] is None:
            self.session.end("voice")

    def _offer(self, kind: Kind, item: object, work: Work, *, urgent: bool = True) -> None:
        if kind not in self._running:
            self._running.add(kind)
            identity, beside = self._workspace.identity, self.recognisers(kind)[1:]
            origin = Origin(self.file.name if self.file else self.devices[kind].name, bool(self.file))

            def prepare(progress: Progress) -> Work:
                self.session.begin(identity, kind, origin, beside, progress)
                return work

            self.preparing.emit(self._workers[kind].start(prepare))
        self._workers[kind].offer(item, urgent=urgent)

    def _follow(self) -> None:
        before, self.scene = self.scene, self.session.scene
        self.camera.frames.apart = max(self.session.frame_seconds, 0 if self.previewed else FRAME_SECONDS)
        if self.scene.sightings is not before.sightings:
            self.watched.emit()
        if self.scene.hearing is not before.hearing:
            self.listened.emit()
        if self.scene.verdict is not before.verdict:
            self.fused.emit(self.scene.verdict)
        self.followed.emit(self.session.news())
