"""The Verify page."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from identity_app.gui import tasks
from identity_app.gui.people.enroller import Enroller
from identity_app.gui.verify.scale import EvidenceScale, odds
from identity_app.gui.verify.slot import Slot
from identity_app.gui.views.avatar import Avatar
from identity_app.gui.views.names import NameField, ask_name
from identity_app.gui.widgets.basics import STRETCH, Card, button, column, label, row, styled
from identity_app.gui.widgets.choice import Choice
from identity_app.gui.widgets.page import Page
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress
from identity_app.recognition.verification import Verdict
from identity_app.words import percent


class VerifyPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Verify", "Whether two samples are of the same person")
        self._workspace = workspace
        self._task: tasks.Task | None = None
        self._stale = False
        self.first, self.second = Slot(workspace, "First sample"), Slot(workspace, "Second sample")
        self._name, self._avatar = NameField(workspace), Avatar(workspace.portraits, 128)
        self._name.setFixedWidth(260)
        hint = label("Who do they say that they are?", "muted")
        person = Card(
            "", STRETCH, *(row(STRETCH, each, STRETCH) for each in (self._avatar, hint, self._name)), STRETCH
        )
        self._against = QStackedWidget()
        self._against.addWidget(self.second)
        self._against.addWidget(person)
        self._mode = Choice("Compare with", "Two samples", "A sample and a name")
        self.tools.addWidget(self._mode)

        self._headline, self._words = label(role="large"), label(wrap=True)
        self._figures, self.scale = label(role="muted", wrap=True), EvidenceScale()
        self._enroller = Enroller(workspace)
        self._confirm = button("Confirm, and enrol…", self._ask_to_enrol, icon="check")
        self._confirm.setToolTip("If you know that it is one person. They are then easier to recognise.")
        verdict = row(
            column(self._headline, self._words, self._figures, STRETCH, spacing=2),
            column(STRETCH, self.scale, row(STRETCH, self._confirm), STRETCH, spacing=4),
            spacing=24,
        )
        samples = row(self.first, self._against, spacing=16)
        for layout in (verdict, samples):
            layout.setStretch(0, 1)
            layout.setStretch(1, 1)
        card = Card("", verdict)
        card.setMinimumHeight(124)
        self.body.addWidget(self._enroller)
        self.body.addLayout(samples, 1)
        self.body.addWidget(card)

        self.first.overflowed.connect(self.second.take)
        self.second.overflowed.connect(self.first.take)
        self._mode.chosen.connect(self._against.setCurrentIndex)
        for signal in (self.first.changed, self.second.changed, self._mode.chosen, self._name.textChanged):
            signal.connect(self._verify)
        workspace.gallery_changed.connect(self._verify)
        workspace.settings_changed.connect(self._verify)
        self._verify()

    def take(self, paths: list[Path]) -> None:
        (
            self.second if self.first.reading and self._against.currentWidget() is self.second else self.first
        ).take(paths)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._verify()

    def _verify(self) -> None:
        self._stale = not self.isVisible()
        tasks.abandon(self._task)
        identity, one, other, name = (
            self._workspace.identity,
            self.first.reading,
            self.second.reading,
            self._name.name(),
        )
        by_name = self._against.currentWidget() is not self.second
        person = next((each for each in self._workspace.people if each.name == name), None)
        self._avatar.show_person(*(person[:2] if person else (None, "")))
        if by_name and not (one and person):
            nobody = f"Nobody in the gallery is called {name}." if name and not person else ""
            return self._say(
                "No verdict yet", nobody or "Give a sample, and the name of someone in the gallery."
            )
        if not one or not (by_name or other):
            return self._say(
                "No verdict yet", "Give two photos, or two recordings. Nobody has to be enrolled."
            )
        self._say("Comparing…")
        if self._stale:
            return

        def verify(progress: Progress) -> Verdict:
            if other and not by_name:
                return identity.verify(one, other, progress=progress)
            return identity.verify_name(name, one, progress=progress)

        self._task = tasks.start(self, verify, self._show, lambda problem: self._say("No verdict", problem))

    def _show(self, verdict: Verdict) -> None:
        tone = {"same": "good", "different": "bad"}.get(verdict.outcome, "warning")
        self._say(verdict.headline, f"{verdict.words}. {verdict.message}".strip(), tone)
        self._figures.setText(
            f"{odds(verdict.llr)} From even odds, that is {percent(verdict.probability)} for one person."
        )
        self.scale.show_llr(verdict.llr)
        self._confirm.setVisible(verdict.outcome == "likely")

    def _ask_to_enrol(self) -> None:
        by_name = self._against.currentWidget() is not self.second
        slots = [self.first] if by_name else [self.first, self.second]
        files = [Path(slot.reading.file) for slot in slots if slot.reading]
        self._enroller.start_afresh()
        ask_name(
            self._workspace,
            self,
            "Who is this?",
            "Enrol",
            lambda name: self._enroller.enrol(name, files),
            name=self._name.name() if by_name else "",
        )

    def _say(self, headline: str, words: str = "", tone: str = "muted") -> None:
        styled(self._headline, tone=tone).setText(headline)
        self._words.setText(words)
        self._figures.clear()
        self._confirm.hide()
        self.scale.show_llr(None)
