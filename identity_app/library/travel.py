"""Writing the library's names beside its photos."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from identity_app.errors import UserError
from identity_app.library.census import Census
from identity_app.library.places import located
from identity_app.library.records import Medium, Reach, Standing
from identity_app.library.sidecars import Beside, is_unchanged, write_names
from identity_app.library.tables import AMONG, Tables, listed
from identity_app.progress import Progress, track


@dataclass
class SidecarReport:
    """What came of writing the names.

    Attributes
    ----------
    written : int
        The sidecars that were made or changed.
    problems : list of (str, str)
        Each photo whose names could not be written, and why.
    """

    written: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)


def write_sidecars(tables: Tables, census: Census, progress: Progress) -> SidecarReport:
    files, seen, faces = census.files, census.appearances, defaultdict(list)
    seen = seen[(seen.standing >= Standing.NAMED) & (seen.page == 0)]
    places = located(tables, seen.id)
    for id, content, person in zip(
        seen.id.tolist(), seen.content.tolist(), seen.person.tolist(), strict=True
    ):
        if id in places:
            faces[content].append((census.names[person], places[id].place))
    photos = files.id[(files.medium == Medium.PHOTO) & (files.presence == Reach.HERE) & files.current]
    rows = tables.query(
        f"SELECT path, content, stamp, sidecars FROM files WHERE id {AMONG} ORDER BY path", listed(photos)
    )
    report, beside, stamps = SidecarReport(), cache(Beside), []
    try:
        # A photo that has a sidecar and no names may have had some, which are then taken out.
        for key, content, stamp, sidecars in track(
            [row for row in rows if row[1] in faces or row[3]], "Writing names", progress
        ):
            path = os.fsdecode(key)
            folder, name = os.path.split(path)
            near = beside(folder)
            before, sidecar = near.stamp(name), near.to_write(name)
            try:
                if not is_unchanged(path, stamp):
                    raise UserError("The photo has changed or gone since it was read. Scan again.")
                if not write_names(path, sidecar, faces[content]):
                    continue
            except UserError as error:
                report.problems.append((path, str(error)))
                continue
            report.written += 1
            near.note(sidecar)
            if before == sidecars:  # Then the next scan has no need to read back our own names.
                stamps.append((near.stamp(name), key))
    finally:
        with tables.changing() as db:
            db.executemany("UPDATE files SET sidecars = ? WHERE path = ?", stamps)
    return report
