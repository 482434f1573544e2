"""Arrays that took long to compute, kept by what they were computed from. Losing them costs only time."""

import hashlib
import io
import sqlite3
import time
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from identity_app.errors import UserError
from identity_app.paths import home
from identity_app.writing import writing

Arrays = dict[str, np.ndarray]

LARGEST_BYTES = 1_500_000_000
_SCHEMA = """PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, stored REAL, size INTEGER, data BLOB);
    CREATE INDEX IF NOT EXISTS by_age ON entries (stored, size)"""
_EVICT = """DELETE FROM entries WHERE rowid IN (SELECT rowid FROM
    (SELECT rowid, sum(size) OVER (ORDER BY stored DESC ROWS UNBOUNDED PRECEDING) AS total FROM entries)
    WHERE total > ?)"""


def place() -> Path:
    return home() / "cache" / "compare.db"


def clear() -> None:
    place().unlink(missing_ok=True)


def key(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()


@cache
def code_of(*packages: str) -> str:
    """A key for these parts of the app, so that an update never meets stale entries."""
    root = Path(__file__).parents[1]
    return key(*(file.read_bytes() for each in packages for file in sorted((root / each).rglob("*.py"))))


def fetch(keys: Iterable[str]) -> dict[str, Arrays]:
    found = {}
    with _tolerant(), _database() as db:
        db.executescript(_SCHEMA)
        for each in keys:
            for (data,) in db.execute("SELECT data FROM entries WHERE key = ?", (each,)):
                with (
                    suppress(ValueError, zipfile.BadZipFile),
                    np.load(io.BytesIO(data), allow_pickle=False) as file,
                ):
                    found[each] = dict(file)
    return found


def store(entries: Mapping[str, Arrays]) -> None:
    """The oldest entries make room."""
    with _tolerant(), _database() as db, db:
        db.executescript(_SCHEMA)
        for each, arrays in entries.items():
            buffer = io.BytesIO()
            np.savez(buffer, allow_pickle=False, **arrays)
            row = each, time.time(), buffer.tell(), buffer.getvalue()
            db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", row)
        db.execute(_EVICT, (LARGEST_BYTES,))


@contextmanager
def _tolerant() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError, sqlite3.OperationalError):  # read-only, full or busy
        return
    except sqlite3.DatabaseError:  # damaged
        clear()


def _database() -> closing[sqlite3.Connection]:
    if not place().exists():
        with writing(place()):  # Owner-only, which SQLite passes on to its journal.
            pass
    return closing(sqlite3.connect(place()))
