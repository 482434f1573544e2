import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from skimage import data

from identity_app.errors import UserError
from identity_app.face.finders import YuNetFinder
from identity_app.face.portrait import PORTRAIT_SIZE, grey
from tests.needs import real_data


def centre(face):
    x, y, width, height = face.box
    return x + width / 2, y + height / 2


def likeness(one, other):
    """The correlation of two portraits' faces, blurred so as to forgive a shift of a few pixels."""
    blurred = (cv2.GaussianBlur(grey(face.portrait), (0, 0), 2) for face in (one, other))
    return np.corrcoef([image[70:150, 60:132].ravel() for image in blurred])[0, 1]


def turned(image, angle):
    matrix = cv2.getRotationMatrix2D((128, 118), angle, 1)
    return cv2.warpAffine(image, matrix, (256, 256), borderMode=cv2.BORDER_REPLICATE)


def scene(width, height, *pieces):
    """A wall with (photo, x, y, side) on it."""
    wall = np.full((height, width, 3), 150, np.uint8)
    for photo, x, y, side in pieces:
        wall[y : y + side, x : x + side] = cv2.resize(photo, (side, side), interpolation=cv2.INTER_AREA)
    return wall


def test_finds_the_one_face(finder, photo):
    (face,) = finder.find(photo)
    assert face.box == pytest.approx((80, 70, 96, 96), abs=8)
    assert all(type(number) is int for number in face.box)
    assert (face.portrait.shape, face.portrait.dtype) == ((PORTRAIT_SIZE, PORTRAIT_SIZE, 3), np.uint8)


VARIANTS = {
    "tight": lambda photo: photo[72:168, 88:170],
    "grey": lambda photo: cv2.cvtColor(grey(photo), cv2.COLOR_GRAY2RGB),
    "dim": lambda photo: photo // 5,
    "thumbnail": lambda photo: cv2.resize(photo[40:190, 60:200], (48, 52), interpolation=cv2.INTER_AREA),
    "enlarged": lambda photo: cv2.resize(photo, (3000, 3000)),
    "small in a large photo": lambda photo: scene(4000, 3000, (photo, 3100, 400, 128)),
    **{f"tilted {angle}": lambda photo, angle=angle: turned(photo, angle) for angle in (-40, -20, 20, 40)},
    **{f"{turns} quarter turns": lambda photo, turns=turns: np.rot90(photo, turns) for turns in (1, 2, 3)},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_kind_of_photo_gives_the_same_upright_portrait(finder, photo, variant):
    (face,) = finder.find(VARIANTS[variant](photo))
    assert likeness(face, finder.find(photo)[0]) > 0.7


def test_finds_everyone_in_a_group_largest_first(finder, photo):
    people = [
        (photo, 20, 30, 400),
        (turned(photo, 35), 450, 60, 320),
        (photo, 800, 20, 220),
        (photo, 600, 450, 130),
    ]
    expected = [(x + side / 2, y + side * 0.46) for _, x, y, side in people]
    np.testing.assert_allclose(
        [centre(face) for face in finder.find(scene(1100, 620, *people))], expected, atol=14
    )


@pytest.mark.parametrize("name", ["brick", "grass", "gravel", "coffee", "rocket", "coins", "page", "clock"])
def test_no_face_in_scenes_and_textures(finder, name):
    image = getattr(data, name)()
    assert finder.find(image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)) == []


@pytest.mark.parametrize("name", ["Pembroke", "macaque", "whistle", "binder", "beer_bottle", "oboe"])
def test_no_face_in_animals_and_things_that_resemble_one(finder, read, name):
    (path,) = real_data("photos/no-people").glob(f"*_{name}.jpg")
    image = read(path)
    assert [finder.find(each) for each in (image, cv2.flip(image, 1), cv2.flip(image, 0))] == [[], [], []]


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (240, 320)])
def test_no_face_in_a_blank_wall_or_noise(finder, shape):
    assert finder.find(np.full((*shape, 3), 200, np.uint8)) == []
    assert finder.find(np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)) == []


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_real_turned_faces_are_righted(finder, read, turns):
    for path in sorted(real_data("faces/fgnet").rglob("*A2*"))[::12]:
        (upright,), (face,) = (finder.find(np.rot90(read(path), each)) for each in (0, turns))
        assert likeness(face, upright) > 0.7


def test_quick_sees_only_faces_of_webcam_size(finder, photo):
    frame = scene(640, 480, (photo, 40, 100, 300), (photo, 500, 50, 64))
    (face,) = finder.find(frame, quick=True)
    assert centre(face) == pytest.approx((190, 238), abs=10)


@pytest.mark.parametrize("step", [0, 8, 45])
def test_follows_a_moving_face(finder, photo, step):
    (before,) = finder.find(scene(640, 480, (photo, 100, 100, 256)), quick=True)
    after, wall, outside = finder.follow(
        scene(640, 480, (photo, 100 + step, 100, 256)),
        [before.landmarks + shift for shift in (0, (320, 170), 800)],
    )
    assert centre(after) == pytest.approx(np.add(centre(before), (step, 0)), abs=5)
    assert wall is outside is None


def test_a_face_is_followed_only_by_who_expected_it_there(finder, photo, face):
    beside, there = finder.follow(photo, [face.landmarks + np.array([14, 2]), face.landmarks])
    assert beside is None
    assert centre(there) == pytest.approx(centre(face), abs=8)


def test_threads_get_the_same_answers(finder, photo):
    photos = [photo[shift:, 2 * shift :] for shift in range(12)]
    with ThreadPoolExecutor(4) as pool:
        boxes = [faces[0].box for faces in pool.map(finder.find, photos)]
    assert boxes == [finder.find(image)[0].box for image in photos]


def test_finds_real_tight_crops(finder, read):
    assert {len(finder.find(read(path))) for path in real_data("faces/orl").glob("*/1.pgm")} == {1}


@pytest.mark.parametrize("content", [None, b"", b"not a network"])
def test_a_missing_or_damaged_network_is_explained(tmp_path, photo, content):
    path = tmp_path / "yunet.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UserError, match="models download"):
        YuNetFinder(path).find(photo)


def test_finding_and_embedding_import_no_slow_library():
    code = (
        "import sys; from identity_app.face import finders, front_ends, quality;"
        "sys.exit(bool({'scipy', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
