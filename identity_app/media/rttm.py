"""RTTM, NIST's format for who spoke when."""

import math
import os
import re
from collections.abc import Callable, Iterable
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.media.files import AnyPath
from identity_app.media.tables import read_text
from identity_app.words import printable


class Segment(NamedTuple):
    file: str
    start: float  # seconds
    end: float
    speaker: str
    confidence: float | None = None


def read_rttm(path: AnyPath) -> list[Segment]:
    """Its SPEAKER lines. `file` is as it stands there: a recording's name with no folder or ending."""
    if os.path.isfile(path) and not Path(path).stat().st_size:  # Nobody speaks.
        return []
    segments = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if (fields := line.split())[:1] != ["SPEAKER"]:
            continue
        try:
            start, length, speaker = float(fields[3]), float(fields[4]), fields[7]
            if not (0 <= start < math.inf and 0 <= length < math.inf):
                raise ValueError(line)
        except (IndexError, ValueError) as error:
            raise UserError(
                f"Line {number} of {path} is not RTTM. "
                "Write it as: SPEAKER file 1 start duration <NA> <NA> name <NA> <NA>"
            ) from error
        segments.append(Segment(fields[1], start, start + length, speaker))
    return segments


def write_rttm(path: Path, segments: Iterable[Segment]) -> None:
    """Each segment's `file` is a path, of which the name is written."""
    file_of, speaker_of = _as_fields(lambda file: Path(file).stem), _as_fields(str)
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as out:
        for file, start, end, speaker, confidence in segments:
            sure = "<NA>" if confidence is None else f"{confidence:.4f}"
            times = f"{start:.3f} {end - start:.3f}"
            out.write(f"SPEAKER {file_of(file)} 1 {times} <NA> <NA> {speaker_of(speaker)} {sure} <NA>\n")


def _as_fields(shorten: Callable[[str], str]) -> Callable[[str], str]:
    """A field can hold no space or quotation mark. Texts that differ stay different."""
    fields: dict[str, str] = {}

    def field(text: str) -> str:
        if text not in fields:
            plain = re.sub(r'[\s"]', "_", printable(shorten(text))) or "_"
            choices = chain([plain], (f"{plain}_{number}" for number in count(2)))
            fields[text] = next(each for each in choices if each not in fields.values())
        return fields[text]

    return field
