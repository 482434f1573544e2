"""Naming, splitting and dismissing the groups of strangers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.lists import PAGE, SIDE_WIDTH, ReviewTiles
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.views.names import NameField
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import Card, Elided, button, column, holding, row
from identity_app.gui.widgets.page import EmptyState
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.library import Standing
from identity_app.library.strangers import Stranger
from identity_app.words import counted, shown_name

STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
KEYS = "Enter names the group, Down skips it, Ctrl+D dismisses it."


class _QuickName(NameField):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left to the completer, Enter would put this name into the field again, for the next group."""
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()
            if (completer := self.completer()) and (popup := completer.popup()):
                popup.hide()


class Strangers(QWidget):
    """The group on show stays until the user leaves it, so a name never goes to one that took its place."""

    def __init__(self, librarian: Librarian, faces: Pictures) -> None:
        super().__init__()
        self._librarian, self._faces = librarian, faces
        self._group: Stranger | None = None
        self._listing = False
        self.groups = Tiles(
            "Groups", QSize(160, 52), self._draw, lambda each: ", ".join(_words(each)), many=False
        )
        self.groups.setFixedWidth(SIDE_WIDTH)
        self.tiles = ReviewTiles("Members", librarian, faces, lambda each: Path(each.path).name)
        self.name, self._heading = _QuickName(librarian.workspace), Elided(role="heading")
        self._accept = button(
            "Name", self._name_group, icon="user-plus", role="primary", name="Name the group"
        )
        self._split = command(self.tiles, "Split off", self._split_off, "Del", "Backspace")
        dismiss = command(self, "Dismiss", self._dismiss, "Ctrl+D")
        head = row(self._heading, button_for(self._split, "split"), button_for(dismiss, "eye-off"), spacing=2)
        head.setStretch(0, 1)
        card = Card("", head, row(self.name, self._accept), self.tiles, Elided(KEYS, "small"))
        self._some, self._none = holding(row(self.groups, card, spacing=12)), EmptyState("users", "")
        self.setLayout(column(self._some, self._none))
        self.setFocusProxy(self.name)
        self.groups.picked.connect(self._follow_pick)
        self.groups.clicked.connect(lambda: self.name.setFocus())
        self.tiles.picked.connect(self._enable)
        self.tiles.opened.connect(self.tiles.shown)
        self.name.textChanged.connect(self._enable)
        self.name.returnPressed.connect(self._name_group)
        faces.arrived.connect(self.groups.redraw)

    def reset(self) -> None:
        self._list([], 0)
        self._show(None)

    def refresh(self) -> None:
        outlook = self._librarian.outlook
        if not outlook or (outlook.strangers is None and not self._group):
            self._none.say("Grouping the strangers…")
            return self._list([], 0)
        groups = self._left(self.groups.items if outlook.strangers is None else outlook.strangers[:PAGE])
        place = self.groups.currentIndex().row()
        if self._group and (kept := self._left([self._undecided(self._group)])):
            [current], first = kept, kept[0].appearances[0]
            heir = next((row for row, each in enumerate(groups) if first in each.appearances), None)
            busy = self.name.isModified() or self.tiles.selected()
            if heir is None:
                groups.insert(place := min(place, len(groups)), current)
            else:
                place, groups[heir] = (
                    heir,
                    current if busy or groups[heir].tag != current.tag else groups[heir],
                )
            self._list(groups, place)
            self._group = groups[place]
            self._describe()
        else:
            self._none.say(
                "No strangers are left", "Everyone has a name, could be someone, or was dismissed."
            )
            self._list(groups, place := min(max(place, 0), len(groups) - 1))
            self._show(groups[place] if groups else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Not as shortcuts, which would take the arrows from the list of names that complete the field."""
        if self.name.hasFocus() and (by := STEPS.get(event.key())):
            self.groups.select(min(max(self.groups.currentIndex().row() + by, 0), len(self.groups.items) - 1))
        else:
            super().keyPressEvent(event)

    def _left(self, groups: Sequence[Stranger]) -> list[Stranger]:
        left = zip(groups, self._librarian.shown([each.appearances for each in groups]), strict=True)
        return [each._replace(appearances=ids) for each, ids in left if len(ids)]

    def _undecided(self, group: Stranger) -> Stranger:
        assert self._librarian.outlook
        seen = self._librarian.outlook.census.appearances
        some = seen[seen.rows_of(group.appearances)]
        return group._replace(
            appearances=some.id[~np.isin(some.standing, (Standing.DISMISSED, Standing.CONFIRMED))]
        )

    def _list(self, groups: list[Stranger], place: int) -> None:
        self._listing, scrolled = True, self.groups.verticalScrollBar().value()
        moved = place != self.groups.currentIndex().row()
        self.groups.show_items(groups)
        if groups:
            self.groups.select(place)
            if not moved:
                self.groups.verticalScrollBar().setValue(scrolled)
        self._listing = False
        self._none.setVisible(not groups)
        if self._some.isHidden() == bool(groups):
            self._some.setVisible(bool(groups))
            self.name.setFocus()

    def _follow_pick(self) -> None:
        if not self._listing and (chosen := self.groups.selected()):
            self._show(chosen[0])

    def _show(self, group: Stranger | None) -> None:
        self._group = group
        self.tiles.clear()
        self.name.setText(group.tag if group else "")
        self.name.selectAll()
        self._describe()

    def _describe(self) -> None:
        if group := self._group:
            size = counted(len(group.appearances), group.kind)
            self._heading.setText(
                f"Named by another program: {size}" if group.tag else f"Who is this? {size}"
            )
            self.tiles.show_appearances(group.appearances)
        self._enable()

    def _enable(self) -> None:
        self._accept.setEnabled(bool(self._group and self.name.name()))
        self._split.setEnabled(
            bool(self._group and 0 < len(self.tiles.selected()) < len(self._group.appearances))
        )

    def _name_group(self) -> None:
        if self._group and (name := self.name.name()):
            self._librarian.confirm(self._group.appearances, name)

    def _split_off(self) -> None:
        chosen = self.tiles.drop_chosen()
        self.tiles.clearSelection()
        text = f"Split off {counted(len(chosen), 'appearance')}."
        self._librarian.decide(chosen, lambda library: library.split(chosen), text)

    def _dismiss(self) -> None:
        if self._group:
            ids, text = self._group.appearances, f"Dismissed a group of {_words(self._group)[1]}."
            self._librarian.decide(ids, lambda library: library.dismiss(ids), text)

    def _draw(self, painter: QPainter, place: QRectF, group: Stranger) -> None:
        image = self._faces.of(int(group.appearances[0])) if group.kind == "face" else None
        draw_badge(painter, place, image, *_words(group), icon=icons.OF_KIND[group.kind])


def _words(group: Stranger) -> tuple[str, str]:
    return f"{shown_name(group.tag)}?" if group.tag else "Stranger", counted(
        len(group.appearances), group.kind
    )
