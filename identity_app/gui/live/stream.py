"""The sources of the Live page, fed to a live session off the GUI thread."""

from datetime import datetime
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from identity_app.devices.camera import Camera
from identity_app.devices.frames import LiveFrame
from identity_app.devices.microphone import Microphone
from identity_app.devices.playback import Playback
from identity_app.gallery import Kind
from identity_app.gui import tasks
from identity_app.gui.worker import Work, Worker
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import RATE
from identity_app.progress import Progress
from identity_app.recognition.live.session import Scene, Session
from identity_app.scanning.speakers import PAUSE_SECONDS


class Stream(QObject):
    seen = Signal(LiveFrame)
    heard = Signal(np.ndarray)
    watched = Signal()  # the scene's sightings are new
    listened = Signal()  # its hearing is new
    fused = Signal(object)  # the answer for face and voice together, or None
    named = Signal(object, datetime, str, object)  # as `Log.note` takes them
    preparing = Signal(tasks.Task)
    failed = Signal(str)

    def __init__(self, workspace: Workspace, owner: QObject) -> None:
        super().__init__(owner)
        self._workspace = workspace
        self.camera, self.microphone, self.playback = Camera(self), Microphone(self), Playback(self)
        self.file: Path | None = None  # what plays, or has played, in place of the devices
        self.second: tuple[Kind, str] | None = None  # a recogniser to run beside the first
        self.scene, self._session = Scene(), Session()
        self._workers = {"face": Worker(self, newest_only=True), "voice": Worker(self, newest_only=False)}
        self._running: set[Kind] = set()
        for source in (self.camera, self.playback):
            source.seen.connect(self._see)
        for sounding in (self.microphone, self.playback):
            sounding.heard.connect(self._hear)
        self.camera.changed.connect(self._device_changed)
        self.microphone.changed.connect(self._device_changed)
        for worker in self._workers.values():
            worker.done.connect(self._follow)
            worker.failed.connect(self.failed)

    def play(self, file: Path) -> None:
        self.stop()
        self.file = file
        self.playback.start(file)

    def stop(self) -> None:
        self.file = None
        for source in (self.camera, self.microphone, self.playback):
            source.stop()
        self.forget()

    def conclude(self) -> None:
        """After a file's end nobody is seen or heard, but the timeline stays."""
        self.forget("face")
        self._workers["voice"].offer(np.zeros(int(2 * PAUSE_SECONDS * RATE), np.float32))

    def forget(self, *kinds: Kind) -> None:
        """Drop the evidence so far. Recognition begins afresh with the next frame or sound."""
        for kind in kinds or ("face", "voice"):
            self._running.discard(kind)
            self._workers[kind].stop()
            self._session.end(kind)
        self._follow()

    def _device_changed(self) -> None:
        devices: dict[Kind, Camera | Microphone] = {"face": self.camera, "voice": self.microphone}
        for kind, device in devices.items():
            if kind in self._running and not device.on and not self.file:
                self.forget(kind)

    def _see(self, frame: LiveFrame) -> None:
        self._offer("face", frame, lambda newest: self._session.see(newest[0].rgb(), newest[0].time))
        self.seen.emit(frame)

    def _hear(self, sound: np.ndarray) -> None:
        self._offer("voice", sound, lambda pieces: self._session.hear(np.concatenate(pieces)))
        self.heard.emit(sound)

    def _offer(self, kind: Kind, item: object, work: Work) -> None:
        if kind not in self._running:
            self._running.add(kind)
            identity, beside = self._workspace.identity, self.recognisers(kind)[1:]

            def prepare(progress: Progress) -> Work:
                self._session.begin(identity, kind, beside, progress)
                return work

            self.preparing.emit(self._workers[kind].start(prepare))
        self._workers[kind].offer(item)

    def recognisers(self, kind: Kind) -> list[str]:
        """Their names, in the order of their answers."""
        first = getattr(self._workspace.identity.settings, kind)
        return [first, self.second[1]] if self.second and self.second[0] == kind else [first]

    def _follow(self) -> None:
        before, self.scene = self.scene, self._session.scene
        if self.scene.sightings is not before.sightings:
            self.watched.emit()
        if self.scene.hearing is not before.hearing:
            self.listened.emit()
        if self.scene.verdict is not before.verdict:
            self.fused.emit(self.scene.verdict)
        devices = {"face": self.camera.name, "voice": self.microphone.name}
        for answer in filter(None, [*self.scene.parts, self.scene.verdict]):
            source = (
                self.file.name if self.file else devices.get(str(answer.kind), " and ".join(devices.values()))
            )
            self.named.emit(answer, datetime.now().astimezone(), source, self.playback.position)
