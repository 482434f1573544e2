"""The gallery in two dimensions, under PCA, LDA and PLDA."""

from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from identity_app.evaluation.exploring import GalleryMaps, map_gallery
from identity_app.gallery import Kind
from identity_app.gui import tasks, theme
from identity_app.gui.widgets.basics import Card, Elided, button, clear, column, holding, label, row
from identity_app.gui.widgets.fields import KINDS, OneOf
from identity_app.gui.widgets.page import EmptyState
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.workspace import Workspace
from identity_app.words import counted, printable

CAPTIONS = {
    "PCA": "Where the samples vary most, whatever the cause.",
    "LDA": "What separates these very people. It is told who is who.",
    "PLDA": "Each sample's expected h. It is not told who is who.",
}
MOST_NAMED = 20  # More would hide the dots.
MARGIN = 26


class Scatter(QWidget):
    pointed = Signal(int)  # the person under the mouse, or -1

    def __init__(self, maps: GalleryMaps, method: str) -> None:
        super().__init__(accessibleName=f"{method} map", mouseTracking=True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._maps, self.lit = maps, -1
        points = maps.points[method]
        self._unit = (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-12)

    def light(self, person: int) -> None:
        self.lit = person
        self.update()

    def places(self) -> np.ndarray:
        return MARGIN + self._unit * (np.array([self.width(), self.height()]) - 2 * MARGIN)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distances = np.hypot(*(self.places() - [event.position().x(), event.position().y()]).T)
        self.pointed.emit(int(self._maps.person[distances.argmin()]) if distances.min() < 20 else -1)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def paintEvent(self, event: QPaintEvent) -> None:
        places, names = self.places(), self._maps.names
        own = [places[self._maps.person == person] for person in range(len(names))]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for person, points in enumerate(own):
                painter.setOpacity(1 if self.lit in (-1, person) else 0.15)
                colour = theme.series(person)
                painter.setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 80), 1))
                for point in points:
                    painter.drawLine(QPointF(*points.mean(0)), QPointF(*point))
                painter.setPen(QPen(colour, 1.5))
                # Rings, once the colours have all been used.
                painter.setBrush(theme.colour("card") if person // 8 % 2 else colour)
                for point in points:
                    painter.drawEllipse(QPointF(*point), 3.5, 3.5)
            painter.setOpacity(1)
            taken: list[QRectF] = []
            for person in [self.lit] if self.lit >= 0 else range(min(len(names), MOST_NAMED)):
                self._name(painter, person, places, taken)

    def _name(self, painter: QPainter, person: int, places: np.ndarray, taken: list[QRectF]) -> None:
        """On a plate of its own, above or below the person's dots, where it hides the fewest."""
        metrics, (x, y) = painter.fontMetrics(), places[self._maps.person == person].mean(0)
        name = metrics.elidedText(printable(self._maps.names[person]), Qt.TextElideMode.ElideRight, 130)
        width, height = metrics.horizontalAdvance(name) + 10, metrics.height() + 2
        left = min(max(x - width / 2, 1), self.width() - width - 1)
        tops = (y + side * step * (height + 2) - height / 2 for step in range(1, 5) for side in (-1, 1))
        plates = (QRectF(left, top, width, height) for top in tops)
        free = [
            each
            for each in plates
            if QRectF(self.rect()).contains(each) and not any(map(each.intersects, taken))
        ]

        def hidden(plate: QRectF) -> int:
            return int(
                (np.abs(places - (left + width / 2, plate.center().y())) < (width / 2 + 4, height / 2 + 4))
                .all(1)
                .sum()
            )

        if free:
            taken.append(place := min(free, key=hidden))
            painter.setPen(QPen(theme.series(person), 1.2))
            painter.drawLine(QPointF(x, y), QPointF(x, place.center().y()))
            painter.setBrush(theme.colour("card"))
            painter.drawRoundedRect(place, 5, 5)
            painter.setPen(theme.colour("text"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, name)


class Maps(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._stale = workspace, True
        self.kind, self._strip, self._about = OneOf("Kind", KINDS), ProgressStrip(), Elided("", "muted")
        self._empty = EmptyState(
            "map", "Nothing to map yet", "", button("Go to People", lambda: workspace.go_to("People"))
        )
        self._cards = row(spacing=14)
        self._drawn = holding(self._cards)
        whole = column(row(self.kind, self._about), self._strip, self._empty, self._drawn, spacing=12)
        whole.setStretch(2, 1)
        whole.setStretch(3, 1)
        self.setLayout(whole)
        self._empty.hide()
        for signal in (self.kind.changed, workspace.gallery_changed, workspace.settings_changed):
            signal.connect(self._changed)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._changed()

    def _changed(self) -> None:
        self._strip.abandon()
        clear(self._cards)
        self._about.clear()
        self._stale = not self.isVisible()
        if not self._stale:
            identity, kind = self._workspace.identity, cast(Kind, self.kind.value)
            task = tasks.start(
                self,
                lambda progress: map_gallery(identity.gallery, identity.recogniser(kind), progress),
                self._show,
                self._cannot,
            )
            self._strip.follow(task, "Mapping")

    def _cannot(self, problem: str) -> None:
        self._empty.say("Nothing to map yet", problem)
        self._drawn.hide()
        self._empty.show()

    def _show(self, maps: GalleryMaps) -> None:
        scatters = {method: Scatter(maps, method) for method in maps.points}
        for method, scatter in scatters.items():
            self._cards.addWidget(Card(method, label(CAPTIONS[method], "small", wrap=True), scatter), 1)
            for other in scatters.values():
                scatter.pointed.connect(other.light)
        people = (
            f"{counted(len(maps.names), 'person', 'people')}{' with most samples' if maps.left_out else ''}"
        )
        self._about.setText(f"{people}, a dot per sample. Point at one to find the person in every map.")
        self._empty.hide()
        self._drawn.show()
