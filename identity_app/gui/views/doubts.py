"""Asking about what an enrolment held back."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from identity_app.gui import tasks
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.workspace import Workspace
from identity_app.recognition.enrolment import Doubt, Enrolment
from identity_app.words import counted, printable

MOST_LISTED = 6
# The doubts that one question settles, the question, and its answers yes and no.
QUESTIONS = (
    ({Doubt.OTHER_MEMBER, Doubt.TWO_PEOPLE}, "Is this really {}?", "Enrol anyway", "Leave it out"),
    ({Doubt.VIDEO_VOICE}, "Is it {} who speaks?", "Take the voice too", "Leave the voice out"),
)


def ask_about_held(
    workspace: Workspace,
    parent: QWidget,
    enrolments: Sequence[Enrolment],
    then: Callable[[], object] = lambda: None,
    questions: Sequence[tuple[set[Doubt], str, str, str]] = QUESTIONS,
) -> None:
    """`then` is called once something was stored after all."""
    if not questions:
        return
    (doubts, title, yes, no), *later = questions
    held = [(one, each) for one in enrolments for each in one.held if each.doubt in doubts]
    if not held:
        return ask_about_held(workspace, parent, enrolments, then, later)
    identity, names = workspace.identity, {one.name for one, _ in held}
    lines = [printable(f"{Path(one.file).name}: {each.message}") for one, each in held[:MOST_LISTED]]
    lines += [f"And {len(held) - MOST_LISTED:,} more."] * (len(held) > MOST_LISTED)
    who = printable(held[0][0].name) if len(names) == 1 else "the person of each folder"
    dialog = Dialog(parent.window(), title.format(who), "\n".join(lines), accept=yes, reject=no).cautious()

    def tell(added: list[int]) -> None:
        if identity is workspace.identity:
            workspace.added(added, f"Enrolled {counted(len(added), 'more sample')}.")
            then()

    def insist() -> None:
        tasks.start(
            workspace, lambda _: identity.insist(enrolments, doubts), tell, workspace.complain, in_order=True
        )

    def go_on() -> None:
        if identity is workspace.identity:
            ask_about_held(workspace, parent, enrolments, then, later)

    dialog.accepted.connect(insist)
    dialog.finished.connect(lambda: QTimer.singleShot(0, parent, go_on))
    dialog.open()
