"""Enrolling from files: whose they are, the progress, and what was skipped."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from identity_app.errors import UserError
from identity_app.gui import tasks
from identity_app.gui.people.face_picker import FacePicker
from identity_app.gui.people.voice_picker import VoicePicker
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import ask_name
from identity_app.gui.widgets.basics import Banner, button, column
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.report import show_report
from identity_app.gui.workspace import Workspace
from identity_app.media.files import labelled_files
from identity_app.progress import Progress
from identity_app.recognition.enrolment import Enrolment
from identity_app.recognition.identity import Identity
from identity_app.words import counted

THERE_ALREADY = "This person has it already."

Job = Callable[[Identity, Progress, list[Enrolment]], None]
"""It adds each file to the list once that is stored, so that a stopped job can say what it did."""


class Enroller(QWidget):
    """Jobs that come while one is running wait their turn."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._waiting: list[Job] = []
        self._files: dict[tuple[str, str], Enrolment] = {}  # all that the outcome tells of
        self.strip = ProgressStrip()
        self._pick = button("Choose who…", self._ask_which)
        self._held = button("Held back…", self._ask_about_held)
        dismiss = button("", self._forget, icon="x", role="quiet", name="Dismiss the list of files")
        self._outcome = Banner(
            "", "warning", self._pick, self._held, button("Details…", self._show_details), dismiss
        )
        self.setLayout(column(self.strip, self._outcome))
        self.hide()
        workspace.gallery_switched.connect(self._reset)

    def take(self, paths: Sequence[Path]) -> None:
        """Files of one person, a folder of people's folders, or several people's folders."""
        folders = all(path.is_dir() for path in paths)
        if folders and len(paths) > 1:
            self._ask_about_people(paths, [path.name for path in paths], partial(_each_folder, paths))
        elif folders:

            def look(_: Progress) -> list[str]:
                try:
                    return list(dict.fromkeys(each.person for each in labelled_files(paths[0])))
                except UserError:
                    return []

            job = partial(_folder_of_people, paths[0])
            tasks.start(self, look, lambda names: self._ask_about_people(paths, names, job))
        else:
            self._ask_whose(paths)

    def enrol(self, name: str, paths: Sequence[Path], face: int | None = None) -> None:
        self._run(
            lambda identity, progress, stored: stored.extend(
                identity.enroll(name, *paths, face=face, progress=progress)
            )
        )

    def start_afresh(self) -> None:
        """Stop telling of earlier files, unless their job is still running."""
        if not self.strip.task:
            self._forget()

    def _ask_whose(self, paths: Sequence[Path]) -> None:
        folder = paths[0].name if len(paths) == 1 and paths[0].is_dir() else ""
        title = f"Who is in {paths[0].name if len(paths) == 1 else 'these files'}?"
        ask_name(
            self._workspace, self.window(), title, "Enrol", lambda name: self.enrol(name, paths), name=folder
        )

    def _ask_about_people(self, paths: Sequence[Path], names: list[str], job: Job) -> None:
        if not names:
            return self._ask_whose(paths)
        listed = ", ".join(names[:4]) + (f" and {len(names) - 4:,} more" if len(names) > 4 else "")
        text = f"Each folder becomes a person of that name: {listed}."
        title = f"Enrol {counted(len(names), 'person', 'people')}?"
        dialog = Dialog(self.window(), title, text, accept="Enrol")
        dialog.offer("It is all one person…", lambda: self._ask_whose(paths))
        dialog.accepted.connect(lambda: self._run(job))
        dialog.open()

    def _run(self, job: Job) -> None:
        if self.strip.task:
            return self._waiting.append(job)
        identity, stored, stopped = self._workspace.identity, list[Enrolment](), list[str]()
        task = tasks.start(self, lambda progress: job(identity, progress, stored), failed=stopped.append)
        self.strip.follow(task, "Enrolling")
        task.cancelled.connect(lambda: stopped.append(""))
        task.finished.connect(
            lambda: self._tell(stored, *stopped) if identity is self._workspace.identity else None
        )
        self.show()

    def _tell(self, stored: list[Enrolment], stopped: str | None = None) -> None:
        added = [each for each in stored if each.added]
        names = {each.name for each in added}
        who = added[0].name if len(names) == 1 else f"{len(names):,} people"
        if added:
            text = f"Enrolled {who} from {counted(len(added), 'file')}."
            self._workspace.enrolled(added, text if stopped is None else f"Stopped. {text}")
        elif stopped == "":
            self._workspace.notify("Stopped. Nobody was enrolled.", "accent")
        if stopped:
            self._workspace.complain(stopped)
        self._files |= {(each.name, each.file): each for each in stored}
        self._show_outcome()
        if stopped is not None:
            self._waiting.clear()
        elif len({each.name for each in stored}) == 1 and any(each.choices for each in stored):
            self._ask_which([each for each in stored if each.choices])
        elif len({each.name for each in stored}) == 1:
            ask_about_held(self._workspace, self, stored, self._show_outcome)
        if self._waiting:
            self._run(self._waiting.pop(0))

    def _remarks(self) -> dict[str, list[tuple[str, str]]]:
        files = self._files.values()
        return {
            "Skipped": [(each.file, each.problem or THERE_ALREADY) for each in files if not each.added],
            "Enrolled": [(each.file, note) for each in files for note in each.remarks if each.added],
        }

    def _show_outcome(self) -> None:
        skipped, noted = self._remarks().values()
        if len(skipped + noted) == 1:
            [(file, remark)] = skipped + noted
            text = f"{Path(file).name}{' was skipped' if skipped else ''}: {remark}"
        else:
            counts = (len(skipped), "skipped"), (len(dict(noted)), "enrolled with a note")
            text = " ".join(f"{counted(number, 'file')} {what}." for number, what in counts if number)
        self._outcome.say(text, "warning" if skipped else "accent")
        self._pick.setVisible(any(each.choices for each in self._files.values()))
        self._held.setVisible(any(each.held for each in self._files.values()))
        self.setVisible(bool(text or self.strip.task))

    def _show_details(self) -> None:
        show_report(self.window(), "What became of the files", dict(self._remarks()))

    def _ask_about_held(self) -> None:
        ask_about_held(self._workspace, self, list(self._files.values()), self._show_outcome)

    def _ask_which(self, left: list[Enrolment] | None = None) -> None:
        first, *rest = left or [each for each in self._files.values() if each.choices]
        ask = FacePicker if first.choices[0].kind == "face" else VoicePicker
        picker = ask(self._workspace, self.window(), first)
        picker.chosen.connect(partial(self._enrol_choice, first))
        if rest:
            picker.offer(f"Skip all {len(rest) + 1:,}", rest.clear)
            picker.finished.connect(
                lambda: QTimer.singleShot(0, self, lambda: self._ask_which(rest) if rest else None)
            )
        picker.open()

    def _enrol_choice(self, asked: Enrolment, number: int) -> None:
        if (chosen := asked.choices[number - 1]).kind == "face":
            return self.enrol(asked.name, [Path(asked.file)], number)
        self._run(
            lambda identity, _, stored: stored.extend(
                identity.enroll_found(asked.name, [(asked.file, chosen)])
            )
        )

    def _forget(self) -> None:
        self._files.clear()
        self._show_outcome()

    def _reset(self) -> None:
        self._waiting.clear()
        self.strip.abandon()
        self._forget()


def _folder_of_people(folder: Path, identity: Identity, progress: Progress, stored: list[Enrolment]) -> None:
    stored[:] = identity.enroll_folder(folder, progress=progress, on_stored=stored.append)


def _each_folder(
    folders: Sequence[Path], identity: Identity, progress: Progress, stored: list[Enrolment]
) -> None:
    for done, folder in enumerate(folders):
        stored += identity.enroll(
            folder.name, folder, progress=lambda *_, done=done: progress("Enrolling", done, len(folders))
        )
