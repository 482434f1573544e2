"""Photos, as upright 8-bit RGB arrays."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from typing import BinaryIO, TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from identity_app.errors import UserError
from identity_app.media import jpeg, raw
from identity_app.media.files import AnyPath, open_file
from identity_app.media.large_photo import LargePhoto

T = TypeVar("T")

MAX_PIXELS = 210_000_000  # Phones go up to 200 megapixels.
TOO_LARGE = f"The picture has more than {MAX_PIXELS // 10**6} megapixels. Crop it, or save it smaller."
MOST_FRAMES = 60  # Several a second of a usual animation, and a bound on the search of a long one.
_FIRST_PIXELS = 1_500_000  # of a large photo: enough for the search, and for the portraits of most faces
_STRIP_PIXELS = 500_000
_DAMAGED = "The photo is damaged or cut short. Copy or save it again."
_NO_MEMORY = "There is not enough memory for this photo. Close other programs, or save it smaller."
# Pillow's readers raise whatever their parsing runs into.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, struct.error)
_JPEGS = ("JPEG", "MPO")
_JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_PHOTO = re.compile(rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|.{4}ftyp(heic|heix|mif1|avif)", re.DOTALL)

# Not all that Pillow knows: it hands EPS, for one, to another program.
_FORMATS = ["JPEG", "PNG", "PPM", "GIF", "BMP", "WEBP", "TIFF", "AVIF", "JPEG2000", "HEIF"]

# Pillow refuses twice its limit, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# Blocks this large come from the system unwritten. Smaller ones are cleared while the GIL is held.
Image.core.set_block_size(2**28)


def read_photo(path: AnyPath) -> np.ndarray | None:
    """The photo, or its first page or frame; None if the file is no kind of photo."""
    with closing(_read(path, _as_array, every_page=False)) as pages:
        return next(pages, None)


def read_pages(path: AnyPath) -> Iterator[np.ndarray]:
    """Each page of a photo, or up to `MOST_FRAMES` frames spread over an animation, one at a time.

    A file that is no kind of photo has none. Thumbnails, masks, depth maps and a second view are no pages.
    """
    return _read(path, _as_array, every_page=True)


def open_pages(path: AnyPath) -> Iterator[np.ndarray | LargePhoto]:
    """As `read_pages`, for a search: a large page is decoded only as finely as it is looked at."""
    return _read(path, _as_needed, every_page=True)


def to_jpeg(image: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=95)
    return buffer.getvalue()


def from_jpeg(data: bytes) -> np.ndarray:
    return _rgb(Image.open(io.BytesIO(data), formats=["JPEG"]))


def _read(
    path: AnyPath, decode: Callable[[Image.Image, BinaryIO], T], every_page: bool
) -> Generator[T | np.ndarray, None, None]:
    _support_heif()
    with open_file(path) as file:
        try:
            head = file.read(16)
            if head.startswith(_JPEG_XL):
                raise UserError("JPEG XL cannot be read. Save the photo as JPEG or PNG.")
            if raw.is_raw(file):
                yield raw.develop(file, MAX_PIXELS)
                return
            with Image.open(file, formats=_FORMATS) as image:
                yield from _pages(image, lambda page: decode(page, file), every_page)
        except UnidentifiedImageError as error:
            if _PHOTO.match(head):  # The reader of videos would take a tile or a thumbnail of it.
                raise UserError(_DAMAGED) from error
        except Image.DecompressionBombError as error:
            raise UserError(TOO_LARGE) from error
        except MemoryError as error:
            raise UserError(_NO_MEMORY) from error
        except _DAMAGE as error:
            raise UserError(_DAMAGED) from error


def _as_array(image: Image.Image, file: BinaryIO) -> np.ndarray:
    try:
        image.load()
    except OSError:
        if image.format not in _JPEGS:
            raise
        file.seek(0)
        image = jpeg.completed(file.read())
    return upright(image)


def _as_needed(image: Image.Image, file: BinaryIO) -> np.ndarray | LargePhoto:
    pixels = image.width * image.height
    if pixels < _FIRST_PIXELS or image.mode not in ("RGB", "L") or image.has_transparency_data:
        return _as_array(image, file)
    if image.format not in _JPEGS:
        return LargePhoto(_turned(image), image.size)
    file.seek(0)
    data = file.read()
    try:
        first, step = _reduced_jpeg(data, (_FIRST_PIXELS / pixels) ** 0.5)
    except OSError:
        return _as_array(image, file)
    as_stored = first.size == (-(-image.width // step), -(-image.height // step))
    size = image.size if as_stored else (image.height, image.width)
    return LargePhoto(first, size, step, partial(_reduced_jpeg, data))


def _reduced_jpeg(data: bytes, zoom: float) -> tuple[Image.Image, int]:
    """Upright, at `zoom` times its size or more, and the step by which the decoder reduced it."""
    image = Image.open(io.BytesIO(data), formats=["JPEG"])
    width = image.width
    drafted = image.draft(None, (max(int(width * zoom), 1), max(int(image.height * zoom), 1)))
    return _turned(image), round(width / drafted[1][2]) if drafted else 1


def _pages(image: Image.Image, decode: Callable[[Image.Image], T], every_page: bool) -> Iterator[T]:
    if image.format in _JPEGS or not (getattr(image, "is_animated", False) or _is_thumbnail(image)):
        yield decode(image)
        return
    damage, found = None, False
    for number in _page_numbers(image):
        try:
            image.seek(number)
            if _is_thumbnail(image):
                continue
            if image.width * image.height > MAX_PIXELS:
                raise UserError(TOO_LARGE)
            page = decode(image.copy())  # The next frame is drawn over this one, so it must stay as it is.
        except _DAMAGE as error:  # A damaged page costs only itself.
            damage = error
            continue
        found = True
        yield page
        if not every_page:
            return
    if not found:
        raise damage or UserError("Only a thumbnail of this photo can be read. Save it again as JPEG or PNG.")


def _page_numbers(image: Image.Image) -> Iterator[int]:
    """The one that a viewer opens comes first, before the others are even counted."""
    yield (first := image.tell())
    count = 1
    try:
        count = getattr(image, "n_frames", 1)
    except _DAMAGE:  # The file ends early. Its pages are those that can be reached.
        with suppress(*_DAMAGE):
            while True:
                image.seek(count)
                count += 1
    wanted = count if image.format in ("TIFF", "HEIF") else min(count, MOST_FRAMES)
    yield from (
        each for each in np.linspace(0, count - 1, wanted).round().astype(int).tolist() if each != first
    )


def _is_thumbnail(image: Image.Image) -> bool:
    """TIFF marks a smaller copy with bit 0, and a mask with bit 2."""
    return bool(getattr(image, "tag_v2", {}).get(ExifTags.Base.NewSubfileType, 0) & 0b101)


def upright(image: Image.Image) -> np.ndarray:
    return _rgb(_turned(image))


def _turned(image: Image.Image) -> Image.Image:
    image.load()
    # It turns the pixels first, and then fails to write back a tag that a camera mistyped.
    with suppress(TypeError, AttributeError, struct.error, SyntaxError):
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. Their range is whatever the camera used: 10, 12 or 16 bits.
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    # In strips: one copy of a large photo would hold the GIL long enough to stall the window.
    pixels, step = np.empty((image.height, image.width, 3), np.uint8), _STRIP_PIXELS // image.width + 1
    for top in range(0, image.height, step):
        strip = image.crop((0, top, image.width, min(top + step, image.height)))
        pixels[top : top + step] = np.asarray(strip.convert("RGB"))
    return pixels


@cache
def _support_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
