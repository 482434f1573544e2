import cv2
import numpy as np
import pytest
from skimage import data

from identity_app.face.descriptor import LAYERS
from identity_app.face.front_ends import DescriptorFrontEnd, PixelFrontEnd, SFaceFrontEnd
from identity_app.face.frontal import yaw_of
from identity_app.face.portrait import LANDMARKS
from identity_app.models import installed
from identity_app.training.subjects import central_face
from tests.files import STRANGER_PHOTO
from tests.needs import real_data


@pytest.fixture(params=["pixels", "descriptor"])
def built_in(request, aligner):
    return PixelFrontEnd() if request.param == "pixels" else DescriptorFrontEnd(aligner, LAYERS)


@pytest.fixture(scope="module")
def sface():
    return SFaceFrontEnd(str(real_data("models")))


def change(front_end, portrait, altered):
    """How far a vector moves, as a share of the way to that of something quite different."""
    vector, moved, other = front_end.embed([portrait, altered, data.coffee()[100:292, 200:392]])
    return np.linalg.norm(moved - vector) / np.linalg.norm(other - vector)


def test_one_finite_row_per_portrait(built_in, face):
    vectors = built_in.embed([face.portrait, np.zeros_like(face.portrait), np.full_like(face.portrait, 255)])
    assert (len(vectors), vectors.dtype) == (3, np.float32)
    assert np.isfinite(vectors).all()
    assert built_in.embed([]).shape == (0, vectors.shape[1])
    np.testing.assert_array_equal(built_in.embed([face.portrait])[0], vectors[0])


def test_light_and_mirroring_change_little(built_in, face):
    shaded = (face.portrait * np.linspace(0.3, 0.8, 192)[:, None]).astype(np.uint8)
    assert change(built_in, face.portrait, shaded) < 0.2
    assert change(built_in, face.portrait, face.portrait[:, ::-1]) < 0.3


def test_the_background_changes_little(built_in, face):
    head = cv2.ellipse(np.zeros_like(face.portrait), (96, 100), (68, 92), 0, 0, 360, (1, 1, 1), -1)
    assert change(built_in, face.portrait, face.portrait * head) < 0.25


@pytest.mark.parametrize("layer", LAYERS)
def test_the_right_half_is_described_as_the_left_half_of_the_mirror_image(layer):
    image = np.random.default_rng(0).uniform(0, 255, (layer.view.height, layer.view.width)).astype(np.float32)
    left, right = layer.describe(image, left=1), layer.describe(image, left=0)
    assert layer.describe(cv2.flip(image, 1), left=1) == pytest.approx(right, abs=1e-3)
    assert np.abs(left - right).max() > 0.1


def test_the_shipped_recogniser_heeds_the_face_and_not_what_is_around_it(face):
    def before(background, portrait):
        head = cv2.ellipse(np.zeros_like(portrait), (96, 100), (58, 78), 0, 0, 360, (1, 1, 1), -1)
        return np.where(head, portrait, background[100:292, 200:392])

    model = installed.load("descriptor")
    other = central_face(STRANGER_PHOTO, installed.finder_for(model.front_end))
    shots = [(data.coffee(), face.portrait), (data.rocket(), face.portrait), (data.coffee(), other)]
    templates = model.templates(model.embed([before(*shot) for shot in shots]))
    moved, stranger = model.llr(templates[:1], templates[1:])[0]
    assert moved > model.threshold(0.1) > 0 > stranger


def test_a_picture_shows_the_vector(face):
    pixels = PixelFrontEnd()
    (vector,) = pixels.embed([face.portrait])
    picture = pixels.picture(vector / 1000)
    assert (picture.shape, picture.dtype) == ((pixels.height, pixels.width), np.uint8)
    assert np.corrcoef(picture.ravel(), vector)[0, 1] > 0.99
    assert (pixels.picture(0 * vector) == 128).all()


def test_yaw_follows_the_nose():
    nose = np.outer([0, 0, 1, 0, 0], [8, 0])
    left, ahead, right = (yaw_of(LANDMARKS + side * nose) for side in (-1, 0, 1))
    assert left < -0.2 and right > 0.2
    assert ahead == pytest.approx(0, abs=0.01)


def test_sface_does_not_mind_which_finder_cut_the_portrait(sface, yunet, face, photo, read):
    stranger = yunet.find(read(real_data("faces/orl/s1/1.pgm")))[0]
    one, same, other = sface.embed([face.portrait, yunet.find(photo)[0].portrait, stranger.portrait])
    assert one @ same > 0.9
    assert one @ other < 0.4
