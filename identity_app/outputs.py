"""The one rule for what users ask us to write: a file is replaced only by one of its own kind.

It is never an input, a gallery, or something that the app keeps, however its path is spelt or linked.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.paths import RESOURCES, home
from identity_app.writing import writing

Inputs = Iterable[str | os.PathLike[str] | None]

_KEPT = "gallery.db", "gallery.db-journal", "settings.json", "window.ini", "models", "networks", "cache"
_GLANCE = 4096  # bytes at each end of a file, in which any of our formats shows what it is


class Output(NamedTuple):
    """A kind of file that the app writes."""

    noun: str
    is_one: Callable[[Path], bool]  # by its content

    def check(self, path: str | os.PathLike[str], inputs: Inputs = (), *, replace: bool = True) -> Path:
        """The file that would be written. Long work calls this first, so as to fail early."""
        place = Path(os.path.realpath(path))
        kept = [RESOURCES, *(home() / name for name in _KEPT), *(home() / "models").glob("*.npz")]
        if any(_same(each, one) for each in (place, *place.parents) for one in kept):
            raise UserError(f"{path} is in use by the app itself. Choose another name or folder.")
        if not os.path.exists(place):
            return place
        if any(_same(place, each) for each in inputs if each):
            raise UserError(f"{path} is one of the inputs, and was left as it is. Choose another name.")
        if not (os.path.isfile(place) and (not place.stat().st_size or self.is_one(place))):
            raise UserError(f"{path} is not {self.noun}, and was left as it is. Choose another name.")
        if place.stat().st_size and not replace:
            raise UserError(f"{path} exists. Choose another name, or add --overwrite.")
        return place

    def writing(self, path: str | os.PathLike[str], inputs: Inputs = ()) -> AbstractContextManager[Path]:
        return writing(self.check(path, inputs))


def marked(pattern: bytes) -> Callable[[Path], bool]:
    """Tells a file by a pattern in its first and last bytes. A spreadsheet may have put a BOM before it."""

    def is_one(path: Path) -> bool:
        with suppress(OSError), path.open("rb") as file:
            head = file.read(_GLANCE).removeprefix(b"\xef\xbb\xbf")
            file.seek(max(path.stat().st_size - _GLANCE, file.tell()))
            return bool(re.match(pattern, head + file.read(), re.DOTALL))
        return False

    return is_one


def headed(*columns: str) -> Callable[[Path], bool]:
    """Tells a CSV file by its first columns."""
    return marked(b"[,;]".join(b'"?%s"?' % re.escape(each.encode()) for each in columns))


def _same(one: Path, other: str | os.PathLike[str]) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return os.path.normcase(one) == os.path.normcase(os.path.realpath(other))
