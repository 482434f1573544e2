"""Reading a library's tables quickly."""

import json
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery.database import create_or_check, transaction
from identity_app.gallery.library_file import LIBRARY, changing, library_path

AMONG = "IN (SELECT value FROM json_each(?))"
BELOW = "path > ? AND path < ?"


class Tables:
    """The library's file. Any thread or process may use it at any time."""

    def __init__(self, gallery: Path) -> None:
        self.gallery, self.path = gallery, library_path(gallery)
        create_or_check(self.path, LIBRARY)

    def reading(self) -> AbstractContextManager[Connection]:
        return transaction(self.path, LIBRARY)

    def changing(self) -> AbstractContextManager[Connection]:
        return changing(self.gallery)

    def query(self, sql: str, *values: object) -> list:
        with self.reading() as db:
            return db.execute(sql, values).fetchall()

    def revision(self) -> int:
        return self.query("SELECT number FROM revision")[0][0]

    def keep(self, sql: str, *values: object) -> None:
        """Store what can be made again. It is no change, and a full disk does not stop the work."""
        with suppress(UserError), transaction(self.path, LIBRARY, write=True) as db:
            db.execute(sql, values)

    def cached(self, name: str, made_with: str, form: np.dtype) -> np.ndarray:
        """No rows, if they were made with something else."""
        rows = self.query("SELECT data FROM caches WHERE name = ? AND made_with = ?", name, made_with)
        return np.frombuffer(rows[0][0] if rows else b"", form)

    def cache(self, name: str, made_with: str, rows: np.ndarray) -> None:
        self.keep("INSERT OR REPLACE INTO caches VALUES (?, ?, ?)", name, made_with, rows.tobytes())


def columns(db: Connection, names: list[str], rest: str, *values: object) -> list[np.ndarray]:
    """Columns of integers. As one text each, they take a fraction of the time and make no Python objects."""
    select = ", ".join(f"group_concat({name})" for name in names)
    texts = db.execute(f"SELECT {select} FROM {rest}", values).fetchone()
    return [np.fromstring(text, np.int64, sep=",") if text else np.empty(0, np.int64) for text in texts]


def listed(ids: Iterable[int] | np.ndarray) -> str:
    """The value for `AMONG`."""
    return json.dumps(ids.tolist() if isinstance(ids, np.ndarray) else [int(each) for each in ids])


def in_blocks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.split(rows, range(size, len(rows), size)) if len(rows) else []


def below(folder: str | bytes) -> tuple[bytes, bytes]:
    """The values for `BELOW`. Paths are kept as bytes, since not every one is text."""
    start = os.path.join(os.fsencode(folder), b"")  # noqa: PTH118
    return start, start[:-1] + bytes([start[-1] + 1])
