"""Camera RAW. Most of it is TIFF with a thumbnail in front, which a reader of TIFF takes for the photo."""

import re
import struct
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from identity_app.errors import UserError

# Canon's CR2, CR3 and CRW, Fujifilm, Olympus, Panasonic, Minolta, Sigma and Phase One.
_SIGNATURE = re.compile(
    rb"II\*\0.{4}CR\x02|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb|.{8}IIII.waR",
    re.DOTALL,
)
_SENSOR_DATA = {32803, 34892}  # TIFF's numbers for a colour filter array and for linear raw
_MAKERS_PACKINGS = {
    32767,
    32769,
    32770,
    32772,
    34713,
    65000,
    65535,
}  # Sony, Epson, Samsung, Nikon, Kodak, Pentax
_MOST_DIRECTORIES = 16  # The sensor's data is in one of the first few.
_REMEDY = "Export it as JPEG from your photo program."


def is_raw(file: BinaryIO) -> bool:
    file.seek(0)
    head = file.read(16)
    return bool(_SIGNATURE.match(head)) or (head[:4] in (b"II*\0", b"MM\0*") and _has_sensor_data(file, head))


def develop(file: BinaryIO, most_pixels: int) -> np.ndarray:
    """The sensor's data as upright RGB, in the camera's white balance."""
    try:
        import rawpy
    except ImportError as error:
        raise UserError(f"Camera RAW cannot be read on this kind of computer. {_REMEDY}") from error
    file.seek(0)
    try:
        with rawpy.imread(file) as raw:
            if raw.sizes.width * raw.sizes.height > most_pixels:
                raise UserError(f"This camera RAW file is too large. {_REMEDY}")
            # The quickest way to fill in the colours. The others add detail too fine to matter here.
            image = raw.postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR, use_camera_wb=True)
    except (rawpy.LibRawError, OSError) as error:
        raise UserError(
            f"This camera RAW file is of a kind that cannot be read, or damaged. {_REMEDY}"
        ) from error
    return np.ascontiguousarray(
        np.broadcast_to(image, (*image.shape[:2], 3)) if image.shape[2] == 1 else image
    )


def _has_sensor_data(file: BinaryIO, head: bytes) -> bool:
    tags = ImageFileDirectory_v2(head[:8])
    places = [tags.next]
    with suppress(OSError, ValueError, TypeError, struct.error):
        for _ in range(_MOST_DIRECTORIES):
            if not places:
                break
            file.seek(places.pop(0))
            tags.load(file)
            if (
                Tag.DNGVersion in tags
                or tags.get(Tag.PhotometricInterpretation) in _SENSOR_DATA
                or tags.get(Tag.Compression) in _MAKERS_PACKINGS
            ):
                return True
            places += filter(None, [*np.ravel(tags.get(Tag.SubIFDs, ())).tolist(), tags.next])
    return False
