"""The file of a gallery's library: its format, and how its people follow the gallery's.

`identity_app.library` fills it. It is defined here so that whatever removes a person erases them there too.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from threading import RLock
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.gallery.database import Format, check, transaction

_OF_APPEARANCE = "appearance INTEGER PRIMARY KEY REFERENCES appearances ON DELETE CASCADE"
# Copies of a file share one content. What is large has a table of its own, so that a census reads few pages.
LIBRARY = Format(
    "library",
    int.from_bytes(b"IDNL"),
    1,
    (
        "CREATE TABLE revision (number INTEGER NOT NULL)",
        "CREATE TABLE folders (path BLOB PRIMARY KEY, scanned INTEGER NOT NULL)",
        "CREATE TABLE contents (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE,"
        " medium INTEGER NOT NULL, models TEXT NOT NULL, taken INTEGER NOT NULL, problem TEXT)",
        "CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE,"
        " content INTEGER NOT NULL REFERENCES contents, stamp TEXT NOT NULL, sidecars TEXT NOT NULL,"
        " device TEXT NOT NULL, presence INTEGER NOT NULL)",
        "CREATE INDEX files_by_content ON files (content)",
        "CREATE TABLE covers (content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,"
        " data BLOB NOT NULL)",
        "CREATE TABLE appearances (id INTEGER PRIMARY KEY AUTOINCREMENT,"
        " content INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE, kind TEXT NOT NULL, page INTEGER)",
        "CREATE INDEX appearances_by_content ON appearances (content)",
        f"CREATE TABLE places ({_OF_APPEARANCE}, data TEXT NOT NULL)",
        f"CREATE TABLE embeddings ({_OF_APPEARANCE}, data BLOB NOT NULL)",
        f"CREATE TABLE thumbnails ({_OF_APPEARANCE}, data BLOB NOT NULL)",
        f"CREATE TABLE tags ({_OF_APPEARANCE}, name TEXT NOT NULL)",
        "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL,"
        " name TEXT NOT NULL, samples TEXT NOT NULL)",
        "CREATE TABLE decisions (appearance INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE,"
        " ruling INTEGER NOT NULL, person INTEGER REFERENCES people ON DELETE CASCADE, part INTEGER)",
        "CREATE INDEX decisions_by_appearance ON decisions (appearance)",
        "CREATE INDEX decisions_by_person ON decisions (person)",
        "CREATE TABLE caches (name TEXT PRIMARY KEY, made_with TEXT NOT NULL, data BLOB NOT NULL)",
    ),
)

_following = RLock()  # Only the removal may erase a person's decisions, or its undo would lack them.


class _Member(NamedTuple):
    name: str
    samples: list[str]  # their origins, which outlast a merge, an export and an import


def library_path(gallery: Path) -> Path:
    return Path(f"{os.path.realpath(gallery)}.library")


@contextmanager
def changing(gallery: Path) -> Iterator[Connection]:
    """A transaction on the gallery's library that raises its revision."""
    with transaction(library_path(gallery), LIBRARY, write=True) as db:
        yield db
        if db.total_changes:
            db.execute("UPDATE revision SET number = number + 1")


def follow(gallery: Path) -> dict[int, int]:
    """The gallery's id of each of the library's people. Those who have left the gallery are erased."""
    with _following, changing(gallery) as db:
        return _follow(db, gallery, [])


def key_of(db: Connection, gallery: Path, person: int) -> int:
    """The library's id for someone in the gallery."""
    if not (member := _members(gallery).get(person)):
        raise UserError("That person has been removed in the meantime. Look at the list of people again.")
    same = "SELECT id FROM people WHERE person = ? AND name = ?"
    if not db.execute(same, (person, member.name)).fetchone():
        db.execute(
            "INSERT INTO people VALUES (NULL, ?, ?, ?)", (person, member.name, json.dumps(member.samples))
        )
    return db.execute(same, (person, member.name)).fetchone()[0]


def removing(gallery: Path, remove: Callable[[], Callable[[], object]]) -> Callable[[], object]:
    """Remove from the gallery, and erase from the library whoever went with that. Returns the undo."""
    with _following:
        try:
            check(library_path(gallery), LIBRARY)
            follow(gallery)
        except UserError:  # There is none, or it is refused. Then its next use erases them.
            return remove()
        before, undo, erased = _members(gallery), remove(), []  # type: ignore[var-annotated]
        with suppress(UserError), changing(gallery) as db:
            _follow(db, gallery, erased)
            for person in before.keys() - _members(gallery).keys():
                _erase(db, "tags", "name", before[person].name, erased)
                db.execute("DELETE FROM caches WHERE name LIKE 'names%'")

    def restore() -> None:
        with _following:
            undo()
            # The gallery has them back, and a second try would fail. An appearance may have gone since.
            with suppress(UserError), changing(gallery) as db:
                for table, row in reversed(erased):
                    there = (
                        table == "people"
                        or db.execute("SELECT 1 FROM appearances WHERE id = ?", row[:1]).fetchone()
                    )
                    if there:
                        db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    return restore


def _follow(db: Connection, gallery: Path, erased: list[tuple[str, tuple]]) -> dict[int, int]:
    rows = db.execute("SELECT id, person, name, samples FROM people").fetchall()
    members, owners, found = _members(gallery) if rows else {}, defaultdict(list), {}
    for person, member in members.items():
        for sample in member.samples:
            owners[sample].append(person)
    for key, person, name, kept in rows:
        samples = json.loads(kept)
        shared = Counter(owner for sample in samples for owner in owners[sample])
        # An id alone proves nothing, as the gallery's file may have been replaced by another.
        if not (person in members and (shared[person] or members[person].name == name)):
            person = next((heir for heir, count in shared.most_common(1) if 2 * count > len(samples)), 0)
        if not person:
            _erase(db, "tags", "name", name, erased)
            _erase(db, "decisions", "person", key, erased)
            _erase(db, "people", "id", key, erased)
            continue
        found[key], member = person, members[person]
        if member != (name, samples):  # The id stays, so that undoing a merge gives the decisions back.
            update = "UPDATE people SET name = ?, samples = ? WHERE id = ?"
            db.execute(update, (member.name, json.dumps(member.samples), key))
    return found


def _members(gallery: Path) -> dict[int, _Member]:
    select = """SELECT person, name, json_group_array(kind || origin) FROM samples
        JOIN people ON people.id = person GROUP BY person"""
    with transaction(gallery) as db:
        return {
            person: _Member(name, sorted(json.loads(samples))) for person, name, samples in db.execute(select)
        }


def _erase(db: Connection, table: str, column: str, value: object, erased: list[tuple[str, tuple]]) -> None:
    erased += [(table, row) for row in db.execute(f"SELECT * FROM {table} WHERE {column} = ?", (value,))]
    db.execute(f"DELETE FROM {table} WHERE {column} = ?", (value,))
