import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from identity_app.errors import UserError
from identity_app.media.photos import open_pages, read_photo
from tests.face.test_finders import scene


@pytest.fixture(scope="module")
def large(photo):
    """One face fills a portrait even at half the size, and one only just at the whole."""
    return Image.fromarray(scene(3001, 2203, (photo, 200, 300, 1200), (photo, 2300, 1500, 256)))


def detail(face):
    return cv2.Laplacian(face.portrait, cv2.CV_32F).std()


@pytest.mark.parametrize(("form", "orientation"), [("JPEG", 1), ("JPEG", 6), ("JPEG", 7), ("TIFF", 1)])
def test_it_gives_the_boxes_and_the_sharpness_of_the_whole(cascade, large, tmp_path, form, orientation):
    exif, undo = Image.Exif(), {6: Image.Transpose.ROTATE_90, 7: Image.Transpose.TRANSVERSE}.get(orientation)
    exif[ExifTags.Base.Orientation] = orientation
    (large.transpose(undo) if undo else large).save(tmp_path / "large", form, exif=exif)
    [page] = open_pages(tmp_path / "large")
    assert page.size == large.size
    found, expected = cascade.find(page), cascade.find(read_photo(tmp_path / "large"))
    assert len(found) == 2
    for face, whole in zip(found, expected, strict=True):
        assert face.box == pytest.approx(whole.box, abs=0.04 * whole.box[2])
        assert detail(face) == pytest.approx(detail(whole), rel=0.25)


def test_one_that_is_cut_short_is_refused_unless_its_pixels_are_all_there(large, tmp_path):
    large.save(path := tmp_path / "large.jpg")
    data = path.read_bytes()
    path.write_bytes(data[:-2])
    assert len(list(open_pages(path))) == 1
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(UserError, match="damaged"):
        next(open_pages(path))


def test_a_face_that_fills_it_is_found_beside_a_small_one(finder, photo):
    image = scene(2400, 1800, (photo[50:190, 58:198], 0, 0, 1800), (photo, 1900, 200, 400))
    assert np.array([face.box[2] for face in finder.find(image)]) == pytest.approx([1230, 150], rel=0.15)
