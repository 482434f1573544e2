"""Everyone, as a searchable grid."""

from operator import attrgetter

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QWidget

from identity_app.gallery import Person
from identity_app.gui import icons
from identity_app.gui.people import edits
from identity_app.gui.searching import searchable
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import STRETCH, button, column, named, row
from identity_app.gui.widgets.page import EmptyState
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.gui.workspace import Workspace


class PeopleGrid(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.search.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setFixedWidth(260)
        tiles = self.tiles = Tiles(
            "Everyone", QSize(156, 168), self._draw, attrgetter("name"), key=attrgetter("id")
        )
        self._open = command(tiles, "Open", lambda: tiles.opened.emit(tiles.selected()[0]))
        self._rename = command(
            tiles, "Rename…", lambda: edits.rename(workspace, self, tiles.selected()[0]), "F2"
        )
        self._merge = command(
            tiles, "Merge…", lambda: edits.merge(workspace, self, tiles.selected()), "Ctrl+M"
        )
        self._remove = command(
            tiles, "Remove", lambda: edits.remove(workspace, tiles.selected()), "Del", "Backspace"
        )
        buttons = map(button_for, tiles.actions(), ("square-user-round", "pencil", "merge", "trash-2"))
        self._nobody = EmptyState(
            "search-x", "Nobody has that name", "", button("Show everyone", self.search.clear)
        )
        self.setLayout(
            column(row(self.search, STRETCH, *buttons, spacing=2), tiles, self._nobody, spacing=12)
        )
        self.layout().setStretch(2, 1)  # type: ignore[union-attr]
        tiles.picked.connect(self._enable)
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(lambda: tiles.opened.emit(tiles.items[0]) if tiles.items else None)
        workspace.portraits.arrived.connect(tiles.redraw)

    def refresh(self) -> None:
        people = self._workspace.people
        for word in searchable(self.search.text()).split():
            people = [person for person in people if word in searchable(person.name)]
        self.tiles.show_items(people)
        self.tiles.setVisible(bool(people))
        self._nobody.setVisible(not people)

    def _enable(self) -> None:
        chosen = len(self.tiles.selected())
        self._open.setEnabled(chosen == 1)
        self._rename.setEnabled(chosen == 1)
        self._merge.setEnabled(chosen > 0 and len(self._workspace.people) > 1)
        self._remove.setEnabled(chosen > 0)

    def _draw(self, painter: QPainter, place: QRectF, person: Person) -> None:
        portrait = self._workspace.portraits.of(person.id) if person.faces else None
        draw_badge(painter, place, portrait, person.name, edits.samples_of(person))
