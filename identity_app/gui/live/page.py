"""Recognising whoever is at the camera and the microphone."""

from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from identity_app.devices.playback import playable
from identity_app.gui import tasks
from identity_app.gui.capture.indicators import on_air
from identity_app.gui.capture.picker import DevicePicker
from identity_app.gui.guided.dialog import GuidedEnrolment
from identity_app.gui.live.cards import FaceCard, VerdictCard, VoiceCard
from identity_app.gui.live.log_card import LogCard
from identity_app.gui.live.second import SecondPicker
from identity_app.gui.live.stage import NamedViewfinder
from identity_app.gui.live.stream import Stream
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, Elided, button, column, holding, row
from identity_app.gui.widgets.files import Drops, choose_file
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import Tracks
from identity_app.recognition.demo import LIVE_VIDEO

SIDE_WIDTH = 300
NOBODY = "Nobody is enrolled yet, so everyone is unknown. Enrol yourself: it takes half a minute."


class LivePage(Page):
    """The devices are on only while this shows, is not paused, and lies under no dialog."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Live", "See who is at the camera and who is speaking.")
        self._workspace, self.stream = workspace, Stream(workspace, self)
        self._showing = self._blocked = self._paused = self._filmed = False
        self._opening: tasks.Task | None = None
        self._build_controls()
        self._build_body()
        stream = self.stream
        stream.seen.connect(self._stage.show_frame)
        stream.watched.connect(lambda: self._stage.show_sightings(stream.scene.sightings))
        stream.named.connect(self._log.model.note)
        stream.preparing.connect(self._prepare)
        stream.failed.connect(self._fail)
        stream.camera.changed.connect(self._show_state)
        stream.playback.ended.connect(self._ended)
        workspace.settings_changed.connect(stream.forget)
        workspace.gallery_switched.connect(self._switch)
        workspace.gallery_changed.connect(self._show_state)
        Drops(self, self.take)

    def _build_controls(self) -> None:
        stream, preferences = self.stream, self._workspace.preferences
        self._pause = button("Pause", self._toggle, icon="pause")
        self._resume = button("Resume", self._toggle, icon="play")
        for each in (self._pause, self._resume):
            each.setShortcut(QKeySequence("Ctrl+P"))
        for tool in (
            self._pause,
            self._resume,
            button("Play a file…", self._choose_file, icon="film"),
            button("Enrol someone", self._enrol, icon="user-plus", role="primary"),
        ):
            self.tools.addWidget(tool)
        self._camera = DevicePicker(stream.camera, preferences, may_be_off=True)
        self._microphone = DevicePicker(stream.microphone, preferences, may_be_off=True)
        self._camera.changed.connect(lambda: self._start(self._camera))
        self._microphone.changed.connect(lambda: self._start(self._microphone))
        self._second = SecondPicker(self._workspace)
        self._second.changed.connect(self._choose_second)
        self._devices = holding(
            row(self._camera, on_air(stream.camera), 8, self._microphone, on_air(stream.microphone))
        )
        self._file_name = Elided("", "strong")
        back = button("Back to camera and microphone", self._restart, icon="video")
        self._file = holding(row(back, self._file_name, spacing=12))
        self.body.addLayout(row(self._devices, self._file, STRETCH, self._second))

    def _build_body(self) -> None:
        stream, portraits = self.stream, self._workspace.portraits
        self._notice, self._progress = Banner(), ProgressStrip()
        self._black = Banner(
            "", "warning", button("Try again", self._retry_camera, name="Restart the camera")
        )
        self._retry = button("Try again", self._retry_camera, name="Try the camera again")
        self._replay = button("Play again", self._play_again, icon="rotate-ccw")
        self._demo = button(
            "Play the demo's video", lambda: self.play(LIVE_VIDEO), icon="play", role="primary"
        )
        self._blank = EmptyState("video-off", "", "", self._retry, self._replay, self._demo)
        self._stage, self._views, self._log = NamedViewfinder(), QStackedWidget(), LogCard(self._workspace)
        self._views.addWidget(Card("", self._blank))
        self._views.addWidget(self._stage)
        voice = VoiceCard(stream, portraits, lambda: self._start(self._microphone))
        main = column(self._black, self._views, voice, spacing=12)
        main.setStretch(1, 1)
        side = column(FaceCard(stream, portraits), VerdictCard(stream, portraits), self._log, spacing=12)
        side.setStretch(2, 1)
        beside = holding(side)
        beside.setFixedWidth(SIDE_WIDTH)
        self.body.addWidget(self._notice)
        self.body.addWidget(self._progress)
        self.body.addLayout(row(main, beside, spacing=12), 1)

    # When the devices are on

    def showEvent(self, event: QShowEvent) -> None:
        self._showing = True
        self._restart()

    def hideEvent(self, event: QHideEvent) -> None:
        self._showing = False
        if self._opening:
            self._opening.abandon()
        self.stream.stop()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowBlocked, QEvent.Type.WindowUnblocked):
            self._blocked = event.type() == QEvent.Type.WindowBlocked
            if not self.stream.file:
                self._restart()
        return super().event(event)

    def _restart(self) -> None:
        self.stream.stop()
        self._start(self._camera)
        self._start(self._microphone)

    def _start(self, picker: DevicePicker) -> None:
        if self._showing and not (self._blocked or self._paused or self.stream.file):
            picker.start_device()
        self._show_state()

    def _retry_camera(self) -> None:
        self._start(self._camera)

    def _toggle(self) -> None:
        self._paused = not self._paused
        self._restart()

    def _switch(self) -> None:
        self._log.model.clear()
        self._restart()

    # Files

    def play(self, file: Path) -> None:
        def begin(tracks: Tracks) -> None:
            self._filmed = tracks.picture
            self.stream.play(file)
            self._show_state()

        if self._opening:
            self._opening.abandon()
        complain = self._workspace.complain
        self._opening = tasks.start(
            self, lambda _: playable(file), begin, lambda why: complain(f"{file.name}: {why}")
        )

    def take(self, paths: list[Path]) -> None:
        """Dropped or pasted files."""
        self.play(paths[0])

    def _play_again(self) -> None:
        assert self.stream.file
        self.play(self.stream.file)

    def _choose_file(self) -> None:
        if file := choose_file(self, "Play a video or a recording"):
            self.play(file)

    def _ended(self, problem: str) -> None:
        if problem:
            self._workspace.complain(problem)
        self.stream.conclude()
        self._show_state()

    # The rest

    def _enrol(self) -> None:
        self.stream.playback.stop()
        self.stream.file = None
        GuidedEnrolment(self._workspace, self).open()

    def _choose_second(self) -> None:
        self.stream.second = self._second.chosen
        self.stream.forget()

    def _prepare(self, task: tasks.Task) -> None:
        """Only embedding the gallery for a recogniser that is new to it takes long enough to show."""

        def show(stage: str, done: int, total: int) -> None:
            if total and not done:
                self._progress.follow(task, stage)

        task.progressed.connect(show)
        task.cancelled.connect(self._halt)

    def _fail(self, problem: str) -> None:
        self._halt()
        self._workspace.complain(problem)

    def _halt(self) -> None:
        self._paused = True
        self._restart()

    def _show_state(self) -> None:
        stream, workspace = self.stream, self._workspace
        camera, file = stream.camera, stream.file
        pictured = stream.playback.on and self._filmed if file else camera.on
        self._views.setCurrentIndex(pictured)
        self._stage.mirrored = not file
        if not pictured:
            self._stage.show_frame(None)
            self._blank.say(*self._why_blank())
        self._black.say(camera.problem if camera.on else "", "warning")
        self._notice.say(NOBODY if workspace.loaded and not workspace.people else "")
        self._file_name.setText(file.name if file else "")
        for widget, shown in {
            self._devices: not file,
            self._file: file,
            self._pause: not (file or self._paused),
            self._resume: not file and self._paused,
            self._retry: camera.problem,
            self._replay: file and not stream.playback.on,
            self._demo: workspace.demo and not file,
        }.items():
            widget.setVisible(bool(shown))

    def _why_blank(self) -> tuple[str, str]:
        if self.stream.playback.on:
            return "Playing a recording", "It has no picture. Who is speaking shows below."
        if self.stream.file:
            return "The file has ended", "The log shows who was recognised."
        if self._paused:
            return "Paused", "The camera and the microphone are off."
        if self.stream.camera.problem:
            return "No picture", self.stream.camera.problem
        return "The camera is off", "Choose one above, or drop a video or a recording here."
