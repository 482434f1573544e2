"""Guided enrolment: face, then voice, then a name."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from identity_app.gui import tasks
from identity_app.gui.guided.face_step import FaceStep, Shots
from identity_app.gui.guided.step import Step
from identity_app.gui.guided.voice_step import VoiceStep
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import KNOWN, UNUSABLE, NameField
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, button, column, holding, label, row, styled
from identity_app.gui.workspace import Workspace
from identity_app.recognition.enrolment import Enrolment
from identity_app.scanning.appearance import Detection
from identity_app.words import counted

TITLES = {"Face": "Look at the camera", "Voice": "Say a few words", "Name": "Who is this?"}
NOTHING = "There is nothing to enrol yet. Take the face, the voice or both."


class GuidedEnrolment(QDialog):
    """Nothing is stored before the user clicks Enrol."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None, name: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Enrol with camera and microphone")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._face, self._voice = FaceStep(workspace), VoiceStep(workspace)
        self._taken: list[Detection] = []
        self._task: tasks.Task | None = None
        self._reviewed = self._saving = False

        self._title = label("", "title")
        self._chips = [label(f"{number}  {step}", "chip") for number, step in enumerate(TITLES, 1)]
        self._steps = QStackedWidget()
        for page in (self._face, self._voice, self._review_page(name)):
            self._steps.addWidget(page)
        self._skip = button("Skip", self._skip_step)
        self._next = button("Next", self._go_on, role="primary")
        self._enrol = button("Enrol", self._save, icon="user-plus", role="primary")
        self._enrol.setDefault(True)
        buttons = row(button("Cancel", self.reject), STRETCH, self._skip, self._next, self._enrol)
        whole = column(row(self._title, STRETCH, *self._chips), self._steps, buttons, spacing=14)
        whole.setContentsMargins(24, 18, 24, 18)
        self.setLayout(whole)
        self.resize(720, 640)
        for step in (self._face, self._voice):
            step.advanced.connect(self._enable)
            step.completed.connect(self._go_on)
        self._take(self._face)

    def _review_page(self, name: str) -> QWidget:
        self._name, self._shots = NameField(self._workspace, name), Shots(self._workspace)
        self._name.textChanged.connect(self._enable)
        self._known, self._notes = label("", "muted"), Banner()
        self._face_words, self._voice_words = label("", "muted"), label("", "muted")
        retake = button("Take again", lambda: self._take(self._face), icon="video")
        rerecord = button("Record again", lambda: self._take(self._voice), icon="mic")
        cards = (
            Card("Face", row(self._shots, self._face_words, STRETCH, retake, spacing=14)),
            Card("Voice", row(self._voice_words, STRETCH, rerecord)),
        )
        private = label("It all stays on this computer. You can remove a person at any time.", "small")
        naming = column(label("Name", "strong"), self._name, self._known, spacing=6)
        return holding(column(naming, *cards, self._notes, STRETCH, private, spacing=12))

    def _take(self, step: Step) -> None:
        step.begin()
        self._turn_to(self._steps.indexOf(step))

    def _skip_step(self) -> None:
        if isinstance(step := self._steps.currentWidget(), Step):
            step.discard()
            self._go_on()

    def _go_on(self) -> None:
        if not isinstance(step := self._steps.currentWidget(), Step):
            return
        step.worker.stop()
        if step is self._face and not self._reviewed:
            self._take(self._voice)
        else:
            self._review()

    def _review(self) -> None:
        face, voice = self._face, self._voice
        self._reviewed, self._taken = True, []
        self._shots.show_faces(face.taken, final=True)
        self._shots.setVisible(face.usable)
        self._face_words.setText(counted(len(face.taken), "portrait") if face.usable else "Skipped")
        self._voice_words.setText(
            f"{voice.recorded.seconds:.0f} seconds of speech" if voice.usable else "Skipped"
        )
        self._notes.say("")
        self._turn_to(len(TITLES) - 1)
        self._name.setFocus()

        def gather(_: object) -> tuple[list[Detection], list[str]]:
            taken = face.appearances() + voice.appearances()
            return taken, [advice for each in taken for advice in each.advice]

        self._task = tasks.start(self, gather, lambda found: self._gathered(*found), self._fail)

    def _gathered(self, taken: list[Detection], advice: list[str]) -> None:
        self._taken = taken
        self._notes.say("\n".join(advice) if taken else NOTHING, "warning")
        self._enable()

    def _turn_to(self, index: int) -> None:
        if self._task:
            self._task.abandon()
        self._steps.setCurrentIndex(index)
        self._title.setText(list(TITLES.values())[index])
        for number, chip in enumerate(self._chips):
            styled(chip, tone="accent" if number == index else "")
        self._enable()

    def _enable(self) -> None:
        step, name = self._steps.currentWidget(), self._name.name()
        taking = isinstance(step, Step)
        self._skip.setVisible(taking)
        self._next.setVisible(taking)
        self._next.setEnabled(isinstance(step, Step) and step.usable)
        self._enrol.setVisible(not taking)
        self._enrol.setEnabled(not taking and bool(self._taken and name) and not self._saving)
        self._steps.setEnabled(not self._saving)
        unusable = bool(self._name.text().strip()) and not name
        self._known.setText(UNUSABLE if unusable else KNOWN if self._name.is_enrolled() else "")

    def _save(self) -> None:
        identity, name, taken = self._workspace.identity, self._name.name(), self._taken
        devices = {"face": self._face.device.name, "voice": self._voice.device.name}
        # A source is taken for a file's name, of which only the last part is kept.
        source = " and ".join(devices[each.kind] for each in taken).replace("/", " ").replace("\\", " ")
        self._saving = True
        self._enable()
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
        self._enable()
