"""When a stream earns a name, and when it loses it."""

from dataclasses import replace

import numpy as np

from identity_app.recognition.answers import Answer, Scores, decide
from identity_app.recognition.identity import Identity
from identity_app.recognition.recogniser import Recogniser, Templates

# A stream asks again and again, and each time a stranger may be lucky. So a name has to be earned
# at this many times the user's strictness. A camera gives more chances than a microphone.
STRICTER = {"face": 4, "voice": 2}
SLACK = float(np.log(4))  # Once earned, it stays until this far under the usual LLR, or it would flicker.


class Naming:
    """The answer for one face or voice, as its scores come and go."""

    def __init__(self, identity: Identity, recogniser: Recogniser) -> None:
        self._identity, self._recogniser = identity, recogniser
        self.answer: Answer | None = None  # None until there is enough to judge

    @property
    def person(self) -> int | None:
        return self.answer.candidates[0].person if self.answer and self.answer.name else None

    def scores(self, probe: Templates) -> Scores:
        return self._identity.roster(self._recogniser).scores(
            probe, self._identity.settings.strangers_per_hundred
        )

    @property
    def margin(self) -> float:
        """How much more than the threshold it takes to earn a name."""
        rate = self._identity.settings.strangers_per_hundred / 100
        threshold = self._recogniser.calibration.threshold
        return float(threshold(rate / STRICTER[self._recogniser.kind]) - threshold(rate))

    def judge(self, scores: Scores) -> None:
        held = bool(len(scores.people)) and scores.people[scores.llr.argmax()] == self.person
        threshold = max(scores.threshold - SLACK, 0) if held else scores.threshold + self.margin
        names = self._identity.gallery.names
        self.answer = decide(replace(scores, threshold=threshold), names, self._recogniser.kind)

    def support(self, scores: Scores) -> float:
        """The LLR that `scores` give the named person."""
        return float(scores.llr[scores.people == self.person].max(initial=-np.inf))

    def forget(self) -> None:
        self.answer = None
