"""The People page: a welcome while the gallery is empty, then everyone, or one person."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from identity_app.errors import UserError
from identity_app.gallery import Person
from identity_app.gui import system, tasks
from identity_app.gui.people import edits
from identity_app.gui.people.enroller import Enroller
from identity_app.gui.people.grid import PeopleGrid
from identity_app.gui.people.person import PersonView
from identity_app.gui.people.welcome import Welcome
from identity_app.gui.views.avatar import Avatar
from identity_app.gui.widgets.actions import command
from identity_app.gui.widgets.basics import button
from identity_app.gui.widgets.files import Drops, choose_files, choose_folder
from identity_app.gui.widgets.page import Page
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.words import counted

if TYPE_CHECKING:
    from identity_app.gui.guided.dialog import GuidedEnrolment


class PeoplePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("People")
        self._workspace = workspace
        self.person: Person | None = None
        self._loading: tasks.Task | None = None
        self.enroller, self.grid, self.view = (
            Enroller(workspace),
            PeopleGrid(workspace),
            PersonView(workspace),
        )
        self._blank = QWidget()
        self._welcome = Welcome(self.add_with_camera, self.add_files, workspace.demo_wanted.emit)
        self._stack = QStackedWidget()
        for each in (self._blank, self._welcome, self.grid, self.view):
            self._stack.addWidget(each)
        self.body.addWidget(self.enroller)
        self.body.addWidget(self._stack, 1)
        self._add_buttons()
        Drops(self, self.take).hovered.connect(self._welcome.light)
        self.grid.tiles.opened.connect(self.open_person)
        workspace.gallery_changed.connect(self._refresh)
        workspace.gallery_switched.connect(self._start_over)
        self._refresh()

    def take(self, paths: list[Path]) -> None:
        self.enroller.start_afresh()
        if self.person:
            self.enroller.enrol(self.person.name, paths)
        else:
            self.enroller.take(paths)

    def add_files(self) -> None:
        if files := choose_files(self, "Choose photos, recordings or videos of one person"):
            self.take(files)

    def add_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder with one subfolder per person"):
            self.open_person(None)
            self.take([folder])

    def add_with_camera(self) -> None:
        workspace, name = self._workspace, self.person.name if self.person else ""

        def load(_: Progress) -> "type[GuidedEnrolment]":
            if problem := system.multimedia_problem():
                raise UserError(problem)
            from identity_app.gui.guided.dialog import GuidedEnrolment

            return GuidedEnrolment

        def show(make: "type[GuidedEnrolment]") -> None:
            dialog = make(workspace, self, name)
            if not workspace.people:
                dialog.accepted.connect(lambda: workspace.go_to("Live"))
            dialog.open()

        tasks.abandon(self._loading)
        self._loading = tasks.start(self, load, show, workspace.complain)

    def add_new_person(self) -> None:
        self.open_person(None)
        self.add_with_camera()

    def find_person(self) -> None:
        self.open_person(None)
        self.grid.search.setFocus()
        self.grid.search.selectAll()

    def open_person(self, person: Person | None) -> None:
        self.person = person
        self._show()
        (self.view if person else self.grid.tiles).setFocus()

    def _edit(self, how: Callable[[Person], object]) -> Callable[[], object]:
        """Another program may remove the person while their menu is open."""
        return lambda: how(self.person) if self.person else None

    def _add_buttons(self) -> None:
        workspace, view = self._workspace, self.view
        back = command(view, "Back", lambda: self.open_person(None), "Esc", "Alt+Left")
        more = QMenu(self)
        more.addAction(command(view, "Rename…", self._edit(partial(edits.rename, workspace, self)), "F2"))
        more.addAction("Merge…", self._edit(lambda person: edits.merge(workspace, self, [person])))
        more.addAction("Remove this person", self._edit(lambda person: edits.remove(workspace, [person])))
        self._avatar = Avatar(workspace.portraits, 52)
        to_everyone = button("", back.trigger, icon="arrow-left", role="quiet", name="Back to everyone")
        self.header.insertWidget(0, self._avatar)
        self.header.insertWidget(0, to_everyone)
        menu = button("Edit", icon="pencil")
        menu.setMenu(more)
        folder = button("Add a folder…", self.add_folder, icon="folder-plus")
        files = button("Add files…", self.add_files, icon="image-plus")
        new = button("New person", self.add_with_camera, icon="camera", role="primary")
        again = button("Capture more", self.add_with_camera, icon="camera", role="primary")
        for each in (menu, folder, files, new, again):
            self.tools.addWidget(each)
        self._shown_with: dict[QWidget, list[QWidget]] = {
            self.grid: [folder, files, new],
            self.view: [to_everyone, self._avatar, menu, files, again],
        }

    def _start_over(self) -> None:
        self.person = None
        self.grid.search.clear()
        self._refresh()

    def _refresh(self) -> None:
        if shown := self.person:
            self.person = next((each for each in self._workspace.people if each.id == shown.id), None)
        self.grid.refresh()
        self._show()

    def _show(self) -> None:
        person, people = self.person, self._workspace.people
        empty = self._welcome if self._workspace.loaded else self._blank
        shown = self.view if person else self.grid if people else empty
        self.view.show_person(person)
        self._avatar.show_person(*(person[:2] if person else (None, "")))
        self.title.setText(person.name if person else "People")
        everyone = f"{counted(len(people), 'person', 'people')}. Drop files or folders here to enrol more."
        self.subtitle.setText(_about(person) if person else everyone if people else "Nobody yet")
        for widget in {each for group in self._shown_with.values() for each in group}:
            widget.setVisible(widget in self._shown_with.get(shown, []))
        self._stack.setCurrentWidget(shown)


def _about(person: Person) -> str:
    if person.faces and person.voices:
        return edits.samples_of(person)
    missing = "a recording to add their voice" if person.faces else "a photo to add their face"
    return f"{edits.samples_of(person)}. Drop {missing}."
