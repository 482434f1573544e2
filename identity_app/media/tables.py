"""Tables, as a spreadsheet saves and opens them."""

import codecs
import csv
import io
import locale
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from identity_app.errors import UserError
from identity_app.media.files import AnyPath, open_file

# What editors and spreadsheets write. Among all encodings, a few names are too little to tell.
_ENCODINGS = ["utf_8", "utf_16", locale.getencoding(), "cp1252"]
_SEPARATORS = "\t;|, "  # The first wins a tie, so those that occur inside names come last.
_SAMPLE_CHARACTERS = 100_000  # Enough rows to tell the separator by.


def read_text(path: AnyPath) -> str:
    try:
        with open_file(path) as file:
            readings = from_bytes(file.read(), cp_isolation=_ENCODINGS, threshold=1)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    # Not `best`, which goes by how much it is like a language: names in two scripts are not.
    text = max(readings, key=lambda each: each.multi_byte_usage, default=None)
    if text is None:
        raise UserError(f"{path} is not a text file. Save it as CSV or plain text.")
    return unicodedata.normalize("NFC", str(text))


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("wb") as file:
        file.write(header_line(header))
        file.writelines(map(row_line, rows))


def header_line(header: Iterable[str]) -> bytes:
    """The byte order mark makes Excel read UTF-8."""
    return codecs.BOM_UTF8 + row_line(header)


def row_line(row: Iterable[object]) -> bytes:
    def inert(cell: object) -> object:
        """A spreadsheet would run a cell that starts like a formula."""
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell

    line = io.StringIO()
    # The quotes keep Excel from splitting at a semicolon.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(inert, row))
    return line.getvalue().encode(errors="replace")


def read_table(path: AnyPath, columns: tuple[str, ...]) -> list[tuple[str, ...]]:
    """These `columns` of labels, from each row below the header that names them."""

    def is_header(row: list[str]) -> bool:
        return set(columns) <= {cell.lower() for cell in row}

    rows = (row for _, row in _rows(path, is_header) if any(row))
    header = next(filter(is_header, rows), None)
    if header is None:
        raise UserError(f"{path} has no header row with the columns {' and '.join(columns)}. Add one.")
    places = [[cell.lower() for cell in header].index(column) for column in columns]
    table = [tuple(row[place] if place < len(row) else "" for place in places) for row in rows]
    for labels in zip(*table, strict=True):
        check_labels(labels, path)
    return table


def read_rows(path: AnyPath, widths: Container[int]) -> list[tuple[int, list[str]]]:
    """The line number and filled cells of each row of a list, most of whose rows have these `widths`."""
    rows = _rows(path, lambda row: sum(map(bool, row)) in widths)
    return [(line, cells) for line, row in rows if (cells := [*filter(None, row)]) and cells[0][0] != "#"]


def check_labels(labels: Iterable[str], source: AnyPath) -> None:
    """Refuse labels that differ only in case: they may be one label mistyped, or two."""
    first: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        if (other := first.setdefault(label.casefold(), label)) != label:
            raise UserError(
                f"{source} has the labels {other} and {label}, which differ only in case. "
                "Spell them alike if they are one, or rename one."
            )


def _rows(path: AnyPath, fits: Callable[[list[str]], bool]) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows, split at the separator with which most of them fit."""
    text = read_text(path)
    try:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda each: sum(fits(row) for _, row in _split(sample, each)))
        yield from _split(text, separator)
    except csv.Error as error:
        raise UserError(
            f"{path} is not a list or a table ({error}). Save it as CSV or plain text."
        ) from error


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    text = text.replace("\xa0", " ")
    if separator == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
