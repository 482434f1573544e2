"""The answer for one face or voice, and what to do with it."""

from PySide6.QtCore import Signal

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
from identity_app.words import percent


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
    confirmed = Signal()
    naming = Signal()
    pairing = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self._avatar, self.name, self._detail = (
            Avatar(workspace.portraits, 56),
            Elided(role="large"),
            Elided(role="muted"),
        )
        self._message, self._advice = Banner(), label(role="small", wrap=True)
        self.bars = CandidateBars(workspace.portraits, 4)
        head = row(self._avatar, column(STRETCH, self.name, self._detail, STRETCH, spacing=0), spacing=12)
        super().__init__("", head, scrolling(column(self._message, self.bars, self._advice, STRETCH)))
        self.body.setStretch(2, 1)
        self._confirm = button("Confirm", self.confirmed.emit, icon="check", role="primary")
        self._confirm.setToolTip("Add this sample to the person, so that they are easier to recognise.")
        self._enrol = button("Enrol this person…", self.naming.emit, icon="user-plus", role="primary")
        self._other = button("Someone else…", self.naming.emit)
        self._pair = button("Add a recording…", self.pairing.emit, icon="plus", role="quiet")
        self._pair.setToolTip("A face and a voice of one person are judged together.")
        self._added = label("In the gallery now", "chip", tone="good")
        self.body.addLayout(
            column(self._pair, row(self._confirm, self._enrol, self._other, self._added), spacing=4)
        )
        self.setFixedWidth(330)
        self.setAccessibleName("Answer")

    def show_finding(self, finding: Finding, alone: bool) -> None:
        answer, seen = finding.answer, finding.appearance
        self._avatar.show_image(portrait_of(seen), icons.OF_KIND[seen.kind] if seen else "file-question-mark")
        self.name.setText(finding.title)
        styled(self.name, tone=theme.level(answer.status))
        self._detail.setText("between face and voice" if finding.disagrees else detail(answer))
        self._message.say(answer.message or "", "bad" if answer.status == "error" else "warning")
        self.bars.show_answer(answer if answer.candidates and not finding.disagrees else None)
        self._advice.setText(_footnote(finding))
        added = all(each.added for each in finding.singles)
        open_to_enrol = bool(seen) and not added and not finding.disagrees
        self._added.setVisible(added)
        offered = bool(answer.name or answer.could_be)
        self._confirm.setVisible(open_to_enrol and offered)
        self._other.setVisible(open_to_enrol and offered)
        self._enrol.setVisible(open_to_enrol and not offered)
        missing = "Add a recording…" if answer.kind == "face" else "Add a photo…"
        self._pair.setText(missing)
        self._pair.setAccessibleName(missing)
        self._pair.setVisible(alone and bool(seen))
