"""The commands that correct a timeline. What they do is in `recognition.corrections`."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QSpinBox, QWidget

from identity_app.errors import UserError
from identity_app.gui import tasks
from identity_app.gui.identify.findings import FileFindings, voices_of
from identity_app.gui.views.names import ask_name
from identity_app.gui.views.stage import Stage
from identity_app.gui.widgets.actions import command, icon_for
from identity_app.gui.widgets.basics import button, literal, named, row
from identity_app.gui.widgets.dialogs import Dialog
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.timeline import Spot
from identity_app.gui.workspace import Notice, Workspace
from identity_app.recognition.answers import Answer
from identity_app.recognition.corrections import CorrectedLane, Corrections, Stretch
from identity_app.words import counted, shown_name

MOST_SPEAKERS = 99
ONLY_HERE = "This names them in this file only. Nothing is enrolled."


class Editor(QWidget):
    """Its buttons go in the stage's foot, and its keys work on the timeline."""

    corrected = Signal()  # `lanes` and the selection are new

    def __init__(self, workspace: Workspace, stage: Stage, strip: ProgressStrip) -> None:
        super().__init__()
        self._workspace, self._line, self._strip = workspace, stage.timeline, strip
        self._file: FileFindings | None = None
        self._counting: tasks.Task | None = None
        self._gallery_last = False  # whether the gallery was changed after the last correction
        self.lanes: list[CorrectedLane] = []
        self.spot = Spot(0)
        add, for_playing = partial(command, self._line), len(self._line.actions())
        self._add_separator()
        add("Name…", self.ask_name, "F2")
        self._unname = add("Remove the name", lambda: self.name(self.lane, ""), "Del", "Backspace")
        self._merge = add("Merge with…", self._ask_merge, "Ctrl+M")
        self._add_separator()
        self._move = add("Move this turn to…", self._ask_move, "M")
        self._split = add("Split this turn at the playhead", self._split_turn, "S")
        self._correcting = self._line.actions()[for_playing:]
        self._undo = command(self, "Undo the correction", lambda: self._correct(Corrections.undo))
        self._redo = command(
            stage, "Redo the correction", lambda: self._correct(Corrections.redo), "Ctrl+Shift+Z", "Ctrl+Y"
        )
        self._count = button(
            "Speakers", self._ask_count, icon="users", role="quiet", name="Set the number of speakers"
        )
        actions = self._merge, self._move, self._split, self._undo, self._redo
        buttons = map(icon_for, actions, ("merge", "arrow-up-down", "scissors", "undo-2", "redo-2"))
        self.setLayout(row(*buttons, self._count, spacing=0))
        stage.installEventFilter(self)
        self._line.picked.connect(self._follow_pick)
        self._line.dragged.connect(self._drop)
        workspace.noticed.connect(self._note)

    @property
    def lane(self) -> CorrectedLane:
        return self.lanes[self.spot.band]

    @property
    def stretch(self) -> Stretch | None:
        return None if self.spot.block is None else self.lane.stretches[self.spot.block]

    def edit(self, file: FileFindings | None) -> None:
        """Call it again when the answers have changed."""
        if file is not self._file:
            tasks.abandon(self._counting)
            self.lanes, self.spot = [], Spot(0)
        self._file = file if file and file.corrections else None
        self._line.draggable = bool(self._file)
        self.setVisible(bool(self._file))
        self._refresh(self.stretch)

    def name(self, lane: CorrectedLane, name: str) -> None:
        self._correct(lambda corrections: corrections.name(lane, name))

    def ask_name(self) -> None:
        lane = self.lane
        ask_name(
            self._workspace,
            self.window(),
            f"Who is {shown_name(lane.label)}?",
            "Name",
            partial(self.name, lane),
            name=lane.label if lane.named else "",
            if_enrolled=ONLY_HERE,
            if_new=ONLY_HERE,
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The window's Undo is the gallery's. Its keys take back whichever came last."""
        if not isinstance(event, QKeyEvent) or not event.matches(QKeySequence.StandardKey.Undo):
            return False
        if not self._undo.isEnabled() or (self._gallery_last and self._workspace.can_undo):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._undo.trigger()
        event.accept()
        return True

    def _note(self, notice: Notice) -> None:
        self._gallery_last |= notice.undoable

    def _correct(self, change: Callable[[Corrections], Stretch | None]) -> None:
        """`change` may give the stretch to select."""
        if self._file and self._file.corrections:
            stretch = change(self._file.corrections) or self.stretch
            self._gallery_last = False
            self._file.sum_up()
            self._refresh(stretch)
            self.corrected.emit()

    def _refresh(self, stretch: Stretch | None) -> None:
        """What was selected stays so, in whichever lane it now is."""
        corrections = self._file.corrections if self._file else None
        held = stretch or (self.lane.stretches[0] if self.lanes else None)
        self.lanes = corrections.lanes() if corrections else []
        spots = (
            Spot(band, index if stretch else None)
            for band, lane in enumerate(self.lanes)
            for index, each in enumerate(lane.stretches)
            if held and (each.start, each.source) == (held.start, held.source)
        )
        self.spot = next(spots, Spot(0))
        speakers = sum(bool(lane.spans("voice")) for lane in self.lanes)
        self._count.setText(counted(speakers, "speaker"))
        self._count.setVisible(bool(speakers))
        self._enable()

    def _enable(self) -> None:
        corrections = self._file.corrections if self._file else None
        for action in self._correcting:
            action.setVisible(bool(corrections))
        self._undo.setEnabled(bool(corrections and corrections.can_undo))
        self._redo.setEnabled(bool(corrections and corrections.can_redo))
        self._unname.setEnabled(bool(corrections and self.lane.named))
        self._merge.setEnabled(len(self.lanes) > 1)
        for action in (self._move, self._split):
            action.setEnabled(bool(corrections and self.stretch))

    def _add_separator(self) -> None:
        separator = QAction(self)
        separator.setSeparator(True)
        self._line.addAction(separator)

    def _follow_pick(self) -> None:
        if self._file and self._line.chosen:
            self.spot = self._line.chosen
            self._enable()

    def _drop(self, spot: Spot, band: int) -> None:
        (self._merge_into if spot.block is None else self._move_to)(self.lanes[band])

    def _merge_into(self, other: CorrectedLane) -> None:
        self._correct(lambda corrections: corrections.merge(self.lane, other))

    def _move_to(self, other: CorrectedLane | None) -> None:
        if stretch := self.stretch:
            self._correct(lambda corrections: corrections.move(stretch, other))

    def _split_turn(self) -> None:
        try:
            if stretch := self.stretch:
                self._correct(lambda corrections: corrections.split(stretch, self._line.playhead))
        except UserError as error:
            self._workspace.notify(str(error), "accent")

    def _ask_merge(self) -> None:
        self._pop_up(self._menu_of_others(self._merge_into), self._line.axis.left)

    def _ask_move(self) -> None:
        menu, axis = self._menu_of_others(self._move_to), self._line.axis
        menu.addSeparator()
        menu.addAction("Someone new", lambda: self._move_to(None))
        self._pop_up(menu, axis.x(min(max(self._line.playhead, axis.start), axis.end)))

    def _menu_of_others(self, then: Callable[[CorrectedLane], None]) -> QMenu:
        menu = QMenu(self._line)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for other in self.lanes:
            if other is not self.lane:
                menu.addAction(literal(shown_name(other.label)), partial(then, other))
        return menu

    def _pop_up(self, menu: QMenu, x: float) -> None:
        below = QPoint(round(x), round(self._line.head_of(self.spot.band).bottom()))
        menu.popup(self._line.mapToGlobal(below))
        menu.setActiveAction(next(each for each in menu.actions() if each.text()))

    def _ask_count(self) -> None:
        number = named(QSpinBox(minimum=1, maximum=MOST_SPEAKERS), "Number of speakers")
        number.setValue(sum(bool(lane.spans("voice")) for lane in self.lanes))
        text = "The recording is divided again. Names that you gave are kept where they still fit."
        dialog = Dialog(self.window(), "How many people speak?", text, number, accept="Divide")
        dialog.offer("Find the number", lambda: self._recount(None))
        dialog.accepted.connect(lambda: self._recount(number.value()))
        dialog.open()
        number.setFocus()
        number.selectAll()

    def _recount(self, speakers: int | None) -> None:
        if not (file := self._file):
            return

        def keep(voices: list[Answer]) -> None:
            self._correct(lambda _: file.replace_voices(voices))
            if speakers and len(voices) < speakers:
                told = counted(len(voices), "speaker")
                self._workspace.notify(f"Only {told} could be told apart in this recording.", "accent")

        tasks.abandon(self._counting)
        work = partial(voices_of, self._workspace.identity, file.files[0], speakers)
        self._counting = self._strip.follow(
            tasks.start(self, work, keep, self._workspace.complain), "Listening"
        )
