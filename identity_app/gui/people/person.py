"""One person's faces and recordings."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from identity_app.gallery import Person
from identity_app.gui import tasks
from identity_app.gui.people import edits, samples
from identity_app.gui.people.samples import Shown
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, button, column, row
from identity_app.gui.widgets.tiles import Tiles
from identity_app.gui.workspace import Workspace
from identity_app.words import counted


class Recordings(Tiles):
    def __init__(self, player: Player) -> None:
        super().__init__("Recordings", QSize(260, 72), self._draw, Shown.describe)
        self._player = player
        player.changed.connect(self.redraw)
        command(self, "Play or stop", self._toggle_selected, "Space")
        self.opened.connect(self._toggle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.position().x() - self.visualRect(index).left() < samples.PLAY_WIDTH:
            self._toggle(self.items[index.row()])
        else:
            super().mousePressEvent(event)

    def _toggle_selected(self) -> None:
        for recording in self.selected()[:1]:
            self._toggle(recording)

    def _toggle(self, recording: Shown) -> None:
        self._player.toggle(recording.sound)

    def _draw(self, painter: QPainter, place: QRectF, recording: Shown) -> None:
        playing = self._player.playing is recording.sound
        samples.draw_recording(painter, place, recording, self._player.seconds if playing else None)


class PersonView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.player = workspace, Player(workspace, self)
        self._person: int | None = None
        self._task: tasks.Task | None = None
        self.faces = Tiles("Faces", QSize(118, 148), samples.draw_face, Shown.describe)
        self.recordings = Recordings(self.player)
        self._misfits = Banner("", "warning", button("Select them", self._select_misfits))
        self._cards = self._card("Faces", self.faces), self._card("Recordings", self.recordings)
        cards = row(*self._cards, spacing=14)
        cards.setStretch(0, 3)
        cards.setStretch(1, 2)
        self.setLayout(column(self._misfits, cards, spacing=14))
        workspace.settings_changed.connect(self._reload)

    def show_person(self, who: Person | None) -> None:
        """None lets go of all that was shown."""
        if who:
            for card, count in zip(self._cards, (who.faces, who.voices), strict=True):
                card.setVisible(count > 0)
            self.setFocusProxy(self.faces if who.faces else self.recordings)
        self._load(who.id if who else None)

    def _load(self, person: int | None) -> None:
        tasks.abandon(self._task)
        if person != self._person:
            self._show([])
        self._person = person
        if person is None:
            return
        identity, known = self._workspace.identity, {each.stored.id: each for each in self._all()}

        def loaded(shown: list[Shown]) -> None:
            self._show(shown)
            self._task = tasks.start(
                self, lambda _: identity.misfits(person), self._flag, self._workspace.complain
            )

        self._task = tasks.start(
            self,
            lambda progress: samples.load(identity.gallery, person, known, progress),
            loaded,
            self._workspace.complain,
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.stop()

    def _card(self, title: str, tiles: Tiles) -> Card:
        def ids() -> list[int]:
            return [each.stored.id for each in tiles.selected()]

        move = command(tiles, "Move…", lambda: edits.move_samples(self._workspace, self, ids()), "Ctrl+M")
        remove = command(
            tiles, "Remove", lambda: edits.remove_samples(self._workspace, ids()), "Del", "Backspace"
        )
        card = Card(title, tiles)
        card.header.addLayout(
            row(STRETCH, button_for(move, "user-round-pen"), button_for(remove, "trash-2"), spacing=0)
        )

        def follow() -> None:
            for action in (move, remove):
                action.setEnabled(bool(ids()))

        tiles.picked.connect(follow)
        follow()
        return card

    def _all(self) -> list[Shown]:
        return [*self.faces.items, *self.recordings.items]

    def _reload(self) -> None:
        self._load(self._person)

    def _show(self, shown: list[Shown]) -> None:
        if not any(each.sound is self.player.playing for each in shown):
            self.player.stop()
        self.faces.show_items([each for each in shown if each.stored.kind == "face"])
        self.recordings.show_items([each for each in shown if each.stored.kind == "voice"])
        number = sum(each.misfit for each in shown)
        text = (
            f"{counted(number, 'sample does', 'samples do')} not fit the others, and may be of someone else."
        )
        self._misfits.say(text if number else "", "warning")

    def _flag(self, misfits: list[int]) -> None:
        for each in self._all():
            each.misfit = each.stored.id in misfits
        self._show(self._all())

    def _select_misfits(self) -> None:
        for tiles in (self.recordings, self.faces):
            if rows := [row for row, each in enumerate(tiles.items) if each.misfit]:
                tiles.select(*rows)
                tiles.setFocus()
