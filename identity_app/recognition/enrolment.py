"""Which face or voice of a file to enrol, and what came of it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.gallery import Kind, NewSample, clean_name
from identity_app.media.files import digest
from identity_app.models.embeddings import Embeddings
from identity_app.models.samples import pack, unpack
from identity_app.scanning.appearance import Detection, Reading
from identity_app.scanning.scanner import RecogniserOf

MAIN_FACE = 1.5  # times as wide as any other. With less of a lead, the user has to say who is meant.


class Pick(NamedTuple):
    """What the user has said of who is meant."""

    face: int | None = None  # counting from 1 at the left
    speaker: int | None = None  # counting from 1, in the order in which they first speak
    voice: bool = False  # whether a video's voice is vouched for


class Doubt(Enum):
    """Why a face or a voice is held back until the user insists. Each value is the wording."""

    OTHER_MEMBER = "This {kind} seems to be {other}'s, so it was held back."
    TWO_PEOPLE = "The files for {name} seem to hold more than one person, so this {kind} was held back."
    VIDEO_VOICE = "The voice in a video may be anyone's, so it was held back."


class Pending(NamedTuple):
    """One face or voice, ready to be stored."""

    kind: Kind
    samples: list[NewSample]
    embeddings: Embeddings


class Held(NamedTuple):
    pending: Pending
    doubt: Doubt
    message: str


@dataclass(eq=False)
class Enrolment:
    """What came of one file.

    Attributes
    ----------
    file, name : str
    problem : str or None
        Why nothing was taken from it.
    notes : list of str
        Advice on what was taken.
    added : dict
        The kind of each new sample, by its id. Empty if the person had them already.
    held : list of Held
        What was held back, each with its `doubt` and `message`. `Identity.insist` stores it.
    choices : tuple of Detection
        The faces or the voices of which the user has to pick one, in the order of `face` or `speaker`.
    """

    file: str
    name: str
    problem: str | None = None
    notes: list[str] = field(default_factory=list)
    added: dict[int, Kind] = field(default_factory=dict)
    held: list[Held] = field(default_factory=list, repr=False)
    choices: tuple[Detection, ...] = field(default=(), repr=False)
    pending: list[Pending] = field(default_factory=list, repr=False)
    filmed: bool = False  # whether its voice came with a picture, and nobody has vouched for it

    def hold(self, pending: Pending, doubt: Doubt, other: str = "") -> None:
        self.pending = [each for each in self.pending if each is not pending]
        self.held = [each for each in self.held if each.pending is not pending]
        self.held.append(
            Held(pending, doubt, doubt.value.format(kind=pending.kind, name=self.name, other=other))
        )

    @property
    def remarks(self) -> list[str]:
        """All that the user should hear of a file that gave something."""
        return [*(each.message for each in self.held), *self.notes]


def prepare(
    name: str,
    reading: Reading[Detection],
    recogniser_of: RecogniserOf,
    pick: Pick,
    on_disk: bool,
) -> Enrolment:
    """Choose and embed a file's samples."""
    filmed = reading.kind == "face" and not (pick.voice or pick.speaker)
    enrolment = Enrolment(reading.file, name, reading.problem, filmed=filmed)
    faces, voices = tuple(sorted(reading.of("face"), key=lambda each: each.box or ())), reading.of("voice")
    if enrolment.problem:
        return enrolment
    try:
        enrolment.name = clean_name(name)
        face, voice = _the_face(faces, pick.face, enrolment), []
        origin = digest(reading.file) if on_disk else ""
        try:
            voice = _the_voice(voices, pick.speaker, enrolment)
        except UserError as error:
            if not face:
                raise
            enrolment.notes.append(f"No voice was taken. {error}")
    except UserError as error:
        enrolment.problem = str(error)
        return enrolment
    origin += f"/{pick.face}" if origin and pick.face and len(faces) > 1 else ""
    take(enrolment, face, recogniser_of, origin)
    origin += f"/speaker {pick.speaker}" if origin and len(voices) > 1 else ""
    return take(enrolment, voice, recogniser_of, origin)


def take(
    enrolment: Enrolment, found: Iterable[Detection], recogniser_of: RecogniserOf, origin: str = ""
) -> Enrolment:
    """Make these faces and voices the enrolment's pending ones."""
    source = Path(enrolment.file).name.encode(errors="replace").decode()
    for each in found:
        kind, recogniser = each.kind, recogniser_of(each.kind)
        packed = [pack(kind, sample) for sample in each.samples]
        # A portrait is embedded as JPEG leaves it, so that embedding it again gives the same.
        embeddings = recogniser.embed(
            [unpack(kind, data) for data in packed] if kind == "face" else each.samples
        )
        samples = [
            NewSample(
                kind,
                data,
                f"{origin}#{index}" if origin else hashlib.sha256(data).hexdigest(),
                source,
                {recogniser.fingerprint: vector},
            )
            for index, (data, vector) in enumerate(zip(packed, embeddings.packed(), strict=True))
        ]
        enrolment.pending.append(Pending(kind, samples, embeddings))
        enrolment.notes += [advice for advice in each.advice if advice not in enrolment.notes]
    return enrolment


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


def _the_voice(voices: list[Detection], number: int | None, enrolment: Enrolment) -> list[Detection]:
    """Who speaks most says nothing of who is meant: it may be the guest, or the host."""
    if voices and number is not None:
        if not 1 <= number <= len(voices):
            raise UserError(f"There is no speaker number {number}. Choose from 1 to {len(voices)}.")
        return [voices[number - 1]]
    if len(voices) > 1:
        enrolment.choices = tuple(voices)
        raise UserError(
            f"There are {len(voices)} voices. Choose one, or use a recording of this person alone."
        )
    return voices
