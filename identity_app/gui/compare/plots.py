"""One large plot at a time, beside the models that it shows."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.plots import PLOTS, Ink, Plots
from identity_app.evaluation.table import BY_KEY
from identity_app.gui.compare.table import MARK, mark
from identity_app.gui.compare.zoom import STEP, ZoomChart
from identity_app.gui.widgets.basics import (
    STRETCH,
    Card,
    Elided,
    button,
    column,
    label,
    named,
    row,
    scrolling,
    tooltip,
)
from identity_app.gui.widgets.fields import OneOf

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEGEND_WIDTHS = 220, 340  # without the explanations, and with them
ROOMY = 860  # pixels across, from which they fit beside the plot


class PlotsView(QWidget):
    enlarged = Signal(bool)

    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self._comparison, self.chart = comparison, ZoomChart("Plot")
        self.which, self._caption = (
            OneOf("Kind of plot", {each.title: each.title for each in PLOTS}),
            Elided("", "small"),
        )
        self.condition = named(QComboBox(), "Condition")
        self.condition.addItems([each.capitalize() for each in comparison.conditions])
        self.ticks: list[QCheckBox] = []
        self._rates = [label("", "strong") for _ in comparison.results]
        self._abouts = [label(each.about, "small", wrap=True) for each in comparison.results]
        lines = column(spacing=10)
        for result, rate, about in zip(comparison.results, self._rates, self._abouts, strict=True):
            tick = named(QCheckBox(), result.name)
            tick.setChecked(True)
            tick.setIcon(QIcon(mark(result)))
            tick.setIconSize(MARK)
            tick.toggled.connect(self._plot)
            self.ticks.append(tick)
            about.setContentsMargins(24, 0, 0, 0)
            tick.setToolTip(tooltip(result.about))
            line = row(tick, label(result.name, "strong", wrap=True), rate, spacing=4)
            line.setStretch(1, 1)
            for each in (tick, rate):
                line.setAlignment(each, Qt.AlignmentFlag.AlignTop)
            lines.addLayout(column(line, about, spacing=1))
        head = row(label("Model", "small"), STRETCH, label("EER", "small"))
        self._legend = scrolling(column(self.condition, head, lines, STRETCH, spacing=4))
        self._legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._enlarge = button("Enlarge", self._toggle, role="quiet")
        tools = row(
            self._caption,
            button("−", lambda: self.chart.zoom(1 / STEP), role="quiet", name="Zoom out"),
            button("+", lambda: self.chart.zoom(STEP), role="quiet", name="Zoom in"),
            self._enlarge,
            spacing=0,
        )
        tools.setStretch(0, 1)
        card = Card("", self.which, self.chart, tools)
        card.body.setSpacing(2)
        card.body.setContentsMargins(8, 6, 8, 4)
        self.setLayout(row(self._legend, card, spacing=10))
        self.condition.setVisible(len(comparison.conditions) > 1)
        self.which.changed.connect(self.chart.reset)
        self.which.changed.connect(self._plot)
        self.condition.currentIndexChanged.connect(self._plot)
        self._plot()

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = self.width() >= ROOMY
        self._legend.setFixedWidth(LEGEND_WIDTHS[roomy])
        for each in self._abouts:
            each.setVisible(roomy)

    def _toggle(self) -> None:
        large = self._legend.isVisible()
        self._legend.setVisible(not large)
        self._enlarge.setText("Shrink" if large else "Enlarge")
        self._enlarge.setAccessibleName(self._enlarge.text())
        self.enlarged.emit(large)
        self._plot()

    def _plot(self) -> None:
        plot = next(each for each in PLOTS if each.title == self.which.value)
        results = list(self._comparison.conditions.values())[self.condition.currentIndex()]
        for rate, result in zip(self._rates, results, strict=True):
            rate.setText(BY_KEY["eer"].text(result))
        shown = [result for result, tick in zip(results, self.ticks, strict=True) if tick.isChecked()]
        same, alone = self._comparison.protocol.trials.same, self._legend.isHidden() and self.isVisible()
        self._caption.setText(plot.caption)
        self._caption.setToolTip(
            tooltip(f"{plot.caption} Scroll to zoom, drag to move, double-click to reset.")
        )

        def draw(figure: "Figure", ink: Ink) -> None:
            plots = Plots(shown, same, ink)
            plot.draw(plots, figure)
            if alone:
                plots.legend(figure)

        self.chart.plot(draw if shown else None)
