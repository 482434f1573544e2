"""The Group page."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QHideEvent, QPainter

from identity_app.gui import icons, tasks
from identity_app.gui.group.piles import Pile, piles_of
from identity_app.gui.previews import portrait_of
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.views.names import NameField
from identity_app.gui.views.player import Player
from identity_app.gui.widgets.actions import button_for, command
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, Elided, button, holding, row
from identity_app.gui.widgets.files import Drops, DropZone, choose_folder
from identity_app.gui.widgets.page import Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.report import Remarks, show_report
from identity_app.gui.widgets.tiles import Tiles, draw_badge, draw_thumbnail
from identity_app.gui.workspace import Workspace
from identity_app.models.samples import pack
from identity_app.recognition.clustering import Member
from identity_app.recognition.enrolment import Enrolment
from identity_app.scanning.appearance import Reading
from identity_app.words import counted

ABOUT = "Sort a pile of files into people, then name them"


class GroupPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Group", ABOUT)
        self._workspace, self._player = workspace, Player(workspace, self)
        self._skipped: Remarks = []
        self.strip = ProgressStrip()
        details = button(
            "Details…", lambda: show_report(self, "Files that were skipped", {"Skipped": self._skipped})
        )
        self._notice = Banner("", "warning", details)
        self._zone = DropZone(
            "Drop a pile of photos or recordings",
            "They are sorted by who is in them. Nothing is enrolled until you name a group.",
            button("Choose a folder…", self._choose_folder, icon="folder"),
            icon="layout-grid",
        )
        self.piles = Tiles(
            "Groups", QSize(220, 60), _draw_pile, lambda pile: f"{pile.title}, {pile.size}", many=False
        )
        self.piles.setFixedWidth(260)
        self.members = Tiles("Members", QSize(112, 132), _draw_member, lambda member: member.file)
        self._leave_out = command(self.members, "Split off", self._split, "Del", "Backspace")
        self._heading, self._name = Elided(role="heading"), NameField(workspace)
        self._enrol = button("Enrol", self._enrol_pile, icon="user-plus", role="primary")
        head = row(self._heading, STRETCH, button_for(self._leave_out, "split"))
        self._results = holding(row(self.piles, Card("", head, row(self._name, self._enrol), self.members)))
        self._clear = button("Clear", self._reset, role="quiet")
        self.tools.addWidget(self._clear)
        for widget, stretch in ((self.strip, 0), (self._notice, 0), (self._zone, 1), (self._results, 1)):
            self.body.addWidget(widget, stretch)

        Drops(self, self.take)
        self._zone.dropped.connect(self.take)
        self.piles.picked.connect(self._show_pile)
        self.members.picked.connect(self._enable)
        self.members.opened.connect(self._listen)
        self._name.textChanged.connect(self._enable)
        self._name.returnPressed.connect(self._enrol.click)
        workspace.gallery_switched.connect(self._reset)
        workspace.gallery_changed.connect(self._notice_undo)
        self._reset()

    def take(self, paths: list[Path]) -> None:
        identity = self._workspace.identity
        self.strip.abandon()
        task = tasks.start(
            self,
            lambda progress: identity.cluster(*paths, progress=progress),
            lambda grouping: self._list(piles_of(grouping), grouping.skipped),
            self._workspace.complain,
        )
        self.strip.follow(task, "Reading").finished.connect(self._enable)

    def hideEvent(self, event: QHideEvent) -> None:
        self._player.stop()

    def _choose_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of photos or recordings"):
            self.take([folder])

    def _reset(self) -> None:
        self.strip.abandon()
        self._list([], [])

    def _list(self, piles: list[Pile], skipped: list[Reading]) -> None:
        self._skipped = [(each.file, each.problem or "") for each in skipped]
        self._notice.say(f"{counted(len(skipped), 'file')} skipped." if skipped else "", "warning")
        self.subtitle.setText(
            f"{counted(len(piles), 'group')}. Name those that you want to enrol." if piles else ABOUT
        )
        self._zone.setVisible(not piles)
        self._results.setVisible(bool(piles))
        self._clear.setVisible(bool(piles))
        self.piles.show_items(piles)
        if piles:
            self.piles.select(0)
            self._name.setFocus()

    def _show_pile(self) -> None:
        pile = next(iter(self.piles.selected()), None)
        if not pile or pile.members is not self.members.items:
            self.members.show_items(pile.members if pile else [])
            self._name.setText((pile and (pile.name or pile.resembles)) or "")
            self._name.selectAll()
        if pile:
            self._heading.setText(f"Enrolled as {pile.name}" if pile.name else f"Who is this? {pile.size}")
        self._enable()

    def _enable(self) -> None:
        unnamed = any(not pile.name for pile in self.piles.selected())
        self._name.setEnabled(unnamed)
        self._enrol.setEnabled(unnamed and bool(self._name.name()) and not self.strip.task)
        self._leave_out.setEnabled(unnamed and 0 < len(self.members.selected()) < len(self.members.items))

    def _listen(self, member: Member) -> None:
        if member.appearance.kind == "voice":
            self._player.toggle(pack("voice", member.appearance.samples[0]))

    def _split(self) -> None:
        [pile], leaving = self.piles.selected(), self.members.selected()
        pile.members = [each for each in pile.members if each not in leaving]
        self.piles.show_items([*self.piles.items, Pile(leaving, len(self.piles.items) + 1)])

    def _enrol_pile(self) -> None:
        [pile], name, identity = self.piles.selected(), self._name.name(), self._workspace.identity

        def go_on(stored: list[Enrolment]) -> None:
            self._workspace.enrolled(stored, f"Enrolled {name} from {counted(len(stored), 'sample')}.")
            mark(stored)
            ask_about_held(self._workspace, self, stored, lambda: mark(stored))

        def mark(stored: list[Enrolment]) -> None:
            if all(each.problem for each in stored):
                return
            pile.name, pile.added = name, [sample for each in stored for sample in each.added]
            piles = self.piles.items
            self.piles.show_items(piles)
            if later := [
                row for row, each in enumerate(piles) if not each.name and each.number > pile.number
            ]:
                self.piles.select(later[0])
                self._name.setFocus()

        task = tasks.start(
            self,
            lambda progress: identity.enroll_found(name, pile.members, progress=progress),
            go_on,
            self._workspace.complain,
        )
        self.strip.follow(task, "Enrolling").finished.connect(self._enable)
        self._enable()

    def _notice_undo(self) -> None:
        """A group whose samples have left the gallery can be named again."""
        identity, named = self._workspace.identity, [pile for pile in self.piles.items if pile.added]

        def forget(there: dict[int, bytes]) -> None:
            for pile in named:
                if pile.added and pile.added[0] not in there:
                    pile.name, pile.added = "", ()
            self.piles.show_items(self.piles.items)

        if firsts := [pile.added[0] for pile in named]:
            tasks.start(self, lambda _: identity.gallery.data(firsts), forget)


def _draw_pile(painter: QPainter, place: QRectF, pile: Pile) -> None:
    portrait, role = portrait_of(pile.members[0].appearance), "good" if pile.name else "text"
    draw_badge(painter, place, portrait, pile.title, pile.size, icon=icons.OF_KIND[pile.kind], role=role)


def _draw_member(painter: QPainter, place: QRectF, member: Member) -> None:
    draw_thumbnail(painter, place, portrait_of(member.appearance), Path(member.file).name, icon="audio-lines")
