"""All that the library keeps of one file."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from identity_app.errors import UserError
from identity_app.library.records import EPOCH, Medium
from identity_app.library.sidecars import stamp_of
from identity_app.library.survey import Due, ModelsFor
from identity_app.library.thumbnails import face_thumbnail
from identity_app.library.xmp import Region, regions_in
from identity_app.media.files import digest
from identity_app.media.metadata import PhotoMetadata, photo_metadata, recorded_at
from identity_app.scanning.appearance import Appearance, Reading


@dataclass(frozen=True, eq=False)
class Scanned:
    medium: Medium
    taken: int
    problem: str | None
    appearances: list[Appearance]  # without their samples
    thumbnails: list[bytes | None]


@dataclass(eq=False)
class Examined:
    due: Due
    digest: bytes | None = None  # None if the file is left for the next scan
    problem: str | None = None
    scanned: Scanned | None = None  # None if the library has this content already
    photo: PhotoMetadata | None = None  # None if its tags are as they were
    regions: list[Region] = field(default_factory=list)


def read(
    due: Due,
    contents: Mapping[bytes, tuple[Medium, str]],
    models_for: ModelsFor,
    scan: Callable[[str], Reading[Appearance]],
) -> Examined:
    """`contents` has the medium and the models of each digest that is known."""
    try:
        found = Examined(due, _digest_of(due))
    except (UserError, OSError) as error:
        return Examined(due, problem=str(error))
    medium, models = contents.get(found.digest or b"", (Medium.UNREADABLE, None))
    reading = scan(due.path) if models is None or models != models_for(medium) else None
    if reading and medium and not reading.kind:  # It was read before, so the fault is the disk's.
        return Examined(due, problem=reading.problem)
    if reading:
        medium = _medium_of(reading)
        found.problem = None if reading.kind else reading.problem
    photo = (
        photo_metadata(due.path) if medium == Medium.PHOTO and (not reading or reading.appearances) else None
    )
    # A tag that was erased with its person must not come back just because the recogniser is another.
    if photo and not (due.known and (due.known.stamp, due.known.sidecars) == (due.stamp, due.sidecars)):
        found.photo, found.regions = (
            photo,
            due.beside.regions(Path(due.path).name) + regions_in(photo.xmp),
        )
    try:
        status = Path(due.path).stat()
    except OSError:
        return Examined(due)
    if stamp_of(status) != due.stamp or "not enough memory" in (found.problem or ""):
        return Examined(due, problem=found.problem)  # It is still being copied, or may do better next time.
    if reading:
        taken = photo.taken if photo else recorded_at(due.path) if reading.appearances else None
        found.scanned = Scanned(
            medium,
            _seconds(taken, status.st_mtime),
            found.problem,
            [replace(each, samples=()) for each in reading.appearances],
            [
                face_thumbnail(each.samples[0]) if each.kind == "face" else None
                for each in reading.appearances
            ],
        )
    return found


def _digest_of(due: Due) -> bytes:
    if due.known and due.known.stamp == due.stamp:
        return due.known.digest
    return bytes.fromhex(digest(due.path)) if Path(due.path).stat().st_size else sha256().digest()


def _medium_of(reading: Reading[Appearance]) -> Medium:
    if reading.kind != "face":
        return Medium.RECORDING if reading.kind else Medium.UNREADABLE
    if reading.appearances:
        return Medium.VIDEO if reading.appearances[0].spans else Medium.PHOTO
    return Medium.PHOTO if photo_metadata(reading.file).size else Medium.VIDEO


def _seconds(taken: datetime | None, modified: float) -> int:
    with suppress(OSError, ValueError, OverflowError):
        taken = taken or datetime.fromtimestamp(modified)
    return int(((taken or EPOCH) - EPOCH).total_seconds())
