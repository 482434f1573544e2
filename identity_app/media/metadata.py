"""What a file says of itself: when it was taken, and how a photo is turned."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from identity_app.errors import UserError
from identity_app.media import raw
from identity_app.media.files import AnyPath, open_file
from identity_app.media.photos import _DAMAGE, _FORMATS, _support_heif

_RAW_FLIPS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's numbers, and Exif's for them


class PhotoMetadata(NamedTuple):
    size: tuple[int, int] | None = None  # width and height, upright
    orientation: int = 1  # Exif's, from 1 to 8
    taken: datetime | None = None  # by the camera's clock
    xmp: bytes = b""

    @property
    def stored_size(self) -> tuple[int, int]:
        assert self.size
        return self.size[::-1] if self.orientation > 4 else self.size


def photo_metadata(path: AnyPath) -> PhotoMetadata:
    """As much as can be read."""
    _support_heif()
    found = PhotoMetadata()
    with suppress(UserError), open_file(path) as file:
        with suppress(*_DAMAGE, Image.DecompressionBombError), Image.open(file, formats=_FORMATS) as image:
            found = _of_image(image)
        if raw.is_raw(file):
            import rawpy

            file.seek(0)
            found = found._replace(size=None)  # It was that of the thumbnail.
            with suppress(rawpy.LibRawError, OSError), rawpy.imread(file) as sensor:
                turn, size = _RAW_FLIPS.get(sensor.sizes.flip, 1), (sensor.sizes.width, sensor.sizes.height)
                found = found._replace(size=size[::-1] if turn > 4 else size, orientation=turn)
    return found


def recorded_at(path: AnyPath) -> datetime | None:
    """When a recording or a video was made, in local time, if it says so."""
    from identity_app.media.container import opened

    with (
        suppress(UserError),
        opened(path) as container,
        suppress(KeyError, ValueError, OverflowError, OSError),
    ):
        made = datetime.fromisoformat(container.metadata["creation_time"])
        # A camera whose clock was never set gives the start of the format's epoch.
        return made.astimezone().replace(tzinfo=None) if made.year > 1970 else None
    return None


def _of_image(image: Image.Image) -> PhotoMetadata:
    exif, taken = image.getexif(), None
    # The reader of HEIF turns the pixels itself, and that of TIFF gives their size as turned.
    given = image.info.get("original_orientation") or exif.get(Tag.Orientation)
    turn = next((each for each in range(1, 9) if each == given), 1)
    size = image.size[::-1] if turn > 4 and image.format not in ("HEIF", "TIFF") else image.size
    with suppress(*_DAMAGE):
        stamp = exif.get_ifd(IFD.Exif).get(Tag.DateTimeOriginal) or exif[Tag.DateTime]
        taken = datetime.strptime(stamp[:19], "%Y:%m:%d %H:%M:%S")
    xmp = image.info.get("xmp") or b""
    return PhotoMetadata(size, turn, taken, xmp.encode() if isinstance(xmp, str) else bytes(xmp))
