"""The gallery file: its format, and transactions on it.

Each transaction has a connection of its own, so any thread or process may use a gallery at any time.
The rollback journal, unlike a write-ahead log, leaves one file and no copy of what was removed.
All SQL must run on SQLite 3.34, which RHEL 9 has.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.paths import make_private_folder

APPLICATION_ID = int.from_bytes(b"IDNT")
FORMAT_VERSION = 1
WAIT_SECONDS = 60
CHECKED_BYTES = 200_000_000  # A larger file would take seconds to check. SQLite notices damage as it reads.

# Ids are never used again, so that an undo cannot reach someone else. Samples keep their data apart,
# so that listing them reads few pages.
SCHEMA = (
    "CREATE TABLE revision (number INTEGER NOT NULL)",
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE samples (id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL REFERENCES people,"
    " kind TEXT NOT NULL CHECK (kind IN ('face', 'voice')), origin TEXT NOT NULL, source TEXT NOT NULL,"
    " added TEXT NOT NULL)",
    "CREATE INDEX samples_by_person ON samples (person, kind)",
    "CREATE TABLE contents (sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,"
    " data BLOB NOT NULL)",
    "CREATE TABLE vectors (sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE, model TEXT NOT NULL,"
    " data BLOB NOT NULL, PRIMARY KEY (sample, model))",
)


class Format(NamedTuple):
    noun: str
    application_id: int
    version: int
    schema: tuple[str, ...]


GALLERY = Format("gallery", APPLICATION_ID, FORMAT_VERSION, SCHEMA)

_FOREIGN = "it is damaged or is not a {}. It was left untouched; restore a backup or choose another file"
_READ_ONLY = "it or its folder is read-only. Allow writing there, or use a copy"
_REASONS = {
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was changed; free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Nothing was changed; free some space and try again",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "it is missing, or its folder is read-only. Check its path and permissions",
    sqlite3.SQLITE_BUSY: "another program has kept it locked. Close that program and try again",
    sqlite3.SQLITE_CORRUPT: _FOREIGN,
    sqlite3.SQLITE_NOTADB: _FOREIGN,
}


@contextmanager
def transaction(path: Path, form: Format = GALLERY, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes, or none."""
    try:
        # SQLite takes a Windows share as part of the path, not as the URI's host.
        uri = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri()) + "?mode=rw"
        with closing(sqlite3.connect(uri, timeout=WAIT_SECONDS, uri=True, isolation_level=None)) as db:
            db.executescript(
                "PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                "PRAGMA temp_store = MEMORY; PRAGMA fullfsync = ON; PRAGMA page_size = 8192;"
                f"BEGIN {'IMMEDIATE' if write else ''}"
            )
            yield db
            db.commit()
    except sqlite3.Error as error:
        reason = _REASONS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if reason is None:
            raise
        raise _refusal(path, form, reason) from error


def create_or_check(path: Path, form: Format = GALLERY) -> None:
    try:
        if not path.exists():
            make_private_folder(path.parent)
            path.touch(0o600)
    except OSError as error:
        raise _refusal(path, form, f"{error.strerror}. Choose a folder that you can write to") from error
    with transaction(path, form) as db:
        # The query comes first: it rolls back a killed program's writes, which would count in the size.
        new = not db.execute("PRAGMA page_count").fetchone()[0] and not path.stat().st_size
    if new:
        with transaction(path, form, write=True) as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (*form.schema, "INSERT INTO revision VALUES (0)"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {form.application_id}")
                db.execute(f"PRAGMA user_version = {form.version}")
    check(path, form)


def check(path: Path, form: Format = GALLERY) -> None:
    with transaction(path, form) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != form.application_id:
            raise _refusal(path, form, _FOREIGN)
        if db.execute("PRAGMA user_version").fetchone()[0] > form.version:
            raise _refusal(
                path, form, "a newer version of Identity wrote it. It was left untouched; update the app"
            )
        # Only our exact schema is accepted, so that no trigger or view in a foreign file can run.
        found = db.execute("SELECT sql FROM sqlite_master WHERE NOT (type = 'index' AND sql IS NULL)")
        if {sql for (sql,) in found} != {*form.schema, "CREATE TABLE sqlite_sequence(name,seq)"}:
            raise _refusal(path, form, _FOREIGN)
        if path.stat().st_size < CHECKED_BYTES and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise _refusal(path, form, _FOREIGN)


def _refusal(path: Path, form: Format, reason: str) -> UserError:
    return UserError(f"Cannot use the {form.noun} {path}: {reason.format(form.noun)}.")
