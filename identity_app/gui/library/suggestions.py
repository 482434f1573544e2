"""Confirming and rejecting whom faces and voices could be."""

import numpy as np
from PySide6.QtWidgets import QWidget

from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.lists import ReviewTiles
from identity_app.gui.library.members import Counted, PeopleList
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import Card, Elided, column, holding, row
from identity_app.gui.widgets.page import EmptyState
from identity_app.words import counted, percent, shown_name

KEYS = "Y confirms, N rejects, Space looks or listens, Ctrl+A selects all."


class Suggestions(QWidget):
    def __init__(self, librarian: Librarian, faces: Pictures) -> None:
        super().__init__()
        self._librarian = librarian
        self._person: Counted | None = None  # whose suggestions are on show
        self.people = PeopleList("People with suggestions", librarian.workspace, many=False)
        self.tiles = ReviewTiles("Suggestions", librarian, faces, lambda each: percent(each.probability))
        self._confirm = command(self.tiles, "Confirm", lambda: self._answer(True), "Y", "Return", "Enter")
        self._reject = command(self.tiles, "Reject", lambda: self._answer(False), "N", "Del", "Backspace")
        self._heading = Elided(role="heading")
        head = row(
            self._heading, button_for(self._reject, "x", ""), button_for(self._confirm, "check", "primary")
        )
        head.setStretch(0, 1)
        self._some = holding(row(self.people, Card("", head, self.tiles, Elided(KEYS, "small")), spacing=12))
        self._none = EmptyState(
            "circle-check", "Nothing to review", "Faces and voices that could be someone's wait here."
        )
        self.setLayout(column(self._some, self._none))
        self.setFocusProxy(self.tiles)
        self.people.picked.connect(self._show_person)
        self.people.loaded.connect(self._choose_someone)
        self.tiles.loaded.connect(self._start)
        self.tiles.picked.connect(self._enable)
        self.tiles.opened.connect(self.tiles.shown)

    def reset(self) -> None:
        self.people.clear()

    def refresh(self) -> None:
        if not (outlook := self._librarian.outlook):
            return
        waiting = self._librarian.suggestions
        if self._person and self._person.id not in waiting and not self.tiles.items:
            self.people.clear()
        self.people.show_counts(
            {id: len(each) for id, each in waiting.items()}, outlook.census.names, "suggestion"
        )
        self._some.setVisible(bool(waiting or self.tiles.items))
        self._none.setVisible(self._some.isHidden())

    def _choose_someone(self) -> None:
        if self.people.items and not self.people.selected():
            self.people.select(0)
            self.tiles.setFocus()

    def _show_person(self) -> None:
        before, self._person = self._person, next(iter(self.people.selected()), None)
        if not (before and self._person and before.id == self._person.id):
            self.tiles.clear()
        if self._person:
            self._heading.setText(f"Is this {shown_name(self._person.name)}?")
            self.tiles.show_appearances(self._librarian.suggestions.get(self._person.id, np.empty(0, int)))

    def _start(self) -> None:
        if self.tiles.items and not self.tiles.currentIndex().isValid():
            self.tiles.select(0)

    def _enable(self) -> None:
        for action in (self._confirm, self._reject):
            action.setEnabled(bool(self.tiles.selected()))

    def _answer(self, yes: bool) -> None:
        assert self._person
        name, chosen = self._person.name, self.tiles.drop_chosen()
        if yes:
            self._librarian.confirm(chosen, name)
        else:
            text = f"Rejected {counted(len(chosen), 'suggestion')} of {name}."
            self._librarian.decide(chosen, lambda library: library.reject(chosen, name), text)
