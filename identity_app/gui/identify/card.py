"""The answer for one face or voice, and what to do with it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from identity_app.gui import icons, theme
from identity_app.gui.identify.findings import Finding
from identity_app.gui.previews import portrait_of
from identity_app.gui.views.avatar import Avatar
from identity_app.gui.views.candidates import CandidateBars
from identity_app.gui.widgets.basics import (
    STRETCH,
    Banner,
    Card,
    Elided,
    button,
    column,
    label,
    row,
    scrolling,
    styled,
)
from identity_app.gui.workspace import Workspace
from identity_app.recognition.answers import BY, Answer
from identity_app.recognition.corrections import CorrectedLane
from identity_app.words import percent, shown_name

LEAST_DETAILS = 44  # pixels: the best candidate


def detail(answer: Answer) -> str:
    by = f"by {BY.get(str(answer.kind))}"
    if (answer.name or answer.could_be) and answer.probability:
        return f"{percent(answer.probability)} {by}"
    return f"Not recognised {by}" if answer.status == "unknown" else ""


def _footnote(finding: Finding) -> str:
    """What face and voice say on their own, or else what would make a better sample."""
    if finding.parts:
        return "\n".join(
            ": ".join(
                filter(
                    None,
                    [part.title if part.answer.name or part.answer.could_be else "", detail(part.answer)],
                )
            )
            for part in finding.parts
        )
    return " ".join(finding.appearance.advice) if finding.appearance and not finding.answer.name else ""


class AnswerCard(Card):
    """For a photo's face, confirming and naming enrol it. For a lane they only correct its label."""

    confirmed = Signal()
    naming = Signal()
    enrolling = Signal()
    pairing = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self._avatar, self.name, self._detail = (
            Avatar(workspace.portraits, 48),
            Elided(role="large"),
            Elided(role="muted"),
        )
        self._message, self._advice = Banner(), label(role="small", wrap=True)
        self.bars = CandidateBars(workspace.portraits, 4)
        self._pair = button("Add a recording…", icon="plus", role="quiet")
        self._pair.setToolTip("A face and a voice of one person are judged together.")
        head = row(self._avatar, column(STRETCH, self.name, self._detail, STRETCH, spacing=0), spacing=12)
        details = scrolling(column(self._message, self.bars, self._advice, row(self._pair, STRETCH), STRETCH))
        details.setMinimumHeight(LEAST_DETAILS)
        super().__init__("", head, details)
        self.body.setStretch(2, 1)
        self._pair.clicked.connect(self.pairing)
        self._confirm = button("Confirm", self.confirmed.emit, icon="check", role="primary")
        self._enrol = button("Enrol this person…", self.enrolling.emit, icon="user-plus", role="primary")
        self._other = button("Someone else…", self.enrolling.emit)
        self._name_lane = button("Name…", self.naming.emit)
        self._name_lane.setToolTip("Correct the name in this file only.  (F2)")
        self._enrol_lane = button("Enrol…", self.enrolling.emit)
        self._enrol_lane.setToolTip("Add what is clearly this person's to the gallery.")
        self._added = label("In the gallery now", "chip", tone="good")
        self._buttons = (
            self._confirm,
            self._enrol,
            self._other,
            self._name_lane,
            self._enrol_lane,
            self._added,
        )
        self.body.addLayout(row(*self._buttons))
        self.setFixedWidth(330)
        self.setAccessibleName("Answer")

    def show_finding(self, finding: Finding, alone: bool) -> None:
        self._show(finding, alone)
        self._confirm.setToolTip("Add this sample to the person, so that they are easier to recognise.")
        if all(each.added for each in finding.singles):
            self._offer(self._added)
        elif not finding.appearance or finding.disagrees:
            self._offer()
        elif finding.answer.name or finding.answer.could_be:
            self._offer(self._confirm, self._other)
        else:
            self._offer(self._enrol)

    def show_lane(self, lane: CorrectedLane, finding: Finding | None, alone: bool, remark: str) -> None:
        """`remark` is what face and voice say together, if they have a lane each."""
        self._show(finding, alone)
        doubtful = bool(finding and finding.answer.could_be and not lane.by_user)
        if not doubtful:
            self.name.setText(shown_name(lane.label))
            styled(self.name, tone="good" if lane.named else "warning")
        if lane.by_user or not finding:
            self._detail.setText("Named by you" if lane.named else "Set apart by you")
            self._message.say("")
            self._advice.clear()
        elif remark:
            self._advice.setText(remark)
        self._confirm.setToolTip("Give them this name in this file. Nothing is enrolled.")
        added = finding and all(each.added for each in finding.singles)
        self._offer(*[self._confirm] * doubtful, self._name_lane, self._added if added else self._enrol_lane)

    def _show(self, finding: Finding | None, alone: bool) -> None:
        seen = finding.appearance if finding else None
        icon = icons.OF_KIND[seen.kind] if seen else "file-question-mark" if finding else "user"
        self._avatar.show_image(portrait_of(seen), icon)
        self.bars.show_answer(finding.answer if finding and not finding.disagrees else None)
        self._pair.setVisible(alone and bool(seen))
        if not finding:
            return
        answer = finding.answer
        self.name.setText(finding.title)
        styled(self.name, tone=theme.level(answer.status))
        self._detail.setText("between face and voice" if finding.disagrees else detail(answer))
        tone = {"error": "bad", "nothing": "accent"}.get(answer.status, "warning")
        self._message.say(answer.message or "", tone)
        self._advice.setText(_footnote(finding))
        missing = "Add a recording…" if answer.kind == "face" else "Add a photo…"
        self._pair.setText(missing)
        self._pair.setAccessibleName(missing)

    def _offer(self, *these: QWidget) -> None:
        for each in self._buttons:
            each.setVisible(each in these)
