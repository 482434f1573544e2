"""Adding people: which face or voice of a file to take, and what to tell the user about it."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from time import monotonic

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery, Kind, NewSample, clean_name
from identity_app.gallery.records import KINDS
from identity_app.media.files import digest
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import pack, unpack
from identity_app.recognition.stored import stored
from identity_app.scanning.appearance import Detection, Reading
from identity_app.scanning.scanner import RecogniserOf

MAIN_FACE = 1.5  # times as wide as any other
MAIN_VOICE = 3.0  # times as long as all others
MISFIT_LLR = -np.log(20)
MISFIT_GAP = 4.0
SAVE_SECONDS = 0.5


@dataclass(eq=False)
class Enrolment:
    """What came of one file."""

    file: str
    name: str
    problem: str | None = None  # why nothing was taken from it
    notes: list[str] = field(default_factory=list)
    added: dict[int, Kind] = field(default_factory=dict)  # by sample id; empty if it was there already
    choices: tuple[Detection, ...] = field(default=(), repr=False)  # the faces, if the user has to pick one
    pending: list[NewSample] = field(default_factory=list, repr=False)


def prepare(
    name: str, reading: Reading[Detection], recogniser_of: RecogniserOf, face: int | None = None
) -> Enrolment:
    """Choose and encode a file's samples. `face` counts faces from the left, from 1."""
    enrolment = Enrolment(reading.file, name, reading.problem)
    faces = tuple(sorted(reading.of("face"), key=lambda each: each.box or ()))
    if enrolment.problem:
        return enrolment
    try:
        enrolment.name = clean_name(name)
        chosen = list(_the_face(faces, face, enrolment))
        if len(faces) < 2:
            chosen += _the_voice(reading.of("voice"), enrolment)
        elif reading.of("voice"):
            enrolment.notes.append(
                "The voice was left out, as it may be anyone's. Add a recording of this person."
            )
        origin = digest(reading.file) + (f"/{face}" if face and len(faces) > 1 else "")
    except UserError as error:
        enrolment.problem = str(error)
        return enrolment
    return take(enrolment, chosen, recogniser_of, origin)


def take(
    enrolment: Enrolment, appearances: Iterable[Detection], recogniser_of: RecogniserOf, origin: str = ""
) -> Enrolment:
    """Make these appearances the enrolment's pending samples."""
    source = Path(enrolment.file).name.encode(errors="replace").decode()
    for appearance in appearances:
        kind, recogniser = appearance.kind, recogniser_of(appearance.kind)
        packed = [pack(kind, sample) for sample in appearance.samples]
        # A portrait is embedded as JPEG leaves it, so that embedding it again gives the same.
        embeddings = recogniser.embed(
            [unpack(kind, data) for data in packed] if kind == "face" else appearance.samples
        )
        enrolment.notes += [advice for advice in appearance.advice if advice not in enrolment.notes]
        enrolment.pending += [
            NewSample(
                kind,
                data,
                f"{origin}#{index}" if origin else hashlib.sha256(data).hexdigest(),
                source,
                {recogniser.fingerprint: embedding},
            )
            for index, (data, embedding) in enumerate(zip(packed, embeddings.packed(), strict=True))
        ]
    return enrolment


def store(gallery: Gallery, enrolments: Iterable[Enrolment]) -> Iterator[Enrolment]:
    """Yield each enrolment once it is safe on disk. A person's files go in all together or not at all."""
    waiting: list[Enrolment] = []
    saved_at = monotonic()
    for _, of_one_person in groupby(enrolments, lambda enrolment: enrolment.name):
        waiting += list(of_one_person)
        if monotonic() - saved_at > SAVE_SECONDS:
            yield from _commit(gallery, waiting)
            waiting, saved_at = [], monotonic()
    yield from _commit(gallery, waiting)


def misfits(gallery: Gallery, recogniser: Recogniser, person: int) -> list[int]:
    """The ids of the person's samples that look like someone other than the rest of them."""
    embeddings, _, samples = stored(gallery, recogniser, person)
    if len(samples) < 2:
        return []
    # A tenth is left out at a time: leaving out each sample in turn would cost samples³.
    part = np.arange(len(samples)) % 10
    llr = np.empty(len(samples))
    for each in np.unique(part):
        llr[part == each] = recogniser.llr(
            recogniser.template(embeddings[part != each]), recogniser.templates(embeddings[part == each])
        )[0]
    # The better the rest agree, the less it takes to stand out.
    return samples[llr < np.clip(np.median(llr) - MISFIT_GAP, MISFIT_LLR, 0)].tolist()


def review(
    gallery: Gallery,
    enrolments: Sequence[Enrolment],
    recogniser_of: RecogniserOf,
    strangers_per_hundred: float,
) -> None:
    """Note new samples that do not fit their person, and new people who seem to be there already."""
    for kind in KINDS:
        added = {sample: each for each in enrolments for sample, its in each.added.items() if its == kind}
        if not added:
            continue
        recogniser = recogniser_of(kind)
        embeddings, owners, samples = stored(gallery, recogniser)
        people, first, sizes = np.unique(owners, return_index=True, return_counts=True)
        is_new = np.isin(samples, list(added))
        for person in people[np.isin(people, owners[is_new]) & (sizes > 1)].tolist():
            for sample in set(misfits(gallery, recogniser, person)) & added.keys():
                added[sample].notes.append(
                    f"This {kind} does not fit the others of {added[sample].name}. Check that it is theirs."
                )
        templates = recogniser.templates(embeddings, owners)
        against, threshold = (
            recogniser.against(templates),
            recogniser.threshold(strangers_per_hundred, len(people)),
        )
        newcomers = np.flatnonzero(~np.isin(people, owners[~is_new]))
        for rows in np.array_split(newcomers, len(newcomers) // 256 + 1) if len(newcomers) else []:
            llr = against(templates[rows])
            llr[np.arange(len(people))[:, None] >= rows] = -np.inf  # Only those who came before.
            for row, twin in zip(
                rows[llr.max(0) >= threshold], people[llr.argmax(0)[llr.max(0) >= threshold]], strict=True
            ):
                for name in gallery.names([twin]).values():
                    added[samples[first[row]]].notes.append(
                        f"This {kind} seems to be enrolled already, as {name}. If so, merge the two."
                    )


def _commit(gallery: Gallery, enrolments: list[Enrolment]) -> list[Enrolment]:
    pending = [(enrolment, sample) for enrolment in enrolments for sample in enrolment.pending]
    ids = gallery.add((enrolment.name, sample) for enrolment, sample in pending) if pending else []
    for (enrolment, sample), id in zip(pending, ids, strict=True):
        enrolment.pending = []
        if id is not None:
            enrolment.added[id] = sample.kind
    return enrolments


def _the_face(faces: tuple[Detection, ...], number: int | None, enrolment: Enrolment) -> Sequence[Detection]:
    if faces and number:
        if not 1 <= number <= len(faces):
            raise UserError(f"There is no face number {number}. Choose from 1 to {len(faces)}.")
        return [faces[number - 1]]
    if len(faces) < 2:
        return faces
    *_, second, main = sorted(faces, key=lambda face: face.side)
    if main.side < MAIN_FACE * second.side:
        enrolment.choices = faces
        raise UserError(f"There are {len(faces)} faces. Choose one, or crop the photo to one.")
    enrolment.notes.append(f"There are {len(faces)} faces. The one that is much the largest was taken.")
    return [main]


def _the_voice(voices: list[Detection], enrolment: Enrolment) -> Sequence[Detection]:
    if len(voices) < 2:
        return voices
    seconds = [voice.seconds for voice in voices]
    if max(seconds) < MAIN_VOICE * (sum(seconds) - max(seconds)):
        raise UserError(f"There seem to be {len(voices)} voices. Use a recording of this person alone.")
    enrolment.notes.append(
        f"There seem to be {len(voices)} voices. The one that speaks by far the most was taken."
    )
    return [voices[np.argmax(seconds)]]
