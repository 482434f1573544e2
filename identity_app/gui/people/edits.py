"""Renaming, merging, moving and removing. Each can be undone, so none asks whether you are sure."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from identity_app.gallery import Person
from identity_app.gui import tasks
from identity_app.gui.views.names import ask_name
from identity_app.gui.widgets.basics import named
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.workspace import Workspace
from identity_app.words import counted


def samples_of(person: Person) -> str:
    counts = ((person.faces, "face"), (person.voices, "recording"))
    return ", ".join([counted(number, noun) for number, noun in counts if number])


def rename(workspace: Workspace, parent: QWidget, person: Person) -> None:
    def to(name: str) -> None:
        if name != person.name:
            workspace.change(
                lambda gallery: gallery.rename(person.id, name), f"Renamed {person.name} to {name}."
            )

    ask_name(
        workspace, parent, f"Rename {person.name}", "Rename", to, name=person.name, if_enrolled="", if_new=""
    )


def merge(workspace: Workspace, parent: QWidget, people: Sequence[Person]) -> None:
    """Several people into one of them, or one person into somebody else."""

    def into(name: str) -> None:
        if others := [each for each in people if each.name != name]:
            identity, text = workspace.identity, f"Merged {_named(others)} into {name}."
            tasks.start(
                workspace,
                lambda _: identity.merge([each.id for each in others], identity.gallery.person(name).id),
                lambda made: (
                    workspace.changed(text, made.undo, made.remarks)
                    if identity is workspace.identity
                    else None
                ),
                workspace.complain,
                in_order=True,
            )

    if len(people) == 1:
        return ask_name(
            workspace,
            parent,
            f"Who is {people[0].name} the same person as?",
            "Merge",
            into,
            if_enrolled="The samples of both go under this name.",
            if_new="Nobody in the gallery has this name.",
            must_be_enrolled=True,
        )
    names = named(QComboBox(), "Name to keep")
    names.addItems([each.name for each in sorted(people, key=lambda each: -each.faces - each.voices)])
    title = f"Merge {len(people):,} people into one"
    dialog = Dialog(parent, title, "Choose the name to keep.", names, accept="Merge")
    dialog.accepted.connect(lambda: into(names.currentText()))
    dialog.open()


def remove(workspace: Workspace, people: Sequence[Person]) -> None:
    workspace.change(
        lambda gallery: gallery.remove([each.id for each in people]), f"Removed {_named(people)}."
    )


def move_samples(workspace: Workspace, parent: QWidget, samples: Sequence[int]) -> None:
    these = counted(len(samples), "sample")

    def to(name: str) -> None:
        workspace.change(lambda gallery: gallery.move_samples(samples, name), f"Moved {these} to {name}.")

    ask_name(workspace, parent, f"Move {these} to whom?", "Move", to)


def remove_samples(workspace: Workspace, samples: Sequence[int]) -> None:
    workspace.change(
        lambda gallery: gallery.remove_samples(samples), f"Removed {counted(len(samples), 'sample')}."
    )


def _named(people: Sequence[Person]) -> str:
    return people[0].name if len(people) == 1 else f"{len(people):,} people"
