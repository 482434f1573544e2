"""Reading and changing a gallery. A person exists as long as they have a sample."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from identity_app.errors import UserError
from identity_app.gallery.database import check, create_or_check, transaction
from identity_app.gallery.library_file import removing
from identity_app.gallery.records import Kind, NewSample, Person, StoredSample, clean_name
from identity_app.outputs import Output
from identity_app.paths import home
from identity_app.progress import Progress, silent, track

Undo = Callable[[], object]
"""Takes one change back. Removed samples are erased from the file at once, and kept only in this closure."""

_PEOPLE = """SELECT id, name,
    (SELECT count(*) FROM samples WHERE person = people.id AND kind = 'face'),
    (SELECT count(*) FROM samples WHERE person = people.id AND kind = 'voice') FROM people"""
_WHOLE_SAMPLES = """SELECT samples.id, person, name, kind, origin, source, added, data
    FROM samples JOIN people ON people.id = person JOIN contents ON sample = samples.id"""
# As it is spelt, or else cleaned: an older version let more into a name.
_CALLED = "WHERE name IN (?1, ?2) ORDER BY name = ?1 DESC"
_AMONG = "IN (SELECT value FROM json_each(?))"


def _is_unchanged_export(path: Path) -> bool:
    """Once anyone has changed an export, it is a gallery in its own right."""
    with suppress(UserError):
        check(path)
        return Gallery(path).revision() == 0
    return False


EXPORT = Output("an export that nobody has changed since", _is_unchanged_export)


def default_path() -> Path:
    return home() / "gallery.db"


class Gallery:
    """People and their samples in one file. Any thread may use it.

    Parameters
    ----------
    path : path-like, optional
        The file to open or create. By default, the user's own gallery.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path) if path else default_path()
        create_or_check(self.path)

    def revision(self) -> int:
        """A number that changes whenever any program changes people or samples."""
        return self._query("SELECT number FROM revision")[0][0]

    def people(self) -> list[Person]:
        return sorted(map(Person._make, self._query(_PEOPLE)), key=lambda person: person.name.casefold())

    def find(self, name: str) -> Person | None:
        """Look a person up by name.

        Parameters
        ----------
        name : str

        Returns
        -------
        Person or None
            Their `id`, `name`, and numbers of `faces` and `voices`. None if nobody has that name.
        """
        return next(map(Person._make, self._query(f"{_PEOPLE} {_CALLED}", name, clean_name(name))), None)

    def person(self, name: str) -> Person:
        """Like `find`, but raise `UserError` if nobody has that name.

        Parameters
        ----------
        name : str

        Returns
        -------
        Person
        """
        if person := self.find(name):
            return person
        raise UserError(f"Nobody in the gallery is called {name!r}. Check the name in the list of people.")

    def names(self, people: Iterable[int]) -> dict[int, str]:
        return dict(self._query(f"SELECT id, name FROM people WHERE id {_AMONG}", _ids(people)))

    def samples(self, person: int | None = None) -> list[StoredSample]:
        """The samples of one person or of all, oldest first."""
        select = "SELECT id, person, kind, source, added FROM samples"
        rows = self._query(select) if person is None else self._query(f"{select} WHERE person = ?", person)
        return sorted(map(StoredSample._make, rows))

    def data(self, samples: Iterable[int]) -> dict[int, bytes]:
        """The JPEG or FLAC of those samples that still exist."""
        return dict(self._query(f"SELECT sample, data FROM contents WHERE sample {_AMONG}", _ids(samples)))

    def portrait(self, person: int) -> bytes | None:
        """The JPEG of the person's first face."""
        first = "SELECT min(id) FROM samples WHERE person = ? AND kind = 'face'"
        rows = self._query(f"SELECT data FROM contents WHERE sample = ({first})", person)
        return rows[0][0] if rows else None

    def vectors(
        self, kind: Kind, model: str, person: int | None = None
    ) -> list[tuple[int, int, bytes | None]]:
        """(sample, person, the cached vector or None) for each sample of this kind."""
        select = """SELECT id, person, data FROM samples
            LEFT JOIN vectors ON sample = id AND model = ? WHERE kind = ?"""
        if person is None:
            return self._query(select, model, kind)
        return self._query(f"{select} AND person = ?", model, kind, person)

    def cache(self, model: str, vectors: Mapping[int, bytes]) -> None:
        with transaction(self.path, write=True) as db:
            db.executemany(
                "INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM samples WHERE id = ?",
                ((model, vector, sample) for sample, vector in vectors.items()),
            )

    def add(self, samples: Iterable[tuple[str, NewSample]]) -> list[int | None]:
        """Add each sample under its name, all or none. Returns its id, or None if it was there already."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._changing() as db:
            return [_add(db, name, sample, now) for name, sample in samples]

    def rename(self, person: int, name: str) -> Undo:
        name = clean_name(name)
        with self._changing() as db:
            before = _name_of(db, person)
            if db.execute("SELECT 1 FROM people WHERE name = ? AND id != ?", (name, person)).fetchone():
                raise UserError(f"Someone is called {name!r} already. Choose another name, or merge the two.")
            db.execute("UPDATE people SET name = ? WHERE id = ?", (name, person))
        return lambda: self.rename(person, before)

    def merge(self, people: Sequence[int], into: int) -> Undo:
        with self._changing() as db:
            return self._move(db, _samples_of(db, people), _name_of(db, into))

    def move_samples(self, samples: Sequence[int], name: str) -> Undo:
        """Give the samples to the person of that name, who may be new."""
        with self._changing() as db:
            return self._move(db, samples, name)

    def remove(self, people: Sequence[int]) -> Undo:
        """Erase people and all their samples from the file, and what was decided about them from its library.

        Parameters
        ----------
        people : sequence of int
            Their ids.

        Returns
        -------
        callable
            Puts them back, when called without arguments.
        """
        return self._erase(lambda db: _samples_of(db, people))

    def remove_samples(self, samples: Sequence[int]) -> Undo:
        return self._erase(lambda _: samples)

    def withdraw(self, sample: int) -> list[NewSample]:
        """Remove a sample, and give it as `add` would take it again."""
        with self._changing() as db:
            rows = db.execute(f"{_WHOLE_SAMPLES} WHERE samples.id = ?", (sample,)).fetchall()
            self._remove(db, [sample])
        return [NewSample(kind, data, origin, source) for *_, kind, origin, source, _, data in rows]

    def export_to(self, path: str | os.PathLike[str], progress: Progress = silent) -> int:
        """Write everyone to a new gallery file, without the cached vectors. Returns the samples written."""
        with EXPORT.writing(path, [self.path]) as partial:
            written = len(Gallery(partial).import_from(self.path, progress))
            with transaction(partial, write=True) as db:
                db.execute("UPDATE revision SET number = 0")
            return written

    def import_from(
        self,
        path: str | os.PathLike[str],
        progress: Progress = silent,
        renamed: Mapping[int, str] | None = None,
    ) -> list[int]:
        """Add another gallery's people, all or none, joining those of one name. Returns the new samples' ids.

        `renamed` gives other names to some of them, by their ids there.
        """
        check(Path(path))
        if Path(path).samefile(self.path):
            return []
        with transaction(Path(path)) as other, self._changing() as db:
            total = other.execute("SELECT count(*) FROM samples").fetchone()[0]
            rows = track(
                other.execute(f"{_WHOLE_SAMPLES} ORDER BY samples.id"), "Copying samples", progress, total
            )
            ids = (
                _add(db, (renamed or {}).get(person, str(name)), NewSample(kind, data, origin, source), added)
                for _, person, name, kind, origin, source, added, data in rows
            )
            return list(filter(None, ids))

    def _query(self, sql: str, *values: object) -> list:
        with transaction(self.path) as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        with transaction(self.path, write=True) as db:
            yield db
            if db.total_changes:
                db.execute("UPDATE revision SET number = number + 1")

    def _move(self, db: Connection, samples: Sequence[int], name: str) -> Undo:
        select = f"""SELECT samples.id, person, name FROM samples
            JOIN people ON people.id = person WHERE samples.id {_AMONG}"""
        before = db.execute(select, (_ids(samples),)).fetchall()
        owner = _person_called(db, name)
        db.execute(f"UPDATE samples SET person = ? WHERE id {_AMONG}", (owner, _ids(samples)))
        _drop_if_empty(db, [owner, *(person for _, person, _ in before)])

        def undo() -> None:
            with self._changing() as db:
                owners = [(_revive(db, person, name), sample) for sample, person, name in before]
                db.executemany("UPDATE samples SET person = ? WHERE id = ?", owners)
                _drop_if_empty(db, [owner, *(person for person, _ in owners)])

        return undo

    def _erase(self, samples: Callable[[Connection], Sequence[int]]) -> Undo:
        def remove() -> Undo:
            with self._changing() as db:
                return self._remove(db, samples(db))

        return removing(self.path, remove)

    def _remove(self, db: Connection, samples: Sequence[int]) -> Undo:
        before = db.execute(f"{_WHOLE_SAMPLES} WHERE samples.id {_AMONG}", (_ids(samples),)).fetchall()
        db.execute(f"DELETE FROM samples WHERE id {_AMONG}", (_ids(samples),))
        _drop_if_empty(db, [person for _, person, *_ in before])

        def undo() -> None:
            with self._changing() as db:
                for sample, person, name, kind, origin, source, added, data in before:
                    _insert(
                        db, _revive(db, person, name), NewSample(kind, data, origin, source), added, sample
                    )

        return undo


def _ids(ids: Iterable[int]) -> str:
    return json.dumps([int(each) for each in ids])


def _name_of(db: Connection, person: int) -> str:
    if row := db.execute("SELECT name FROM people WHERE id = ?", (person,)).fetchone():
        return row[0]
    raise UserError("That person has been removed in the meantime. Look at the list of people again.")


def _samples_of(db: Connection, people: Sequence[int]) -> list[int]:
    return [
        sample for (sample,) in db.execute(f"SELECT id FROM samples WHERE person {_AMONG}", (_ids(people),))
    ]


def _person_called(db: Connection, name: str) -> int:
    name = clean_name(name)
    select = "SELECT id FROM people WHERE name = ?"
    if not db.execute(select, (name,)).fetchone():  # INSERT OR IGNORE would use up an id each time.
        db.execute("INSERT INTO people (name) VALUES (?)", (name,))
    return db.execute(select, (name,)).fetchone()[0]


def _revive(db: Connection, person: int, name: str) -> int:
    """Restore a person under their old id, as "Name (2)" if someone else has taken the name since."""
    number = 1
    while not db.execute("SELECT 1 FROM people WHERE id = ?", (person,)).fetchone():
        db.execute(
            "INSERT OR IGNORE INTO people VALUES (?, ?)",
            (person, f"{name} ({number})" if number > 1 else name),
        )
        number += 1
    return person


def _drop_if_empty(db: Connection, people: Iterable[int]) -> None:
    empty = "NOT EXISTS (SELECT 1 FROM samples WHERE person = people.id)"
    db.execute(f"DELETE FROM people WHERE id {_AMONG} AND {empty}", (_ids(people),))


def _add(db: Connection, name: str, sample: NewSample, added: str) -> int | None:
    person = _person_called(db, name)
    there = "SELECT 1 FROM samples WHERE person = ? AND kind = ? AND origin = ?"
    if db.execute(there, (person, sample.kind, sample.origin)).fetchone():
        return None
    return _insert(db, person, sample, added)


def _insert(db: Connection, person: int, sample: NewSample, added: str, id: int | None = None) -> int | None:
    row = id, person, sample.kind, sample.origin, sample.source, added
    id = db.execute("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
    db.execute("INSERT INTO contents VALUES (?, ?)", (id, sample.data))
    db.executemany(
        "INSERT INTO vectors VALUES (?, ?, ?)", ((id, *cached) for cached in sample.vectors.items())
    )
    return id
