"""The picture, with a box and a name on each face."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from identity_app.gui import theme
from identity_app.gui.capture.viewfinder import Viewfinder
from identity_app.gui.live.who import headline
from identity_app.gui.widgets.picture import draw_box
from identity_app.recognition.live.watcher import Sighting

GLIDE = 0.5  # the share of the way to its new place that a box goes in a frame


class NamedViewfinder(Viewfinder):
    def __init__(self) -> None:
        super().__init__()
        self._sightings: Sequence[Sighting] = []
        self._boxes: dict[int, np.ndarray] = {}

    def show_sightings(self, sightings: Sequence[Sighting]) -> None:
        """They are painted with the next frame."""
        self._sightings = sightings
        self._boxes = {
            each.track: GLIDE * np.array(each.box)
            + (1 - GLIDE) * self._boxes.get(each.track, np.array(each.box))
            for each in sightings
        }
        self.setAccessibleDescription(", ".join(_name(each) for each in sightings))
        if not sightings:
            self.update()

    def draw_over(self, painter: QPainter, place: QRectF) -> None:
        assert self.image is not None
        for each in self._sightings:
            x, y, width, height = self._boxes[each.track] * place.width() / self.image.width()
            left = place.right() - x - width if self.mirrored else place.left() + x
            answer = each.answers[0]
            role = theme.level(answer.status if answer else "")
            draw_box(painter, QRectF(left, place.top() + y, width, height), _name(each), role)


def _name(sighting: Sighting) -> str:
    answer = sighting.answers[0]
    return headline(answer) if answer else ""
