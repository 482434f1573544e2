import numpy as np
import pytest

from identity_app.face.augmentation import blend, degrade, random_view, spoil


def test_about_half_of_the_views_are_the_portrait_itself(face):
    rng = np.random.default_rng(0)
    assert 10 < sum(np.array_equal(random_view(face.portrait, rng), face.portrait) for _ in range(40)) < 30


def test_a_few_portraits_are_spoilt_and_the_original_never(face):
    portrait, rng = face.portrait.copy(), np.random.default_rng(0)
    spoilt = [each for each in (spoil(portrait, rng) for _ in range(100)) if (each != face.portrait).any()]
    assert 10 < len(spoilt) < 40
    assert {(each.shape, each.dtype) for each in spoilt} == {(portrait.shape, portrait.dtype)}
    np.testing.assert_array_equal(portrait, face.portrait)


@pytest.mark.parametrize("seed", range(4))
def test_a_blend_has_parts_of_both_faces_in_the_first_ones_light(seed):
    across = np.tile(np.array([40, 120], np.uint8).repeat(16), 6)[None, :, None].repeat(192, 0).repeat(3, 2)
    down = 2 * across.transpose(1, 0, 2)
    mixed = blend(across, down, np.random.default_rng(seed))
    assert (mixed.shape, mixed.dtype) == (across.shape, np.uint8)
    assert mixed.mean() == pytest.approx(across.mean(), rel=0.1)
    assert min(np.corrcoef(mixed.ravel(), each.ravel())[0, 1] for each in (across, down)) > 0.2


@pytest.mark.parametrize("seed", range(8))
def test_a_seed_is_one_camera_for_every_portrait(face, seed):
    def shot(portrait, seed):
        return degrade(portrait, np.random.default_rng(seed))

    seen = shot(face.portrait, seed)
    assert (seen.shape, seen.dtype) == (face.portrait.shape, np.uint8)
    same, other = (np.abs(shot(face.portrait ^ 1, s) - seen.astype(int)).mean() for s in (seed, seed + 100))
    assert same < other / 2
