"""Who is in which file at one moment: the rule's names, and over them the user's decisions."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

import numpy as np

from identity_app.gallery.library_file import follow
from identity_app.gallery.records import KINDS
from identity_app.library.places import place_from, shared_length
from identity_app.library.records import EPOCH, Medium, Reach, Ruling, Standing
from identity_app.library.scan import frozen, models_in_use
from identity_app.library.scoring import scored
from identity_app.library.tables import AMONG, Tables, columns, listed
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity
from identity_app.rows import Rows

LIKELIER_THAN_NOT = 0.5  # From here on a name is suggested.
TIMED = -1  # the page of an appearance in a recording or a video


@dataclass(frozen=True, eq=False)
class Files(Rows):
    """Newest first."""

    id: np.ndarray
    content: np.ndarray
    medium: np.ndarray
    taken: np.ndarray
    presence: np.ndarray
    current: np.ndarray  # whether it was read by the recognisers in use


@dataclass(frozen=True, eq=False)
class Appearances(Rows):
    """By ascending id."""

    id: np.ndarray
    content: np.ndarray
    kind: np.ndarray  # its place in `KINDS`
    page: np.ndarray
    comparable: np.ndarray  # whether it has embeddings by the recognisers in use
    standing: np.ndarray
    person: np.ndarray  # 0 for nobody
    probability: np.ndarray
    part: np.ndarray  # the same for those that were split off together; 0 for the others

    def rows_of(self, ids: Iterable[int] | np.ndarray) -> np.ndarray:
        """Of those that are there."""
        ids = np.asarray(ids, int)
        return np.searchsorted(self.id, ids[np.isin(ids, self.id)])


@dataclass(frozen=True, eq=False)
class Census:
    files: Files
    appearances: Appearances
    names: dict[int, str]
    rejected: np.ndarray  # a `pair` for each appearance and person that the user told apart

    @cached_property
    def named(self) -> tuple[np.ndarray, np.ndarray]:
        """Contents, ascending, and beside each someone who is in it."""
        seen = self.appearances
        sure = seen.standing >= Standing.NAMED
        return np.divmod(np.unique(pair(seen.content[sure], seen.person[sure])), _PEOPLE)

    @cached_property
    def counts(self) -> dict[int, int]:
        """In how many files each person is."""
        contents, people = self.named
        files = np.bincount(people, np.bincount(self.files.content)[contents]).astype(int)
        return {person: int(files[person]) for person in np.unique(people).tolist()}

    @cached_property
    def suggestions(self) -> dict[int, np.ndarray]:
        """For each person, the appearances that could be theirs, likeliest first."""
        some = self.appearances[self.appearances.standing == Standing.COULD_BE]
        some = some[np.lexsort((-some.probability, some.person))]
        people, starts = np.unique(some.person, return_index=True)
        return dict(zip(people.tolist(), np.split(some.id, starts[1:]), strict=False))

    @property
    def outdated(self) -> int:
        """The files within reach that the recognisers in use have not read."""
        return int((~self.files.current & (self.files.presence == Reach.HERE)).sum())

    def matching(
        self,
        people: Iterable[int] = (),
        media: Collection[Medium] = (),
        since: date | None = None,
        until: date | None = None,
    ) -> Files:
        """The files in which all of the people are; with none given, those in which anyone is."""
        files, (contents, owners) = self.files, self.named
        wanted = np.isin(files.content, self.appearances.content)
        for person in people:
            wanted &= np.isin(files.content, contents[owners == person])
        if media:
            wanted &= np.isin(files.medium, list(media))
        if since:
            wanted &= files.taken >= (datetime.combine(since, time.min) - EPOCH) // timedelta(seconds=1)
        if until:
            wanted &= files.taken <= (datetime.combine(until, time.max) - EPOCH) // timedelta(seconds=1)
        return files[wanted]

    def people_in(self, contents: np.ndarray) -> list[list[str]]:
        named, people = self.named
        bounds = zip(
            *(np.searchsorted(named, contents, side).tolist() for side in ("left", "right")), strict=True
        )
        return [
            sorted(map(self.names.__getitem__, people[start:end].tolist()), key=str.casefold)
            for start, end in bounds
        ]


_PEOPLE = 2**31  # more than any gallery has ids


def pair(things: np.ndarray, people: np.ndarray | int) -> np.ndarray:
    """One number for each thing and person."""
    return things * _PEOPLE + people


def take_census(tables: Tables, identity: Identity, progress: Progress) -> Census:
    identity = frozen(identity)
    person_of = follow(tables.gallery)
    files, seen, (decided, ruling, key, part) = _read(tables, identity)
    names = {person.id: person.name for person in identity.gallery.people()}
    keys, place = np.unique(key, return_inverse=True)
    about = np.array([person_of.get(each, 0) for each in keys.tolist()], int)[place]
    rejected, llr = pair(decided, about)[ruling == Ruling.IS_NOT], np.zeros(len(seen))

    def ruled(which: Ruling) -> tuple[np.ndarray, np.ndarray]:
        chosen = (ruling == which) & np.isin(decided, seen.id)
        return seen.rows_of(decided[chosen]), chosen

    seen.standing[ruled(Ruling.DISMISSED)[0]] = Standing.DISMISSED
    rows, chosen = ruled(Ruling.APART)
    seen.part[rows] = part[chosen]
    unnamed = seen.standing.copy()
    for number, kind in enumerate(KINDS):
        best = scored(tables, identity, kind, seen.id[seen.comparable & (seen.kind == number)], progress)
        best = best[
            (best["probability"] >= LIKELIER_THAN_NOT) & ~np.isin(pair(best["id"], best["person"]), rejected)
        ]
        best = best[best["named"] | ~np.isin(best["id"], decided[ruling == Ruling.DISMISSED])]
        rows = seen.rows_of(best["id"])
        seen.standing[rows] = np.where(best["named"], Standing.NAMED, Standing.COULD_BE)
        seen.person[rows], seen.probability[rows], llr[rows] = (
            best["person"],
            best["probability"],
            best["llr"],
        )
    rows, chosen = ruled(Ruling.IS)
    llr[rows[seen.person[rows] != about[chosen]]] = 0
    seen.standing[rows], seen.person[rows], seen.probability[rows] = Standing.CONFIRMED, about[chosen], 1
    # A face that the user has named is not put before them again, even if a better one has the name.
    unnamed[rows] = Standing.DISMISSED
    nameless = np.r_[_outshone(tables, seen, llr), np.flatnonzero(~np.isin(seen.person, list(names)))]
    seen.standing[nameless], seen.person[nameless], seen.probability[nameless] = unnamed[nameless], 0, 0
    return Census(files, seen, names, rejected)


def _read(tables: Tables, identity: Identity) -> tuple[Files, Appearances, list[np.ndarray]]:
    models_for = models_in_use(identity)
    media = [medium for (medium,) in tables.query("SELECT DISTINCT medium FROM contents WHERE medium")]
    in_use = [models_for(medium) if medium in media else "" for medium in Medium]
    with tables.reading() as db:
        file, content, presence = columns(
            db, ["id", "content", "presence"], f"files WHERE presence != {Reach.GONE}"
        )
        is_current = "models = CASE medium WHEN 1 THEN ? WHEN 2 THEN ? ELSE ? END"
        known, *facts = columns(db, ["id", "medium", "taken", is_current], "contents", *in_use[1:])
        ids, within, kind, page = columns(
            db, ["id", "content", "kind = 'voice'", f"ifnull(page, {TIMED})"], "appearances NOT INDEXED"
        )
        decisions = columns(db, ["appearance", "ruling", "ifnull(person, 0)", "ifnull(part, 0)"], "decisions")
    order = np.argsort(known)
    medium, taken, current = (each[order[np.searchsorted(known, content, sorter=order)]] for each in facts)
    files = Files(file, content, medium, taken, presence, current.astype(bool))
    # A copy that is out of reach is not shown beside one that is here: its folder may just have been moved.
    shown = (presence == Reach.HERE) | ~np.isin(content, content[presence == Reach.HERE])
    files = files[shown & (medium != Medium.UNREADABLE)]
    files = files[np.lexsort((files.id, -files.taken))]
    blanks = (np.zeros(len(ids), form) for form in (np.int8, int, np.float32, int))
    seen = Appearances(ids, within, kind, page, np.isin(within, files.content[files.current]), *blanks)
    erased = np.isin(ids, decisions[0][decisions[1] == Ruling.ERASED])
    return files, seen[np.isin(within, files.content) & ~erased], decisions


def _outshone(tables: Tables, seen: Appearances, llr: np.ndarray) -> np.ndarray:
    """The rows of the faces that are seen at once with a better one of the same person."""
    rows = np.flatnonzero((seen.person > 0) & (seen.kind == KINDS.index("face")))
    same = pair(seen.content[rows], seen.person[rows])
    _, place, counts = np.unique(same, return_inverse=True, return_counts=True)
    rows, same = rows[counts[place] > 1], same[counts[place] > 1]
    order = np.lexsort((-llr[rows], -seen.standing[rows], seen.page[rows], same))
    rows, same = rows[order], same[order]
    timed = seen.page[rows] == TIMED
    later = np.r_[False, (np.diff(same) == 0) & (np.diff(seen.page[rows]) == 0)][: len(rows)]
    losers = rows[later & ~timed].tolist()
    places = dict(
        tables.query(f"SELECT * FROM places WHERE appearance {AMONG}", listed(seen.id[rows[timed]]))
    )
    taken = defaultdict(list)  # type: ignore[var-annotated]
    for row, whose in zip(rows[timed].tolist(), same[timed].tolist(), strict=True):
        spans = place_from("face", None, places.get(seen.id[row], "{}")).spans
        if shared_length(taken[whose], spans):
            losers.append(row)
        else:
            taken[whose] += spans
    return np.array(losers, int)
