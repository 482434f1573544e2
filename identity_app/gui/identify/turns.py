"""A recording's turns in the order of time, as a list that follows its timeline."""

from PySide6.QtCore import QRectF, QSignalBlocker, QSize
from PySide6.QtGui import QPainter

from identity_app.gui import theme
from identity_app.gui.views.stage import Stage
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.tiles import Tiles, write
from identity_app.gui.widgets.timeline import Spot
from identity_app.words import clock

ONE_COLUMN = 10_000  # wider than any window
TIME_ROOM = 60


class TurnList(Tiles):
    def __init__(self, stage: Stage) -> None:
        line = self._line = stage.timeline
        super().__init__("Turns", QSize(ONE_COLUMN, 30), self._draw, line.describe, many=False)
        self.opened.connect(stage.play_spot)
        self.picked.connect(self._go_to_turn)

    def refresh(self) -> None:
        bands = self._line.bands
        starts = (
            (block.start, Spot(band, index))
            for band, each in enumerate(bands)
            for index, block in enumerate(each.blocks)
        )
        with QSignalBlocker(self):
            self.clearSelection()
            self.show_items([spot for _, spot in sorted(starts)])
        self.follow()

    def follow(self) -> None:
        with QSignalBlocker(self):
            if self._line.chosen in self.items:
                self.select(self.items.index(self._line.chosen))
            else:
                self.clearSelection()

    def _go_to_turn(self) -> None:
        for spot in self.selected():
            self._line.go_to(spot)

    def _draw(self, painter: QPainter, place: QRectF, spot: Spot) -> None:
        band = self._line.bands[spot.band]
        start, end, _ = band.blocks[spot.block or 0]
        write(painter, place.adjusted(10, 0, 0, 0), clock(start), "muted", centred=False)
        dot = QRectF(place.left() + TIME_ROOM + 6, place.center().y() - 5, 10, 10)
        fill(painter, dot, theme.series(band.colour), 5)
        write(painter, place.adjusted(TIME_ROOM + 26, 0, -TIME_ROOM, 0), band.title, centred=False)
        length = QRectF(place.right() - TIME_ROOM, place.top(), TIME_ROOM, place.height())
        write(painter, length, f"{end - start:.1f} s", "muted")
