"""What a gallery's own likeness does to thresholds and probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.threshold import threshold
from identity_app.plda.evidence import unit_length
from identity_app.recognition.gallery_index import GalleryIndex

RELEASED = "descriptor", "pixels", "sface", "ivector"


def people(recogniser, count, shared, seed):
    """One embedding each, of people who have the `shared` part of their vectors in common."""
    size = recogniser.calibration.cohort.shape[1]
    own, common = np.random.default_rng(seed).normal(size=(count, size)), np.resize([1, -1, -1], size)
    mixed = np.sqrt(1 - shared) * own + np.sqrt(shared) * common
    reduced = np.hstack([unit_length(part) for part in np.hsplit(mixed, recogniser.back_end.joints)])
    quality = np.tile(recogniser.calibration.curve.centre[3:-1], (count, 1))
    return recogniser.embeddings_of_reduced(reduced, quality)


def scores(recogniser, members, probes, strictness=1):
    index = GalleryIndex(recogniser, members, np.arange(len(members)))
    return index.scores(recogniser.templates(probes), strictness)


def strangers_meet(recogniser, members, shared, strictness=1):
    return scores(
        recogniser, people(recogniser, members, shared, 0), people(recogniser, 300, shared, 1), strictness
    )


def test_a_gallery_before_one_camera_keeps_out_strangers_whom_the_usual_threshold_would_name():
    recogniser = installed.load("descriptor")
    met = strangers_meet(recogniser, 20, shared=0.5)
    assert np.mean(met.llr.max(0) >= recogniser.calibration.tail(0.01 / 20)) > 0.1
    assert met.named.mean() < 0.02
    assert met.probabilities[-1].mean() > 0.5


@pytest.mark.parametrize("others", [20, 400])
def test_unlike_members_do_not_hide_a_few_who_share_a_camera(others):
    recogniser = installed.load("descriptor")
    members = Embeddings.joined([people(recogniser, 10, 0.35, 0), people(recogniser, others, 0, 2)])
    strangers = people(recogniser, 300, 0.35, 1)
    alone, mixed = (
        np.median(scores(recogniser, some, strangers).threshold) for some in (members[:10], members)
    )
    assert mixed >= alone > recogniser.threshold(1) + 1


@pytest.mark.parametrize("name", ["descriptor", "ivector"])
def test_twenty_who_are_nothing_alike_ask_little_more_than_one(name):
    recogniser = installed.load(name)
    assert np.median(strangers_meet(recogniser, 20, shared=0).threshold) < recogniser.threshold(1, 3)


def test_one_person_under_two_names_does_not_make_everyone_unknown():
    recogniser = installed.load("descriptor")
    members = people(recogniser, 20, 0, 0)
    assert scores(recogniser, Embeddings.joined([members, members[:1]]), members[1:]).named.all()


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(1e-9, 5), st.floats(0, 0.6))
def test_a_margin_raises_the_threshold_smoothly_and_leaves_the_evidence(margin, shared):
    plain = installed.load("descriptor")
    strict = replace(plain, calibration=replace(plain.calibration, margin=margin))
    before, after = (strangers_meet(each, 20, shared) for each in (plain, strict))
    assert after.llr == pytest.approx(before.llr)
    assert (after.threshold <= before.threshold + margin + 1e-4).all()
    assert after.named.sum() <= before.named.sum() + 1
    assert strict.threshold(1) == pytest.approx(plain.threshold(1) + margin)


@pytest.mark.parametrize("name", RELEASED)
def test_the_threshold_is_continuous_and_rises_with_strictness_and_gallery_size(name):
    calibration, sizes = installed.load(name).calibration, np.geomspace(1, 1e6, 2000)
    bars = np.array([threshold(calibration, each, sizes) for each in np.geomspace(20, 0.01, 1000)])
    for steps in (np.diff(bars, axis=0), np.diff(bars, axis=1)):
        assert 0 <= steps.min() <= steps.max() < 0.1
    assert bars[-1, 0] > bars[0, 0] + 3 < bars[0, -1]


@pytest.mark.parametrize("name", RELEASED)
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.sampled_from([1, 2, 5, 250]), st.floats(0, 1))
def test_whoever_is_named_in_a_gallery_would_be_verified_and_is_nine_times_in_ten_right(
    name, members, shared
):
    recogniser = installed.load(name)
    met = strangers_meet(recogniser, members, shared)
    assert (met.llr.max(0)[met.named] >= recogniser.threshold(1)).all()
    assert (met.probabilities[:-1].max(0)[met.named] >= 0.9 - 1e-9).all()
