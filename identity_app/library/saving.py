"""Storing what was read, so that the user's decisions stay with the faces and voices that they are about."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from identity_app.gallery import Kind
from identity_app.library.places import matched, place_from, stored_place
from identity_app.library.reading import Examined, Scanned
from identity_app.library.records import Reach, Ruling
from identity_app.library.sidecars import tags_of
from identity_app.library.survey import ModelsFor
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.settings import STRICTEST
from identity_app.scanning.appearance import Appearance, Detection

_DECIDED = "EXISTS (SELECT 1 FROM decisions WHERE appearance = appearances.id)"


@dataclass(frozen=True)
class Saver:
    db: Connection
    models_for: ModelsFor
    recogniser_of: Callable[[Kind], Recogniser]

    def save(self, found: Examined) -> None:
        db, due = self.db, found.due
        there = db.execute("SELECT id, models FROM contents WHERE digest = ?", (found.digest,)).fetchone()
        content, models = there or (None, None)
        if found.scanned and models != self.models_for(found.scanned.medium):
            content = self._store(found, found.scanned, content)
        if content is None:  # Another program has forgotten it in the meantime.
            return
        db.execute(
            """INSERT INTO files VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (path)
            DO UPDATE SET content = ?2, stamp = ?3, sidecars = ?4, device = ?5, presence = ?6""",
            (os.fsencode(due.path), content, due.stamp, due.sidecars, due.device, Reach.HERE),
        )
        # A copy that has no sidecar says nothing against the names beside the original.
        if found.photo and (found.regions or due.known):
            ids, places = self._places(content)
            db.executemany("DELETE FROM tags WHERE appearance = ?", zip(ids))
            tags = tags_of(places, found.regions, found.photo)
            named = [(ids[face], name) for face, name in tags.items() if not self._is_erased(ids[face])]
            db.executemany("INSERT INTO tags VALUES (?, ?)", named)

    def _store(self, found: Examined, scanned: Scanned, content: int | None) -> int:
        db, known, again = self.db, found.due.known, content is not None
        db.execute(
            """INSERT INTO contents VALUES (NULL, ?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (digest) DO UPDATE SET medium = ?2, models = ?3, problem = ?5""",
            (found.digest, scanned.medium, self.models_for(scanned.medium), scanned.taken, scanned.problem),
        )
        [content] = db.execute("SELECT id FROM contents WHERE digest = ?", (found.digest,)).fetchone()
        assert content
        # What this file held before: by other recognisers, or before it was edited.
        old, places = self._places(content if again or not known else known.content)
        comparable = known and known.models == self.models_for(known.medium)
        new = [
            self._insert(content, *each) for each in zip(scanned.appearances, scanned.thumbnails, strict=True)
        ]
        for before, now in matched(places, scanned.appearances):
            pair = new[now], old[before]
            if again:
                db.execute("UPDATE decisions SET appearance = ? WHERE appearance = ?", pair)
                db.execute("UPDATE tags SET appearance = ? WHERE appearance = ?", pair)
            elif comparable and self._is_still(old[before], scanned.appearances[now]):
                copy = "INSERT INTO decisions SELECT ?, ruling, person, part FROM decisions"
                db.execute(f"{copy} WHERE appearance = ?", pair)
        if again:  # One that is not found again keeps its label. Its embedding means nothing any more.
            db.executemany(f"DELETE FROM appearances WHERE id = ? AND NOT {_DECIDED}", zip(old))
            db.executemany("DELETE FROM embeddings WHERE appearance = ?", zip(old))
        blank(db, list(filter(self._is_erased, new)) if old else [])
        return content

    def _insert(self, content: int, seen: Appearance, thumbnail: bytes | None) -> int:
        row = content, seen.kind, None if seen.spans else seen.page
        id = self.db.execute("INSERT INTO appearances VALUES (NULL, ?, ?, ?)", row).lastrowid
        parts = {
            "places": stored_place(seen),
            "embeddings": b"".join(seen.embeddings.packed()),
            "thumbnails": thumbnail,
        }
        for table, data in parts.items():
            if data:
                self.db.execute(f"INSERT INTO {table} VALUES (?, ?)", (id, data))
        assert id
        return id

    def _places(self, content: int) -> tuple[list[int], list[Detection]]:
        select = (
            "SELECT id, kind, page, data FROM appearances JOIN places ON appearance = id WHERE content = ?"
        )
        rows = self.db.execute(select, (content,)).fetchall()
        return [row[0] for row in rows], [place_from(*row[1:]) for row in rows]

    def _is_erased(self, appearance: int) -> bool:
        select = "SELECT 1 FROM decisions WHERE appearance = ? AND ruling = ?"
        return bool(self.db.execute(select, (appearance, Ruling.ERASED)).fetchone())

    def _is_still(self, before: int, seen: Appearance) -> bool:
        """An edited file may be another photo altogether, with someone else in the same place."""
        stored = self.db.execute("SELECT data FROM embeddings WHERE appearance = ?", (before,)).fetchone()
        if not stored:
            return self._is_erased(before)
        recogniser = self.recogniser_of(seen.kind)
        pair = map(recogniser.template, (recogniser.unpacked(stored), seen.embeddings))
        return recogniser.llr(*pair).item() >= recogniser.threshold(STRICTEST)


def blank(db: Connection, appearances: Sequence[int]) -> None:
    """Erase all that shows who they are. Their places stay."""
    for table in ("embeddings", "thumbnails", "tags"):
        db.executemany(f"DELETE FROM {table} WHERE appearance = ?", zip(appearances))
    covers = "DELETE FROM covers WHERE content = (SELECT content FROM appearances WHERE id = ?)"
    db.executemany(covers, zip(appearances))


def sweep(db: Connection) -> None:
    """Erase what was in the files that have gone. Only decisions wait, in case a file comes back."""
    is_gone = f"presence = {Reach.GONE}"
    gone, kept = (f"SELECT content FROM files WHERE {each}" for each in (is_gone, f"NOT {is_gone}"))
    db.execute(f"DELETE FROM files WHERE {is_gone} AND content IN ({kept})")
    db.execute(f"DELETE FROM appearances WHERE content IN ({gone}) AND NOT {_DECIDED}")
    db.execute(f"DELETE FROM files WHERE {is_gone} AND content NOT IN (SELECT content FROM appearances)")
    blank(db, [id for (id,) in db.execute(f"SELECT id FROM appearances WHERE content IN ({gone})")])
    db.execute(f"UPDATE contents SET models = '' WHERE id IN ({gone}) AND models != ''")
    drop_unused(db)


def drop_unused(db: Connection) -> None:
    db.execute("DELETE FROM contents WHERE id NOT IN (SELECT content FROM files)")
    db.execute("DELETE FROM people WHERE NOT EXISTS (SELECT 1 FROM decisions WHERE person = people.id)")
