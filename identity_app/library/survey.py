"""What has changed in the remembered folders, told without reading a file."""

import os
import stat
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from identity_app.library.records import Medium, Reach
from identity_app.library.sidecars import Beside, stamp_of
from identity_app.library.tables import Tables, below
from identity_app.media.files import walk
from identity_app.progress import Progress, track

ModelsFor = Callable[[Medium], str]
"""The fingerprints of the recognisers in use that such a file needs."""


class Known(NamedTuple):
    id: int
    content: int
    stamp: str
    sidecars: str
    device: str
    presence: int
    medium: Medium
    models: str
    digest: bytes


class Due(NamedTuple):
    """A file that is new, or has changed, or whose sidecars or recognisers have."""

    path: str
    stamp: str
    device: str
    beside: Beside
    sidecars: str
    known: Known | None


class Survey(NamedTuple):
    due: list[Due]
    presences: list[tuple[Reach, int]]  # those that have changed, each with its file's id
    problems: list[tuple[str, str]]


class Scope:
    """Which paths the library covers. The innermost remembered or forgotten folder decides."""

    def __init__(self, db: Connection) -> None:
        rows = db.execute("SELECT path, scanned FROM folders ORDER BY length(path) DESC")
        self._folders = [(os.fsdecode(below(path)[0]), scanned) for path, scanned in rows]
        self.roots = sorted(start for start, scanned in self._folders if scanned)

    def root_of(self, path: str) -> str | None:
        for start, scanned in self._folders:
            if path.startswith(start):
                return start if scanned else None
        return None


def survey(tables: Tables, models_for: ModelsFor, progress: Progress) -> Survey:
    select = """SELECT path, files.id, content, stamp, sidecars, device, presence, medium, models, digest
        FROM files JOIN contents ON contents.id = content"""
    with tables.reading() as db:  # Plain tuples, which the garbage collector passes over.
        scope, missing = Scope(db), {os.fsdecode(row[0]): row[1:] for row in db.execute(select)}
    found, beside, disks = Survey([], [], []), cache(Beside), set()
    ours = os.path.realpath(tables.gallery)
    for path in track(_paths(scope), "Looking for changes", progress):
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError:
            continue
        if stat.S_ISDIR(status.st_mode):
            found.problems.append((path, "Cannot open the folder. Check its permissions."))
        if not stat.S_ISREG(status.st_mode) or path.startswith(ours):
            continue
        (folder, name), stamp = os.path.split(path), stamp_of(status)
        sidecars = beside(folder).stamp(name)
        if known := Known._make(missing.pop(path)) if path in missing else None:
            disks.add(known.device)
            if known.presence != Reach.HERE and known.stamp == stamp:
                found.presences.append((Reach.HERE, known.id))
        same = known and (known.stamp, known.sidecars) == (stamp, sidecars)
        if not (known and same and known.models == models_for(known.medium)):
            found.due.append(Due(path, stamp, str(status.st_dev), beside(folder), sidecars, known))

    @cache
    def absence(folder: str, device: str) -> Reach:
        root = scope.root_of(os.path.join(folder, ""))  # noqa: PTH118
        gone = root and _in_reach(Path(root), Path(folder), device, device in disks)
        return Reach.GONE if gone else Reach.AWAY

    for path, row in missing.items():
        known = Known._make(row)
        presence = absence(os.path.dirname(path), known.device)  # noqa: PTH120
        if known.presence not in (presence, Reach.GONE):
            found.presences.append((presence, known.id))
    return found


def _paths(scope: Scope) -> Iterator[str]:
    for root in filter(os.path.isdir, scope.roots):
        for path in map(str, walk(Path(root))):
            if scope.root_of(os.path.join(path, "")) == root:  # noqa: PTH118
                yield path


def _in_reach(root: Path, folder: Path, device: str, disk_seen: bool) -> bool:
    """Whether a file would have been seen there. An unplugged disk leaves no folder, or an empty one."""
    nearest = next((each for each in (folder, *folder.parents) if os.path.isdir(each)), root)
    try:
        filled = any(not each.name.startswith(".") for each in root.iterdir())
        same_disk = disk_seen or str(nearest.stat().st_dev) == device
        return filled and same_disk and os.access(nearest, os.R_OK | os.X_OK)
    except OSError:
        return False
