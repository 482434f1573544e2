"""The files that some people are in."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QRectF, QSize, QSizeF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from identity_app.errors import UserError
from identity_app.gui import icons, tasks, theme
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.lists import SIDE_WIDTH, LongTiles
from identity_app.gui.library.members import PeopleList
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.searching import searchable
from identity_app.gui.widgets.actions import button_for, command, icon_for
from identity_app.gui.widgets.basics import Card, Elided, column, fill, label, named, row
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.files import choose_folder, choose_where_to_save
from identity_app.gui.widgets.images import draw_rounded, fitted
from identity_app.gui.widgets.report import show_report
from identity_app.gui.widgets.tiles import write
from identity_app.library import Entry, Medium, copy_to, export_csv
from identity_app.library.census import Files
from identity_app.library.records import period
from identity_app.progress import Progress
from identity_app.words import counted, printable, shown_name

T = TypeVar("T")

MEDIA = {
    "All kinds": (),
    "Photos": (Medium.PHOTO,),
    "Recordings": (Medium.RECORDING,),
    "Videos": (Medium.VIDEO,),
}
ICONS = {Medium.PHOTO: "image", Medium.RECORDING: "audio-lines", Medium.VIDEO: "video"}
TOGETHER = "Ctrl+click finds people together."
NOBODY = "Nobody has a name yet. Give them one under Strangers."
ERASING = (
    "This removes them from the gallery, and erases the faces and voices that are or could be theirs from "
    "the library. Your files stay as they are. It cannot be undone."
)


class Browser(QWidget):
    opened = Signal(
        object, int, object
    )  # the entries, the place of one, and the names that were searched for
    working = Signal(object, str)  # a Task, and its stage

    def __init__(self, librarian: Librarian, covers: Pictures) -> None:
        super().__init__()
        self._librarian, self._workspace, self._covers = librarian, librarian.workspace, covers
        self._search: tasks.Task | None = None
        self._found: Callable[[], list[Entry]] = list
        self._asked: object = None
        self.people = PeopleList("People in the library", self._workspace, many=True)
        self.files = LongTiles("Files", QSize(140, 150), self._draw, _describe, many=False)
        self._name = named(QLineEdit(placeholderText="Find a name", clearButtonEnabled=True), "Find a name")
        self._name.setFixedWidth(SIDE_WIDTH)
        self._medium, self._folder = named(QComboBox(), "Kind"), named(QComboBox(), "Folder")
        self._medium.addItems(list(MEDIA))
        self._folder.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._chosen_folder = ""
        self._dates = [named(QLineEdit(placeholderText=text), text) for text in ("From", "Until")]
        for each in self._dates:
            each.setToolTip("A year, a month or a day: 2021, 2021-07 or 2021-07-31")
            each.setFixedWidth(self.fontMetrics().horizontalAdvance("0000-00-00") + 28)
            each.textChanged.connect(self._find)
        self._heading, self._count = Elided(role="heading"), Elided(role="muted")
        self._everyone = command(self.people, "Show everyone", self.people.clearSelection, "Esc")
        self._erase = command(self.people, "Erase from the library…", self._ask_to_erase)
        self._copy = command(self.files, "Copy to…", self._copy_files)
        self._export = command(self.files, "Export…", self._export_table)
        filters = row(self._medium, self._folder, *self._dates, spacing=6)
        filters.setStretch(1, 1)
        self._hint = label(role="small", wrap=True)
        self._hint.setFixedWidth(SIDE_WIDTH)
        tools = map(icon_for, (self._everyone, self._erase), ("users", "trash-2"))
        head = row(column(self._heading, self._count, spacing=0), *tools, spacing=0)
        head.setStretch(0, 1)
        for action, icon in ((self._copy, "copy"), (self._export, "table")):
            head.addWidget(button_for(action, icon))
        side = column(self._name, self._hint, self.people)
        self.setLayout(row(side, Card("", head, filters, self.files), spacing=12))

        self._name.textChanged.connect(self._list_people)
        self._name.returnPressed.connect(lambda: self.people.select(0) if self.people.items else None)
        self.people.picked.connect(self._find)
        self._medium.currentIndexChanged.connect(self._find)
        self._folder.activated.connect(self._choose_folder)
        self.files.opened.connect(self._open)
        covers.arrived.connect(self.files.redraw)

    def reset(self) -> None:
        tasks.abandon(self._search)
        self._chosen_folder, self._asked = "", None
        self.people.clear()
        self.files.clear()

    def refresh(self) -> None:
        self._list_folders()
        self._list_people()
        self._find()

    def _list_people(self) -> None:
        if outlook := self._librarian.outlook:
            names, words = outlook.census.names, searchable(self._name.text()).split()
            counts = outlook.census.counts
            self._hint.setText(TOGETHER if counts else NOBODY)
            counts = {
                id: n for id, n in counts.items() if all(word in searchable(names[id]) for word in words)
            }
            self.people.show_counts(counts, names, "file")

    def _list_folders(self) -> None:
        roots = [each.path for each in self._librarian.outlook.folders] if self._librarian.outlook else []
        paths = list(dict.fromkeys(["", *roots, self._chosen_folder]))
        if [self._folder.itemData(row) for row in range(self._folder.count() - 1)] != paths:
            self._folder.clear()
            for path in paths:
                self._folder.addItem(printable(Path(path).name or path) or "All folders", path)
            self._folder.addItem("Another folder…")
        self._folder.setCurrentIndex(paths.index(self._chosen_folder))

    def _choose_folder(self) -> None:
        path = self._folder.currentData()
        if path is None:
            path = choose_folder(self, "Show only the files in a folder") or self._chosen_folder
        self._chosen_folder = str(path)
        self._list_folders()
        self._find()

    def _find(self) -> None:
        outlook, people = self._librarian.outlook, self.people.selected()
        self._heading.setText(" and ".join(shown_name(each.name) for each in people) or "Everyone")
        for action in (self._everyone, self._erase):
            action.setEnabled(bool(people))
        if not outlook:
            return
        try:
            since, until = (_day(each.text(), end) for end, each in enumerate(self._dates))
        except UserError as error:
            return self._count.setText(str(error))
        library, census, folder = outlook.library, outlook.census, self._chosen_folder or None
        question = [each.id for each in people], MEDIA[self._medium.currentText()], since, until
        if (question, folder) != self._asked:
            self._asked = question, folder
            self.files.clear()

        def show(files: Files) -> None:
            self._found = lambda: library.entries(census, files)
            self._count.setText(counted(len(files), "file"))
            for action in (self._copy, self._export):
                action.setEnabled(bool(len(files)))
            self.files.load(len(files), lambda n: library.entries(census, files[:n]))

        tasks.abandon(self._search)
        self._search = tasks.start(
            self, lambda _: library.within(census.matching(*question), folder), show, self._workspace.complain
        )

    def _open(self, entry: Entry) -> None:
        names = [each.name for each in self.people.selected()]
        self.opened.emit(self.files.items, self.files.items.index(entry), names)

    def _copy_files(self) -> None:
        found = self._found
        if not (folder := choose_folder(self, "Copy the files to a folder")):
            return

        def copy(progress: Progress) -> tuple[int, list[tuple[str, str]]]:
            entries = found()
            return len(entries), copy_to(entries, folder, progress)

        def tell(outcome: tuple[int, list[tuple[str, str]]]) -> None:
            total, problems = outcome
            self._workspace.notify(f"Copied {counted(total - len(problems), 'file')} to {folder.name}.")
            if problems:
                show_report(self, "Some files were not copied", {"Skipped": problems})

        self._run(copy, tell, "Copying")

    def _export_table(self) -> None:
        found = self._found
        if path := choose_where_to_save(self, "Export the list", "Files.csv", "Tables (*.csv)"):
            self._run(
                lambda _: export_csv(found(), path),
                lambda _: self._workspace.notify(f"Wrote {path.name}."),
                "Exporting",
            )

    def _ask_to_erase(self) -> None:
        names, outlook = [each.name for each in self.people.selected()], self._librarian.outlook
        assert outlook

        def tell(erased: int) -> None:
            self._workspace.notify(f"Erased {counted(erased, 'appearance')}.")
            self._workspace.refresh()

        dialog = Dialog(self, f"Erase {self._heading.text()}?", ERASING, accept="Erase").cautious()
        dialog.accepted.connect(
            lambda: self._run(
                lambda progress: outlook.library.erase(*names, progress=progress), tell, "Erasing"
            )
        )
        dialog.open()

    def _run(self, work: Callable[[Progress], T], tell: Callable[[T], object], stage: str) -> None:
        self.working.emit(tasks.start(self, work, tell, self._workspace.complain), stage)

    def _draw(self, painter: QPainter, place: QRectF, entry: Entry) -> None:
        frame = place.adjusted(6, 6, -6, -28)
        if image := self._covers.of(entry.id):
            frame = fitted(QSizeF(image.size()), frame)
            draw_rounded(painter, image, frame, 7)
        else:
            fill(painter, frame, theme.colour("well"), 7)
            icons.draw(
                painter, ICONS[entry.medium], QRectF(frame.center().x() - 16, frame.center().y() - 24, 32, 32)
            )
            write(
                painter,
                QRectF(frame.left() + 6, frame.bottom() - 30, frame.width() - 12, 20),
                Path(entry.path).name,
                "muted",
            )
        if entry.away or (image and entry.medium is Medium.VIDEO):
            badge = QRectF(frame.right() - 28, frame.top() + 4, 24, 24)
            fill(painter, badge, theme.colour("card"), 12)
            icons.draw(painter, "unplug" if entry.away else "play", badge.adjusted(5, 5, -5, -5), "text")
        line = QRectF(place.left() + 6, place.bottom() - 24, place.width() - 12, 20)
        write(painter, line, entry.taken.date().isoformat(), "muted")


def _day(text: str, end: int) -> date | None:
    return period(text)[end] if text.strip() else None


def _describe(entry: Entry) -> str:
    return "\n".join([entry.path, *map(shown_name, entry.people)])
