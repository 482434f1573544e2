"""A file's answers as a timeline shows them: one lane for each person."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from identity_app.gallery import Kind
from identity_app.recognition.answers import Answer
from identity_app.scanning.appearance import Box, Span, joined

STRANGERS = {"voice": "Speaker", "face": "Face"}


@dataclass(frozen=True)
class Lane:
    """One person in one file.

    Attributes
    ----------
    file : str
    label : str
        A name, or "Speaker 1" or "Face 1" for a stranger.
    kind : {"face", "voice", "both"} or None
        None for a file with nobody in it.
    spans : tuple of (float, float)
        When they are heard or seen, in seconds. A photo has none.
    probability : float or None
        That it is the named person, or for a stranger that it is nobody enrolled. None if a user said so.
    status : {"known", "unknown", "nothing", "error"}
    """

    file: str
    label: str
    kind: Kind | Literal["both"] | None
    spans: tuple[Span, ...] = ()
    probability: float | None = None
    status: Literal["known", "unknown", "nothing", "error"] = "known"
    box: Box | None = None
    page: int = 0
    message: str | None = None


def labels_of(answers: Iterable[Answer]) -> list[str]:
    """Each answer's name, or a stranger's number within its file. It is empty for a file with nobody."""
    answers = list(answers)
    taken = {(each.file, each.name) for each in answers}
    labels = []
    for each in answers:
        label = each.name or ""
        if each.status == "unknown":
            numbered = (f"{STRANGERS.get(str(each.kind), 'Person')} {number}" for number in count(1))
            label = next(one for one in numbered if (each.file, one) not in taken)
            taken.add((each.file, label))
        labels.append(label)
    return labels


def lanes_of(answers: Iterable[Answer]) -> list[Lane]:
    """Put answers in lanes. Someone who is named by face and by voice in a video gets one.

    Parameters
    ----------
    answers : iterable of Answer

    Returns
    -------
    list of Lane
    """
    answers = list(answers)
    lanes: dict[tuple[str, str], Lane] = {}
    for answer, label in zip(answers, labels_of(answers), strict=True):
        probability = answer.probability if answer.name else answer.stranger
        lane = Lane(answer.file, label, answer.kind, (), probability, answer.status, message=answer.message)
        if seen := answer.appearance:
            lane = replace(lane, spans=seen.spans, box=seen.box, page=seen.page)
        key = answer.file, label
        lanes[key] = _united(lanes[key], lane) if key in lanes else lane
    return list(lanes.values())


def _united(one: Lane, other: Lane) -> Lane:
    return replace(
        one,
        kind=one.kind if one.kind == other.kind else "both",
        spans=joined(sorted(one.spans + other.spans), 0),
        probability=max(one.probability or 0, other.probability or 0),
    )
