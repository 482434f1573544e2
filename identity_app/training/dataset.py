"""Labelled samples to train or compare on: a folder's files, a gallery's samples, or others' vectors."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery, Kind
from identity_app.media.files import AnyPath, LabelledFile, digest, labelled_files
from identity_app.media.photos import read_photo
from identity_app.media.tables import check_labels, read_table
from identity_app.media.vectors import read_labelled_vectors
from identity_app.models.samples import pack, unpack
from identity_app.parallel import parallel
from identity_app.progress import Progress, silent
from identity_app.training.subjects import read_sample

if TYPE_CHECKING:
    from identity_app.face.finders import Finder


@dataclass(frozen=True)
class Item:
    person: str
    session: str  # empty if it is not known
    name: str  # as trial lists and reports call it
    source: Path | int | None = None  # its file, or its id in the gallery
    collection: str = ""  # People of one collection may share a microphone.


@dataclass(frozen=True, eq=False)
class Dataset(Sequence[np.ndarray]):
    """People's files or vectors. Once `loaded`, it is a sequence of their samples."""

    kind: Kind
    title: str
    items: Sequence[Item]
    gallery: Gallery | None = None
    vectors: np.ndarray | None = None  # one row per item, if they were made elsewhere
    packed: Sequence[bytes] = ()  # Hours of speech or thousands of faces fit in memory only so.
    arguments: tuple[str, ...] = ()  # that name it on the command line

    @staticmethod
    def at(kind: Kind, path: AnyPath, utt2spk: AnyPath | None = None) -> "Dataset":
        """Open a folder with one subfolder per person, or a file of vectors.

        Parameters
        ----------
        kind : {"face", "voice"}
        path : path
            The folder; or an .npz, or Kaldi's ark or scp.
        utt2spk : path, optional
            Whose each vector is, if its file does not say. By default, `utt2spk` beside it.

        Returns
        -------
        Dataset
        """
        if os.path.isfile(path):
            read = read_labelled_vectors(Path(path), Path(utt2spk) if utt2spk else None)
            items = list(map(Item, read.labels, read.sessions, read.ids))
            arguments = (os.fspath(path), *(("--utt2spk", os.fspath(utt2spk)) if utt2spk else ()))
            return Dataset(kind, Path(path).name, items, vectors=read.vectors, arguments=arguments)
        return Dataset.of_files(kind, Path(path), labelled_files(path))

    @staticmethod
    def of_files(kind: Kind, folder: Path, files: Sequence[LabelledFile]) -> "Dataset":
        items = [
            Item(normalize("NFC", f.person), f.session, f.path.relative_to(folder).as_posix(), f.path)
            for f in files
        ]
        check_labels((item.person for item in items), folder)
        return Dataset(kind, folder.resolve().name, items, arguments=(str(folder),))

    @staticmethod
    def of_gallery(kind: Kind, gallery: Gallery) -> "Dataset":
        """What came from one file or one capture is one session."""
        samples = [sample for sample in gallery.samples() if sample.kind == kind]
        names = gallery.names({sample.person for sample in samples})
        items = [
            Item(names[each.person], f"{each.source} {each.added}", each.source, each.id)
            for each in samples
            if each.person in names
        ]
        return Dataset(kind, "the gallery", items, gallery, arguments=("--gallery", str(gallery.path)))

    @staticmethod
    def of_demo(kind: Kind) -> "Dataset":
        from identity_app.recognition.demo import PEOPLE

        files = [
            file for file in labelled_files(PEOPLE) if (read_photo(file.path) is not None) == (kind == "face")
        ]
        return replace(
            Dataset.of_files(kind, PEOPLE, files), title="the synthetic demo", arguments=("--demo",)
        )

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [unpack(self.kind, data) for data in self.packed[index]]
        return unpack(self.kind, self.packed[index])

    def only(self, rows: np.ndarray) -> "Dataset":
        vectors = None if self.vectors is None else self.vectors[rows]
        packed = [self.packed[row] for row in rows] if self.packed else ()
        return replace(self, items=[self.items[row] for row in rows], vectors=vectors, packed=packed)

    def in_collections(self, table: AnyPath) -> "Dataset":
        """`table` has the columns person and source."""
        collections = {row[0]: row[1] for row in read_table(table, ("person", "source"))}
        if not any(collections.get(person) for person in self.people):
            raise UserError(
                f"{table} gives no source for anyone here. Name each person as their folder is named."
            )
        items = [replace(item, collection=collections.get(item.person, "")) for item in self.items]
        return replace(self, items=items)

    def loaded(
        self, finder: "Finder | None", progress: Progress = silent
    ) -> tuple["Dataset", list[tuple[str, str]]]:
        """The items that give a sample; and the name of each other one, with the reason."""

        def load(row: int) -> bytes | str:
            try:
                return pack(self.kind, self.sample(row, finder))
            except UserError as error:
                return str(error)

        stage = "Finding faces" if self.kind == "face" else "Finding speech"
        results = list(parallel(load, range(len(self)), stage, progress))
        usable = self.only(np.flatnonzero([isinstance(each, bytes) for each in results]))
        skipped = [
            (item.name, why) for item, why in zip(self.items, results, strict=True) if isinstance(why, str)
        ]
        return replace(usable, packed=[each for each in results if isinstance(each, bytes)]), skipped

    @property
    def files(self) -> list[Path]:
        return [item.source for item in self.items if isinstance(item.source, Path)]

    @cached_property
    def people(self) -> np.ndarray:
        """The names, sorted."""
        return np.unique([item.person for item in self.items])

    @cached_property
    def person(self) -> np.ndarray:
        """Each item's place in `people`."""
        return np.searchsorted(self.people, [item.person for item in self.items])

    @cached_property
    def session(self) -> np.ndarray:
        """A number for each item's session. One whose session is not known is a session itself."""
        names = [
            f"{item.person}/{item.session}" if item.session else str(row)
            for row, item in enumerate(self.items)
        ]
        return np.unique(np.array(names, str), return_inverse=True)[1]

    @cached_property
    def digests(self) -> np.ndarray:
        """The same for the same content."""
        return np.array([self._digest(row) for row in range(len(self))], str)

    def sample(self, row: int, finder: "Finder | None") -> np.ndarray:
        """The item's portrait, or its speech."""
        source = self.items[row].source
        if isinstance(source, Path):
            return read_sample(source, finder)
        if self.gallery is None or source is None:
            raise UserError("A vector cannot be seen or heard.")
        return unpack(self.kind, self.gallery.data([source]).get(source, b""))

    def _digest(self, row: int) -> str:
        source = self.items[row].source
        if self.vectors is not None:
            return hashlib.sha256(self.vectors[row].tobytes()).hexdigest()
        try:
            return digest(source) if isinstance(source, Path) else f"sample {source}"
        except UserError:  # Reading it will give the reason.
            return f"unreadable {source!r}"
