"""Tiles for lists of any length."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QRectF, QSize, Signal
from PySide6.QtGui import QHideEvent, QPainter

from identity_app.gui import icons, tasks
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.actions import command
from identity_app.gui.widgets.tiles import Draw, Tiles, draw_thumbnail
from identity_app.library import Occurrence

PAGE = 300
SIDE_WIDTH = 216


class LongTiles(Tiles):
    """It loads its items off the GUI thread, and more as the user scrolls to the end. Each has an `id`."""

    loaded = Signal()

    def __init__(
        self, name: str, size: QSize, draw: Draw, describe: Callable[[Any], str], *, many: bool = True
    ) -> None:
        super().__init__(name, size, draw, describe, key=attrgetter("id"), many=many)
        self._loading: tasks.Task | None = None
        self.clear()
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def clear(self) -> None:
        tasks.abandon(self._loading)
        self._loading, self._total, self._limit = None, 0, PAGE
        self.show_items([])

    def load(self, total: int, first: Callable[[int], Sequence[Any]]) -> None:
        """`first(n)` gives the first n of `total` items."""
        tasks.abandon(self._loading)
        self._total, self._first, limit = total, first, self._limit
        self._loading = tasks.start(self, lambda _: first(limit), self._take)

    def replace(self, items: Sequence[Any]) -> None:
        """The arrow keys go on from where they were."""
        row = self.currentIndex().row()
        current = self.items[row].id if 0 <= row < len(self.items) else None
        self.show_items(items)
        if (row := next((row for row, each in enumerate(items) if each.id == current), -1)) >= 0:
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(
                self.model().index(row, 0), QItemSelectionModel.SelectionFlag.NoUpdate
            )
            self.setAutoScroll(True)

    def _take(self, items: Sequence[Any]) -> None:
        self._loading = None
        self.replace(items)
        self.loaded.emit()

    def _scrolled(self, value: int) -> None:
        bar = self.verticalScrollBar()
        if not self._loading and self._limit < self._total and 0 < value >= bar.maximum() - bar.pageStep():
            self._limit += PAGE
            self.load(self._total, self._first)


class ReviewTiles(LongTiles):
    """Faces and voices under review. What is on show keeps its place, and what is selected stays."""

    shown = Signal(object)  # an Occurrence, to be seen in its file

    def __init__(
        self, name: str, librarian: Librarian, faces: Pictures, caption: Callable[[Occurrence], str]
    ) -> None:
        super().__init__(name, QSize(100, 120), self._draw, lambda each: each.path)
        self._librarian, self._faces, self._player = librarian, faces, Player(librarian.workspace, self)
        self._caption = caption
        self.peek = command(self, "Look or listen", self._peek, "Space")
        faces.arrived.connect(self.redraw)
        self.picked.connect(self._follow_pick)

    def show_appearances(self, appearances: np.ndarray) -> None:
        if outlook := self._librarian.outlook:
            self.load(
                len(appearances), lambda n: outlook.library.occurrences(appearances[:n], outlook.census)
            )

    def chosen(self) -> np.ndarray:
        return np.array([each.id for each in self.selected()], int)

    def drop_chosen(self) -> np.ndarray:
        """Take them off the list, and select the next."""
        chosen, row = self.chosen(), min((each.row() for each in self.selectedIndexes()), default=0)
        gone = set(chosen.tolist())
        self._player.stop()
        self.show_items([each for each in self.items if each.id not in gone])
        if self.items:
            self.select(min(row, len(self.items) - 1))
        return chosen

    def hideEvent(self, event: QHideEvent) -> None:
        self._player.stop()

    def _take(self, items: Sequence[Any]) -> None:
        fresh, selected = {each.id: each for each in items}, set(self.chosen().tolist())
        if outlook := self._librarian.outlook:  # Unless it has been forgotten or erased.
            seen = outlook.census.appearances
            selected = set(seen.id[seen.rows_of(sorted(selected))].tolist())
        kept = [fresh.pop(each.id, each) for each in self.items if each.id in fresh or each.id in selected]
        super()._take([*kept, *fresh.values()])

    def _follow_pick(self) -> None:
        self.peek.setEnabled(bool(self.selected()))
        if not self.items:
            self._player.stop()

    def _peek(self) -> None:
        for each in self.selected()[:1]:
            if each.place.kind == "face":
                self.shown.emit(each)
            elif self._player.playing == Path(each.path):
                self._player.stop()
            else:
                self._player.play(Path(each.path), each.place.spans[0][0], each.place.spans)

    def _draw(self, painter: QPainter, place: QRectF, each: Occurrence) -> None:
        kind = each.place.kind
        image = self._faces.of(each.id) if kind == "face" else None
        draw_thumbnail(painter, place, image, self._caption(each), icon=icons.OF_KIND[kind])
