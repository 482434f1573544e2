"""Ranked candidates with portraits and probability bars, and "Someone else" among them."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui import theme
from identity_app.gui.portraits import Portraits
from identity_app.gui.widgets.basics import fill
from identity_app.gui.widgets.tiles import draw_avatar
from identity_app.recognition.answers import Answer
from identity_app.words import percent, shown_name

ROW, FACE = 40, 30
LEAST = 0.001  # Less would read "<0.1%", which tells nothing.


class Bar(NamedTuple):
    person: int | None
    name: str
    probability: float
    role: str


class CandidateBars(QWidget):
    """One painted widget, cheap enough to be given a new answer for every frame."""

    def __init__(self, portraits: Portraits, most: int = 3) -> None:
        super().__init__()
        self._portraits, self._most = portraits, most
        self.setAccessibleName("Candidates")
        self.setMinimumWidth(180)
        portraits.arrived.connect(self.update)
        self.show_answer(None)

    def show_answer(self, answer: Answer | None) -> "CandidateBars":
        self.bars: list[Bar] = []
        if answer and answer.stranger is not None:
            known = answer.status == "known"
            self.bars = [
                Bar(
                    each.person,
                    shown_name(each.name),
                    each.probability,
                    "good" if known and not rank else "faint",
                )
                for rank, each in enumerate(answer.candidates[: self._most])
            ]
            self.bars.append(Bar(None, "Someone else", answer.stranger, "faint" if known else "warning"))
            likely = [bar for bar in self.bars if bar.probability >= LEAST]
            self.bars = sorted(likely, key=lambda bar: -bar.probability)
        self.setAccessibleDescription(
            ", ".join(f"{bar.name} {percent(bar.probability)}" for bar in self.bars)
        )
        self.setFixedHeight(ROW * len(self.bars))
        self.update()
        return self

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for rank, bar in enumerate(self.bars):
                self._draw(painter, bar, rank * ROW + (ROW - FACE) / 2)

    def _draw(self, painter: QPainter, bar: Bar, top: float) -> None:
        face = QRectF(0, top, FACE, FACE)
        if bar.person is None:
            draw_avatar(painter, face, None)
        else:
            draw_avatar(painter, face, self._portraits.of(bar.person), bar.name)
        line, figure = QRectF(FACE + 10, top, self.width() - FACE - 10, 20), percent(bar.probability)
        room = int(line.width()) - self.fontMetrics().horizontalAdvance(figure) - 8
        painter.setPen(theme.colour("muted" if bar.role == "faint" else "text"))
        name = self.fontMetrics().elidedText(bar.name, Qt.TextElideMode.ElideRight, room)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, figure)
        track = QRectF(line.left(), top + 23, line.width(), 5)
        fill(painter, track, theme.colour("well"), 2.5)
        track.setWidth(track.width() * bar.probability)
        fill(painter, track, theme.colour(bar.role), 2.5)
