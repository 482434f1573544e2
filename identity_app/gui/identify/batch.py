"""Many files' answers as a grid, with counts to filter by."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QWidget

from identity_app.gui import icons, theme
from identity_app.gui.identify.findings import FileFindings, FileStanding
from identity_app.gui.identify.thumbnails import Thumbnails
from identity_app.gui.searching import searchable
from identity_app.gui.widgets.basics import Banner, button, column, named, row
from identity_app.gui.widgets.page import EmptyState
from identity_app.gui.widgets.report import show_report
from identity_app.gui.widgets.tiles import Tiles, draw_avatar, write
from identity_app.gui.workspace import Workspace
from identity_app.words import counted, printable, shown_name

SIDE_WIDTH = 220
LOOKS = {  # each standing's icon and colour; a file has the colour of its first
    FileStanding.NAMED: ("user-check", "good"),
    FileStanding.COULD_BE: ("circle-question-mark", "warning"),
    FileStanding.UNKNOWN: ("user", "warning"),
    FileStanding.NOBODY: ("image", "muted"),
    FileStanding.SKIPPED: ("file-x", "bad"),
}


class BatchFilter(NamedTuple):
    by: FileStanding | str | None  # a name; None for all files
    files: int

    @property
    def title(self) -> str:
        return self.by.value if isinstance(self.by, FileStanding) else self.by or "All files"

    def passes(self, file: FileFindings) -> bool:
        return self.by is None or self.by in file.standings or self.by in file.names


class Batch(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._thumbnails = workspace, Thumbnails(self)
        self._files: list[FileFindings] = []
        self._people: dict[str, int] = {}
        self._search = named(QLineEdit(placeholderText="Name or file", clearButtonEnabled=True), "Filter")
        self._search.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self._filters = Tiles(
            "Show",
            QSize(SIDE_WIDTH - 20, 36),
            self._draw_filter,
            lambda each: f"{printable(each.title)}, {counted(each.files, 'file')}",
            key=lambda each: each.by,
            many=False,
        )
        self.tiles = Tiles("Files", QSize(156, 164), self._draw_file, _describe, many=False)
        self._skipped = Banner("", "warning", button("Details…", self._show_skipped))
        self._none = EmptyState("search-x", "No file matches", "", button("Show all files", self._show_all))
        for each in (self._search, self._filters):
            each.setFixedWidth(SIDE_WIDTH)
        right = column(self._skipped, self.tiles, self._none)
        right.setStretch(2, 1)
        self.setLayout(row(column(self._search, self._filters), right, spacing=14))
        self.setFocusProxy(self.tiles)
        self._filters.picked.connect(self._filter)
        self._search.textChanged.connect(self._filter)
        self._thumbnails.arrived.connect(self.tiles.redraw)
        workspace.portraits.arrived.connect(self._filters.redraw)

    def show_files(self, files: list[FileFindings]) -> None:
        """The filter and the selection stay, as this is called again whenever more files are done."""
        self._files = files
        standings = Counter(each for file in files for each in file.standings)
        names = Counter(name for file in files for name in file.names)
        self._people = {person.name: person.id for person in self._workspace.people if person.name in names}
        counts = [
            (None, len(files)),
            *((each, standings[each]) for each in FileStanding),
            *names.most_common(),
        ]
        self._filters.show_items([BatchFilter(by, number) for by, number in counts if number or by is None])
        if not self._filters.selected():
            self._filters.select(0)
        skipped = standings[FileStanding.SKIPPED]
        self._skipped.say(f"{counted(skipped, 'file')} skipped." if skipped else "", "warning")

    def forget(self) -> None:
        self._thumbnails.forget()
        self._search.clear()
        self.show_files([])

    def _filter(self) -> None:
        if not (chosen := self._filters.selected()):
            return
        words, passes = searchable(self._search.text()).split(), chosen[0].passes
        shown = [file for file in self._files if passes(file) and all(word in file.words for word in words)]
        self.tiles.show_items(shown)
        self.tiles.setVisible(bool(shown))
        self._none.setVisible(not shown)

    def _show_all(self) -> None:
        self._search.clear()
        self._filters.select(0)
        self.tiles.setFocus()

    def _show_skipped(self) -> None:
        answers = [file.singles[0].answer for file in self._files if FileStanding.SKIPPED in file.standings]
        remarks = [(each.file, each.message or "") for each in answers]
        show_report(self.window(), "Files that could not be read", {"Skipped": remarks})

    def _draw_filter(self, painter: QPainter, place: QRectF, shown: BatchFilter) -> None:
        face = QRectF(place.left() + 6, place.center().y() - 12, 24, 24)
        if isinstance(shown.by, str):
            person = self._people.get(shown.by)
            draw_avatar(painter, face, self._workspace.portraits.of(person) if person else None, shown.by)
        else:
            icon, role = LOOKS[shown.by] if shown.by else ("layout-grid", "muted")
            icons.draw(painter, icon, face.adjusted(4, 4, -4, -4), role)
        number, line = f"{shown.files:,}", place.adjusted(38, 0, -8, 0)
        title = shown_name(shown.by) if isinstance(shown.by, str) else shown.title
        room = painter.fontMetrics().horizontalAdvance(number) + 8
        write(painter, line.adjusted(0, 0, -room, 0), title, centred=False)
        painter.setPen(theme.colour("muted"))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, number)

    def _draw_file(self, painter: QPainter, place: QRectF, file: FileFindings) -> None:
        picture = place.adjusted(6, 6, -6, -46)
        self._thumbnails.draw(painter, picture, file.files[0])
        line = QRectF(picture.left(), picture.bottom() + 4, picture.width(), 20)
        role = next(role for each, (_, role) in LOOKS.items() if each in file.standings)
        write(painter, line, file.summary, role, strong=role != "muted")
        write(painter, line.translated(0, 18), Path(file.files[0]).name, "muted")


def _describe(file: FileFindings) -> str:
    return printable(f"{file.summary}, {file.files[0]}")
