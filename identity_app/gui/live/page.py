"""Recognising whoever is at the camera and the microphone."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox

from identity_app.gallery.records import KINDS
from identity_app.gui import tasks
from identity_app.gui.capture.indicators import on_air
from identity_app.gui.capture.picker import DevicePicker
from identity_app.gui.guided.checkup import CheckupDialog
from identity_app.gui.guided.dialog import GuidedEnrolment
from identity_app.gui.live.log_card import LogCard
from identity_app.gui.live.panels import Panels
from identity_app.gui.live.second import SecondPicker
from identity_app.gui.live.stream import Stream
from identity_app.gui.widgets.basics import STRETCH, Banner, Elided, button, holding, named, row
from identity_app.gui.widgets.files import Drops, choose_file
from identity_app.gui.widgets.page import Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import Tracks
from identity_app.recognition.demo import LIVE_VIDEO
from identity_app.recognition.live.following import playable

NOBODY = "Nobody is enrolled yet, so everyone is unknown. Enrol yourself: it takes half a minute."
MINIMISED = "live/when_minimised"


class LivePage(Page):
    """The devices are on only while this is the page on show, is not paused, and lies under no dialog.

    Minimising the window stops them too, unless the user has chosen otherwise.
    """

    unseen = Signal(str)  # which devices are on while the window is minimised, in words

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Live", "See and hear who is there.")
        self._workspace, self.stream = workspace, Stream(workspace, self)
        self._showing = self._blocked = self._paused = False
        self._opening: tasks.Task | None = None
        self._build_controls()
        self._build_body()
        stream = self.stream
        stream.preparing.connect(self._prepare)
        stream.failed.connect(self._fail)
        for source in (stream.camera, stream.microphone, stream.playback):
            source.changed.connect(self._show_state)
        stream.playback.ended.connect(self._ended)
        workspace.settings_changed.connect(stream.forget)
        workspace.gallery_switched.connect(self._switch)
        workspace.gallery_changed.connect(self._show_state)
        Drops(self, self.take)

    def _build_controls(self) -> None:
        stream, preferences = self.stream, self._workspace.preferences
        self._pause = button("Pause", self._toggle, icon="pause")
        self._resume = button("Resume", self._toggle, icon="play")
        QShortcut(QKeySequence("Ctrl+P"), self, self._toggle)
        for tool in (
            self._pause,
            self._resume,
            button("Play a file…", self._choose_file, icon="film"),
            button("Test my set-up", lambda: self._open(CheckupDialog), icon="gauge"),
            button("Enrol someone", lambda: self._open(GuidedEnrolment), icon="user-plus", role="primary"),
        ):
            self.tools.addWidget(tool)
        self._pickers = {
            kind: DevicePicker(device, preferences, may_be_off=True)
            for kind, device in stream.devices.items()
        }
        camera, microphone = self._pickers.values()
        camera.changed.connect(lambda: self._start(camera))
        microphone.changed.connect(lambda: self._start(microphone))
        self._second = SecondPicker(self._workspace)
        self._second.changed.connect(self._choose_second)
        self._devices = holding(row(camera, on_air(stream.camera), 8, microphone, on_air(stream.microphone)))
        self._file_name = Elided("", "strong")
        back = button("Back to camera and microphone", self._restart, icon="video")
        self._file = holding(row(back, self._file_name, spacing=12))
        self.body.addLayout(row(self._devices, self._file, STRETCH))

    def _build_body(self) -> None:
        workspace = self._workspace
        self._notice, self._progress = Banner(), ProgressStrip()
        self._troubles = {kind: Banner() for kind in KINDS}
        self._log = LogCard(workspace, self.stream)
        self._panels = Panels(self.stream, workspace.portraits, self._log)
        self._go_on = named(QCheckBox("Keep running when minimised"), "Keep running when minimised")
        self._go_on.setToolTip(
            "The window's title and icon then show that the camera or the microphone is on."
        )
        self._go_on.setChecked(bool(workspace.preferences.value(MINIMISED, False, bool)))
        self._go_on.toggled.connect(lambda on: workspace.preferences.setValue(MINIMISED, on))
        self._demo = button("Play the demo's video", lambda: self.play(LIVE_VIDEO), icon="play")
        for each in (self._notice, *self._troubles.values(), self._progress):
            self.body.addWidget(each)
        self.body.addWidget(self._panels, 1)
        self.body.addLayout(row(self._go_on, STRETCH, self._demo, self._second))
        self.body.setSpacing(10)

    # When the devices are on

    def showEvent(self, event: QShowEvent) -> None:
        self.stream.previewed = True
        if self._showing:
            self._show_state()
        else:
            self._showing = True
            self._restart()

    def hideEvent(self, event: QHideEvent) -> None:
        self.stream.previewed = False
        if event.spontaneous() and self._go_on.isChecked():
            self._show_state()
        else:
            self._leave()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._leave()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowBlocked, QEvent.Type.WindowUnblocked):
            self._blocked = event.type() == QEvent.Type.WindowBlocked
            if not self.stream.file:
                self._restart()
        return super().event(event)

    def _leave(self) -> None:
        self._showing = False
        tasks.abandon(self._opening)
        self.stream.stop()

    def _restart(self) -> None:
        self.stream.stop()
        for picker in self._pickers.values():
            self._start(picker)

    def _start(self, picker: DevicePicker) -> None:
        if self._showing and not (self._blocked or self._paused or self.stream.file):
            picker.start_device()
        self._show_state()

    def _toggle(self) -> None:
        if self.stream.file:
            self._panels.transport.toggle()
        else:
            self._paused = not self._paused
            self._restart()

    def _switch(self) -> None:
        self._restart()
        self._log.start_afresh()

    # Files

    def play(self, file: Path) -> None:
        def begin(tracks: Tracks) -> None:
            self.stream.play(file, tracks)
            self._show_state()

        tasks.abandon(self._opening)
        self._opening = tasks.start(self, lambda _: playable(file), begin, self._workspace.complain)

    def take(self, paths: list[Path]) -> None:
        """Dropped or pasted files."""
        self.play(paths[0])

    def _choose_file(self) -> None:
        if file := choose_file(self, "Play a video or a recording"):
            self.play(file)

    def _ended(self, problem: str) -> None:
        if problem:
            self._workspace.complain(problem)
        self._show_state()

    # The rest

    def _open(self, dialog: type[GuidedEnrolment | CheckupDialog]) -> None:
        self.stream.stop()
        dialog(self._workspace, self).open()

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
        stream, workspace, file = self.stream, self._workspace, self.stream.file
        if file:
            self._panels.arrange(stream.tracks.picture, stream.tracks.sound)
        else:
            self._panels.arrange(*(picker.usable for picker in self._pickers.values()))
        self._panels.show_state(self._paused)
        for kind, device in stream.devices.items():
            self._troubles[kind].say(device.problem, "warning" if self._pickers[kind].usable else "accent")
        self._notice.say(NOBODY if workspace.loaded and not workspace.people else "")
        self._file_name.setText(file.name if file else "")
        for widget, shown in {
            self._devices: not file,
            self._file: file,
            self._pause: not (file or self._paused),
            self._resume: not file and self._paused,
            self._demo: workspace.demo and not file,
        }.items():
            widget.setVisible(bool(shown))
        on = [each.noun for each in stream.devices.values() if each.on and not stream.previewed]
        self.unseen.emit(f"{' and '.join(on).capitalize()} on" if on else "")
