"""Sorting the faces and voices of many files into people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.rows import owners_of
from identity_app.scanning.appearance import Appearance, Reading
from identity_app.scanning.grouping import group


class Member(NamedTuple):
    file: str
    appearance: Appearance


@dataclass(frozen=True, eq=False)
class Grouping:
    """The people in some files.

    Attributes
    ----------
    groups : list of list of (str, Appearance)
        For each person: the files that they are in, with their face or voice in each.
    names : list of str or None
        For each group: the one member of the gallery whom most of it is recognised as.
    skipped : list of Reading
        The files with no face or voice, each with its `problem`.
    """

    groups: list[list[Member]]
    names: list[str | None]
    skipped: list[Reading[Appearance]]


def without_samples(reading: Reading[Appearance]) -> Reading[Appearance]:
    """Grouping needs only the embeddings, and the sound of a thousand clips would fill the memory."""
    return replace(reading, appearances=tuple(replace(each, samples=()) for each in reading.appearances))


def merging_threshold(recogniser: Recogniser, strictness: float, samples: int) -> float:
    """Among n samples there are seldom more than about √n people to mistake for each other."""
    return recogniser.threshold(strictness, round(samples**0.5))


def people_among(found: Sequence[Member], recogniser: Recogniser, strictness: float) -> list[list[Member]]:
    embeddings = [each.appearance.embeddings for each in found]
    threshold = merging_threshold(recogniser, strictness, len(found))
    person = group(recogniser, Embeddings.joined(embeddings), threshold, owners_of(embeddings))
    return [[found[row] for row in np.flatnonzero(person == each).tolist()] for each in np.unique(person)]
