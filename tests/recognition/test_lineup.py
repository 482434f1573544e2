"""What a gallery's own likeness does to thresholds and probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from identity_app.plda.evidence import unit_length
from identity_app.recognition import library
from identity_app.recognition.answers import Scores, decide, fuse, probabilities
from identity_app.recognition.lineup import Lineup


def people(recogniser, count, shared, seed):
    """One code each, of people who have the `shared` part of their vectors in common."""
    size = recogniser.calibration.cohort.shape[1]
    own, common = np.random.default_rng(seed).normal(size=(count, size)), np.resize([1, -1, -1], size)
    reduced = unit_length(np.sqrt(1 - shared) * own + np.sqrt(shared) * common)
    return recogniser.codes_of_reduced(
        reduced, np.tile(recogniser.calibration.curve.centre[3:-1], (count, 1))
    )


def strangers_meet(recogniser, members, shared):
    lineup = Lineup(recogniser, people(recogniser, members, shared, 0), np.arange(members))
    return lineup.meet(recogniser.templates(people(recogniser, 300, shared, 1)), 1)


def test_a_gallery_before_one_camera_keeps_out_strangers_whom_the_usual_threshold_would_name():
    recogniser = library.load("descriptor")
    llr, threshold, lift = strangers_meet(recogniser, 20, shared=0.5)
    assert np.mean(llr.max(0) >= recogniser.threshold(1, 20)) > 0.1
    assert np.mean(llr.max(0) >= threshold) < 0.02
    assert probabilities(llr + lift)[-1].mean() > 0.5 > probabilities(llr)[-1].mean()


@pytest.mark.parametrize("others", [20, 400])
def test_unlike_members_do_not_hide_a_few_who_share_a_camera(others):
    recogniser = library.load("descriptor")
    codes = np.r_[people(recogniser, 10, 0.35, 0), people(recogniser, others, 0, 2)]
    strangers = recogniser.templates(people(recogniser, 300, 0.35, 1))
    alone, mixed = (
        np.median(Lineup(recogniser, some, np.arange(len(some))).meet(strangers, 1).threshold)
        for some in (codes[:10], codes)
    )
    assert mixed > alone - 0.35 > recogniser.threshold(1) + 1


@pytest.mark.parametrize("name", ["descriptor", "ivector"])
def test_twenty_who_are_nothing_alike_ask_no_more_than_one(name):
    recogniser = library.load(name)
    _, threshold, lift = strangers_meet(recogniser, 20, shared=0)
    assert np.median(threshold) == pytest.approx(recogniser.threshold(1))
    assert np.median(lift) > 1


def test_a_recogniser_with_a_margin_gets_no_discount():
    recogniser = replace(library.load("descriptor"), margin=0.1)
    assert strangers_meet(recogniser, 20, shared=0).threshold.min() >= recogniser.threshold(1, 20)


def test_one_person_under_two_names_does_not_make_everyone_unknown():
    recogniser = library.load("descriptor")
    codes = people(recogniser, 20, 0, 0)
    twice = Lineup(recogniser, np.r_[codes, codes[:1]], np.arange(21))
    assert twice.meet(recogniser.templates(codes[1:]), 1).threshold.max() < recogniser.threshold(1, 20)


@pytest.mark.parametrize("name", ["descriptor", "pixels", "sface", "ivector"])
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.sampled_from([1, 2, 5, 250]), st.floats(0, 1))
def test_no_gallery_is_laxer_than_one_person_or_names_the_less_likely(name, members, shared):
    recogniser = library.load(name)
    _, threshold, lift = strangers_meet(recogniser, members, shared)
    assert (threshold >= recogniser.threshold(1) - 1e-9).all()
    assert (threshold + lift >= np.log(members) - 1e-9).all()
    if members == 1:
        assert (threshold, lift) == (pytest.approx(recogniser.threshold(1)), pytest.approx(0))


def test_the_lift_moves_probabilities_and_leaves_the_evidence():
    plain = Scores(np.arange(2), np.array([1.0, -9]), 0)
    usual, lifted = (
        decide(replace(plain, lift=lift), lambda _: {0: "a", 1: "b"}, "face") for lift in (0, 0.6)
    )
    assert lifted.probability > usual.probability
    assert lifted.candidates[0].llr == usual.candidates[0].llr


def test_face_and_voice_are_lifted_only_as_far_as_both_agree():
    face, voice = (Scores(np.arange(2), np.array([1.0, -9]), 5, lift) for lift in (0.6, -2))
    assert fuse([face, voice]).lift == -2
    assert fuse([face, Scores(np.empty(0, int), np.empty(0), 5)]).lift == 0.6
