"""Guided enrolment from the microphone."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar

from identity_app.devices.microphone import Microphone
from identity_app.gui.capture.indicators import LevelMeter
from identity_app.gui.guided.step import GuidedStep
from identity_app.gui.widgets.basics import STRETCH, Banner, Card, Glyph, label, row
from identity_app.gui.worker import Work
from identity_app.gui.workspace import Workspace
from identity_app.media.recordings import RATE
from identity_app.progress import Progress
from identity_app.recognition.live.voice_guide import PASSAGE, WANTED_SECONDS, Recorded, VoiceGuide
from identity_app.scanning.appearance import Detection
from identity_app.voice.quality import SHORT_SECONDS, advice

ADVICE_SECONDS = 2  # of new sound, before the advice is renewed


class VoiceStep(GuidedStep):
    def __init__(self, workspace: Workspace) -> None:
        microphone = Microphone(workspace)
        super().__init__(workspace, microphone, newest_only=False)
        self.recorded = Recorded(0, ())
        self._meter, self._count = LevelMeter(), label("", "muted")
        self._bar = QProgressBar(textVisible=False, maximum=100)
        self._bar.setAccessibleName("Speech so far")
        passage = label(PASSAGE, "large", wrap=True)
        passage.setAlignment(Qt.AlignmentFlag.AlignCenter)
        passage.setContentsMargins(40, 0, 40, 0)
        ask = label(
            "Read this aloud in your usual voice, or say anything you like, in any language.", "muted"
        )
        self.body.addWidget(Card("", STRETCH, row(STRETCH, ask, STRETCH), 6, passage, STRETCH), 1)
        self._advice = Banner()
        self.body.addWidget(self._advice)
        level = row(Glyph("mic"), self._meter)
        level.setStretch(1, 1)
        self.body.addLayout(level)
        self.body.addLayout(row(label("Speech so far", "strong"), STRETCH, self._count))
        self.body.addWidget(self._bar)
        microphone.heard.connect(self._meter.show_sound)
        microphone.heard.connect(lambda sound, _: self.worker.offer(sound))
        microphone.changed.connect(self._meter.reset)
        self.worker.done.connect(lambda both: self._show(*both))

    @property
    def usable(self) -> bool:
        return self.recorded.usable

    def appearances(self) -> list[Detection]:
        return self.recorded.appearances(self.identity.recogniser("voice")) if self.usable else []

    def discard(self) -> None:
        self._show(Recorded(0, ()), [])

    def _prepare(self, progress: Progress) -> Work:
        guide, notes, unadvised = VoiceGuide(), [], 0

        def hear(pieces: list[np.ndarray]) -> tuple[Recorded, list[str]]:
            nonlocal notes, unadvised
            recorded, unadvised = guide.hear(np.concatenate(pieces)), unadvised + sum(map(len, pieces))
            # With some to spare, so that nobody is told to speak for longer while they do.
            if recorded.seconds > SHORT_SECONDS + 1 and unadvised > ADVICE_SECONDS * RATE:
                notes, unadvised = advice(np.concatenate(recorded.blocks)), 0
            return recorded, notes

        return hear

    def _show(self, recorded: Recorded, notes: list[str]) -> None:
        self._advice.say("\n".join(notes), "warning")
        was_done, self.recorded = self.recorded.done, recorded
        self._bar.setValue(round(100 * recorded.share))
        self._count.setText(f"{int(recorded.share * WANTED_SECONDS)} of {WANTED_SECONDS:.0f} seconds")
        self.advanced.emit()
        if recorded.done and not was_done:
            self.completed.emit()
