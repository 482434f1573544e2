import numpy as np
import pytest


@pytest.mark.parametrize("upright", [False, True])
def test_a_face_at_the_far_end_of_a_very_long_strip(cascade, photo, face, upright):
    pads = [(0, 0), (40_000, 100), (0, 0)]
    strip = np.pad(photo, [pads[1], *pads[::2]] if upright else pads)
    [found] = cascade.find(strip, quick=True)
    [followed] = cascade.follow(strip, [found.landmarks])
    assert followed.box == pytest.approx(found.box, abs=5)
    shift = np.roll([40_000, 0], int(upright))
    assert found.box[:2] - shift == pytest.approx(face.box[:2], abs=8)
    assert np.abs(found.portrait.astype(int) - face.portrait).mean() < 15


@pytest.mark.parametrize("shape", [(30, 33_000, 3), (1_000_000, 1, 3)])
def test_an_empty_strip_has_no_face(cascade, shape):
    assert cascade.find(np.zeros(shape, np.uint8)) == []
