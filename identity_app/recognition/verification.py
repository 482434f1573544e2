"""Whether two samples are of one person: identification in a gallery of one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from identity_app.gallery import Kind
from identity_app.models.embeddings import Templates
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.answers import Reason, decide
from identity_app.recognition.decision import Scores
from identity_app.recognition.fusion import together

# By the likelihood ratio at which each begins: the forensic scale, with one more step at the bottom.
STRENGTHS = ((1, "No real"), (10**0.5, "Weak"), (10, "Moderate"), (100, "Strong"), (10_000, "Very strong"))
HEADLINES = {
    "same": "The same person",
    "likely": "Could be the same person",
    "unsure": "Not sure",
    "different": "Different people",
}
_REMARKS = {
    Reason.TOO_STRICT: "More strangers come this close than your strictness allows.",
    Reason.UNCONFIRMED: "The face and the voice do not both speak for it.",
    Reason.DISAGREE: "The face and the voice seem to be of different people.",
}


@dataclass(frozen=True)
class Verdict:
    """Whether two samples are of one person.

    Attributes
    ----------
    llr : float
        The natural-log likelihood ratio. If face and voice disagree, that of the one that speaks against.
    same : bool
        Whether the evidence is as strong as the strictness asks.
    reason : Reason or None
        Why not, if that is not simply a lack of evidence.
    """

    llr: float
    same: bool
    reason: Reason | None = None

    @property
    def probability(self) -> float:
        """That it is one person, from even odds."""
        return float(np.exp(-np.logaddexp(0, -self.llr)))

    @property
    def outcome(self) -> Literal["same", "likely", "unsure", "different"]:
        if self.same or self.llr > 0:
            return "same" if self.same else "likely"
        return "unsure" if self.reason is Reason.DISAGREE or self._step == 0 else "different"

    @property
    def headline(self) -> str:
        return HEADLINES[self.outcome]

    @property
    def words(self) -> str:
        """The strength of the evidence."""
        claim = "that this is one person" if self.llr > 0 else "that these are different people"
        return f"{STRENGTHS[self._step][1]} evidence {claim if self._step else 'either way'}"

    @property
    def message(self) -> str:
        """The reason in words, if the other words do not give it."""
        return _REMARKS.get(self.reason, "") if self.reason else ""

    @property
    def _step(self) -> int:
        return sum(abs(self.llr) >= np.log(ratio) for ratio, _ in STRENGTHS) - 1

    def as_json(self) -> dict[str, Any]:
        why = (
            {"reason": self.reason.name.lower(), "message": self.message}
            if self.reason and self.message
            else {}
        )
        return {"llr": self.llr, "probability": self.probability, "same": self.same} | why


def verdict(sides: Mapping[Kind, tuple[Recogniser, Templates, Templates]], strictness: float) -> Verdict:
    """Where a side has several people, any of them may be the one."""

    def names(_: object) -> dict[int, str]:
        return {0: "the other"}

    parts = []
    for kind, (recogniser, one, other) in sides.items():
        pairs = recogniser.llr(one, other)
        llr = np.logaddexp.reduce(pairs.ravel()) - np.log(pairs.size)
        scores = Scores.of(np.zeros(1, int), np.array([llr]), recogniser.calibration, strictness)
        parts.append(decide(scores, names, kind))
    answer = together(parts, names)
    evidence = parts if answer.reason is Reason.DISAGREE else [answer]
    return Verdict(min(each.candidates[0].llr for each in evidence), answer.status == "known", answer.reason)
