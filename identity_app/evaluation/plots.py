"""The plots, for the window, the report and image files alike."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, ndtr, ndtri

from identity_app.evaluation.diarisation import PARTS, DiarisationResult
from identity_app.evaluation.metrics import Tally
from identity_app.evaluation.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

# Okabe and Ito's colours, which colour-blind readers tell apart, with a darker yellow and grey for black.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#BBAA00", "#888888")
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.5), (1, 1.2), (4, 1.2, 1, 1.2))
MOST_HISTOGRAMS = 9


@dataclass(frozen=True)
class Ink:
    paper: str = "#ffffff"
    text: str = "#1a1d24"
    muted: str = "#5b6270"
    grid: str = "#e6e8ee"


def colour(result: Result) -> str:
    return COLOURS[result.place % len(COLOURS)]


def dashes(result: Result) -> tuple[float, ...]:
    """In line widths. They tell models apart once the colours run out."""
    return DASHES[result.place // len(COLOURS) % len(DASHES)]


def dress(axes: Axes, ink: Ink, x: str = "", y: str = "") -> Axes:
    axes.set_facecolor(ink.paper)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=8.5, labelcolor=ink.muted, grid_color=ink.grid)
    axes.grid(True)
    axes.set_axisbelow(True)
    axes.set_xlabel(x, color=ink.text, fontsize=9)
    axes.set_ylabel(y, color=ink.text, fontsize=9)
    return axes


def blank(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def speaker_errors(results: Sequence[DiarisationResult], figure: Figure, ink: Ink) -> None:
    axes, start = dress(figure.subplots(), ink, "Diarisation error rate (%)"), np.zeros(len(results))
    for (part, title), paint in zip(PARTS.items(), COLOURS, strict=False):
        shares = [100 * each.shares[part] for each in results]
        axes.barh(range(len(results)), shares, 0.6, start, color=paint, label=title)
        start = start + shares
    axes.set_yticks(range(len(results)), [each.name for each in results], color=ink.text, parse_math=False)
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=len(PARTS), frameon=False, labelcolor=ink.text)


def _mark_probits(axes: Axes) -> None:
    """Round rates along both axes of a DET plot, whatever part of it is shown."""
    from matplotlib.ticker import MaxNLocator

    usual = np.array([0.001, 0.01, 0.1, 1, 2, 5, 10, 20, 40, 60, 80, 95])
    for axis in (axes.xaxis, axes.yaxis):
        low, high = 100 * ndtr(axis.get_view_interval())
        rates = (
            usual if ((low <= usual) & (usual <= high)).sum() > 3 else MaxNLocator(5).tick_values(low, high)
        )
        rates = np.array([each for each in rates if low * 0.999 <= each <= high * 1.001])
        axis.set_ticks(ndtri(rates / 100), [f"{each:.3g}" for each in rates])


@dataclass(frozen=True, eq=False)
class Plots:
    results: Sequence[Result]
    same: np.ndarray
    ink: Ink = Ink()

    def det(self, panel: SubFigure | Figure) -> None:
        axes = dress(panel.subplots(), self.ink, "False accepts (%)", "False rejects (%)")
        for result in self.results:
            self._line(axes, result, *ndtri(np.clip(self._errors(result), 1e-9, 1 - 1e-9)))
        axes.axline((0, 0), slope=1, color=self.ink.muted, linewidth=0.6, zorder=1)
        axes.set(xlim=ndtri([0.0001, 0.8]), ylim=ndtri([0.0005, 0.8]))
        _mark_probits(axes)
        axes.callbacks.connect("ylim_changed", _mark_probits)

    def roc(self, panel: SubFigure | Figure) -> None:
        axes = dress(panel.subplots(), self.ink, "False accepts (%)", "True accepts (%)")
        for result in self.results:
            accepts, rejects = self._errors(result)
            shown = slice(np.argmax(accepts <= 1e-4) + 1)
            self._line(axes, result, np.log10(100 * accepts[shown].clip(1e-4)), 100 * (1 - rejects[shown]))
        axes.locator_params("x", integer=True, min_n_ticks=3)
        axes.xaxis.set_major_formatter(lambda power, _: f"{10**power:.3g}")
        axes.set(xlim=(-2, 2), ylim=(None, 100.5))

    def cmc(self, panel: SubFigure | Figure) -> None:
        axes = dress(panel.subplots(), self.ink, "Rank", "Within that rank (%)")
        worst = max((each.ranks[np.isfinite(each.ranks)].max(initial=1) for each in self.results), default=1)
        ranks = np.arange(1, np.clip(worst, 3, 20) + 1)
        for result in self.results:
            self._line(
                axes, result, ranks, 100 * (result.ranks[:, None] <= ranks).sum(0) / max(len(result.ranks), 1)
            )
        axes.locator_params("x", integer=True)
        axes.set(xlim=(1, ranks[-1]), ylim=(None, 100.2))

    def histograms(self, panel: SubFigure | Figure) -> None:
        shown = self.results[:MOST_HISTOGRAMS]
        shape = panel.bbox.width / panel.bbox.height
        down = max(round(np.sqrt(len(shown) / shape * 1.3)), 1 + (len(shown) > 4))
        for place, result in enumerate(shown, 1):
            axes = dress(panel.add_subplot(down, -(-len(shown) // down), place), self.ink)
            scored = np.isfinite(result.scores)
            edges = np.histogram_bin_edges(result.llrs[scored], 40)
            for kind, paint, alpha in ((~self.same, self.ink.muted, 0.3), (self.same, colour(result), 0.8)):
                counts = np.histogram(result.llrs[scored & kind], edges)[0]
                axes.stairs(counts / max(counts.sum(), 1), edges, fill=True, color=paint, alpha=alpha)
            axes.set_yticks([])
            axes.locator_params("x", nbins=3)
            axes.set_title(
                fill(result.name, 26),
                fontsize=8,
                color=self.ink.text,
                parse_math=False,
                y=1,
                pad=2,
            )

    def calibration(self, panel: SubFigure | Figure) -> None:
        axes = dress(panel.subplots(), self.ink, "Prior log odds of the same person", "Normalised cost")
        odds = np.linspace(-7, 3, 61)
        prior = expit(odds)

        def cost(accepts: np.ndarray, rejects: np.ndarray) -> np.ndarray:
            return (prior * rejects + (1 - prior) * accepts) / np.minimum(prior, 1 - prior)

        for result in self.results:
            below = [
                np.searchsorted(np.sort(result.llrs[kind]), -odds) / kind.sum()
                for kind in (~self.same, self.same)
            ]
            self._line(axes, result, odds, cost(1 - below[0], below[1]))
            best = cost(*(rates[:, None] for rates in Tally.of(result.llrs, self.same).hull().errors())).min(
                0
            )
            axes.plot(odds, best, color=colour(result), linewidth=0.8, alpha=0.45, zorder=1)
        axes.set(xlim=(-7, 3), ylim=(0, 1.2))

    def subspace(self, panel: SubFigure | Figure) -> None:
        axes = dress(panel.subplots(), self.ink, "Directions kept", "100 − EER (%)")
        sizes = [2]
        for result in self.results:
            self._line(axes, result, np.log2(result.subspaces[:, 0]), 100 * (1 - result.subspaces[:, 1]))
            sizes += result.subspaces[:, 0].tolist()
        powers = range(1, int(np.log2(max(sizes))) + 1)
        axes.set_xticks(powers, [str(2**power) for power in powers])
        if len(sizes) == 1:
            axes.text(
                0.5,
                0.5,
                "None of these models is\ntrained here with a subspace.",
                color=self.ink.muted,
                ha="center",
                transform=axes.transAxes,
            )

    def svg(self, plot: Plot) -> bytes:
        from matplotlib.figure import Figure

        # Fixed margins: a layout engine would draw everything twice.
        figure, buffer = Figure((4.6, 3.8)), io.BytesIO()
        figure.subplots_adjust(0.12, 0.12, 0.97, 0.92, 0.12, 0.85)
        plot.draw(self, figure)
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return buffer.getvalue()

    def sheet(self) -> Figure:
        """All the plots and their legend."""
        figure = blank(15, 9.5 + len(self.results) / 16)
        for panel, plot in zip(figure.subfigures(2, 3, squeeze=False).flat, PLOTS, strict=True):
            plot.draw(self, panel)
            panel.suptitle(plot.title, color=self.ink.text)
        self.legend(figure)
        return figure

    def legend(self, figure: Figure) -> None:
        from matplotlib.lines import Line2D

        lines = [
            Line2D([], [], color=colour(each), dashes=dashes(each), linewidth=2) for each in self.results
        ]
        legend = figure.legend(
            lines,
            [each.name for each in self.results],
            loc="outside lower center",
            ncols=max(int(figure.get_figwidth() / 3.6), 1),  # inches for a long name
            frameon=False,
            labelcolor=self.ink.text,
            fontsize=9,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)

    def _errors(self, result: Result) -> tuple[np.ndarray, np.ndarray]:
        return Tally.of(result.scores, self.same).errors()

    def _line(self, axes: Axes, result: Result, x: np.ndarray, y: np.ndarray) -> None:
        axes.plot(x, y, color=colour(result), dashes=dashes(result), linewidth=1.7, zorder=3 - result["eer"])


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    draw: Callable[[Plots, SubFigure | Figure], None]


PLOTS = (
    Plot(
        "DET",
        "Both kinds of error at every threshold. Lower left is better; the diagonal is the EER.",
        Plots.det,
    ),
    Plot(
        "ROC",
        "True accepts at each rate of false ones. Upper left is better.",
        Plots.roc,
    ),
    Plot("CMC", "Is the right person among the best few?", Plots.cmc),
    Plot(
        "Scores",
        "Log-likelihood ratios of same-person (colour) and different-person (grey) trials.",
        Plots.histograms,
    ),
    Plot(
        "Calibration",
        "Cost of trusting the ratios (thick), and the least possible (thin).",
        Plots.calibration,
    ),
    Plot("Subspace", "Accuracy when a trained back-end keeps only its strongest directions.", Plots.subspace),
)
