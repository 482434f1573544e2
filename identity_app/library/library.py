"""The library's jobs, as the window, the command line and Python programs all call them."""

import os
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from threading import Lock
from typing import NamedTuple

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Undo, clean_name
from identity_app.library.census import Census, Files, take_census
from identity_app.library.decisions import decide
from identity_app.library.exemplars import exemplars
from identity_app.library.places import located
from identity_app.library.records import EPOCH, Entry, Folder, Medium, Occurrence, Reach, Ruling, Standing
from identity_app.library.saving import drop_unused
from identity_app.library.scan import ScanReport, frozen, scan
from identity_app.library.sidecars import is_unchanged, looks_like_media
from identity_app.library.strangers import Stranger, strangers, tagged
from identity_app.library.survey import Scope
from identity_app.library.tables import AMONG, BELOW, Tables, below, columns, listed
from identity_app.library.thumbnails import cover_of
from identity_app.library.travel import SidecarReport, write_sidecars
from identity_app.media.files import AnyPath
from identity_app.progress import Progress, silent, track
from identity_app.recognition.enrolment import Enrolment
from identity_app.recognition.identity import Identity

Ids = Sequence[int] | np.ndarray


class Confirmation(NamedTuple):
    """What came of naming some appearances.

    Attributes
    ----------
    labelled : bool
        False if the person is new, and all their samples were held back.
    enrolments : list of Enrolment
        What came of each sample that was offered to the gallery.
    undo : callable
    """

    labelled: bool
    enrolments: list[Enrolment]
    undo: Undo


class Library:
    """Who appears where, in folders that it remembers. Its methods may be called from any thread.

    Parameters
    ----------
    identity : Identity
        Its gallery gives the names. The library's file lies beside that one, and is created if need be.
    """

    def __init__(self, identity: Identity) -> None:
        self.identity, self._tables = identity, Tables(identity.gallery.path)
        self.path = self._tables.path
        self._census: tuple[object, Census] | None = None
        self._counting = Lock()

    # Folders

    def add(self, *folders: AnyPath) -> None:
        """Remember folders. `scan` reads them.

        Parameters
        ----------
        *folders : path
        """
        for folder in folders:
            if not os.path.isdir(folder):
                raise UserError(f"{os.fspath(folder)} is not a folder. Check its path, or plug in its disk.")
        with self._tables.changing() as db:
            db.executemany("INSERT OR REPLACE INTO folders VALUES (?, 1)", zip(map(_key, folders)))

    def forget(self, *folders: AnyPath) -> None:
        """Erase all that the library knows of these folders. One within a remembered folder stays left out.

        Parameters
        ----------
        *folders : path
        """
        with self._tables.changing() as db:
            before = Scope(db)
            for folder in folders:
                key, start = _key(folder), os.fsdecode(below(_key(folder))[0])
                if not (before.root_of(start) or any(root.startswith(start) for root in before.roots)):
                    raise UserError(
                        f"{os.fspath(folder)} is not in the library. Check the list of its folders."
                    )
                if os.path.isfile(key):
                    raise UserError(f"{os.fspath(folder)} is a file. Give its folder.")
                db.execute(f"DELETE FROM folders WHERE path = ? OR {BELOW}", (key, *below(key)))
                if Scope(db).root_of(start):
                    db.execute("INSERT INTO folders VALUES (?, 0)", (key,))
                db.execute(f"DELETE FROM files WHERE {BELOW}", below(key))
            drop_unused(db)
            db.execute("DELETE FROM caches")

    def folders(self) -> list[Folder]:
        select = f"""SELECT count(*), total(presence = {Reach.AWAY}) FROM files
            JOIN contents ON contents.id = content WHERE {BELOW} AND medium AND presence != {Reach.GONE}"""
        with self._tables.reading() as db:
            roots = db.execute("SELECT path FROM folders WHERE scanned ORDER BY path").fetchall()
            return [
                Folder(os.fsdecode(root), *map(int, db.execute(select, below(root)).fetchone()))
                for (root,) in roots
            ]

    def scan(self, progress: Progress = silent) -> ScanReport:
        """Read what is new or has changed. What is done stays done, however the scan ends.

        Parameters
        ----------
        progress : callable, optional

        Returns
        -------
        ScanReport
        """
        return scan(self._tables, self.identity, progress)

    def unreadable(self) -> list[tuple[str, str]]:
        """The photos, recordings and videos that could not be read, each with the reason."""
        select = f"""SELECT path, problem FROM contents JOIN files ON contents.id = content
            WHERE NOT medium AND presence != {Reach.GONE} ORDER BY path"""
        found = ((os.fsdecode(path), problem) for path, problem in self._tables.query(select))
        return [each for each in found if looks_like_media(each[0])]

    # Who is where

    def state(self) -> object:
        """It changes whenever the library, the gallery or the settings do, by any program."""
        return self._tables.revision(), self.identity.gallery.revision(), self.identity.settings

    def census(self, progress: Progress = silent) -> Census:
        with self._counting:
            state = self.state()
            if not self._census or self._census[0] != state:
                self._census = state, take_census(self._tables, self.identity, progress)
            return self._census[1]

    def up_to_date(self, progress: Progress = silent) -> Census:
        """After a change of recogniser the files have no names, so this first reads them again."""
        if self.census(progress).outdated:
            self.scan(progress)
        return self.census(progress)

    def find(
        self,
        *names: str,
        media: Collection[Medium] = (),
        folder: AnyPath | None = None,
        since: date | None = None,
        until: date | None = None,
        progress: Progress = silent,
    ) -> list[Entry]:
        """The files in which all of these people are named or confirmed, newest first.

        Parameters
        ----------
        *names : str
            With none, the files that have any face or voice.
        media : collection of Medium, optional
        folder : path, optional
        since, until : date, optional
            The first and the last day.
        progress : callable, optional

        Returns
        -------
        list of Entry
        """
        people, census = [self.identity.gallery.person(name).id for name in names], self.up_to_date(progress)
        return self.entries(census, self.within(census.matching(people, media, since, until), folder))

    def within(self, files: Files, folder: AnyPath | None) -> Files:
        if folder is None:
            return files
        with self._tables.reading() as db:
            return files[
                np.isin(files.id, columns(db, ["id"], f"files WHERE {BELOW}", *below(_key(folder)))[0])
            ]

    def entries(self, census: Census, files: Files) -> list[Entry]:
        paths = dict(self._tables.query(f"SELECT id, path FROM files WHERE id {AMONG}", listed(files.id)))
        rows = (each.tolist() for each in (files.id, files.medium, files.taken, files.presence))
        media = list(Medium)
        return [
            Entry(
                id, os.fsdecode(paths[id]), media[medium], EPOCH + timedelta(seconds=taken), people, away > 0
            )
            for id, medium, taken, away, people in zip(*rows, census.people_in(files.content), strict=True)
            if id in paths
        ]

    def occurrences(self, appearances: Ids, census: Census | None = None) -> list[Occurrence]:
        """Look appearances up.

        Parameters
        ----------
        appearances : sequence of int
            Their ids.
        census : Census, optional
            By default, the present one.

        Returns
        -------
        list of Occurrence
        """
        census = census or self.census()
        some = census.appearances[census.appearances.rows_of(appearances)]
        found = located(self._tables, some.id)
        rows = zip(
            *(each.tolist() for each in (some.id, some.standing, some.person, some.probability)), strict=True
        )
        return [
            Occurrence(
                id, found[id].path, found[id].place, Standing(standing), census.names.get(person), probability
            )
            for id, standing, person, probability in rows
            if id in found
        ]

    def occurrences_in(self, path: AnyPath, census: Census | None = None) -> list[Occurrence]:
        select = "SELECT appearances.id FROM files JOIN appearances USING (content) WHERE path = ? ORDER BY 1"
        return self.occurrences([id for (id,) in self._tables.query(select, os.fsencode(path))], census)

    def thumbnail(self, appearance: int) -> bytes | None:
        """A face, as JPEG."""
        rows = self._tables.query("SELECT data FROM thumbnails WHERE appearance = ?", appearance)
        return rows[0][0] if rows else None

    def cover(self, file: int) -> bytes | None:
        """A whole photo or a frame as JPEG, made when first wanted; or a face, if the file is away."""
        select = """SELECT content, path, stamp, medium,
            (SELECT data FROM covers WHERE content = contents.id),
            (SELECT min(id) FROM appearances WHERE content = contents.id)
            FROM files JOIN contents ON contents.id = content WHERE files.id = ?"""
        # It would show someone who was erased.
        keep = f"""INSERT OR IGNORE INTO covers SELECT id, ? FROM contents WHERE id = ? AND NOT EXISTS
            (SELECT 1 FROM appearances JOIN decisions ON appearance = appearances.id
            WHERE content = contents.id AND ruling = {Ruling.ERASED})"""
        for content, path, stamp, medium, kept, face in self._tables.query(select, file):
            if kept or medium == Medium.RECORDING:
                return kept
            if is_unchanged(os.fsdecode(path), stamp) and (
                made := cover_of(os.fsdecode(path), Medium(medium))
            ):
                self._tables.keep(keep, made, content)
                return made
            return self.thumbnail(face)
        return None

    # Reviewing

    def strangers(self, progress: Progress = silent) -> list[Stranger]:
        """Those who have no name yet: first whom other programs have named, then the largest groups.

        Parameters
        ----------
        progress : callable, optional

        Returns
        -------
        list of Stranger
        """
        return strangers(self._tables, frozen(self.identity), self.census(progress), progress)

    def tagged(self, progress: Progress = silent) -> list[Stranger]:
        """Only those whom other programs have named."""
        return tagged(self._tables, self.census(progress))

    def confirm(self, appearances: Ids, name: str, progress: Progress = silent) -> Confirmation:
        """Label appearances as this person's, who may be new. A few good ones go on into the gallery.

        Parameters
        ----------
        appearances : sequence of int
        name : str
        progress : callable, optional

        Returns
        -------
        Confirmation
        """
        identity, gallery, name = self.identity, self.identity.gallery, clean_name(name)
        ids, person = np.asarray(appearances, int), gallery.find(name)
        undos = [decide(self._tables, ids.tolist(), Ruling.IS, person.id)] if person else []
        found = exemplars(self._tables, frozen(identity), person, ids, progress)
        if not (found or person):
            raise UserError(f"No file of {name} can be read for a sample. Plug in its disk, and scan again.")
        enrolments = identity.enroll_found(name, found, progress=progress) if found else []
        if added := [sample for each in enrolments for sample in each.added]:
            undos.append(lambda: gallery.remove_samples(added))
        if not person and (person := gallery.find(name)):
            undos.append(decide(self._tables, ids.tolist(), Ruling.IS, person.id))
        return Confirmation(bool(person), enrolments, lambda: [undo() for undo in reversed(undos)])

    def enroll_tagged(self, progress: Progress = silent) -> tuple[list[str], list[tuple[str, str]]]:
        """Confirm the names that other programs gave. Returns those taken, and the others with the reason."""
        taken, refused = [], []
        for each in track(self.tagged(progress), "Enrolling", progress):
            try:
                done = self.confirm(each.appearances, each.tag)
                if not done.labelled:
                    raise UserError(str(done.enrolments[0].problem))
                taken.append(each.tag)
            except UserError as error:
                refused.append((each.tag, str(error)))
        return taken, refused

    def reject(self, appearances: Ids, name: str) -> Undo:
        """Remember that appearances are not this person's.

        Parameters
        ----------
        appearances : sequence of int
        name : str

        Returns
        -------
        callable
            Takes it back.
        """
        return decide(self._tables, appearances, Ruling.IS_NOT, self.identity.gallery.person(name).id)

    def dismiss(self, appearances: Ids) -> Undo:
        """They are no longer listed among the strangers, nor are those that are later grouped with them."""
        return decide(self._tables, appearances, Ruling.DISMISSED)

    def split(self, appearances: Ids) -> Undo:
        """They become a group of their own."""
        return decide(self._tables, appearances, Ruling.APART)

    def erase(self, *names: str, progress: Progress = silent) -> int:
        """Remove people from the gallery, and erase the appearances that are or could be theirs.

        Parameters
        ----------
        *names : str
        progress : callable, optional

        Returns
        -------
        int
            The number of appearances that were erased.
        """
        people = [self.identity.gallery.person(name) for name in names]
        seen = self.up_to_date(progress).appearances
        offered = [each.appearances for each in self.tagged() if each.tag in {one.name for one in people}]
        theirs = np.unique(
            np.concatenate([seen.id[np.isin(seen.person, [each.id for each in people])], *offered])
        )
        decide(self._tables, theirs.tolist(), Ruling.ERASED)
        self.identity.gallery.remove([each.id for each in people])
        return len(theirs)

    # XMP

    def write_sidecars(self, progress: Progress = silent) -> SidecarReport:
        """Write the names in each photo to an XMP file beside it, as MWG face regions.

        Parameters
        ----------
        progress : callable, optional

        Returns
        -------
        SidecarReport
        """
        return write_sidecars(self._tables, self.census(progress), progress)


def _key(folder: AnyPath) -> bytes:
    return os.fsencode(os.path.realpath(folder))
