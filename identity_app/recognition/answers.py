"""Who someone is: a name, or "unknown" and why."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Literal

import numpy as np

from identity_app.gallery import Kind
from identity_app.recognition.decision import Scores
from identity_app.scanning.appearance import Appearance, Detection, Reading

Names = Callable[[Iterable[int]], dict[int, str]]

CANDIDATES = 5
BY = {"face": "face", "voice": "voice", "both": "face and voice"}


class Reason(Enum):
    """Why an answer has no name, or needs a remark. Each value is the wording."""

    UNUSABLE = "{}"
    NOBODY_ENROLLED = "Nobody is enrolled by {} yet."
    UNSURE = "Could be {}, but that is not sure enough."
    TOO_STRICT = "Could be {}, but more strangers come this close than your strictness allows."
    TWO_FIT = "This fits both {} and {}."
    TAKEN = "This looks like {}, but another face in the picture is a better match."
    DISAGREE = "The face and the voice seem to be of different people. The face is {}, and the voice is {}."
    UNCONFIRMED = "Could be {}, but the {} speaks against it."
    ONE_KIND = "{} is not enrolled by {}."


@dataclass(frozen=True)
class Candidate:
    """Someone in the gallery, as a possible answer.

    Attributes
    ----------
    person : int
        Their id in the gallery.
    name : str
    probability : float
        That it is they, among all members and "someone else".
    llr : float
        The calibrated natural-log likelihood ratio, which does not depend on the other members.
    """

    person: int
    name: str
    probability: float
    llr: float


@dataclass(frozen=True, eq=False)
class Answer:
    """Who one face or voice is, or why a file has none.

    Attributes
    ----------
    file : str
    kind : {"face", "voice", "both"} or None
    status : {"known", "unknown", "nothing", "error"}
    candidates : tuple of Candidate
        Up to five, best first, also for "unknown".
    stranger : float or None
        The probability of someone who is not enrolled.
    reason, message : Reason and str, or None
        Why there is no name, for programs and for people.
    appearance : Appearance or None
    together : Answer or None
        For a video with one face and one voice: both, fused.
    """

    file: str
    kind: Kind | Literal["both"] | None
    status: Literal["known", "unknown", "nothing", "error"]
    candidates: tuple[Candidate, ...] = ()
    stranger: float | None = None
    reason: Reason | None = None
    message: str | None = None
    appearance: Appearance | None = field(default=None, repr=False)
    scores: Scores | None = field(default=None, repr=False)
    together: "Answer | None" = None

    @property
    def name(self) -> str | None:
        """None unless the status is "known"."""
        return self.candidates[0].name if self.status == "known" else None

    @property
    def could_be(self) -> str | None:
        """The name of someone who is likelier than not, but not named."""
        suggested = self.reason in (Reason.UNSURE, Reason.TOO_STRICT, Reason.UNCONFIRMED)
        return self.candidates[0].name if suggested else None

    @property
    def probability(self) -> float | None:
        """That it is the best candidate."""
        return self.candidates[0].probability if self.candidates else None

    def because(self, reason: Reason, *details: object) -> "Answer":
        return replace(self, reason=reason, message=reason.value.format(*details))

    def as_json(self) -> dict[str, Any]:
        seen = self.appearance
        optional = {
            "spans": seen and [[round(start, 2), round(end, 2)] for start, end in seen.spans],
            "page": seen and seen.page and seen.page + 1,
            "reason": self.reason and self.reason.name.lower(),
            "message": self.message,
            "together": self.together and self.together.as_json(),
        }
        return {
            "file": self.file,
            "kind": self.kind,
            "status": self.status,
            "name": self.name,
            "probability": self.probability,
            "box": list(seen.box) if seen and seen.box else None,
            "candidates": [
                {"name": c.name, "probability": c.probability, "llr": c.llr} for c in self.candidates
            ],
        } | {key: value for key, value in optional.items() if value}


def decide(scores: Scores, names: Names, kind: Kind | Literal["both"], file: str = "") -> Answer:
    rows = np.argpartition(-scores.llr, np.arange(min(CANDIDATES, len(scores.llr))))[:CANDIDATES]
    name_of, chances = names(scores.people[rows]), scores.probabilities
    candidates = tuple(
        Candidate(person, name_of[person], float(chances[row]), float(scores.llr[row]))
        for row, person in zip(rows, scores.people[rows].tolist(), strict=True)
        if person in name_of  # Another program may have just removed them.
    )
    answer = Answer(file, kind, "unknown", candidates, float(chances[-1]), scores=scores)
    if not candidates:
        return answer.because(Reason.NOBODY_ENROLLED, "face or voice" if kind == "both" else kind)
    best, *others = candidates
    if scores.named and scores.best == best.person:
        return replace(answer, status="known")
    if others and others[0].llr >= scores.threshold:
        return answer.because(Reason.TWO_FIT, best.name, others[0].name)
    if best.probability < 0.5:
        return answer
    sure = best.probability >= scores.least_odds * (1 - best.probability)
    return answer.because(Reason.TOO_STRICT if sure else Reason.UNSURE, best.name)


def unanswered(reading: Reading[Detection]) -> Answer:
    """For a file with no face or voice: no score at all."""
    answer = Answer(reading.file, reading.kind, "nothing" if reading.kind else "error")
    return answer.because(Reason.UNUSABLE, reading.problem)
