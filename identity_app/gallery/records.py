"""What goes into a gallery, and what comes out."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from identity_app.errors import UserError
from identity_app.words import is_hidden

Kind = Literal["face", "voice"]
KINDS: tuple[Kind, Kind] = ("face", "voice")
LONGEST_NAME = 200


class Person(NamedTuple):
    id: int
    name: str
    faces: int
    voices: int


class StoredSample(NamedTuple):
    id: int
    person: int
    kind: Kind
    source: str  # the name of the file or device that it came from
    added: str  # in UTC, as ISO 8601


@dataclass(frozen=True)
class NewSample:
    kind: Kind
    data: bytes  # a JPEG portrait, or FLAC speech
    origin: str  # the same for the same file; nobody gets one origin twice
    source: str
    vectors: Mapping[str, bytes] = field(default_factory=dict)  # by model fingerprint


def clean_name(name: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces and no marks of direction."""
    letters = (each for each in name if not (is_hidden(each) and unicodedata.category(each) == "Cf"))
    name = " ".join(unicodedata.normalize("NFC", "".join(letters)).split())
    if not name.strip("\u200c\u200d "):
        raise UserError("The name is empty. Type a name.")
    if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise UserError(
            f"{name[:40]!r} is not a usable name. Use at most {LONGEST_NAME} printable characters."
        )
    return name
