"""What calibration learns from its trials."""

from dataclasses import replace

import numpy as np
import pytest

from identity_app.models.calibration import Calibration, Curve, bent
from identity_app.models.embeddings import Templates
from identity_app.training.calibrating import calibrated
from identity_app.training.held_out import Observations

VARIANCE = 13


def some_trials(rng, strangers_at=0.0, count=40_000):
    """Scores that are LLRs already, if `strangers_at` is 0."""
    same = rng.random(count) < 0.2
    scores = rng.normal(np.where(same, VARIANCE / 2, strangers_at - VARIANCE / 2), VARIANCE**0.5)
    enrolled, probes = rng.normal(size=(2, count, 1))
    sharing = np.zeros(count)
    return Observations(
        scores, sharing, enrolled, probes, same, *np.ones((2, count), bool), np.where(same, 4.0, 1)
    )


def fitted(novel=()):
    return calibrated(Calibration(np.empty((0, 0))), [some_trials(np.random.default_rng(0))], novel)


def test_scores_that_are_llrs_already_stay_as_they_are():
    assert 2 * fitted().curve.weights[0] == pytest.approx([1, 0], abs=0.1)


def test_evidence_against_is_tempered_only_if_people_are_sometimes_unlike_themselves():
    trials = some_trials(np.random.default_rng(0))
    off_day = trials.same & (np.arange(len(trials.same)) % 60 == 0)
    trials.scores[off_day] -= 1.5 * VARIANCE
    assert calibrated(Calibration(np.empty((0, 0))), [trials], []).curve.knee > -6 > fitted().curve.knee
    assert np.diff(bent(np.linspace(-50, 50), -4)).min() > 0


def test_a_thin_tail_is_not_trusted():
    calibration, strangers = fitted(), np.random.default_rng(0).normal(-VARIANCE / 2, VARIANCE**0.5, 10**6)
    trials = some_trials(np.random.default_rng(0))
    trials.scores[~trials.same] = np.minimum(trials.scores[~trials.same], np.quantile(strangers, 0.992))
    cut = calibrated(Calibration(np.empty((0, 0))), [trials], [])
    assert cut.tail(0.001) - cut.tail(0.01) == pytest.approx(np.log(10), abs=0.3)
    assert calibration.tail(0.001) == pytest.approx(np.quantile(strangers, 0.999), abs=0.5)


def test_a_new_collection_raises_the_thresholds_and_leaves_the_curve():
    alone, warned = fitted(), fitted([some_trials(np.random.default_rng(2), strangers_at=3)])
    assert warned.tail(0.01) > alone.tail(0.01) + 1.5
    assert warned.curve.weights == pytest.approx(alone.curve.weights, abs=0.01)


def test_the_usual_strangers_pass_at_the_stated_rate_and_have_a_likeness_of_one():
    calibration, fresh = fitted(), some_trials(np.random.default_rng(3))
    strangers = fresh.scores[~fresh.same]
    assert np.mean(strangers > calibration.tail(0.01)) == pytest.approx(0.01, rel=0.25)
    assert calibration.likeness(strangers).mean() == pytest.approx(1, rel=0.1)
    assert calibration.likeness(strangers + 3).mean() > 2 > 0.5 > calibration.likeness(strangers - 3).mean()


def test_what_a_shared_setting_adds_to_the_score_is_taken_off_again():
    trials = some_trials(np.random.default_rng(0))
    sharing = np.random.default_rng(1).uniform(0, 0.5, len(trials))
    inflated = replace(trials, scores=trials.scores + 8 * sharing, sharing=sharing)
    assert calibrated(Calibration(np.empty((0, 0))), [inflated], []).curve.discount == pytest.approx(
        8, rel=0.15
    )


def test_doubt_counts_only_where_both_sides_are_unfamiliar():
    def side(*novelty):
        count = len(novelty)
        return Templates(np.zeros(count), np.zeros((count, 0)), np.array(novelty)[:, None], np.ones(count))

    weights = np.array([[0.5, 0, 0], [0, 0, 2], [0, 0, 0]])
    curve = Curve(np.zeros(2), np.ones(2), weights, knee=-20)
    llr = curve.against(side(-1, 0.5, 2))(np.full((3, 2), 5.0), side(-1, 2))
    assert llr == pytest.approx(np.array([[5, 5], [5, 3], [5, 1]]))
