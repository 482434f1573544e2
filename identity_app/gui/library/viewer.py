"""One file of the library, with everyone in it."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QProcess, QRectF, QSize, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons, tasks
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.lists import SIDE_WIDTH
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.previews import Preview, preview
from identity_app.gui.views.names import ask_name
from identity_app.gui.views.stage import Stage, Tag
from identity_app.gui.widgets.actions import button_for, command, icon_for
from identity_app.gui.widgets.basics import Banner, Card, Elided, column, row
from identity_app.gui.widgets.tiles import Tiles, draw_badge
from identity_app.library import Occurrence, Standing
from identity_app.words import percent, shown_name

Wanted = Callable[[Occurrence], bool]


class EntryViewer(QWidget):
    closed = Signal()

    def __init__(self, librarian: Librarian, faces: Pictures) -> None:
        super().__init__()
        self._librarian, self._workspace, self._faces = librarian, librarian.workspace, faces
        self._tasks: list[tasks.Task] = []
        self._paths: Sequence[str] = ()
        self.stage, self._where, self._problem = Stage(self._workspace), Elided(role="muted"), Banner()
        self.people = Tiles(
            "In this file",
            QSize(160, 52),
            self._draw,
            lambda each: ", ".join(_words(each)),
            key=lambda each: each.id,
            many=False,
        )
        self.people.setFixedWidth(SIDE_WIDTH)
        self._name = command(self, "Name…", self._ask_name, "F2")
        self._reject = command(self, "Not them", self._not_them, "Del", "Backspace")
        self._previous = command(self, "Previous file", lambda: self._show(self._place - 1), "PgUp")
        self._next = command(self, "Next file", lambda: self._show(self._place + 1), "PgDown")
        head = row(
            button_for(command(self, "Back", self.closed.emit, "Esc"), "arrow-left"),
            self._where,
            button_for(command(self, "Show in folder", lambda: reveal(Path(self._path))), "folder-open"),
            icon_for(self._previous, "chevron-left"),
            icon_for(self._next, "chevron-right"),
            spacing=4,
        )
        head.setStretch(1, 1)
        side = column(
            row(button_for(self._name, "pencil"), button_for(self._reject, "x"), spacing=0), self.people
        )
        body = row(Card("", self.stage), side, spacing=12)
        body.setStretch(0, 1)
        whole = column(head, self._problem, body)
        whole.setStretch(2, 1)
        self.setLayout(whole)
        self.setFocusProxy(self.stage.timeline)
        self.people.picked.connect(self._show_stage)
        self.people.opened.connect(self._play)
        self.stage.clicked.connect(lambda place: self._choose(lambda each: each.place is place))

    def open(self, paths: Sequence[str], place: int, wanted: Wanted) -> None:
        """A recording or a video plays from where the first one who is `wanted` appears."""
        self._paths, self._wanted = paths, wanted
        self._show(place)

    def reset(self) -> None:
        tasks.abandon(*self._tasks)
        self._paths, self._preview, self._tasks = (), Preview(), []
        self.people.show_items([])

    def refresh(self, then: Callable[[], object] = lambda: None) -> None:
        if outlook := self._librarian.outlook:
            path = self._path

            def show(found: list[Occurrence]) -> None:
                self.people.show_items(found)
                then()

            self._tasks.append(
                tasks.start(self, lambda _: outlook.library.occurrences_in(path, outlook.census), show)
            )

    @property
    def _path(self) -> str:
        return self._paths[self._place] if self._paths else ""

    def _show(self, place: int) -> None:
        paths = self._paths
        self.reset()
        self._paths, self._place = paths, place
        self._where.setText(self._path)
        self._problem.say("")
        self._previous.setEnabled(place > 0)
        self._next.setEnabled(place < len(paths) - 1)
        self.refresh(self._start)

    def _start(self) -> None:
        path, found = self._path, self.people.items
        self._choose(self._wanted)
        self._show_stage()
        if starts := [each.place.spans[0][0] for each in found if self._wanted(each) and each.place.spans]:
            self.stage.play_from(min(starts))

        def show(made: Preview) -> None:
            self._preview = made
            self._show_stage()
            (self.stage.timeline if made.seconds else self.people).setFocus()

        places = [each.place for each in found]
        self._tasks.append(
            tasks.start(
                self,
                lambda progress: preview(path, places, progress),
                show,
                lambda why: self._problem.say(why, "warning"),
            )
        )

    def _play(self, each: Occurrence) -> None:
        if each.place.spans:
            self.stage.play_from(each.place.spans[0][0])

    def _choose(self, wanted: Wanted) -> None:
        if rows := [row for row, each in enumerate(self.people.items) if wanted(each)]:
            self.people.select(rows[0])

    def _show_stage(self) -> None:
        chosen = next(iter(self.people.selected()), None)
        self._name.setEnabled(bool(chosen))
        self._reject.setEnabled(bool(chosen and chosen.name))
        tags = [Tag(each.place, _words(each)[0], _role(each)) for each in self.people.items]
        self.stage.show_file(self._path, self._preview, tags, chosen.place if chosen else None)

    def _ask_name(self) -> None:
        [chosen] = self.people.selected()

        def confirm(name: str) -> None:
            self._librarian.confirm(np.array([chosen.id]), name)

        ask_name(self._workspace, self, "Who is this?", "Name", confirm, name=chosen.name or "")

    def _not_them(self) -> None:
        [chosen] = self.people.selected()
        ids, name = np.array([chosen.id]), chosen.name
        self._librarian.decide(ids, lambda library: library.reject(ids, name), f"This is not {name}.")

    def _draw(self, painter: QPainter, place: QRectF, each: Occurrence) -> None:
        image = self._faces.of(each.id) if each.place.kind == "face" else None
        draw_badge(painter, place, image, *_words(each), icon=icons.OF_KIND[each.place.kind])


def reveal(path: Path) -> None:
    """In the system's file manager."""
    if sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", str(path)])
    elif sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", str(path)])
    else:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))


def _words(each: Occurrence) -> tuple[str, str]:
    kind = each.place.kind.capitalize()
    if not each.name:
        return "Unknown", kind
    name = shown_name(each.name)
    sure = "confirmed" if each.standing is Standing.CONFIRMED else percent(each.probability)
    return f"Could be {name}" if each.standing is Standing.COULD_BE else name, f"{kind}, {sure}"


def _role(each: Occurrence) -> str:
    return "good" if each.standing >= Standing.NAMED else "warning"
