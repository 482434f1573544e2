"""Stays as rows of a CSV file: exported at one go, or kept up to date while they last."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from identity_app.errors import UserError
from identity_app.media.tables import header_line, read_text, row_line, write_table
from identity_app.outputs import Inputs, Output, headed
from identity_app.paths import make_private_folder
from identity_app.recognition.answers import BY
from identity_app.recognition.live.stays import Origin, Stay

COLUMNS = "name", "by", "first", "last", "probability", "source", "seconds_into_file"
LOG = Output("a log", headed(*COLUMNS[:3]))
_KINDS = {words: kind for kind, words in BY.items()}


def stamp(time: float, origin: Origin) -> str:
    """ISO 8601. A file's clock starts at midnight on 1 January 1970, so the time of day is the file's."""
    moment = datetime.fromtimestamp(time, UTC)
    return (moment if origin.is_file else moment.astimezone()).isoformat(timespec="seconds")


def export(stays: Iterable[Stay], path: Path, inputs: Inputs = ()) -> None:
    with LOG.writing(path, inputs) as partial:
        write_table(partial, COLUMNS, map(_row, stays))


class LogFile:
    """A stay is appended as it begins, and its row is written over as it goes on, so a kill loses nothing.

    The file is open only for a moment, so it may be moved away at any time, and shared between programs.
    """

    def __init__(self, path: Path, inputs: Inputs = ()) -> None:
        self.path = LOG.check(path, inputs)
        self.problem = ""  # why some rows are not on disk yet; they are tried again
        self._rows: dict[Stay, tuple[int, bytes]] = {}  # those that may change: where each is, and what
        self._lock = Lock()
        try:
            self._append(b"")
            with suppress(PermissionError):  # It is someone else's, or the disk knows of no owners.
                self.path.chmod(0o600)
        except OSError as error:
            raise UserError(self._failure(error)) from error

    def keep(self, stays: Iterable[Stay]) -> None:
        """Bring these stays' rows up to date."""
        with self._lock:
            for stay in stays:
                self._rows.setdefault(stay, (0, b""))
            try:
                for stay, (place, old) in list(self._rows.items()):
                    over, line = stay.over, row_line(_row(stay))
                    if line != old:
                        self._rows[stay] = self._rewrite(place, old, line) or self._append(line), line
                    if over:
                        del self._rows[stay]
                self.problem = ""
            except OSError as error:
                self.problem = self._failure(error)

    def merged(self, stays: Sequence[Stay]) -> list[Stay]:
        """All that the file holds, after those of `stays` that it lacked have been added."""
        earlier = self._read()
        held, given = set(map(_key, earlier)), set(map(_key, stays))
        self.keep(stay for stay in stays if _key(stay) not in held)
        return [*(stay for stay in earlier if _key(stay) not in given), *stays]

    def _read(self) -> list[Stay]:
        stays = []
        with suppress(csv.Error):
            for row in csv.reader(io.StringIO(read_text(self.path))):
                with suppress(ValueError, KeyError):  # The header, or a row that someone has changed.
                    stays.append(_stay(row))
        return stays

    def _rewrite(self, place: int, old: bytes, line: bytes) -> int | None:
        """In place, if it is still there. Times and probabilities have a fixed width."""
        if len(old) == len(line):
            with suppress(FileNotFoundError), self.path.open("r+b") as file:
                if _at(file, place, len(old)) == old:
                    file.seek(place)
                    file.write(line)
                    return place
        return None

    def _append(self, line: bytes) -> int:
        make_private_folder(self.path.parent)
        with open(self.path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if not (size := file.seek(0, os.SEEK_END)):
                before = header_line(COLUMNS)
            else:  # A full disk may have cut the last row short.
                before = b"" if _at(file, size - 1, 1) == b"\n" else b"\r\n"
            file.write(before + line)
            file.flush()
            os.fsync(file.fileno())
            return file.tell() - len(line)

    def _failure(self, error: OSError) -> str:
        return (
            f"Cannot write the log {self.path}: {error.strerror}. "
            "Free some space, close any program that has it open, or choose another file."
        )


def _at(file: BinaryIO, place: int, size: int) -> bytes:
    file.seek(place)
    return file.read(size)


def _row(stay: Stay) -> list[str]:
    return [
        stay.name or "",
        BY[stay.kind],
        stamp(stay.first, stay.origin),
        stamp(stay.last, stay.origin),
        f"{stay.probability:.4f}" if stay.name else "",
        stay.origin.name,
        f"{stay.first:.1f}" if stay.origin.is_file else "",
    ]


def _stay(row: list[str]) -> Stay:
    name, by, first, last, probability, source, into = (re.sub(r"^'(?=\s*[-=+@])", "", cell) for cell in row)
    times = (datetime.fromisoformat(each).timestamp() for each in (first, last))
    sure = float(probability) if name else None
    return Stay(name or None, _KINDS[by], Origin(source, bool(into)), next(times), next(times), sure, True)


def _key(stay: Stay) -> tuple[object, ...]:
    return stay.name, stay.kind, stay.origin, int(stay.first)
