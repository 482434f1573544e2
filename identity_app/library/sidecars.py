"""The names beside a photo and within it: finding them, placing them on its faces, and writing ours."""

import mimetypes
import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from identity_app.errors import UserError
from identity_app.gallery import clean_name
from identity_app.library import picasa
from identity_app.library.places import matched
from identity_app.library.xmp import Region, regions_in, with_regions
from identity_app.media.files import open_file
from identity_app.media.metadata import PhotoMetadata, photo_metadata
from identity_app.outputs import Output
from identity_app.scanning.appearance import Box, Detection

# Lightroom keeps the sidecar of IMG_1.CR2 in IMG_1.xmp. Most others would call it IMG_1.CR2.xmp.
RAW_SUFFIXES = {
    ".3fr",
    ".arw",
    ".cr2",
    ".cr3",
    ".crw",
    ".dng",
    ".iiq",
    ".mrw",
    ".nef",
    ".nrw",
    ".orf",
    ".pef",
} | {".raf", ".rw2", ".srw", ".x3f"}
_NEW_PHOTOS = ".webp", ".jxl", ".hif"  # Python does not know these on every system.
# For each of Exif's orientations, what takes the stored image upright: mirror across, mirror down, swap axes.
_TURNS = {
    1: (0, 0, 0),
    2: (1, 0, 0),
    3: (1, 1, 0),
    4: (0, 1, 0),
    5: (0, 0, 1),
    6: (0, 1, 1),
    7: (1, 1, 1),
    8: (1, 0, 1),
}
SIDECAR = Output("a sidecar", lambda _: True)  # It has been parsed as XMP by then.


def stamp_of(found: os.stat_result) -> str:
    """It changes when the file does, even if a program puts its date back."""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def is_unchanged(path: str, stamp: str) -> bool:
    try:
        return stamp_of(Path(path).stat()) == stamp
    except OSError:
        return False


class Beside:
    """The sidecars in one folder."""

    def __init__(self, folder: str) -> None:
        self._folder, names = Path(folder), []
        with suppress(OSError):
            names = os.listdir(folder)  # noqa: PTH208
        self._xmp = {name[:-4]: name for name in names if name[-4:].lower() == ".xmp"}
        self._picasa = [name for name in names if name.lower() in picasa.NAMES]
        self._names = names

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for name in self._names:
            by_stem[name.rpartition(".")[0]].append(name)
        return by_stem

    def stamp(self, name: str) -> str:
        """Empty if the file has no sidecar."""
        return ",".join(map(self._stamp, self._of(name) + self._picasa)) if self._xmp or self._picasa else ""

    def regions(self, name: str) -> list[Region]:
        found = []
        for sidecar in self._of(name):
            with suppress(UserError), open_file(self._folder / sidecar) as file:
                found += regions_in(file.read())
        for ini in self._picasa:
            listed = picasa.picasa_regions(str(self._folder / ini), self._stamp(ini))
            found += listed.get(unicodedata.normalize("NFC", name), [])
        return found

    def to_write(self, name: str) -> Path:
        """The sidecar that there is, or else a new one."""
        new = f"{Path(name).stem if _is_raw(name) and self._owns_stem(name) else name}.xmp"
        return self._folder / next(iter(self._of(name)), new)

    def note(self, sidecar: Path) -> None:
        """One that has just been written."""
        self._xmp[sidecar.stem] = sidecar.name

    def _of(self, name: str) -> list[str]:
        stem = name.rpartition(".")[0]
        shared = [stem] if stem in self._xmp and self._owns_stem(name) else []
        return [self._xmp[each] for each in (name, *shared) if each in self._xmp]

    def _owns_stem(self, name: str) -> bool:
        """IMG_1.xmp is about the RAW file of that name, or else the only photo."""
        namesakes = self._namesakes[name.rpartition(".")[0]]
        others = [each for each in namesakes if each != name and _is_photo(each)]
        return not any(map(_is_raw, others)) if _is_raw(name) else not others

    def _stamp(self, name: str) -> str:
        try:
            return stamp_of((self._folder / name).stat())
        except OSError:
            return ""


def tags_of(faces: Sequence[Detection], regions: Sequence[Region], photo: PhotoMetadata) -> dict[int, str]:
    """The name that other programs gave to each of the faces that has one. The first region counts."""
    tags: dict[int, str] = {}
    for region in regions if photo.size else ():
        for face, _ in matched(faces, [Detection("face", (), box_of(region, photo))]):
            with suppress(UserError):
                tags.setdefault(face, clean_name(region.name))
    return tags


def write_names(path: str, sidecar: Path, faces: Sequence[tuple[str, Detection]]) -> bool:
    """Returns whether the sidecar changed. A face that another program has named is left to it."""
    photo = photo_metadata(path)
    if not photo.size:
        raise UserError("The photo cannot be read. Check that it is there, and scan again.")

    def ours(others: list[Region]) -> list[Region]:
        # Programs take a sidecar's regions instead of those within the photo, so it repeats those.
        names = {region.name for region in others}
        within = {
            region.name: region for region in reversed(regions_in(photo.xmp)) if region.name not in names
        }
        taken = tags_of([face for _, face in faces], [*others, *within.values()], photo)
        free = (
            each
            for number, each in enumerate(faces)
            if number not in taken and each[0] not in {*names, *within}
        )
        return [
            *(within.values() if faces else ()),
            *(region_of(name, face.box, photo) for name, face in free if face.box),
        ]

    try:
        old = sidecar.read_bytes() if os.path.isfile(sidecar) else b""
        mode = (sidecar if old else Path(path)).stat().st_mode & 0o666
    except OSError as error:
        raise UserError(f"Cannot read {sidecar}: {error.strerror}. Check its permissions.") from error
    if (new := with_regions(old, photo.stored_size, ours)) == old:
        return False
    if old and not mode & 0o200:
        raise UserError(f"{sidecar} is read-only, and was left as it is. Allow writing to it.")
    with SIDECAR.writing(sidecar, [path]) as partial:
        partial.write_bytes(new)
        with suppress(
            OSError
        ):  # Whoever may see the photo may see its names, where the disk has permissions.
            partial.chmod(mode | 0o600)
    return True


def box_of(region: Region, photo: PhotoMetadata) -> Box:
    """In the pixels of the upright photo."""
    assert photo.size
    across, down, swapped = _TURNS[photo.orientation]
    left, top, width, height = _mirrored(region[1:], across, down)
    shares = (top, left, height, width) if swapped else (left, top, width, height)
    x, y, w, h = (round(share * side) for share, side in zip(shares, 2 * photo.size, strict=True))
    return x, y, w, h


def region_of(name: str, box: Box, photo: PhotoMetadata) -> Region:
    assert photo.size
    across, down, swapped = _TURNS[photo.orientation]
    x, y, w, h = (pixels / side for pixels, side in zip(box, 2 * photo.size, strict=True))
    return Region(name, *_mirrored((y, x, h, w) if swapped else (x, y, w, h), across, down))


def _mirrored(shares: Sequence[float], across: int, down: int) -> tuple[float, float, float, float]:
    left, top, width, height = shares
    return 1 - left - width if across else left, 1 - top - height if down else top, width, height


def _is_raw(name: str) -> bool:
    return Path(name).suffix.lower() in RAW_SUFFIXES


def _is_photo(name: str) -> bool:
    return _is_raw(name) or name.lower().endswith(_NEW_PHOTOS) or _type_of(name) == "image"


def _type_of(name: str) -> str:
    return (mimetypes.guess_type(name)[0] or "").partition("/")[0]


def looks_like_media(name: str) -> bool:
    """By its name. Only such a file is worth a word if it cannot be read: a folder holds documents too."""
    return _is_photo(name) or _type_of(name) in ("audio", "video")
