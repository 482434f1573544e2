"""What the user decides about appearances. Each decision can be taken back."""

from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np

from identity_app.gallery import Undo
from identity_app.gallery.library_file import follow, key_of
from identity_app.library.records import Ruling
from identity_app.library.saving import blank
from identity_app.library.tables import AMONG, Tables, listed


def decide(
    tables: Tables, appearances: Sequence[int] | np.ndarray, ruling: Ruling, person: int | None = None
) -> Undo:
    """It replaces what it contradicts. That an appearance is not someone else stays true."""
    ids, person_of = listed(appearances), follow(tables.gallery)
    theirs = listed(key for key, whose in person_of.items() if whose == person)
    others = f"ruling != {Ruling.IS_NOT}" if ruling != Ruling.IS_NOT else "0"
    with tables.changing() as db:
        before = db.execute(f"SELECT * FROM decisions WHERE appearance {AMONG}", (ids,)).fetchall()
        db.execute(
            f"DELETE FROM decisions WHERE appearance {AMONG} AND (person {AMONG} OR {others})", (ids, theirs)
        )
        key = None if person is None else key_of(db, tables.gallery, person)
        part = _new_part(db) if ruling == Ruling.APART else None
        db.execute(
            f"INSERT INTO decisions SELECT id, ?, ?, ? FROM appearances WHERE id {AMONG}",
            (ruling, key, part, ids),
        )
        # Another program's name has done its work, and would outlast a renaming and then a removal.
        tags = (
            db.execute(f"SELECT * FROM tags WHERE appearance {AMONG}", (ids,)).fetchall()
            if ruling == Ruling.IS
            else []
        )
        db.executemany("DELETE FROM tags WHERE appearance = ? AND name = ?", tags)
        if ruling == Ruling.ERASED:
            blank(db, list(map(int, appearances)))
            db.execute("DELETE FROM caches")

    def undo() -> None:
        with tables.changing() as db:
            db.execute(
                f"DELETE FROM decisions WHERE appearance {AMONG} AND ruling != {Ruling.ERASED}", (ids,)
            )
            db.executemany(
                """INSERT INTO decisions SELECT ?1, ?2, ?3, ?4 FROM appearances
                WHERE id = ?1 AND (?3 IS NULL OR ?3 IN (SELECT id FROM people))""",
                before,
            )
            db.executemany("INSERT OR IGNORE INTO tags SELECT id, ?2 FROM appearances WHERE id = ?1", tags)

    return undo


def _new_part(db: Connection) -> int:
    return db.execute("SELECT ifnull(max(part), 0) + 1 FROM decisions").fetchone()[0]
