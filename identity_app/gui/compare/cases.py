"""The worst errors, and one probe's rankings."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLayout, QPushButton, QWidget

from identity_app.evaluation.cases import Mistake, Ranking, rank_probe, worst_errors
from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.results import Result
from identity_app.gui import tasks
from identity_app.gui.compare.table import mark
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.basics import (
    STRETCH,
    Banner,
    Card,
    Elided,
    button,
    clear,
    column,
    label,
    named,
    row,
    scrolling,
    tooltip,
)
from identity_app.gui.widgets.files import Drops, DropZone, choose_file
from identity_app.gui.widgets.images import close_up, to_qimage
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.rounded_image import RoundedImage
from identity_app.gui.workspace import Workspace
from identity_app.models.samples import pack


class WorstErrors(QWidget):
    def __init__(self, workspace: Workspace, comparison: Comparison) -> None:
        super().__init__()
        self._comparison, self.model = comparison, named(QComboBox(), "Model")
        self.model.addItems([each.name for each in comparison.results])
        self.model.currentIndexChanged.connect(self.refresh)
        self._shown: Result | None = None
        self.player, self._sounds = Player(workspace, self), dict[QPushButton, bytes]()
        self.player.changed.connect(self._follow_player)
        self._about, self._cards = Elided("", "small"), _grid(2)
        self.setLayout(column(_line(self.model, self._about), scrolling(column(self._cards, STRETCH))))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.stop()

    def refresh(self) -> None:
        comparison = self._comparison
        result = comparison.results[self.model.currentIndex()]
        if self.isVisible() and result is not self._shown:
            self._shown = result
            tasks.start(
                self,
                lambda _: worst_errors(comparison, result),
                lambda mistakes: self._show(mistakes) if result is self._shown else None,
                self._about.setText,
            )

    def _show(self, mistakes: list[Mistake]) -> None:
        self._about.setText(
            "Its hardest trials. A log-likelihood ratio above 0 says “the same person”; red is wrong."
        )
        self.player.stop()
        self._sounds.clear()
        clear(self._cards)
        for same in (True, False):
            for line, mistake in enumerate(each for each in mistakes if each.same == same):
                self._cards.addWidget(self._card(mistake), line, int(not same))

    def _card(self, mistake: Mistake) -> Card:
        sides = row()
        for item, sample in zip(mistake.items, mistake.samples, strict=True):
            texts = [Elided(item.person, "strong"), Elided(Path(item.name).name, "small")]
            for each in texts:
                each.setFixedWidth(96)
                each.setToolTip(tooltip(item.name))
            sides.addLayout(column(*self._sample(sample, item.name), *texts, STRETCH, spacing=2))
        scores = column(spacing=1)
        for result, llr in mistake.llrs:
            wrong = llr is None or (llr > 0) != mistake.same
            score = label("missed" if llr is None else f"{llr:+.1f}", "small", tone="bad" if wrong else "")
            scores.addLayout(_line(_marked(result), Elided(result.name, "small"), score))
        scores.addStretch()
        left = column(label("One person" if mistake.same else "Two people", "strong"), sides, spacing=6)
        both = row(left, scores, spacing=16)
        both.setStretch(1, 1)
        return Card("", both)

    def _sample(self, sample: np.ndarray | None, name: str) -> list[QWidget]:
        if sample is None:
            return []
        if self._comparison.data.kind == "face":
            picture = RoundedImage(name, close_up(to_qimage(sample)))
            picture.setFixedSize(96, 96)
            return [picture]
        sound = pack("voice", sample)
        play = button("Play", lambda: self.player.toggle(sound), icon="play", name=f"Play {name}")
        self._sounds[play] = sound
        return [play]

    def _follow_player(self) -> None:
        for play, sound in self._sounds.items():
            play.setText("Stop" if sound == self.player.playing else "Play")


class ProbeRankings(QWidget):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self._comparison, self._cards = comparison, _grid(4)
        what, icon = {"face": ("photo", "image-plus"), "voice": ("recording", "audio-lines")}[
            comparison.data.kind
        ]
        self.zone = DropZone(f"Drop one {what} to see whom each model takes it for", icon=icon, pick="file")
        self.zone.dropped.connect(self._rank)
        self._strip, self._problem, self._about = ProgressStrip(), Banner(), Elided("", "small")
        another = button(
            "Another probe…",
            self._choose,
            role="quiet",
        )
        self._rankings = scrolling(
            column(_line(self._about, another, stretch=0), self._cards, STRETCH, spacing=2)
        )
        self.setLayout(column(self._strip, self._problem, self.zone, self._rankings))
        self._rankings.hide()
        Drops(self, self._rank)

    def _choose(self) -> None:
        if path := choose_file(self, "Choose a probe"):
            self._rank([path])

    def _rank(self, paths: list[Path]) -> None:
        comparison = self._comparison
        self._problem.say("")
        self._strip.abandon()
        task = tasks.start(
            self,
            lambda progress: rank_probe(comparison, paths[0], progress=progress),
            lambda rankings: self._show(paths[0], rankings),
            lambda problem: self._problem.say(problem, "bad"),
        )
        self._strip.follow(task, "Ranking")

    def _show(self, path: Path, rankings: list[Ranking]) -> None:
        self._about.setText(f"The best matches for {path.name}, each on its model's own scale.")
        clear(self._cards)
        for place, ranking in enumerate(rankings):
            people = [
                _line(Elided(name, "" if rank else "strong"), label(f"{score:.2f}", "muted"), stretch=0)
                for rank, (name, score) in enumerate(ranking.people)
            ]
            title = _line(_marked(ranking.result), Elided(ranking.result.name, "small"))
            body = column(*people, spacing=2) if people else label(ranking.problem, "small", wrap=True)
            self._cards.addWidget(Card("", title, body, STRETCH), *divmod(place, 4))
        self.zone.hide()
        self._rankings.show()


def _grid(across: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(10)
    for each in range(across):
        grid.setColumnStretch(each, 1)
    return grid


def _line(*widgets: QWidget, stretch: int = 1) -> QLayout:
    """`stretch` is the place of the one that takes the spare room."""
    line = row(*widgets)
    line.setStretch(stretch, 1)
    return line


def _marked(result: Result) -> QLabel:
    return QLabel(pixmap=mark(result))
