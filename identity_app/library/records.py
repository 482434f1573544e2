"""What comes out of a library. The numbers of `Medium`, `Reach` and `Ruling` are part of its format."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime
from enum import IntEnum
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.scanning.appearance import Detection

EPOCH = datetime(
    1970, 1, 1
)  # Dates are kept as the seconds since then, by the clock of where they were taken.


class Medium(IntEnum):
    UNREADABLE = 0
    PHOTO = 1
    RECORDING = 2
    VIDEO = 3


class Reach(IntEnum):
    HERE = 0
    AWAY = 1  # Its disk is unplugged, or its folder cannot be read.
    GONE = 2  # It was deleted, or moved to where it has not been found.


class Ruling(IntEnum):
    """What the user decided about an appearance."""

    IS = 1
    IS_NOT = 2
    DISMISSED = 3
    APART = 4  # split off from its group
    ERASED = 5  # Only its place is kept, so that reading the file again does not bring it back.


class Standing(IntEnum):
    """How far an appearance is named."""

    STRANGER = 0
    DISMISSED = 1
    COULD_BE = 2
    NAMED = 3
    CONFIRMED = 4


class Folder(NamedTuple):
    """A remembered folder.

    Attributes
    ----------
    path : str
    files : int
        Its photos, recordings and videos.
    away : int
        Those of them that could not be reached at the last scan.
    """

    path: str
    files: int
    away: int


class Entry(NamedTuple):
    """A file in the library.

    Attributes
    ----------
    id : int
    path : str
    medium : Medium
    taken : datetime
        As the file says, or else when it was last changed.
    people : list of str
        Everyone who is named or confirmed in it.
    away : bool
        Whether it could not be reached at the last scan.
    """

    id: int
    path: str
    medium: Medium
    taken: datetime
    people: list[str]
    away: bool


class Occurrence(NamedTuple):
    """A face or a voice in a file of the library.

    Attributes
    ----------
    id : int
    path : str
    place : Detection
        Its `kind`, `box` and `spans`.
    standing : Standing
    name : str or None
        Who it is, or could be.
    probability : float
    """

    id: int
    path: str
    place: Detection
    standing: Standing
    name: str | None
    probability: float


def period(text: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    if given := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip()):
        year, month, day = (int(each) if each else None for each in given.groups())
        assert year is not None
        with suppress(ValueError):
            first = date(year, 1 if month is None else month, 1 if day is None else day)
            return first, date(year, month or 12, day or monthrange(year, month or 12)[1])
    raise UserError(f"{text!r} is not a date. Write it as 2021, 2021-07 or 2021-07-31.")
