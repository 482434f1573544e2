"""The Identify page."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QShowEvent

from identity_app.gui import icons, tasks, theme
from identity_app.gui.identify import findings
from identity_app.gui.identify.card import AnswerCard
from identity_app.gui.identify.findings import Finding
from identity_app.gui.identify.probes import ProbeStrip
from identity_app.gui.previews import Preview, portrait_of, preview
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import ask_name
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.basics import button, column, holding, row
from identity_app.gui.widgets.files import Drops, DropZone, choose_file, choose_files, files_in
from identity_app.gui.widgets.images import to_array
from identity_app.gui.widgets.page import Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.gui.workspace import Workspace
from identity_app.media.files import expand
from identity_app.progress import Progress
from identity_app.recognition.enrolment import Enrolment
from identity_app.scanning.appearance import Detection
from identity_app.scanning.scanner import IMAGE


class IdentifyPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Identify", "Who is in a photo, a recording or a video")
        self._workspace = workspace
        self._pasted: np.ndarray | None = None
        self._previews: dict[str, Preview] = {}  # of the files on show
        self._drawing: tasks.Task | None = None
        self._reviewing: tasks.Task | None = None
        self._storing: tasks.Task | None = None
        self._stale = False
        self.strip, self.probes, self.card = ProgressStrip(), ProbeStrip(workspace), AnswerCard(workspace)
        self.stages = Stage(workspace), Stage(workspace)  # The second is for a recording beside a photo.
        self.found = Tiles("Faces and voices", QSize(172, 48), self._draw, _describe, many=False, strip=True)
        self._zone = DropZone(
            "Drop photos, recordings or a video",
            "A photo and a recording of one person, dropped at once, are judged together.",
            button("Paste", self.paste, icon="clipboard-paste"),
            icon="scan-face",
        )
        shown = column(*self.stages, self.found)
        shown.setStretch(0, 3)
        shown.setStretch(1, 2)
        self._results = holding(row(shown, self.card, spacing=16))
        self._again = holding(
            row(
                button("Clear", self._clear, role="quiet"),
                button("Choose files…", self.choose, icon="folder-open"),
            )
        )
        self.tools.addWidget(self._again)
        self.body.setSpacing(10)
        for widget, stretch in ((self.probes, 0), (self.strip, 0), (self._zone, 1), (self._results, 1)):
            self.body.addWidget(widget, stretch)
        self._connect()
        self._start_over()

    def take(self, paths: list[Path], beside: Finding | None = None) -> None:
        identity = self._workspace.identity
        if paths != [probe.path for probe in self.probes.selected()]:
            self.probes.clearSelection()
        self._find(lambda progress: findings.find(identity, dict.fromkeys(expand(paths)), progress, beside))

    def paste(self) -> None:
        data, identity = QGuiApplication.clipboard().mimeData(), self._workspace.identity
        if data and (files := files_in(data)):
            return self.take(files)
        image: QImage = QGuiApplication.clipboard().image()
        if image.isNull():
            return self._workspace.notify(
                "There is nothing to paste. Copy a picture or a file first.", "accent"
            )

        def find(progress: Progress) -> list[Finding]:
            pasted = to_array(image)
            found = findings.find(identity, [pasted], progress)
            self._pasted = pasted
            return found

        self._find(find)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._review()

    def _connect(self) -> None:
        Drops(self, self.take)
        self._zone.dropped.connect(self.take)
        self.probes.picked.connect(self._try_probe)
        self.found.picked.connect(self._show)
        self.card.confirmed.connect(lambda: self._enrol(self._chosen, self._chosen.answer.candidates[0].name))
        self.card.naming.connect(self._ask_name)
        self.card.pairing.connect(self._pair)
        for stage in self.stages:
            stage.clicked.connect(self._select)
        self._workspace.gallery_changed.connect(self._review)
        self._workspace.settings_changed.connect(self._review)
        self._workspace.gallery_switched.connect(self._start_over)

    def choose(self) -> None:
        if files := choose_files(self, "Choose photos, recordings or videos"):
            self.take(files)

    def _try_probe(self) -> None:
        for probe in self.probes.selected():
            self.take([probe.path])

    def _pair(self) -> None:
        if file := choose_file(self, "Choose another sample of the same person"):
            self.take([file], self._chosen)

    def _start_over(self) -> None:
        tasks.abandon(self._storing, self._reviewing)
        self._clear()
        self.probes.refresh()
        if self.probes.items:
            self.probes.select(0)

    def _clear(self) -> None:
        self.strip.abandon()
        self.probes.clearSelection()
        self._list([])

    def _find(self, work: Callable[[Progress], list[Finding]]) -> None:
        self.strip.abandon()
        self.strip.follow(tasks.start(self, work, self._list, self._workspace.complain), "Identifying")

    def _list(self, found: list[Finding]) -> None:
        tasks.abandon(self._drawing)
        self._previews = {}
        if not any(each.answer.file == IMAGE for each in found):
            self._pasted = None
        self.found.clearSelection()
        self.found.show_items(found)
        self.found.setVisible(len(found) > 1)
        self._zone.setVisible(not found)
        self._results.setVisible(bool(found))
        self._again.setVisible(bool(found))
        if found:
            self.found.select(0)
        else:
            for stage in self.stages:
                stage.show_file("", Preview())

    def _select(self, appearance: Detection) -> None:
        self.found.select([each.answer.appearance for each in self.found.items].index(appearance))

    def _show(self) -> None:
        if not self.found.selected():
            return
        chosen: Finding = self.found.selected()[0]
        self._chosen, everything = chosen, self.found.items
        self.card.show_finding(chosen, alone=len(everything) == 1)
        whole = next((each for each in everything if chosen in each.parts), chosen)
        tags: dict[str, list[Tag]] = {each.answer.file: [] for each in whole.singles}
        for each in everything:
            if each.answer.file in tags and (seen := each.answer.appearance):
                tags[each.answer.file].append(Tag(seen, each.title, theme.level(each.answer.status)))
        for stage, file in zip(self.stages, tags, strict=False):
            stage.show_file(file, self._previews.get(file, Preview()), tags[file], chosen.answer.appearance)
        self.stages[1].setVisible(len(tags) > 1)
        tasks.abandon(self._drawing)
        if tags.keys() - self._previews.keys() and chosen.answer.status != "error":
            self._draw_previews(tags)

    def _draw_previews(self, tags: dict[str, list[Tag]]) -> None:
        pasted = self._pasted

        def make(progress: Progress) -> dict[str, Preview]:
            return {
                file: preview(
                    pasted if file == IMAGE and pasted is not None else file,
                    [tag.appearance for tag in tags[file]],
                    progress,
                )
                for file in tags
            }

        def keep(made: dict[str, Preview]) -> None:
            self._previews = made
            self._show()

        self._drawing = tasks.start(self, make, keep, self._workspace.complain)

    def _review(self) -> None:
        """The one on show first, as the rest may be many."""
        self._stale = not self.isVisible()
        tasks.abandon(self._reviewing)
        if self._stale or not self.found.items:
            return
        identity, everything = self._workspace.identity, self.found.items

        def step(these: list[Finding], rest: list[Finding]) -> None:
            def done(_: None) -> None:
                self.found.show_items(self.found.items)
                if rest:
                    step(rest, [])

            self._reviewing = tasks.start(
                self,
                lambda progress: findings.review(identity, these, progress),
                done,
                self._workspace.complain,
            )

        step([self._chosen], [each for each in everything if each is not self._chosen])

    def _ask_name(self) -> None:
        chosen = self._chosen
        ask_name(self._workspace, self, "Who is this?", "Enrol", lambda name: self._enrol(chosen, name))

    def _enrol(self, finding: Finding, name: str) -> None:
        if self._storing and self._storing.running:  # a double click
            return
        identity, singles = self._workspace.identity, [each for each in finding.singles if not each.added]

        found = [(each.answer.file, each.appearance) for each in singles if each.appearance]

        def store(_: Progress) -> list[Enrolment]:
            return identity.enroll_found(name, found)

        def mark(stored: list[Enrolment]) -> None:
            for each in singles:
                added = (one.added for one in stored if one.file == each.answer.file)
                each.added = [
                    sample for one in added for sample, kind in one.items() if kind == each.answer.kind
                ]

        def tell(stored: list[Enrolment]) -> None:
            mark(stored)
            notes = [note for each in stored for note in each.notes]
            self._workspace.enrolled(stored, " ".join([f"Added to {name}.", *notes]))
            ask_about_held(self._workspace, self, stored, lambda: mark(stored))

        self._storing = tasks.start(self, store, tell, self._workspace.complain, in_order=True)

    def _draw(self, painter: QPainter, place: QRectF, finding: Finding) -> None:
        answer = finding.answer
        icon = icons.OF_KIND[answer.kind] if finding.appearance and answer.kind else "file-question-mark"
        portrait, role = portrait_of(answer.appearance), theme.level(answer.status)
        draw_badge(painter, place, portrait, finding.title, _source(finding), icon=icon, role=role)


def _source(finding: Finding) -> str:
    return "Face and voice" if finding.parts else Path(finding.answer.file).name


def _describe(finding: Finding) -> str:
    return f"{finding.title}, {_source(finding)}"
