"""JPEG files that lack their end marker, as some cameras and phones' motion photos do."""

import io
import re

from PIL import Image

_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]")  # Restart markers belong to the pixels' data.
_SCAN, _PROGRESSIVE = 0xDA, 0xC2
_BETWEEN_SCANS = {0xC4, 0xDB, 0xDD, _SCAN}  # tables, and the next scan
_FILLINGS = (b"\x00" * 64, b"\xaa" * 64)  # Any two that differ, and are long enough to decode to something.


def completed(data: bytes) -> Image.Image:
    """The picture, if all its pixels are there: then nothing that is put after them changes it."""
    data = data[: _end_of_pixels(data)].rstrip(b"\xff")  # These pad a marker, and would start one.
    one, other = (Image.open(io.BytesIO(data + each + b"\xff\xd9"), formats=["JPEG"]) for each in _FILLINGS)
    if one.tobytes() != other.tobytes():
        raise EOFError("pixels are missing")
    return one


def _end_of_pixels(data: bytes) -> int:
    """Where the first marker stands that is no part of the picture."""
    place, seen = 2, set[int]()
    while marker := _MARKER.search(data, place):
        kind = marker[0][1]
        if _SCAN in seen and not (_PROGRESSIVE in seen and kind in _BETWEEN_SCANS):
            return marker.start()
        seen.add(kind)
        place = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
    return len(data)
