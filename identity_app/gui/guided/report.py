"""The result of a test of the set-up."""

from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.gui import icons
from identity_app.gui.widgets.basics import Banner, Card, Elided, Glyph, clear, column, label, named, row
from identity_app.gui.workspace import Workspace
from identity_app.recognition.live.checkup import DEVICES, RELIABLE, Checkup, Sureness
from identity_app.words import percent, shown_name

GOOD = "This set-up is good enough. There is nothing to change."


class CheckupReport(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._people, self._checkup = workspace.people, Checkup()
        self._verdict, self._who = Banner(), named(QComboBox(), "You are")
        self._who.addItems(["Not enrolled", *(shown_name(each.name) for each in self._people)])
        self._who.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._who.setMinimumContentsLength(18)
        self._who.activated.connect(self._show_recognisers)
        self._conditions, self._grid = row(spacing=12), QGridLayout()
        self._grid.setHorizontalSpacing(12)
        recognisers = Card("How surely each recogniser knows you", self._grid)
        recognisers.header.addWidget(label("You are", "muted"))
        recognisers.header.addWidget(self._who)
        self.setLayout(column(self._verdict, self._conditions, recognisers, spacing=12))

    def show_checkup(self, checkup: Checkup) -> None:
        self._checkup = checkup
        clear(self._conditions)
        for kind in KINDS:
            self._conditions.addWidget(self._card(kind), 1)
        if not self._who.currentIndex():
            ids = [each.id for each in self._people]
            self._who.setCurrentIndex(ids.index(found) + 1 if (found := checkup.likeliest) in ids else 0)
        self._show_recognisers()
        self.show()

    def fail(self, problem: str) -> None:
        self.show_checkup(Checkup())
        self._verdict.say(problem, "bad")

    def _card(self, kind: Kind) -> Card:
        card = Card(DEVICES[kind].capitalize())
        for each in self._checkup.conditions.get(kind, ()):
            topic = label(each.topic, "strong")
            topic.setFixedWidth(self.fontMetrics().horizontalAdvance("Bandwidth") + 12)
            line = row(_mark(not each.remedy), topic, label(each.found, wrap=True))
            line.setStretch(2, 1)
            card.body.addLayout(line)
        if kind not in self._checkup.conditions:
            card.body.addWidget(label("Not tested", "muted"))
        card.body.addStretch(1)
        return card

    def _show_recognisers(self) -> None:
        person = self._people[index - 1] if (index := self._who.currentIndex()) else None
        thing = self._checkup.one_thing(person)
        self._verdict.say(
            *(GOOD, "good") if thing is None else (f"The one thing to change: {thing}", "warning")
        )
        clear(self._grid)
        if not person:
            self._grid.addWidget(
                label("Nobody was recognised. If you are enrolled, say who you are.", "muted")
            )
        for line, each in enumerate(self._checkup.sureness(person) if person else ()):
            name = Elided(each.recogniser + " (in use)" * each.in_use, "strong" if each.in_use else "")
            cells = (
                Glyph(icons.OF_KIND[each.kind]),
                name,
                _mark(each.named >= RELIABLE),
                label(_words(each)),
            )
            for place, cell in enumerate(cells):
                self._grid.addWidget(cell, line, place)
        self._grid.setColumnStretch(3, 1)


def _mark(good: bool) -> Glyph:
    mark = Glyph("circle-check", "good") if good else Glyph("triangle-alert", "warning")
    return named(mark, "Good" if good else "Poor")


def _words(sureness: Sureness) -> str:
    if sureness.probability is None:
        return f"It found no {sureness.kind}, or yours is not enrolled"
    return f"{percent(sureness.probability)} sure, and names you {sureness.named:.0%} of the time"
