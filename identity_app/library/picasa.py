"""The faces that Picasa notes in a hidden file in each folder."""

import re
from configparser import Error, RawConfigParser
from contextlib import suppress
from functools import lru_cache

from identity_app.errors import UserError
from identity_app.library.xmp import Region
from identity_app.media.tables import read_text

NAMES = ".picasa.ini", "picasa.ini"


@lru_cache(maxsize=8)
def picasa_regions(path: str, stamp: str) -> dict[str, list[Region]]:
    """By the name of each photo. `stamp` changes when the file does."""
    ini = RawConfigParser(strict=False, delimiters="=", allow_no_value=True)
    with suppress(UserError, Error):  # What came before a bad line is kept.
        ini.read_string(read_text(path))
    people = dict(ini["Contacts2"]) if "Contacts2" in ini else {}
    return {
        photo: [
            _region(name, corners)
            for corners, person in re.findall(
                r"rect64\(([0-9a-f]{1,16})\),(\w+)", ini[photo].get("faces") or ""
            )
            if (name := (people.get(person) or "").split(";")[0])
        ]
        for photo in ini.sections()
    }


def _region(name: str, corners: str) -> Region:
    """Four numbers of 16 bits, without the zeros in front."""
    left, top, right, bottom = ((int(corners, 16) >> shift & 0xFFFF) / 0xFFFF for shift in (48, 32, 16, 0))
    return Region(name, left, top, right - left, bottom - top)
