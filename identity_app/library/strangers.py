"""The people in the library who have no name yet."""

from typing import NamedTuple

import numpy as np

from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.library.census import TIMED, Appearances, Census, pair
from identity_app.library.grouping import regrouped
from identity_app.library.records import Standing
from identity_app.library.scoring import embeddings_of
from identity_app.library.tables import Tables
from identity_app.progress import Progress
from identity_app.recognition.clustering import merging_threshold
from identity_app.recognition.identity import Identity

GROUPED = np.dtype([("id", "<i8"), ("group", "<i8")])


class Stranger(NamedTuple):
    """The faces or the voices of someone who has no name yet.

    Attributes
    ----------
    kind : {"face", "voice"}
    appearances : ndarray of int
        Their ids.
    tag : str
        What another program calls them, if any does.
    """

    kind: Kind
    appearances: np.ndarray
    tag: str = ""


def tagged(tables: Tables, census: Census) -> list[Stranger]:
    """The faces that other programs have named, unless they have that name here or the user has ruled."""
    seen, person_called = census.appearances, {name: person for person, name in census.names.items()}
    found = []
    for name, ids in tables.query("SELECT name, group_concat(appearance) FROM tags GROUP BY name"):
        some, person = (
            seen[seen.rows_of(np.sort(np.fromstring(ids, int, sep=",")))],
            person_called.get(name, 0),
        )
        settled = np.isin(some.standing, (Standing.DISMISSED, Standing.CONFIRMED)) | (some.part > 0)
        settled |= (some.standing == Standing.NAMED) & (some.person == person)
        settled |= np.isin(pair(some.id, person), census.rejected)
        if not settled.all():
            found.append(Stranger("face", some.id[~settled], name))
    return sorted(found, key=lambda each: -len(each.appearances))


def strangers(tables: Tables, identity: Identity, census: Census, progress: Progress) -> list[Stranger]:
    """Those that other programs have named, and then the others, each largest first."""
    offered, seen, found = tagged(tables, census), census.appearances, []
    unnamed = seen.comparable & (seen.standing < Standing.NAMED)
    unnamed &= ~np.isin(seen.id, np.concatenate([[0], *(each.appearances for each in offered)]))
    for number, kind in enumerate(KINDS):
        if len(some := seen[unnamed & (seen.kind == number)]):
            groups = _reviewed(some, _groups(tables, identity, kind, some.id, progress))
            left = some.standing != Standing.DISMISSED
            # Someone who was dismissed stays so when more photos of them turn up, unless those are most.
            left &= (np.bincount(groups, ~left) < np.bincount(groups) / 2)[groups]
            # One who just could be a member is more likely the stranger whose group they fall into.
            left &= (np.bincount(groups, some.standing == Standing.STRANGER) > 0)[groups]
            order = np.argsort(groups[left], kind="stable")
            parts = np.split(some.id[left][order], np.flatnonzero(np.diff(groups[left][order])) + 1)
            found += [Stranger(kind, part) for part in parts if len(part)]
    return offered + sorted(found, key=lambda each: (-len(each.appearances), each.appearances[0]))


def _groups(
    tables: Tables, identity: Identity, kind: Kind, ids: np.ndarray, progress: Progress
) -> np.ndarray:
    """For each, the id of one in its group. Those that were grouped before stay together."""
    recogniser, strictness = identity.recogniser(kind), identity.settings.strangers_per_hundred
    name, made_with = f"groups by {kind}", f"{recogniser.fingerprint} {strictness}"
    before, groups = tables.cached(name, made_with, GROUPED), ids.copy()
    old = np.isin(ids, before["id"])
    groups[old] = before["group"][np.searchsorted(before["id"], ids[old])]
    if old.all():
        return groups
    # A group's number may be the id of someone who has left it, and has now come back alone.
    _, first, place = np.unique(np.where(old, groups, -ids), return_index=True, return_inverse=True)
    groups = ids[first][place]
    found, embeddings, owners = embeddings_of(tables, recogniser, ids)
    rows = np.searchsorted(ids, found)[owners]
    threshold = merging_threshold(recogniser, strictness, len(ids))
    merged = regrouped(recogniser, embeddings, groups[rows], ~old[rows], threshold, progress)
    groups[rows] = ids[rows][np.unique(merged, return_index=True)[1]][merged]
    tables.cache(name, made_with, np.rec.fromarrays([ids, groups], dtype=GROUPED))
    return groups


def _reviewed(some: Appearances, groups: np.ndarray) -> np.ndarray:
    """Numbered from 0, after the user's splits. Two faces of one photo both leave their group."""
    groups = np.unique(np.where(some.part > 0, -some.part, groups), return_inverse=True)[1]
    photos = np.unique(pair(some.content, some.page + 1), return_inverse=True)[1]
    _, place, counts = np.unique(pair(photos, groups), return_inverse=True, return_counts=True)
    twice = (counts[place] > 1) & (some.page != TIMED)
    groups[twice] = groups.max() + 1 + np.arange(twice.sum())
    return groups
