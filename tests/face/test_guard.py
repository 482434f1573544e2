"""What strangers share with a member gets them no name. The photos are real, and the covers are painted."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from identity_app.face.inspector_training import fit_inspector, simulate
from identity_app.face.obstacles import FAMILIES, random_obstacle
from identity_app.face.portrait import grey
from identity_app.models import installed
from identity_app.models.threshold import USUAL_STRICTNESS
from tests.needs import real_data

PEOPLE = 24


def sunglasses(portrait):
    for x in (75, 116):
        cv2.ellipse(portrait, (x, 92), (18, 14), 0, 0, 360, (15, 15, 15), cv2.FILLED, cv2.LINE_AA)
    return portrait


def glasses(portrait):
    for x in (75, 116):
        cv2.rectangle(portrait, (x - 18, 80), (x + 18, 103), (15, 15, 15), 2)
    return portrait


def mask(portrait):
    corners = np.array([(50, 108), (95, 103), (141, 108), (136, 148), (114, 172), (77, 172), (55, 148)])
    return cv2.fillPoly(portrait, [corners], (150, 198, 228))


def cap(portrait):
    return cv2.ellipse(portrait, (95, 77), (58, 62), 0, 180, 360, (22, 38, 90), cv2.FILLED)


def moustache(portrait):
    corners = np.array([(66, 142), (70, 130), (82, 121), (109, 121), (121, 130), (125, 142), (95, 130)])
    return cv2.fillPoly(portrait, [corners], (40, 28, 20))


COVERS = sunglasses, glasses, mask, cap, moustache


@pytest.fixture(scope="module")
def model():
    return installed.load("descriptor")


@pytest.fixture(scope="module")
def london(cascade, read):
    """Each person neutral, and then smiling."""
    paths = sorted(real_data("faces/london").glob("*/*.jpg"))[: 2 * PEOPLE]
    return np.array([cascade.find(read(path), quick=True)[0].portrait for path in paths])


def wearing(cover, portraits):
    return [cover(portrait.copy()) for portrait in portraits]


def named(model, portraits, person):
    """The shares of strangers' and of members' pairs that `verify` calls one person."""
    templates = model.templates(model.embed(portraits))
    passes, same = (
        model.llr(templates, templates) >= model.threshold(USUAL_STRICTNESS),
        person[:, None] == person,
    )
    return passes[~same].mean(), passes[same & ~np.eye(len(person), dtype=bool)].mean()


@pytest.mark.parametrize("cover", COVERS)
def test_a_shared_cover_names_members_and_not_strangers(model, london, cover):
    covered, person = wearing(cover, london), np.arange(PEOPLE).repeat(2)
    strangers, members = named(model, covered, person)
    assert strangers <= 0.02 and members >= 0.6
    assert named(replace(model, guard=None), covered, person)[0] > 0.1


@pytest.mark.parametrize("cover", COVERS)
def test_pixels_name_no_stranger_for_a_cover_either(london, cover):
    assert named(installed.load("pixels"), wearing(cover, london), np.arange(PEOPLE).repeat(2))[0] <= 0.02


def test_a_cover_that_the_perceptron_misses_is_discounted_all_the_same(model, london):
    inspector, person = model.guard.inspector, np.arange(PEOPLE).repeat(2)
    blind = replace(inspector.hidden_cells, second_offset=inspector.hidden_cells.second_offset - 100)
    guard = replace(model.guard, inspector=replace(inspector, hidden_cells=blind))
    for cover in (sunglasses, glasses, cap):
        covered = wearing(cover, london)
        assert named(replace(model, guard=replace(guard, missed=(0, 0))), covered, person)[0] > 0.05
        assert named(replace(model, guard=guard), covered, person)[0] <= 0.02


def test_small_children_are_not_named_for_being_small(model, cascade, read):
    paths = sorted(real_data("faces/fgnet").glob("*/*A0[0-3]*.jpg"))
    faces = {path: found[0].portrait for path in paths if (found := cascade.find(read(path), quick=True))}
    portraits, person = list(faces.values()), np.array([path.parent.name for path in faces])
    assert (
        named(model, portraits, person)[0] <= 0.02 < named(replace(model, guard=None), portraits, person)[0]
    )


def test_a_covered_face_gets_advice_and_a_bare_one_none(model, london):
    def advised(portraits):
        embeddings = model.embed(portraits)
        return np.mean([bool(model.advice(embeddings[[row]])) for row in range(len(embeddings))])

    assert advised(london[:12]) == 0
    assert min(advised(wearing(cover, london[:12])) for cover in (sunglasses, mask, cap)) > 0.9


def test_the_setting_survives_the_gallery_and_may_be_empty(model, face):
    embeddings = model.embed([face.portrait, sunglasses(face.portrait.copy())])
    np.testing.assert_array_equal(model.unpacked(embeddings.packed()).setting, embeddings.setting)
    assert model.embed([]).setting.shape == (0, model.guard.size)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 5, width=32), min_size=12, max_size=12))
def test_a_higher_score_stays_better_and_the_guard_never_makes_a_name(model, numbers):
    one, other = np.reshape(numbers, (2, 1, 6))
    llr = np.linspace(-20, 20, 200)[None]
    corrected, _ = model.guard.against(one, np.ones(1))(llr, other.repeat(llr.size, 0), np.ones(llr.size))
    assert (np.diff(corrected) > 0).all()
    assert (corrected <= np.maximum(llr, np.log(9)) + 1e-9).all()


def test_weak_evidence_counts_for_more_across_places_only(model, london):
    def llr(recogniser, probe):
        templates = recogniser.templates(recogniser.embed([london[0], probe]))
        return recogniser.llr(templates[:1], templates[1:]).item()

    elsewhere, plain = london[2].copy(), replace(model, guard=None)
    elsewhere[:, :24] = elsewhere[:, -24:] = 30, 90, 40
    assert llr(model, london[2]) == pytest.approx(llr(plain, london[2]), abs=0.5)
    assert llr(model, elsewhere) > llr(plain, elsewhere) + 1.5


@pytest.mark.parametrize("family", FAMILIES)
def test_one_seed_gives_one_obstacle(face, family):
    image = grey(face.portrait)
    one, again, other = (random_obstacle(np.random.default_rng(s), [family])[0](image) for s in (1, 1, 2))
    assert np.array_equal(one, again) and not np.array_equal(one, other)
    assert (one.shape, one.dtype) == (image.shape, np.uint8)


def test_an_inspector_learns_to_see_a_cover_that_it_was_never_shown(model, london):
    learnt, unseen = np.tile(london[:36], (4, 1, 1, 1)), london[36:]
    examples = simulate(model.front_end, learnt, np.arange(len(learnt)))
    inspector = fit_inspector(model.front_end, examples, lambda vectors: vectors @ vectors.T)
    bare, masked = (
        inspector.inspect(model.front_end.embed(each)) for each in (unseen, wearing(mask, unseen))
    )
    assert masked.hidden.min() > bare.hidden.max()
