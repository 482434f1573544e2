"""Writing a file whole or not at all, and leaving no part of it behind."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from identity_app.errors import UserError
from identity_app.paths import home, make_private_folder

_PARTIAL = ".partial-"


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Give an owner-only file to write, which becomes `path` only once it is whole.

    It lies in a hidden folder of its own, along with whatever a library puts beside it.
    """
    from filelock import FileLock

    try:
        make_private_folder(path.parent)
        _clear_abandoned(path.parent)
        with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=path.parent) as name:
            partial = Path(name, f"whole{path.suffix}")
            with FileLock(Path(name, "lock")), _noted(partial.parent):
                partial.touch(0o600)
                yield partial
                with partial.open("r+b") as written:
                    os.fsync(written.fileno())
                partial.replace(path)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Free some space, or choose another folder."
        ) from error


def clear_unfinished() -> None:
    """Erase what was being written when a program was killed, wherever it is."""
    with suppress(OSError):
        for note in list((home() / "unfinished").iterdir()):
            folder = Path(os.fsdecode(note.read_bytes()))
            _clear_abandoned(folder.parent)
            if folder.parent.exists() and not folder.exists():  # An unplugged disk may come back.
                note.unlink()


@contextmanager
def _noted(folder: Path) -> Iterator[None]:
    note = home() / "unfinished" / folder.name
    with suppress(OSError):  # Then only the next writing in that folder can clear it.
        make_private_folder(note.parent)
        note.write_bytes(os.fsencode(folder.absolute()))
    try:
        yield
    finally:
        with suppress(OSError):
            note.unlink()


def _clear_abandoned(folder: Path) -> None:
    """The system frees a lock when its program ends, however that comes about."""
    from filelock import FileLock

    for partial in folder.glob(f"{_PARTIAL}????????/whole*"):
        with suppress(OSError):
            FileLock(partial.parent / "lock", timeout=0).acquire().lock.release()
            shutil.rmtree(partial.parent)
    for loose in folder.glob(f"{_PARTIAL}????????.db*"):  # Version 0.1.0 wrote its exports so.
        with suppress(OSError):
            loose.unlink()
