"""The files that a search found: copied to a folder, or listed in a table."""

import filecmp
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from identity_app.errors import UserError
from identity_app.library.records import Entry
from identity_app.media.files import AnyPath, open_file
from identity_app.media.tables import write_table
from identity_app.outputs import Output, headed
from identity_app.progress import Progress, silent, track

COLUMNS = "file", "kind", "date", "people"
LISTING = Output("a list of a library's files", headed(*COLUMNS))
COPY = Output("this file", lambda _: False)


def export_csv(entries: Sequence[Entry], path: AnyPath) -> None:
    """Write a table with a row for each file.

    Parameters
    ----------
    entries : sequence of Entry
    path : path
    """
    rows = (
        (each.path, each.medium.name.lower(), str(each.taken), "; ".join(each.people)) for each in entries
    )
    with LISTING.writing(path) as partial:
        write_table(partial, COLUMNS, rows)


def copy_to(entries: Sequence[Entry], folder: AnyPath, progress: Progress = silent) -> list[tuple[str, str]]:
    """Copy the files. Nothing is replaced: a name that is taken gets a number, unless it is the same file.

    Parameters
    ----------
    entries : sequence of Entry
    folder : path
    progress : callable, optional

    Returns
    -------
    list of (str, str)
        Each file that could not be read, and why.
    """
    problems = []
    for entry in track(entries, "Copying", progress):
        source = Path(entry.path)
        try:
            original = open_file(source)
        except UserError as error:
            problems.append((entry.path, str(error)))
            continue
        with original:
            if target := _free_name(source, Path(folder)):
                with COPY.writing(target) as partial:
                    with partial.open("wb") as copy:
                        shutil.copyfileobj(original, copy)
                    status = os.fstat(original.fileno())
                    os.utime(partial, ns=(status.st_atime_ns, status.st_mtime_ns))
    return problems


def _free_name(source: Path, folder: Path) -> Path | None:
    """None if the folder has the file already."""
    for number in count(1):
        target = folder / (source.name if number == 1 else f"{source.stem} ({number}){source.suffix}")
        if not os.path.lexists(target):
            break
        with suppress(OSError):
            if filecmp.cmp(source, target, shallow=False):
                return None
    return target
