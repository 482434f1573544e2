import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from identity_app.errors import UserError
from identity_app.media import photos
from identity_app.media.photos import MOST_FRAMES, read_pages, read_photo
from tests.files import astronaut
from tests.media.making import clip, grey

PHOTO = astronaut()[:384:2, ::2]


def encoded(form, first, *others, **options):
    pillow_heif.register_heif_opener()
    buffer, more = io.BytesIO(), [Image.fromarray(each) for each in others]
    Image.fromarray(first).save(buffer, form, save_all=bool(more), append_images=more, **options)
    return buffer.getvalue()


def plain(*levels):
    return [np.full((64, 80, 3), level, np.uint8) for level in levels]


def levels(path):
    return [page.mean() for page in read_pages(path)]


def tiff(*directories):
    """A directory is (pixels, more tags). A tag that is None points to the next, in place of the chain."""
    data = bytearray(b"II*\0\0\0\0\0")
    following = 0
    for pixels, more in reversed(directories):
        tags = {
            256: pixels.shape[1],
            257: len(pixels),
            258: 8 * pixels.itemsize,
            259: 1,
            262: 1,
            273: len(data),
        }
        tags |= {277: 1, 278: len(pixels), 279: pixels.nbytes} | more
        data += pixels.tobytes()
        place = len(data)
        data += struct.pack("<H", len(tags))
        for tag, value in sorted(tags.items()):
            if isinstance(value, bytes):
                data += struct.pack("<HHI4s", tag, 1, 4, value)
            else:
                data += struct.pack("<HHII", tag, 4, 1, following if value is None else value)
        data += struct.pack("<I", 0 if None in more.values() else following)
        following = place
    data[4:8] = struct.pack("<I", following)
    return bytes(data)


THUMBNAIL = np.full((12, 16), 255, np.uint8)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("after", ["nothing", "zeros", "padding", "video"])
def test_a_jpeg_with_all_its_pixels_is_read_and_one_without_is_not(saved, options, after):
    data = encoded("JPEG", PHOTO, **options)
    whole = read_photo(saved(data))
    tail = {
        "nothing": b"",
        "zeros": bytes(99),
        "padding": b"\xff" * 99,
        "video": clip("mp4", frames=grey(9, 1)),
    }
    assert np.array_equal(read_photo(saved(data[:-2] + tail[after])), whole)
    if "restart_marker_rows" not in options or after != "video":  # There libjpeg itself makes up the rest.
        with pytest.raises(UserError, match="cut short"):
            read_photo(saved(data[: len(data) // 2] + tail[after]))


@pytest.mark.parametrize("form", ["TIFF", "GIF", "PNG", "WEBP", "AVIF", "HEIF"])
def test_every_page_and_frame(saved, form):
    path = saved(encoded(form, *plain(0, 100, 200)))
    assert levels(path) == pytest.approx([0, 100, 200], abs=3)
    assert read_photo(path).mean() < 3


def test_a_long_animation_is_sampled_to_its_end_but_no_page_is_skipped(saved):
    found = levels(saved(encoded("GIF", *plain(*range(200)))))
    assert (len(found), found[0], found[-1]) == (MOST_FRAMES, 0, 199)
    assert levels(saved(encoded("TIFF", *plain(*range(200))))) == list(range(200))


@pytest.mark.parametrize("form", ["TIFF", "GIF", "PNG"])
def test_the_pages_before_a_cut_are_kept(saved, form):
    data = encoded(form, PHOTO, PHOTO[::-1], PHOTO[:, ::-1])
    assert len(levels(saved(data[: len(data) * 5 // 6]))) == 2


@pytest.mark.parametrize("form", ["TIFF", "WEBP", "HEIF"])
def test_each_page_is_upright(saved, form):
    exif = Image.Exif()
    exif[0x0112] = 6
    pages = read_pages(saved(encoded(form, np.rot90(PHOTO), np.rot90(255 - PHOTO), exif=exif.tobytes())))
    assert np.abs(next(pages).astype(int) - PHOTO).mean() < 10
    assert form == "HEIF" or np.abs(next(pages).astype(int) - (255 - PHOTO)).mean() < 10


def test_the_primary_image_of_a_heif_comes_first(saved):
    path = saved(encoded("HEIF", *plain(0, 100, 200), primary_index=1, thumbnails=[32]))
    assert levels(path) == pytest.approx([100, 0, 200], abs=3)


def test_second_views_and_thumbnails_are_no_pages(saved):
    assert levels(saved(encoded("MPO", *plain(100, 200)))) == [100]
    assert levels(saved(tiff((THUMBNAIL, {254: 1}), (np.full((60, 80), 7, np.uint8), {})))) == [7]
    with pytest.raises(UserError, match="thumbnail"):
        read_photo(saved(tiff((THUMBNAIL, {254: 1, 330: None}), (np.full((60, 80), 7, np.uint8), {}))))


def test_what_is_no_photo_has_no_pages(saved):
    assert levels(saved(clip("mp4", frames=grey(9, 1)))) == []


def test_raw_is_developed_from_the_sensor_and_upright(saved):
    pytest.importorskip("rawpy")
    stored = np.rot90(PHOTO)
    rows, columns = np.indices(stored.shape[:2])
    sensor = ((stored[rows, columns, rows % 2 + columns % 2] / 255) ** 2.2 * 65535).astype("<u2")
    layout = {262: 32803, 33421: b"\2\2\0\0", 33422: b"\0\1\1\2"}
    image = read_photo(
        saved(tiff((THUMBNAIL, {254: 1, 274: 6, 330: None, 50706: b"\1\4\0\0"}), (sensor, layout)))
    )
    assert image.shape == PHOTO.shape
    assert np.corrcoef(image.ravel(), PHOTO.ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("data", "name"),
    [
        pytest.param(tiff((THUMBNAIL, {330: None}), (THUMBNAIL, {259: 34713})), "RAW", id="Nikon"),
        pytest.param(tiff((THUMBNAIL, {}), (THUMBNAIL, {262: 32803})), "RAW", id="sensor in the chain"),
        (b"II*\0\x10\0\0\0CR\2\0" + bytes(9), "RAW"),
        (b"\0\0\0\x18ftypcrx " + bytes(9), "RAW"),
        (b"FUJIFILMCCD-RAW " + bytes(9), "RAW"),
        (b"\xff\x0a" + bytes(9), "JPEG XL"),
        (b"\0\0\0\x0cJXL \r\n\x87\n" + bytes(9), "JPEG XL"),
        (b"\0\0\0\x18ftypheic" + bytes(9), "damaged"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(saved, data, name):
    with pytest.raises(UserError, match=name):
        read_photo(saved(data))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["JPEG", "MPO", "TIFF", "GIF", "PNG", "WEBP", "AVIF", "HEIF"])
def test_damage_anywhere_gives_pages_or_a_message(saved, form):
    data, rng = (
        encoded(form, *[PHOTO[:64, :80], *plain(9)][: 1 if form == "JPEG" else 2]),
        np.random.default_rng(0),
    )
    for place in [*rng.integers(300, size=30), *rng.integers(len(data), size=10)]:
        try:
            pages = list(read_pages(saved(data[:place] + rng.bytes(1) + data[place + 1 :])))
        except UserError:
            continue
        assert all(page.dtype == np.uint8 and page.shape[2] == 3 for page in pages)


def test_too_little_memory_is_a_message(saved, monkeypatch):
    monkeypatch.setattr(photos, "_rgb", lambda image: np.empty(2**62, np.uint8))
    with pytest.raises(UserError, match="not enough memory"):
        read_photo(saved(encoded("PNG", PHOTO)))
