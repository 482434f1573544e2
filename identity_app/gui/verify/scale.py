"""The strength of the evidence, on a scale from different people to one person."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from identity_app.gui import theme
from identity_app.gui.widgets.basics import fill
from identity_app.recognition.verification import STRENGTHS

END = 5  # in powers of ten


def odds(llr: float) -> str:
    strongest = STRENGTHS[-1][0]
    times = (
        f"over {strongest:,.0f}"
        if abs(llr) > math.log(strongest)
        else f"{float(f'{math.exp(abs(llr)):.2g}'):,g}"
    )
    return (
        f"The samples are {times} times as likely if they are of {'one person' if llr > 0 else 'two people'}."
    )


class EvidenceScale(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Strength of the evidence")
        self.setFixedHeight(48)
        self.llr: float | None = None

    def show_llr(self, llr: float | None) -> None:
        self.llr = llr
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = [*(math.log10(ratio) for ratio, _ in STRENGTHS), END]
        with QPainter(self) as painter:
            for side, role in ((-1, "bad"), (1, "good")):
                for step in range(len(STRENGTHS)):
                    colour = theme.colour(role if step and self.llr is not None else "faint")
                    colour.setAlphaF(0.2 * (step + 1))
                    left, right = sorted(self._x(side * edge) for edge in edges[step : step + 2])
                    fill(painter, QRectF(left + 1, 8, right - left - 2, 8), colour, 3)
            painter.setPen(theme.colour("muted"))
            line = QRectF(self.rect()).adjusted(10, 26, -10, 0)
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft, "Different people")
            painter.drawText(line, Qt.AlignmentFlag.AlignHCenter, "No evidence")
            painter.drawText(line, Qt.AlignmentFlag.AlignRight, "One person")
            if self.llr is not None:
                knob = QRectF(self._x(max(-END, min(END, self.llr / math.log(10)))) - 10, 2, 20, 20)
                fill(painter, knob, theme.colour("text"), 10)
                fill(painter, knob.adjusted(4, 4, -4, -4), theme.colour("card"), 6)

    def _x(self, power: float) -> float:
        return 10 + (power / END + 1) / 2 * (self.width() - 20)
