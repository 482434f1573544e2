"""Adding a face or a voice that was identified to the gallery."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from identity_app.errors import UserError
from identity_app.gui import tasks
from identity_app.gui.identify.findings import FileFindings, Finding
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import ask_name
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.corrections import CorrectedLane
from identity_app.recognition.enrolment import Enrolment
from identity_app.words import shown_name

ONLY_CLEAR = "Only speech that is clearly this speaker's is taken."


class Enrolling(QObject):
    def __init__(self, workspace: Workspace, owner: QWidget, strip: ProgressStrip) -> None:
        super().__init__(owner)
        self._workspace, self._owner, self._strip = workspace, owner, strip
        self._adding: tasks.Task | None = None

    def ask(self, finding: Finding) -> None:
        ask_name(self._workspace, self._owner, "Who is this?", "Enrol", partial(self.add, finding))

    def add(self, finding: Finding, name: str) -> None:
        identity, singles = self._workspace.identity, [each for each in finding.singles if not each.added]
        found = [(each.answer.file, each.appearance) for each in singles if each.appearance]
        if not (self._adding and self._adding.running):  # a double click
            self._adding = self._store(lambda _: identity.enroll_found(name, found), name, singles)

    def ask_for_lane(self, file: FileFindings, lane: CorrectedLane, then: Callable[[str], None]) -> None:
        """`then` gets the name, once something was stored under it."""
        assert file.corrections
        identity, path = self._workspace.identity, file.files[0]
        faces, spans, finding = file.corrections.faces_of(lane), lane.spans("voice"), file.finding_of(lane)
        if not (faces or spans):
            return self._workspace.complain(
                "This face was divided between two people, so its pictures may be of either. Enrol a photo."
            )

        def store(name: str, progress: Progress) -> list[Enrolment]:
            found, notes = list(faces), []
            try:
                found += [identity.voice_in(path, spans)] if spans else []
            except UserError as error:
                if not faces:
                    raise
                notes.append(f"No voice was taken. {error}")
            progress("Enrolling", 0, 0)  # the last moment at which Cancel counts
            # The voice is in this person's lane, in plain view: that vouches for it.
            stored = identity.enroll_found(name, [(path, each) for each in found], voice=True)
            stored[0].notes += notes
            return stored

        def enrol(name: str) -> None:
            singles = finding.singles if finding else ()
            self._strip.follow(
                self._store(partial(store, name), name, singles, partial(then, name)), "Enrolling"
            )

        ask_name(
            self._workspace,
            self._owner,
            f"Enrol {shown_name(lane.label)}",
            "Enrol",
            enrol,
            name=lane.label if lane.named else "",
            text=ONLY_CLEAR if spans else "",
        )

    def _store(
        self,
        work: Callable[[Progress], list[Enrolment]],
        name: str,
        singles: Sequence[Finding],
        then: Callable[[], None] = lambda: None,
    ) -> tasks.Task:
        identity = self._workspace.identity

        def mark(stored: list[Enrolment]) -> None:
            for each in singles:
                added = (one.added for one in stored if one.file == each.answer.file)
                each.added = [
                    sample for one in added for sample, kind in one.items() if kind == each.answer.kind
                ]
            if any(one.added for one in stored):
                then()

        def tell(stored: list[Enrolment]) -> None:
            if identity is not self._workspace.identity:
                return
            mark(stored)
            notes = [note for each in stored for note in each.notes]
            self._workspace.enrolled(stored, " ".join([f"Added to {name}.", *notes]))
            ask_about_held(self._workspace, self._owner, stored, lambda: mark(stored))

        return tasks.start(self, work, tell, self._workspace.complain)
