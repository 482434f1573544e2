"""When a stream earns a name, and when it loses it."""

from dataclasses import replace

import numpy as np

from identity_app.models.embeddings import Templates
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.answers import Answer, decide
from identity_app.recognition.decision import Scores
from identity_app.recognition.identity import Identity

# A stream asks again and again, and each time a stranger may be lucky. So it is judged this many times as
# strictly. A camera gives more chances than a microphone.
CHANCES = {"face": 4, "voice": 2}
SLACK = float(np.log(4))  # Once earned, a name stays until this far under the threshold, or it would flicker.


class Naming:
    """The answer for one face or voice, as its scores come and go."""

    def __init__(self, identity: Identity, recogniser: Recogniser) -> None:
        self._identity, self._recogniser = identity, recogniser
        self.answer: Answer | None = None  # None until there is enough to judge

    @property
    def person(self) -> int | None:
        return self.answer.candidates[0].person if self.answer and self.answer.name else None

    def scores(self, probe: Templates) -> Scores:
        return self._identity.scores(self._recogniser, probe)

    @property
    def surcharge(self) -> float:
        """How much more than a file a stream needs to earn a name."""
        recogniser, strictness = self._recogniser, self._identity.settings.strangers_per_hundred
        return recogniser.threshold(strictness / CHANCES[recogniser.kind]) - recogniser.threshold(strictness)

    def judge(self, scores: Scores) -> None:
        held = len(scores.people) and scores.best == self.person
        moved = replace(scores, threshold=scores.threshold + (-SLACK if held else self.surcharge))
        self.answer = decide(moved, self._identity.gallery.names, self._recogniser.kind)

    def support(self, scores: Scores) -> float:
        """The LLR that `scores` give the named person."""
        return -np.inf if (llr := scores.llr_of(self.person)) is None else llr

    def forget(self) -> None:
        self.answer = None
