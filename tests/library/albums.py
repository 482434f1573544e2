"""Folders for a library, and what it holds."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from identity_app.library import Standing
from identity_app.media.photos import read_photo
from tests.files import photo, save_photo


def put(folder, name, source):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copyfile(source, folder / name))


def side_by_side(path, *photos):
    return save_photo(path, np.hstack([read_photo(each) for each in photos]), quality=95)


def could_be(identity, path, colour="Amber"):
    """A member's face, blended with a stranger's until it is likelier than not theirs, but not named."""
    member, stranger = (
        identity.scan(photo(each, 4)).appearances[0].samples[0] for each in (colour, "Violet")
    )
    low, high = 0, 1
    for _ in range(30):
        share = (low + high) / 2
        [answer] = identity.identify(
            save_photo(path, (share * member + (1 - share) * stranger).astype(np.uint8))
        )
        if answer.could_be and 0.6 < answer.probability < 0.88:
            return path
        low, high = (low, share) if answer.probability > 0.75 else (share, high)
    raise AssertionError("No blend is unsure.")


def found(library, *names, **filters):
    return sorted(Path(each.path).name for each in library.find(*names, **filters))


def ids_in(library, *paths):
    return [each.id for path in paths for each in library.occurrences_in(path)]


def names_in(library, path):
    """From left to right."""
    faces = sorted(library.occurrences_in(path), key=lambda each: each.place.box or ())
    return [each.name if each.standing >= Standing.NAMED else None for each in faces]


def rows(library, table):
    with closing(sqlite3.connect(library.path)) as db:
        return db.execute(f"SELECT * FROM {table}").fetchall()
