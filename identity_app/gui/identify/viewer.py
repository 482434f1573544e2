"""One file's answers: its picture or its timeline, and the card of whoever is chosen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons, tasks, theme
from identity_app.gui.identify.card import AnswerCard
from identity_app.gui.identify.editor import Editor
from identity_app.gui.identify.enrolling import Enrolling
from identity_app.gui.identify.findings import FileFindings, Finding
from identity_app.gui.identify.turns import TurnList
from identity_app.gui.previews import Preview, portrait_of, preview
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.bands import Block, PersonBand
from identity_app.gui.widgets.basics import Card, column
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.gui.widgets.timeline import Spot
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.corrections import CorrectedLane
from identity_app.scanning.appearance import Detection, Span
from identity_app.scanning.scanner import IMAGE
from identity_app.words import shown_name


class FindingsViewer(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._strip = workspace, ProgressStrip()
        self.file: FileFindings | None = None
        self._pairable = False
        self._previews: dict[str, Preview] = {}
        self._drawing: tasks.Task | None = None
        self.stage = Stage(workspace)
        self.second = Stage(workspace)  # for a recording beside a photo
        self.card, self.editor = AnswerCard(workspace), Editor(workspace, self.stage, self._strip)
        self._turns, self._enrolling = TurnList(self.stage), Enrolling(workspace, self, self._strip)
        self.found = Tiles("Faces and voices", QSize(172, 48), _draw_tile, _describe, many=False, strip=True)
        self._turns.addActions(self.stage.timeline.actions())
        self._turns_card = Card("", self._turns)
        self._turns_card.body.setContentsMargins(6, 6, 2, 6)
        self.stage.beside.addWidget(self._turns_card, 1)
        self.stage.beside.addWidget(self.card)
        self.stage.foot.addWidget(self.editor)
        whole = column(self._strip, self.stage, self.second, self.found)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self.found.picked.connect(self._show_finding)
        self.editor.corrected.connect(self._show_lanes)
        self.stage.timeline.picked.connect(self._follow_pick)
        self.card.confirmed.connect(self._confirm)
        self.card.naming.connect(self.editor.ask_name)
        self.card.enrolling.connect(self._enrol)
        for stage in (self.stage, self.second):
            stage.clicked.connect(self._select)

    def show_file(self, file: FileFindings | None, pasted: np.ndarray | None, *, alone: bool) -> None:
        """`pasted` is the picture of one that is not on disk. One that is `alone` is no part of a batch."""
        self._pairable = bool(alone and file and len(file.singles) == 1)
        tasks.abandon(self._drawing)
        self.file, self._previews = file, {}
        self.found.show_items([])
        for stage in (self.stage, self.second):
            stage.show_file("", Preview())
        self.refresh()
        if not file:
            return
        if not file.corrections:
            self.found.select(0)
        if file.singles[0].answer.status != "error":
            self._draw(partial(_previews, file, pasted), wave=False)

    def refresh(self) -> None:
        """After the answers have changed."""
        file = self.file
        self.editor.edit(file)
        self.found.setVisible(bool(file and not file.corrections and len(file.singles) > 1))
        self.second.setVisible(bool(file and len(file.files) > 1))
        if file and file.corrections:
            self._show_lanes()
        else:
            self._turns_card.hide()
            self.found.show_items(file.findings if file else [])

    def take_focus(self) -> None:
        next((each for each in (self.stage.timeline, self.found) if each.isVisible()), self).setFocus()

    def _draw(self, previews: Callable[[bool, Progress], dict[str, Preview]], *, wave: bool) -> None:
        """The wave comes last: hours of sound take a while to read, and can be played meanwhile."""

        def keep(made: dict[str, Preview]) -> None:
            self._previews = made
            self.refresh()
            if not wave and self.editor.lanes:
                self._turn_to_face()
            if not wave and any(len(each.peaks) for each in made.values()):
                self._draw(previews, wave=True)

        self._drawing = tasks.start(self, partial(previews, wave), keep, self._workspace.complain)

    # A photo, or a photo and a recording

    def _show_finding(self) -> None:
        if not (self.file and self.found.selected()):
            return
        chosen, singles = self.found.selected()[0], self.file.singles
        self.card.show_finding(chosen, self._pairable)
        for stage, file in zip((self.stage, self.second), self.file.files, strict=False):
            tags = [
                Tag(seen, each.title, theme.level(each.answer.status))
                for each in singles
                if each.answer.file == file and (seen := each.appearance)
            ]
            stage.show_file(file, self._previews.get(file, Preview()), tags, chosen.answer.appearance)

    # A recording or a video

    def _show_lanes(self) -> None:
        assert self.file
        name, lanes = self.file.files[0], self.editor.lanes
        tags = [tag for lane in lanes for tag in _tags(self.file, lane)]
        bands = [_band(self.file, lane) for lane in lanes]
        self.stage.show_file(name, self._previews.get(name, Preview()), tags, bands=bands)
        self.stage.timeline.choose(self.editor.spot)
        self._turns.refresh()
        self._turns_card.setVisible(self.stage.picture.isHidden())
        self._show_lane()

    def _show_lane(self) -> None:
        assert self.file
        lane, together = self.editor.lane, self.file.together
        finding, remark = self.file.finding_of(lane), ""
        if together and finding is not together:
            remark = f"Face and voice together: {together.title}. {together.answer.message or ''}".strip()
        self.stage.point_at(_face_of(self.file, lane))
        self.card.show_lane(lane, finding, self._pairable, remark)

    def _follow_pick(self) -> None:
        if self.editor.lanes:
            self._turns.follow()
            self._show_lane()
            if self.editor.stretch is None:
                self._turn_to_face()

    def _turn_to_face(self) -> None:
        self.stage.turn_to(self.editor.lane.spans("face"))

    # What the user does

    def _select(self, seen: Detection) -> None:
        assert self.file
        source = [each.appearance for each in self.file.singles].index(seen)  # type: ignore[arg-type]
        if not self.file.corrections:
            return self.found.select(self.file.findings.index(self.file.singles[source]))
        line = self.stage.timeline
        distances = (
            (max(each.start - line.playhead, line.playhead - each.end), Spot(band, index))
            for band, lane in enumerate(self.editor.lanes)
            for index, each in enumerate(lane.stretches)
            if each.source == source
        )
        line.pick(min(distances)[1])
        line.setFocus()

    def _confirm(self) -> None:
        assert self.file
        if not self.file.corrections:
            chosen = self.found.selected()[0]
            self._enrolling.add(chosen, chosen.answer.candidates[0].name)
        elif finding := self.file.finding_of(self.editor.lane):
            self.editor.name(self.editor.lane, finding.answer.candidates[0].name)
            self.stage.timeline.setFocus()

    def _enrol(self) -> None:
        assert self.file
        if not self.file.corrections:
            return self._enrolling.ask(self.found.selected()[0])
        file, lane = self.file, self.editor.lane

        def label(name: str) -> None:
            if file is self.file and lane in self.editor.lanes and name != lane.label:
                self.editor.name(lane, name)

        self._enrolling.ask_for_lane(file, lane, label)


def _previews(
    file: FileFindings, pasted: np.ndarray | None, wave: bool, progress: Progress
) -> dict[str, Preview]:
    found = [(each.answer.file, each.appearance) for each in file.singles]
    return {
        name: preview(
            name if pasted is None or name != IMAGE else pasted,
            [seen for own, seen in found if seen and own == name],
            progress,
            wave=wave,
        )
        for name in file.files
    }


def _face_of(file: FileFindings, lane: CorrectedLane) -> Detection | None:
    return next(
        (file.singles[each.source].appearance for each in lane.stretches if each.kind == "face"), None
    )


def _band(file: FileFindings, lane: CorrectedLane) -> PersonBand:
    blocks = [Block(each.start, each.end, each.kind == "voice") for each in lane.stretches]
    remark = f"could be {name}" if (name := file.could_be(lane)) else ""
    return PersonBand(
        shown_name(lane.label), blocks, lane.owners[0], portrait_of(_face_of(file, lane)), remark
    )


def _tags(file: FileFindings, lane: CorrectedLane) -> list[Tag]:
    text = f"Could be {name}" if (name := file.could_be(lane)) else shown_name(lane.label)
    spans: dict[int, list[Span]] = {}
    for each in lane.stretches:
        spans.setdefault(each.source, []).append((each.start, each.end))
    return [
        Tag(seen, text, "good" if lane.named else "warning", own)
        for source, own in spans.items()
        if (seen := file.singles[source].appearance) and seen.box
    ]


def _draw_tile(painter: QPainter, place: QRectF, finding: Finding) -> None:
    answer = finding.answer
    icon = icons.OF_KIND[answer.kind] if finding.appearance and answer.kind else "file-question-mark"
    portrait, role = portrait_of(answer.appearance), theme.level(answer.status)
    draw_badge(painter, place, portrait, finding.title, _source(finding), icon=icon, role=role)


def _source(finding: Finding) -> str:
    return "Face and voice" if finding.parts else Path(finding.answer.file).name


def _describe(finding: Finding) -> str:
    return f"{finding.title}, {_source(finding)}"
