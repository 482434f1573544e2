"""From likelihood ratios to answers: a name or "unknown", and face and voice together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from identity_app.gallery import Kind
from identity_app.plda.inference import posterior
from identity_app.recognition.reading import Appearance, Reading

Names = Callable[[Iterable[int]], dict[int, str]]

STRANGER_PRIOR = 0.5
CANDIDATES = 5
SURE = 0.75  # Two members who both fit are no answer.
CONTRARY_LLR = -np.log(50)  # above any calibration's knee, past which LLRs hardly fall
DISAGREE = "The face and the voice seem to be of different people."
NOBODY = "Nobody is enrolled by {} yet."
STRENGTHS = (
    (1, "No real evidence either way"),
    (10**0.5, "Weak"),
    (10, "Moderate"),
    (100, "Strong"),
    (10_000, "Very strong"),
)


@dataclass(frozen=True)
class Candidate:
    person: int
    name: str
    probability: float
    llr: float


@dataclass(frozen=True, eq=False)
class Scores:
    """One probe against a gallery."""

    people: np.ndarray  # ids, ascending
    llr: np.ndarray
    threshold: float  # the LLR that a name needs
    lift: float = 0.0  # on the log odds of a member: below 0 in a gallery that is much alike, else above


@dataclass(frozen=True, eq=False)
class Answer:
    file: str
    kind: Kind | Literal["both"] | None
    status: Literal["known", "unknown", "nothing", "error"]
    candidates: tuple[Candidate, ...] = ()  # best first
    stranger: float | None = None  # the probability of "someone else"
    message: str | None = None
    appearance: Appearance | None = field(default=None, repr=False)
    scores: Scores | None = field(default=None, repr=False)
    together: "Answer | None" = None  # for a video with one face and one voice: both, fused

    @property
    def name(self) -> str | None:
        return self.candidates[0].name if self.status == "known" else None

    @property
    def probability(self) -> float | None:
        """That it is the best candidate."""
        return self.candidates[0].probability if self.candidates else None

    @property
    def disagrees(self) -> bool:
        """Whether face and voice point to different people."""
        return bool(self.message and self.message.startswith(DISAGREE))

    def as_json(self) -> dict[str, Any]:
        seen = self.appearance
        optional = {
            "spans": seen and [[round(start, 2), round(end, 2)] for start, end in seen.spans],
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


@dataclass(frozen=True)
class Verdict:
    """Whether two samples are of one person."""

    llr: float
    same: bool  # whether the evidence is as strong as the user's strictness asks
    disagrees: bool = False  # face and voice do; `llr` is then that of the one that speaks against

    @property
    def probability(self) -> float:
        """From even odds."""
        return float(posterior(np.array([[self.llr]]), 0.5)[0, 0])

    @property
    def headline(self) -> str:
        if self.same:
            return "The same person"
        return "Not sure" if self.disagrees or self.llr > -np.log(10**0.5) else "Different people"

    @property
    def words(self) -> str:
        if self.disagrees:
            return DISAGREE.removesuffix(".")
        strengths = [words for ratio, words in STRENGTHS if abs(self.llr) >= np.log(ratio)]
        if len(strengths) == 1:
            return strengths[0]
        claim = "this is one person" if self.llr > 0 else "these are different people"
        return f"{strengths[-1]} evidence that {claim}"

    def as_json(self) -> dict[str, Any]:
        return {"llr": self.llr, "probability": self.probability, "same": self.same}


def probabilities(llr: np.ndarray) -> np.ndarray:
    """From LLRs (people, probes): each person's probability, and last that of someone else."""
    return posterior(llr.astype(np.float64), STRANGER_PRIOR)


def named(llr: np.ndarray, chances: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
    """For each probe, whether its best candidate gets the name."""
    return (llr.max(0) >= threshold) & (chances[:-1].max(0) >= SURE * chances[:-1].sum(0))


def decide(scores: Scores, names: Names, kind: Kind | Literal["both"], file: str = "") -> Answer:
    if not len(scores.people):
        nobody = NOBODY.format("face or voice" if kind == "both" else kind)
        return Answer(file, kind, "unknown", (), 1.0, nobody, scores=scores)
    llr = scores.llr[:, None]
    chances = probabilities(llr + scores.lift)
    best = np.argpartition(-scores.llr, min(CANDIDATES, len(llr)) - 1)[:CANDIDATES]
    best = best[np.argsort(-scores.llr[best])]
    name_of = names(scores.people[best])
    candidates = tuple(
        Candidate(person, name_of[person], float(chances[row, 0]), float(scores.llr[row]))
        for row, person in zip(best, scores.people[best].tolist(), strict=True)
        if person in name_of  # Another program may have just removed them.
    )
    known = named(llr, chances, scores.threshold)[0] and scores.people[best[0]] in name_of
    torn = not known and len(candidates) > 1 and candidates[1].llr >= scores.threshold
    message = f"This fits both {candidates[0].name} and {candidates[1].name}." if torn else None
    return Answer(
        file,
        kind,
        "known" if known else "unknown",
        candidates,
        float(chances[-1, 0]),
        message,
        scores=scores,
    )


def unanswered(reading: Reading) -> Answer:
    """For a file with no face or voice: no score at all."""
    return Answer(reading.file, reading.kind, "nothing" if reading.kind else "error", message=reading.problem)


def fuse(parts: Sequence[Scores]) -> Scores:
    """A face and a voice are independent, so their LLRs add. Someone not enrolled by one gets 0 from it."""
    people = np.unique(np.concatenate([part.people for part in parts]))
    llr = np.zeros(len(people))
    for part in parts:
        llr[np.searchsorted(people, part.people)] += part.llr
    lift = min((part.lift for part in parts if len(part.people)), default=0)
    return Scores(people, llr, max(part.threshold for part in parts), lift)


def together(face: Answer, voice: Answer, names: Names) -> Answer:
    """One answer for a face and a voice that one person supplied. If they disagree, it names nobody."""
    assert face.scores and voice.scores
    fused = decide(fuse([face.scores, voice.scores]), names, "both", face.file)

    def contradicted(answer: Answer, other: Answer) -> bool:
        if answer.status != "known":
            return False
        assert other.scores
        person = answer.candidates[0].person
        if other.status == "known":
            return other.candidates[0].person != person
        return bool((other.scores.llr[other.scores.people == person] < CONTRARY_LLR).any())

    if contradicted(face, voice) or contradicted(voice, face):
        detail = f" The face is {face.name or 'unknown'}, and the voice is {voice.name or 'unknown'}."
        return Answer(
            fused.file,
            "both",
            "unknown",
            fused.candidates,
            fused.stranger,
            DISAGREE + detail,
            None,
            fused.scores,
        )
    return fused
