"""The app's jobs, as the window, the command line and Python programs all call them."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery, Kind, clean_name
from identity_app.gallery.records import KINDS
from identity_app.gallery.store import default_path
from identity_app.media.files import AnyPath, expand, labelled_files, loose_files
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.parallel import parallel
from identity_app.progress import Progress, silent
from identity_app.recognition import admission, enrolment, fusion, joining
from identity_app.recognition.answers import Answer, decide, unanswered
from identity_app.recognition.clustering import Grouping, Member, people_among, without_samples
from identity_app.recognition.decision import Scores
from identity_app.recognition.enrolment import Doubt, Enrolment, Pick
from identity_app.recognition.file_answers import reconciled
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.recognition.screening import Screen
from identity_app.recognition.settings import MEND_RECOGNISER, Settings
from identity_app.recognition.stored import stored
from identity_app.recognition.vectors import FileVectors, vectors_of
from identity_app.recognition.verification import Verdict, verdict
from identity_app.rows import owners_of
from identity_app.scanning.appearance import Appearance, Detection, Reading, Span, embedded
from identity_app.scanning.scanner import Source, detect, scan, voice_in
from identity_app.words import counted

OnEnrolled = Callable[[Enrolment], None] | None

ASKED = 8  # members of a group that are looked up in the gallery: enough to tell a mixed group


class Identity:
    """A gallery, and the recognisers in use. Its methods may be called from any thread.

    Each long method takes `progress(stage, done, total)`, which cancels it by raising `Cancelled`.

    Parameters
    ----------
    gallery : path, optional
        The gallery's file, which is created if need be. By default, the user's own.
    settings : Settings, optional
        By default, the user's. With settings of its own, it never reads or writes the user's.
    """

    def __init__(self, gallery: AnyPath | None = None, settings: Settings | None = None) -> None:
        self.gallery_path = Path(gallery) if gallery else default_path()
        self._saves_settings = settings is None
        if settings:
            self.settings = settings
        self._indices: dict[str, tuple[int, GalleryIndex]] = {}  # by fingerprint, with the gallery's revision
        self._loaded: dict[str, Recogniser] = {}
        self._loading, self._preparing = RLock(), RLock()

    @cached_property
    def settings(self) -> Settings:
        return Settings.load()

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.gallery_path)

    def on(self, gallery: AnyPath | None) -> "Identity":
        """The same settings, on another gallery."""
        other = Identity(gallery, self.settings)
        other._saves_settings = self._saves_settings
        return other

    def recogniser(self, kind: Kind) -> Recogniser:
        name = getattr(self.settings, kind)
        with self._loading:
            if name not in self._loaded or self._loaded[name].kind != kind:
                self._loaded[name] = self._chosen(kind, name)
            return self._loaded[name]

    def _chosen(self, kind: Kind, name: str) -> Recogniser:
        if name in installed.paths() and (recogniser := installed.ready(name)).kind == kind:
            return recogniser
        where = f" in {Settings.path()}" if self._saves_settings else ""
        raise UserError(
            f"The settings{where} name {name!r}, which is no {kind} recogniser. {MEND_RECOGNISER}"
        )

    def use(self, name: str, progress: Progress = silent) -> None:
        """Change to a recogniser. The gallery is embedded first: interrupted, nothing changes."""
        recogniser = installed.ready(name)
        self.index(recogniser, progress)
        self._loaded[name] = recogniser
        self._change(**{recogniser.kind: name})

    def set_strictness(self, strangers_per_hundred: float) -> None:
        self._change(strangers_per_hundred=strangers_per_hundred)

    def _change(self, **changes: Any) -> None:
        if self._saves_settings:
            Settings.change(**changes)
        if "settings" in vars(self):  # Otherwise they are read when they are needed.
            self.settings = replace(self.settings, **changes)

    def index(self, recogniser: Recogniser, progress: Progress = silent) -> GalleryIndex:
        """The gallery as it is now, prepared for this recogniser."""
        with self._preparing:
            key, revision = recogniser.fingerprint, self.gallery.revision()
            if key not in self._indices or self._indices[key][0] != revision:
                embeddings, owners, _ = stored(self.gallery, recogniser, progress=progress)
                self._indices[key] = revision, GalleryIndex(recogniser, embeddings, owners)
            return self._indices[key][1]

    def scan(
        self, source: Source, progress: Progress = silent, *, speakers: int | None = None, faces: bool = True
    ) -> Reading[Appearance]:
        if speakers is not None and speakers < 1:
            raise UserError("The number of speakers must be 1 or more. Leave it out to have it found.")
        return scan(source, self.recogniser, progress, speakers, faces, self._members)

    def _members(self, voices: Templates) -> np.ndarray:
        """Whom these voices of one recording would be named as, so that no two people are taken for one."""
        if self.gallery_path.exists() and len((index := self.index(self.recogniser("voice"))).people):
            scores = index.scores(voices, self.settings.strangers_per_hundred)
            return scores.named[:, None] & (scores.best[:, None] == np.unique(scores.best))
        return np.zeros((len(voices), 0), bool)

    def voice_in(self, file: AnyPath, spans: Iterable[Span]) -> Detection:
        """The speech in these spans of a recording that is clearly one speaker's, for `enroll_found`."""
        return voice_in(file, spans, self.recogniser("voice"))

    def scan_each(
        self,
        sources: Iterable[Source],
        stage: str,
        progress: Progress = silent,
        *,
        speakers: int | None = None,
    ) -> Iterator[Reading[Appearance]]:
        """On all cores, in order."""
        each = _expanded(sources)
        return parallel(
            lambda one: self.scan(one, progress if len(each) == 1 else silent, speakers=speakers),
            each,
            stage,
            progress,
        )

    def embed(self, *sources: Source, kind: Kind | None = None, progress: Progress = silent) -> FileVectors:
        """Give a vector for each file: that of its largest face, or of the voice that speaks longest.

        Parameters
        ----------
        *sources : path, image or array
            As for `identify`.
        kind : {"face", "voice"}, optional
            What to embed. By default, what the first file holds.
        progress : callable, optional

        Returns
        -------
        FileVectors
            Its `save` writes a file that `compare` reads.
        """
        return vectors_of(self.scan_each(sources, "Embedding", progress), kind)

    # Enrolling

    def enroll(
        self,
        name: str,
        *sources: Source,
        face: int | None = None,
        speaker: int | None = None,
        voice: bool = False,
        insist: bool = False,
        progress: Progress = silent,
    ) -> list[Enrolment]:
        """Add files, or folders of files, to one person.

        Parameters
        ----------
        name : str
        *sources : path, image or array
            As for `identify`.
        face : int, optional
            Which face of a group photo to take, counting from 1 at the left.
        speaker : int, optional
            Which voice of a conversation to take, counting from 1 in the order in which they first speak.
        voice : bool
            Take a video's voice even if it does not match the person's yet.
        insist : bool
            Take also what seems to be someone else's.
        progress : callable, optional

        Returns
        -------
        list of Enrolment
            What came of each file.
        """
        files = [(clean_name(name), file) for file in _expanded(sources)]
        return self._admit(self._prepared(files, Pick(face, speaker, voice), progress), insist)

    def enroll_folder(
        self,
        folder: AnyPath,
        *,
        voice: bool = False,
        insist: bool = False,
        progress: Progress = silent,
        on_stored: OnEnrolled = None,
    ) -> list[Enrolment]:
        """Add one person per subfolder.

        Parameters
        ----------
        folder : path
        voice, insist : bool
            As for `enroll`.
        on_stored : callable, optional
            Gets each Enrolment once it is on disk. Those stay if the rest is cancelled.
        progress : callable, optional

        Returns
        -------
        list of Enrolment
        """
        files = [(each.person, os.fspath(each.path)) for each in labelled_files(folder)]
        stray = "The file is in nobody's folder. Move it into a person's subfolder."
        loose = self.scan_each(loose_files(folder), "Reading loose files", progress)
        strays = [Enrolment(reading.file, "", stray) for reading in loose if reading.kind]
        return self._admit(self._prepared(files, Pick(voice=voice), progress), insist, on_stored) + strays

    def enroll_found(
        self,
        name: str,
        found: Iterable[tuple[str, Detection]],
        *,
        voice: bool = False,
        progress: Progress = silent,
    ) -> list[Enrolment]:
        """Add faces and voices that were found already, each with the name of its file or device."""
        sources: dict[str, list[Detection]] = {}
        for source, each in found:
            sources.setdefault(source, []).append(each)

        def take(source: str) -> Enrolment:
            filmed = not voice and any(each.kind == "face" for each in sources[source])
            return enrolment.take(
                Enrolment(source, clean_name(name), filmed=filmed), sources[source], self.recogniser
            )

        return self._admit(parallel(take, list(sources), "Enrolling", progress), insist=False)

    def insist(self, enrolments: Sequence[Enrolment], doubts: Container[Doubt] = tuple(Doubt)) -> list[int]:
        """Store what was held back after all.

        Parameters
        ----------
        enrolments : sequence of Enrolment
        doubts : collection of Doubt, optional
            Only what was held for these reasons.

        Returns
        -------
        list of int
            The new samples' ids.
        """
        for one in enrolments:
            one.pending = [each.pending for each in one.held if each.doubt in doubts]
            one.held = [each for each in one.held if each.doubt not in doubts]
            one.problem = None if one.pending else one.problem
        return list(admission.commit(self.gallery, enrolments))

    def misfits(self, person: int) -> list[int]:
        """The ids of the person's samples that do not fit the others."""
        kinds = {sample.kind for sample in self.gallery.samples(person)}
        return [sample for kind in kinds for sample in self._screen(kind).misfits(person)]

    def merge(self, people: Sequence[int], into: int) -> joining.Merged:
        return joining.merge(self.gallery, people, into, self.recogniser)

    def import_people(self, path: AnyPath, progress: Progress = silent) -> joining.Imported:
        """Add another gallery's people. Those of one name are joined unless their samples disagree."""
        return joining.import_people(self.gallery, Path(path), self.recogniser, progress)

    def _screen(self, kind: Kind) -> Screen:
        return Screen(self.gallery, self.recogniser(kind), self.settings.strangers_per_hundred)

    def _prepared(
        self, files: Sequence[tuple[str, Source]], pick: Pick, progress: Progress
    ) -> Iterator[Enrolment]:
        def prepare(file: tuple[str, Source]) -> Enrolment:
            reading = detect(file[1], self.recogniser, progress if len(files) == 1 else silent)
            return enrolment.prepare(file[0], reading, self.recogniser, pick, isinstance(file[1], str))

        return parallel(prepare, files, "Enrolling", progress)

    def _admit(
        self, prepared: Iterable[Enrolment], insist: bool, on_stored: OnEnrolled = None
    ) -> list[Enrolment]:
        done = []
        for each in admission.admit(self.gallery, prepared, self._screen, insist):
            done.append(each)
            if on_stored:
                on_stored(each)
        return done

    # Identifying

    def identify(
        self, *sources: Source, speakers: int | None = None, progress: Progress = silent
    ) -> list[Answer]:
        """Say who is in each file.

        Parameters
        ----------
        *sources : path, image or array
            Photos, recordings, videos or folders; PIL images; RGB or grey arrays; 1-D arrays of 16 kHz sound.
        speakers : int, optional
            How many people speak in each recording. By default, that is found.
        progress : callable, optional

        Returns
        -------
        list of Answer
            One per face or voice, and one for each file that has none.
        """
        return list(self.identify_each(sources, progress, speakers=speakers))

    def identify_each(
        self, sources: Iterable[Source], progress: Progress = silent, *, speakers: int | None = None
    ) -> Iterator[Answer]:
        for reading in self.scan_each(sources, "Identifying", progress, speakers=speakers):
            yield from self.answers(reading, progress)

    def answers(self, reading: Reading[Detection], progress: Progress = silent) -> list[Answer]:
        """`identify`, for what was found in a file already."""
        answer = partial(self.answer, file=reading.file, progress=progress)
        answers = reconciled([answer(each) for each in reading.appearances], answer)
        fused = self.together(answers) if fusion.pair_among(answers) else None
        return [replace(each, together=fused) for each in answers] or [unanswered(reading)]

    def answer(self, found: Detection, file: str = "", progress: Progress = silent) -> Answer:
        """Who one face or voice is, for the gallery and the settings as they are now."""
        recogniser = self.recogniser(found.kind)
        appearance = embedded(found, recogniser)
        scores = self.scores(recogniser, recogniser.template(appearance.embeddings), progress)
        return replace(decide(scores, self.gallery.names, found.kind, file), appearance=appearance)

    def scores(self, recogniser: Recogniser, probe: Templates, progress: Progress = silent) -> Scores:
        return self.index(recogniser, progress).scores(probe, self.settings.strangers_per_hundred)[0]

    def together(self, answers: Sequence[Answer]) -> Answer:
        """Judge a face and a voice as one person's.

        Parameters
        ----------
        answers : sequence of Answer
            For one face and one voice.

        Returns
        -------
        Answer
            Of kind "both". It names nobody whom either speaks against.
        """
        found = [each for each in answers if each.scores]
        if not (pair := fusion.pair_among(found)):
            faces, voices = (counted(sum(each.kind == kind for each in found), kind) for kind in KINDS)
            raise UserError(f"The files hold {faces} and {voices}. To judge them together, give one of each.")
        return fusion.together(pair, self.gallery.names)

    # Verifying and grouping

    def verify(self, one: Source, other: Source, *, progress: Progress = silent) -> Verdict:
        """Say whether two files show one person.

        Parameters
        ----------
        one, other : path, image or array
            Where a file has several people, any of them may be the one.
        progress : callable, optional

        Returns
        -------
        Verdict
        """
        first, second = self._people_in(one, progress), self._people_in(other, progress)
        return self._verdict(first, second, "A face cannot be compared with a voice. Give two of a kind.")

    def verify_name(self, name: str, path: Source, *, progress: Progress = silent) -> Verdict:
        """Say whether a file shows an enrolled person.

        Parameters
        ----------
        name : str
        path : path, image or array
        progress : callable, optional

        Returns
        -------
        Verdict
        """
        person, probes = self.gallery.person(name), self._people_in(path, progress)
        own = {kind: stored(self.gallery, self.recogniser(kind), person.id, progress)[0] for kind in probes}
        enrolled = {kind: self.recogniser(kind).template(each) for kind, each in own.items() if len(each)}
        missing = f"{person.name} is not enrolled by {' or '.join(probes)}. Enrol that first."
        return self._verdict(enrolled, probes, missing)

    def cluster(self, *sources: Source, progress: Progress = silent) -> Grouping:
        """Sort the faces in the files into people, and the voices likewise.

        Parameters
        ----------
        *sources : path, image or array
        progress : callable, optional

        Returns
        -------
        Grouping
        """
        readings, groups = list(map(without_samples, self.scan_each(sources, "Reading", progress))), []
        for kind in KINDS:
            if found := [Member(each.file, seen) for each in readings for seen in each.of(kind)]:
                groups += people_among(found, self.recogniser(kind), self.settings.strangers_per_hundred)
        names = [self._name_of(group, progress) if self.gallery_path.exists() else None for group in groups]
        return Grouping(groups, names, [each for each in readings if each.problem])

    def _name_of(self, group: Sequence[Member], progress: Progress) -> str | None:
        some = group[:: len(group) // ASKED + 1]
        names = [name for _, seen in some if (name := self.answer(seen, progress=progress).name)]
        return names[0] if len(set(names)) == 1 and 2 * len(names) > len(some) else None

    def _verdict(self, one: dict[Kind, Templates], other: dict[Kind, Templates], if_unlike: str) -> Verdict:
        sides = {kind: (self.recogniser(kind), one[kind], other[kind]) for kind in one if kind in other}
        if not sides:
            raise UserError(if_unlike)
        return verdict(sides, self.settings.strangers_per_hundred)

    def _people_in(self, source: Source, progress: Progress) -> dict[Kind, Templates]:
        reading = self.scan(source, progress)
        if reading.problem:
            raise UserError(f"{reading.file}: {reading.problem}")
        found = {kind: [each.embeddings for each in reading.of(kind)] for kind in KINDS}
        return {
            kind: self.recogniser(kind).templates(Embeddings.joined(parts), owners_of(parts))
            for kind, parts in found.items()
            if parts
        }


def _expanded(sources: Iterable[Source]) -> list[Source]:
    """Each folder stands for the files below it."""
    runs = groupby(sources, lambda source: isinstance(source, str | os.PathLike))
    return [one for are_paths, run in runs for one in (expand(run) if are_paths else run)]  # type: ignore[arg-type]
