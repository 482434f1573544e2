"""The app's jobs, as the window, the command line and Python programs all call them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import RLock

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery, Kind, clean_name
from identity_app.gallery.records import KINDS
from identity_app.gallery.store import default_path
from identity_app.media.files import AnyPath, expand, labelled_files, loose_files
from identity_app.parallel import parallel
from identity_app.progress import Progress, silent
from identity_app.recognition import enrolment, library
from identity_app.recognition.answers import CONTRARY_LLR, Answer, Verdict, decide, together, unanswered
from identity_app.recognition.enrolment import Enrolment
from identity_app.recognition.grouping import group
from identity_app.recognition.reading import Appearance, Reading, read
from identity_app.recognition.recogniser import Recogniser, Templates
from identity_app.recognition.roster import Roster, stored_codes
from identity_app.recognition.settings import Settings
from identity_app.words import counted

OnEnrolled = Callable[[Enrolment], None] | None


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: list[list[tuple[str, Appearance]]]  # per person: each file, and their face or voice in it
    skipped: list[Reading]


class Identity:
    """A gallery, and the recognisers in use. Its methods may be called from any thread.

    `gallery` is a file, by default the one in the app's home. `settings` are by default the user's.
    """

    def __init__(self, gallery: AnyPath | None = None, settings: Settings | None = None) -> None:
        self.gallery_path = Path(gallery) if gallery else default_path()
        self.settings = settings or Settings.load()
        self._rosters: dict[str, Roster] = {}
        self._loaded: dict[str, Recogniser] = {}
        self._loading, self._preparing = RLock(), RLock()

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.gallery_path)

    def recogniser(self, kind: Kind) -> Recogniser:
        name = getattr(self.settings, kind)
        with self._loading:
            if name not in self._loaded:
                self._loaded[name] = _ready(name)
            return self._loaded[name]

    def use(self, name: str, progress: Progress = silent) -> None:
        """Make a recogniser the default. The gallery is embedded first: interrupted, nothing changes."""
        recogniser = _ready(name)
        self.roster(recogniser, progress)
        Settings.change(**{recogniser.kind: name})
        self._loaded[name] = recogniser
        self.settings = replace(self.settings, **{recogniser.kind: name})  # type: ignore[arg-type]

    def set_strictness(self, strangers_per_hundred: float) -> None:
        Settings.change(strangers_per_hundred=strangers_per_hundred)
        self.settings = replace(self.settings, strangers_per_hundred=strangers_per_hundred)

    def roster(self, recogniser: Recogniser, progress: Progress = silent) -> Roster:
        """The gallery as it is now, prepared for this recogniser."""
        with self._preparing:
            roster = self._rosters.get(recogniser.fingerprint)
            if roster is None or roster.revision != self.gallery.revision():
                roster = self._rosters[recogniser.fingerprint] = Roster(self.gallery, recogniser, progress)
            return roster

    def read(self, path: AnyPath, progress: Progress = silent) -> Reading:
        return read(path, self.recogniser, progress)

    # Enrolling

    def enroll(
        self, name: str, *paths: AnyPath, face: int | None = None, progress: Progress = silent
    ) -> list[Enrolment]:
        """Add files, or folders of files, to one person. In group photos, `face` counts from the left."""
        return self._enroll([(clean_name(name), file) for file in expand(paths)], face, progress)

    def enroll_folder(
        self, folder: AnyPath, *, progress: Progress = silent, on_stored: OnEnrolled = None
    ) -> list[Enrolment]:
        """One subfolder per person. If cancelled, the people that `on_stored` has heard of stay."""
        files = [(each.person, os.fspath(each.path)) for each in labelled_files(folder)]
        stray = "The file is in nobody's folder. Move it into a person's subfolder."
        loose = parallel(self.read, loose_files(folder), "Reading loose files", progress)
        strays = [Enrolment(reading.file, "", stray) for reading in loose if reading.kind]
        return self._enroll(files, None, progress, on_stored) + strays

    def enroll_appearances(self, name: str, appearances: Iterable[Appearance], source: str) -> Enrolment:
        """Add faces and voices that were found already. `source` names their file or device."""
        [stored] = self._store(
            [enrolment.take(Enrolment(source, clean_name(name)), appearances, self.recogniser)]
        )
        return stored

    def misfits(self, person: int) -> list[int]:
        """The ids of the person's samples that do not fit the others."""
        kinds = {sample.kind for sample in self.gallery.samples(person)}
        return [
            sample
            for kind in kinds
            for sample in enrolment.misfits(self.gallery, self.recogniser(kind), person)
        ]

    def _enroll(
        self, files: list[tuple[str, str]], face: int | None, progress: Progress, on_stored: OnEnrolled = None
    ) -> list[Enrolment]:
        def prepare(file: tuple[str, str]) -> Enrolment:
            reading = self.read(file[1], progress if len(files) == 1 else silent)
            return enrolment.prepare(file[0], reading, self.recogniser, face)

        return self._store(parallel(prepare, files, "Enrolling", progress), on_stored)

    def _store(self, prepared: Iterable[Enrolment], on_stored: OnEnrolled = None) -> list[Enrolment]:
        stored = []
        for each in enrolment.store(self.gallery, prepared):
            stored.append(each)
            if on_stored:
                on_stored(each)
        enrolment.review(self.gallery, stored, self.recogniser, self.settings.strangers_per_hundred)
        return stored

    # Identifying

    def identify(self, *paths: AnyPath, progress: Progress = silent) -> list[Answer]:
        """One answer per face or voice in the files, and one for each file that has none."""
        return list(self.identify_each(paths, progress))

    def identify_each(self, paths: Iterable[AnyPath], progress: Progress = silent) -> Iterator[Answer]:
        for reading, probes in self._probes(paths, "Identifying", progress):
            yield from self._answers(reading, probes, progress)

    def answers(self, reading: Reading, progress: Progress = silent) -> list[Answer]:
        """`identify`, for a file or an image that was read already."""
        return self._answers(reading, [self._encode(each) for each in reading.appearances], progress)

    def answer(self, recogniser: Recogniser, probe: Templates, progress: Progress = silent) -> Answer:
        """Who one template is, to any recogniser: for evidence that builds up in a live stream."""
        scores = self.roster(recogniser, progress).scores(probe, self.settings.strangers_per_hundred)
        return decide(scores, self.gallery.names, recogniser.kind)

    def together(self, answers: Sequence[Answer]) -> Answer:
        """Fuse the answers for one face and one voice that the same person supplied."""
        faces, voices = ([each for each in answers if each.kind == kind and each.scores] for kind in KINDS)
        if len(faces) != 1 or len(voices) != 1:
            raise UserError(
                f"The files hold {counted(len(faces), 'face')} and {counted(len(voices), 'voice')}. "
                "To judge them together, give one of each."
            )
        return together(faces[0], voices[0], self.gallery.names)

    def _answers(self, reading: Reading, probes: list[np.ndarray], progress: Progress) -> list[Answer]:
        if reading.problem:
            return [unanswered(reading)]
        answers = []
        for appearance, codes in zip(reading.appearances, probes, strict=True):
            recogniser = self.recogniser(appearance.kind)
            answer = self.answer(recogniser, recogniser.template(codes), progress)
            answers.append(replace(answer, file=reading.file, appearance=appearance))
        if [answer.kind for answer in answers] != list(KINDS):
            return answers
        fused = self.together(answers)
        return [replace(answer, together=fused) for answer in answers]

    # Verifying and grouping

    def verify(self, one: AnyPath, other: AnyPath, *, progress: Progress = silent) -> Verdict:
        """Whether two files show one person. Where a file has several, any of them may be the one."""
        first, second = self._usable(one, progress), self._usable(other, progress)
        return self._verdict(first, second, "A face cannot be compared with a voice. Give two of a kind.")

    def verify_name(self, name: str, path: AnyPath, *, progress: Progress = silent) -> Verdict:
        person, probes = self.gallery.person(name), self._usable(path, progress)
        enrolled = {}
        for kind in probes:
            codes = stored_codes(self.gallery, self.recogniser(kind), person.id, progress)[2]
            if len(codes):
                enrolled[kind] = self.recogniser(kind).template(codes)
        missing = f"{person.name} is not enrolled by {' or '.join(probes)}. Enrol that first."
        return self._verdict(enrolled, probes, missing)

    def cluster(self, *paths: AnyPath, progress: Progress = silent) -> Grouping:
        """Sort the faces in the files into people, and the voices likewise."""
        skipped, found = [], []
        for reading, probes in self._probes(paths, "Reading", progress):
            skipped += [reading] if reading.problem else []
            found += [(reading.file, *each) for each in zip(reading.appearances, probes, strict=True)]
        groups: list[list[tuple[str, Appearance]]] = []
        for kind in KINDS:
            if alike := [each for each in found if each[1].kind == kind]:
                recogniser = self.recogniser(kind)
                codes, owners = _stacked([codes for *_, codes in alike])
                # Among n samples there are seldom more than about √n people to mistake for each other.
                threshold = recogniser.threshold(
                    self.settings.strangers_per_hundred, round(len(alike) ** 0.5)
                )
                person = group(recogniser, codes, threshold, owners)
                groups += [
                    [alike[row][:2] for row in np.flatnonzero(person == each)] for each in np.unique(person)
                ]
        return Grouping(groups, skipped)

    def _verdict(self, one: dict[Kind, Templates], other: dict[Kind, Templates], if_unlike: str) -> Verdict:
        kinds = [kind for kind in one if kind in other]
        if not kinds:
            raise UserError(if_unlike)
        llrs, thresholds = [], []
        for kind in kinds:
            recogniser = self.recogniser(kind)
            pairs = recogniser.llr(one[kind], other[kind])
            llrs.append(float(np.logaddexp.reduce(pairs.ravel()) - np.log(pairs.size)))
            thresholds.append(recogniser.threshold(self.settings.strangers_per_hundred))
        if min(llrs) < CONTRARY_LLR and max(np.subtract(llrs, thresholds)) >= 0:
            return Verdict(min(llrs), same=False, disagrees=True)
        return Verdict(sum(llrs), sum(llrs) >= max(thresholds))

    def _usable(self, path: AnyPath, progress: Progress) -> dict[Kind, Templates]:
        reading = self.read(path, progress)
        if reading.problem:
            raise UserError(f"{reading.file}: {reading.problem}")
        return {
            kind: self.recogniser(kind).templates(
                *_stacked([self._encode(each) for each in reading.of(kind)])
            )
            for kind in KINDS
            if reading.of(kind)
        }

    def _probes(
        self, paths: Iterable[AnyPath], stage: str, progress: Progress
    ) -> Iterator[tuple[Reading, list[np.ndarray]]]:
        files = expand(paths)

        def encode(file: str) -> tuple[Reading, list[np.ndarray]]:
            reading = self.read(file, progress if len(files) == 1 else silent)
            return reading, [self._encode(each) for each in reading.appearances]

        return parallel(encode, files, stage, progress)

    def _encode(self, appearance: Appearance) -> np.ndarray:
        return self.recogniser(appearance.kind).encode(appearance.samples)


def _ready(name: str) -> Recogniser:
    recogniser = library.load(name)
    if library.uses_networks(recogniser.front_end):
        from identity_app.recognition.download import require_networks

        require_networks()
    return recogniser


def _stacked(codes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All the codes, and the index of the array that each came from."""
    return np.vstack(codes), np.repeat(np.arange(len(codes)), [len(each) for each in codes])
