"""Who spoke when, over the last while."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui import theme
from identity_app.gui.widgets.basics import fill
from identity_app.recognition.live.listener import TIMELINE_SECONDS, Hearing, Turn

LANE, GAP, AXIS = 26, 4, 16


class RecentTurns(QWidget):
    """A lane per recogniser."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Who spoke when")
        self._series: dict[str, int] = {}
        self.show_hearing(None)

    def show_hearing(self, hearing: Hearing | None) -> None:
        self.lanes, self._now = (hearing.timelines, hearing.time) if hearing else (((),), 0.0)
        self.setFixedHeight(len(self.lanes) * (LANE + GAP) + AXIS)
        self.setAccessibleDescription(", ".join(turn.name or "Unknown" for turn in self.lanes[0]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = painter.font()
            font.setPointSizeF(0.9 * font.pointSizeF())
            painter.setFont(font)
            for index, turns in enumerate(self.lanes):
                lane = QRectF(0, index * (LANE + GAP), self.width(), LANE)
                fill(painter, lane, theme.colour("well"), 6)
                for turn in turns:
                    self._draw(painter, turn, lane)
            axis = QRectF(0, self.height() - AXIS, self.width(), AXIS)
            painter.setPen(theme.colour("muted"))
            painter.drawText(axis, Qt.AlignmentFlag.AlignLeft, f"{TIMELINE_SECONDS} s ago")
            painter.drawText(axis, Qt.AlignmentFlag.AlignRight, "now")

    def _draw(self, painter: QPainter, turn: Turn, lane: QRectF) -> None:
        scale = lane.width() / TIMELINE_SECONDS
        left, right = (max(lane.right() - (self._now - time) * scale, 0) for time in (turn.start, turn.end))
        if right - left < 2:
            return
        place = QRectF(left, lane.top(), right - left - 1, lane.height())
        number = self._series.setdefault(turn.name, len(self._series)) if turn.name else None
        fill(painter, place, theme.colour("border") if number is None else theme.series(number), 6)
        room = place.adjusted(7, 0, -4, 0)
        text = painter.fontMetrics().elidedText(
            turn.name or ("Unknown" if turn.end - turn.start > 4 else ""),
            Qt.TextElideMode.ElideRight,
            int(room.width()),
        )
        painter.setPen(theme.colour("on_accent" if turn.name else "muted"))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
