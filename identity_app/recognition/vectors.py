"""One vector for each file, in the form that `compare` and other programs read."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.media.files import AnyPath
from identity_app.outputs import Output, marked
from identity_app.scanning.appearance import Appearance, Reading

# An .npz is a zip, which lists its members at its end.
VECTORS = Output("a file of vectors", marked(rb"PK.*vectors\.npy.*labels\.npy.*ids\.npy.*sessions\.npy"))


@dataclass(frozen=True, eq=False)
class FileVectors:
    """What `Identity.embed` gives. As an array, it is its `vectors`.

    Attributes
    ----------
    kind : {"face", "voice"}
    vectors : ndarray of shape (files, features)
    files : list of str
        The source of each vector.
    skipped : list of (str, str)
        Each source that gave none, and why.
    """

    kind: Kind
    vectors: np.ndarray
    files: list[str]
    skipped: list[tuple[str, str]]

    def __len__(self) -> int:
        return len(self.files)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.vectors, dtype, copy=copy)

    def save(self, path: AnyPath, labels: Iterable[str] | None = None) -> None:
        """Write an .npz with the arrays `vectors`, `labels`, `ids` and `sessions`.

        Parameters
        ----------
        path : path
        labels : iterable of str, optional
            Whose each vector is. By default, the files' folders say: below the folder that holds them all,
            the first is the person and the second the recording session.
        """
        # Not resolved: a link belongs to the folder that it lies in.
        places = [Path(os.path.normpath(Path(file).absolute())) for file in self.files]
        root = Path(os.path.commonpath([place.parent for place in places]))
        ids = [place.relative_to(root) for place in places]
        people = [each.parts[0] if each.parent.name else root.name for each in ids]
        people = people if labels is None else list(labels)
        if len(people) != len(self):
            raise UserError(f"There are {len(self)} vectors but {len(people)} labels. Give one label each.")
        with VECTORS.writing(path, self.files) as partial, partial.open("wb") as file:
            np.savez(
                file,
                vectors=self.vectors,
                labels=np.array(people, str),
                ids=[each.as_posix() for each in ids],
                sessions=["".join(each.parts[1:-1][:1]) for each in ids],
            )


def vectors_of(readings: Iterable[Reading[Appearance]], kind: Kind | None = None) -> FileVectors:
    """Of each file's largest face, or of the voice that speaks longest. The first file sets the `kind`."""
    vectors, files, skipped = [], [], []
    for reading in readings:
        if reading.appearances:
            kind = kind or reading.appearances[0].kind
        if kind and (found := reading.of(kind)):
            subject = max(found, key=lambda each: (each.seconds, each.side))
            vectors.append(subject.embeddings.vectors.mean(0))
            files.append(reading.file)
        else:
            other = f"It has no {kind}. Faces and voices are embedded apart: choose the kind."
            skipped.append((reading.file, reading.problem or other))
    if not (kind and vectors):
        why = "{}: {}".format(*skipped[0]) if skipped else "Give a photo or a recording."
        raise UserError(f"There is nothing to embed. {why}")
    return FileVectors(kind, np.array(vectors), files, skipped)
