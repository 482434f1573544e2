"""A list of the gallery's people, each with a count."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter

from identity_app.gui.library.lists import SIDE_WIDTH, LongTiles
from identity_app.gui.widgets.tiles import draw_badge
from identity_app.gui.workspace import Workspace
from identity_app.words import counted


class Counted(NamedTuple):
    id: int
    name: str
    detail: str


class PeopleList(LongTiles):
    def __init__(self, name: str, workspace: Workspace, *, many: bool) -> None:
        super().__init__(
            name, QSize(160, 52), self._draw, lambda each: f"{each.name}, {each.detail}", many=many
        )
        self._portraits = workspace.portraits
        self.setFixedWidth(SIDE_WIDTH)
        workspace.portraits.arrived.connect(self.redraw)

    def show_counts(self, counts: Mapping[int, int], names: Mapping[int, str], noun: str) -> None:
        """The largest first. Whoever is selected stays on the list, as long as they are in the gallery."""
        chosen = [each.id for each in self.selected() if each.id in names]
        ranked = sorted({*counts, *chosen}, key=lambda person: (-counts.get(person, 0), names[person]))
        self.load(
            len(ranked),
            lambda n: [
                Counted(person, names[person], counted(counts.get(person, 0), noun))
                for person in dict.fromkeys([*ranked[:n], *chosen])
            ],
        )

    def _draw(self, painter: QPainter, place: QRectF, each: Counted) -> None:
        draw_badge(painter, place, self._portraits.of(each.id), each.name, each.detail)
