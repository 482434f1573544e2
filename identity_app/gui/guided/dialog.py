"""Guided enrolment: face, then voice, then a name."""

import numpy as np
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons, tasks
from identity_app.gui.guided.face_step import FaceStep, Shots
from identity_app.gui.guided.voice_step import VoiceStep
from identity_app.gui.guided.wizard import Wizard
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import KNOWN, UNUSABLE, NameField
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, button, column, holding, label, row
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import to_flac
from identity_app.recognition.enrolment import Enrolment
from identity_app.scanning.appearance import Detection, embedded
from identity_app.words import counted

TITLES = {"Face": "Look at the camera", "Voice": "Say a few words", "Name": "Who is this?"}
NOTHING = "There is nothing to enrol yet. Take the face, the voice or both."


class GuidedEnrolment(Wizard):
    """Nothing is stored before the user clicks Enrol."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None, name: str = "") -> None:
        self._workspace = workspace
        self._face, self._voice = FaceStep(workspace), VoiceStep(workspace)
        self._taken: list[Detection] = []
        self._task: tasks.Task | None = None
        self._saving = False
        self._enrol = button("Enrol", self._save, icon="user-plus", role="primary")
        super().__init__(
            parent, TITLES, [self._face, self._voice], self._review_page(name), self._enrol, "Cancel"
        )
        self.setWindowTitle("Enrol with camera and microphone")
        self._enrol.setDefault(True)
        self._name.textChanged.connect(self._check)
        self._player = Player(workspace, self)
        self._player.changed.connect(self._show_playing)
        self.pages.currentChanged.connect(self._drop_review)
        self.finished.connect(self._player.stop)
        self.begin()

    def _review_page(self, name: str) -> QWidget:
        self._name, self._shots = NameField(self._workspace, name), Shots(self._workspace)
        self._known, self._notes = label("", "muted"), Banner()
        self._face_words, self._voice_words = label("", "muted"), label("", "muted")
        self._listen = button("Play", self._play, icon="play", name="Play the recording")
        retake = button("Take again", lambda: self.take(self._face), icon="video")
        rerecord = button("Record again", lambda: self.take(self._voice), icon="mic")
        cards = (
            Card("Face", row(self._shots, self._face_words, STRETCH, retake, spacing=14)),
            Card("Voice", row(self._voice_words, STRETCH, self._listen, rerecord)),
        )
        private = label("It all stays on this computer. You can remove a person at any time.", "small")
        naming = column(label("Name", "strong"), self._name, self._known, spacing=6)
        return holding(column(naming, *cards, self._notes, STRETCH, private, spacing=12))

    def conclude(self) -> None:
        face, voice, identity = self._face, self._voice, self._workspace.identity
        self._shots.show_faces(face.taken, final=True)
        self._shots.setVisible(face.usable)
        self._listen.setVisible(voice.usable)
        self._face_words.setText(counted(len(face.taken), "portrait") if face.usable else "Skipped")
        self._voice_words.setText(
            f"{voice.recorded.seconds:.0f} seconds of speech" if voice.usable else "Skipped"
        )
        self._name.setFocus()

        def gather(_: object) -> list[Detection]:
            """Some advice comes only from embedding."""
            found = face.appearances() + voice.appearances()
            return [embedded(each, identity.recogniser(each.kind)) for each in found]

        self._task = tasks.start(self, gather, self._gathered, self._fail)

    def _gathered(self, taken: list[Detection]) -> None:
        self._taken = taken
        self._notes.say(
            "\n".join(note for each in taken for note in each.advice) if taken else NOTHING, "warning"
        )
        self._check()

    def _drop_review(self) -> None:
        tasks.abandon(self._task)
        self._player.stop()
        self._taken = []
        self._notes.say("")
        self._check()

    def _check(self) -> None:
        name = self._name.name()
        self._enrol.setEnabled(bool(self._taken and name) and not self._saving)
        self.pages.setEnabled(not self._saving)
        unusable = bool(self._name.text().strip()) and not name
        self._known.setText(UNUSABLE if unusable else KNOWN if self._name.is_enrolled() else "")

    def _play(self) -> None:
        self._player.toggle(to_flac(np.concatenate(self._voice.recorded.blocks)))

    def _show_playing(self) -> None:
        playing = self._player.playing is not None
        self._listen.setText("Stop" if playing else "Play")
        self._listen.setIcon(icons.icon("square" if playing else "play"))

    def _save(self) -> None:
        identity, name, taken = self._workspace.identity, self._name.name(), self._taken
        devices = {"face": self._face.device.name, "voice": self._voice.device.name}
        # A source is taken for a file's name, of which only the last part is kept.
        source = " and ".join(devices[each.kind] for each in taken).replace("/", " ").replace("\\", " ")
        self._saving = True
        self._check()
        workspace, page, found = self._workspace, self.parent(), [(source, each) for each in taken]

        def tell(enrolments: list[Enrolment]) -> None:
            [enrolment] = enrolments
            shown = {advice for each in taken for advice in each.advice}
            news = [note for note in dict.fromkeys(enrolment.notes) if note not in shown]
            workspace.enrolled([enrolment], " ".join([f"Enrolled {enrolment.name}.", *news]))
            if isinstance(page, QWidget):
                ask_about_held(workspace, page, enrolments)

        # The workspace owns it, so that the user hears of it, and can undo it, even if this closes first.
        task = tasks.start(workspace, lambda _: identity.enroll_found(name, found, voice=True), tell)
        task.succeeded.connect(self.accept)
        task.failed.connect(self._fail)

    def _fail(self, problem: str) -> None:
        self._saving = False
        self._notes.say(problem, "bad")
        self._check()
