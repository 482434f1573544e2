"""Small pictures of faces, and of whole files."""

import io
from contextlib import closing, suppress

import numpy as np
from PIL import Image, ImageOps

from identity_app.errors import UserError
from identity_app.library.records import Medium
from identity_app.media.files import open_file
from identity_app.media.photos import _DAMAGE, read_photo, upright
from identity_app.models.samples import recordings

FACE_SIDE, COVER_SIDE = 96, 256  # pixels; about 2 and 8 kB


def face_thumbnail(portrait: np.ndarray) -> bytes:
    return _jpeg(ImageOps.crop(Image.fromarray(portrait), len(portrait) // 8), FACE_SIDE)


def cover_of(path: str, medium: Medium) -> bytes | None:
    """The whole photo, or a video's first frame."""
    with suppress(UserError):
        if medium is Medium.VIDEO:
            with closing(recordings().video_frames(path, 0)) as frames:
                image = next((frame for _, frame in frames), None)
        else:
            image = _reduced_jpeg(path)
            image = read_photo(path) if image is None else image
        return None if image is None else _jpeg(Image.fromarray(image), COVER_SIDE)
    return None


def _reduced_jpeg(path: str) -> np.ndarray | None:
    """JPEG decodes several times faster at an eighth of its size."""
    with open_file(path) as file, suppress(*_DAMAGE, Image.DecompressionBombError):
        image = Image.open(file, formats=["JPEG"])
        image.draft("RGB", (COVER_SIDE, COVER_SIDE))
        return upright(image)
    return None


def _jpeg(image: Image.Image, side: int) -> bytes:
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    image.save(buffer := io.BytesIO(), "JPEG", quality=75)
    return buffer.getvalue()
