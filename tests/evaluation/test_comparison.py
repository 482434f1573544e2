from dataclasses import replace

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.evaluation import Dataset, choose, compare, metrics
from identity_app.evaluation.models import OWN, Pairing
from identity_app.evaluation.protocol import plan
from identity_app.plda.evidence import CosineScorer
from identity_app.progress import Cancelled
from identity_app.recognition import Identity, Settings
from tests.evaluation.synthetic import people
from tests.needs import real_data

COSINE, GAUSSIAN = Pairing(OWN, "cosine"), Pairing(OWN, "gaussian")


def planned(data, **options):
    return plan(data, np.arange(len(data)), **options)


def shuffled(data):
    names = np.random.default_rng(0).permutation([item.person for item in data.items]).tolist()
    return replace(data, items=[replace(i, person=name) for i, name in zip(data.items, names, strict=True)])


def test_nobody_is_tested_by_a_back_end_that_saw_them():
    data = people(sessions=3)
    protocol, tested = planned(data), []
    for fold in protocol.folds:
        trials = protocol.trials[fold.trials]
        own = set(data.person[np.r_[trials.enrolled, trials.probes, fold.enrolled, fold.probes]])
        assert set(data.person[fold.train]) == set(range(30)) - own
        tested += own
    assert sorted(tested) == list(range(30))


def test_same_person_trials_and_probes_cross_sessions():
    data = people(sessions=3)
    protocol, session = planned(data), np.array([f"{i.person} {i.session}" for i in data.items])
    assert (session[protocol.trials.enrolled] != session[protocol.trials.probes]).all()
    assert protocol.trials.same.sum() == 30 * 12
    assert not any(set(session[fold.enrolled]) & set(session[fold.probes]) for fold in protocol.folds)


def test_single_sessions_are_used_with_a_warning():
    assert "flatters" in " ".join(planned(people(sessions=1)).statement)


def test_the_seed_fixes_the_trials():
    first, again, other = (planned(people(), seed=seed).trials.probes for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_separate_training_data_lose_the_tested_people_and_their_copies():
    data, training = people(10), people(30, seed=1)
    training.vectors[-1] = data.vectors[0]
    [fold] = planned(data, training=training).folds
    assert fold.train.tolist() == list(range(60, 179))
    assert len(fold.enrolled) == 10


def test_too_little_data_says_what_is_needed():
    with pytest.raises(UserError, match=r"6 people .* needed, but there are only 5"):
        compare(people(5))


def test_every_back_end_runs_and_a_real_lead_is_told_from_noise():
    found = compare(data := people(60), choose(data, back_ends=["all"], normalise=[True, False]))
    assert (len(found.results), found.failures) == (14, [])
    gaussian = found[GAUSSIAN.name]
    assert gaussian.beats(found[COSINE.name])
    assert not gaussian.beats(gaussian)
    assert not found["Vectors + Mixture PLDA"].beats(gaussian)
    same = found.protocol.trials.same
    assert [gaussian[each] for each in ("eer", "min_dcf", "min_cllr", "cllr")] == pytest.approx(
        [f(gaussian.scores, same) for f in (metrics.eer, metrics.min_dcf)]
        + [f(gaussian.llrs, same) for f in (metrics.min_cllr, metrics.cllr)]
    )
    assert gaussian["cllr"] < gaussian["min_cllr"] + 0.05
    assert gaussian["open_set"] < gaussian["rank_1"] == np.mean(gaussian.ranks == 1)
    assert gaussian.subspaces[-1].tolist() == pytest.approx([16, gaussian["eer"]])
    assert gaussian.subspaces[0, 1] > gaussian["eer"]


@pytest.mark.parametrize("size", [100, 1500])
def test_on_ten_people_plda_is_as_good_as_the_cosine_that_it_falls_back_to(size):
    def even(count, **options):
        """Every direction is as good as another, so nothing can beat the cosine."""
        data = people(count, 4, size=size, **options)
        rng, vectors = np.random.default_rng(count), data.vectors
        centres = rng.normal(size=(count, size))[data.person]
        return replace(
            data, vectors=(centres + size**0.25 / 1.7 * rng.normal(size=vectors.shape)).astype("f4")
        )

    data = even(80)
    models = choose(data, back_ends=["cosine", "gaussian", "prince-elder", "heavy-tailed", "mixture"])
    found = compare(data, models, training=even(10, prefix="t"))
    assert len(found.results) == 5
    assert 0.01 < found.results[-1]["eer"] < 1.1 * found[COSINE.name]["eer"]


def test_folds_of_different_scales_are_pooled_on_one():
    class Wayward(Pairing):
        def fit(self, material, on_iteration=None):
            fitted, scale = super().fit(material), next(scales)
            return replace(fitted, scorer=Stretched(fitted.scorer, scale))

    class Stretched(CosineScorer):
        def __init__(self, scorer, scale):
            super().__init__(scorer.mean)
            vars(self)["scale"] = scale

        def against(self, enrolled):
            score = super().against(enrolled)
            return lambda probes: self.scale * (score(probes) + 3)

    scales = iter([1, 10, 100])
    wayward, plain = (compare(people(), [each]).results[0] for each in (Wayward(OWN, "cosine"), COSINE))
    assert wayward.scores.mean() > 100
    assert [wayward["eer"], wayward["open_set"]] == pytest.approx([plain["eer"], plain["open_set"]])


def test_a_recogniser_names_people_as_identify_does(tmp_path):
    data = Dataset.at("face", real_data("faces/orl")).only(np.arange(0, 120, 2))
    found = compare(data, choose(data, installed=["pixels"]), strictness=5)
    [fold], right, strangers = found.protocol.folds, 0, 0
    for number, half in enumerate((fold.enrolled[::2], fold.enrolled[1::2])):
        identity = Identity(tmp_path / f"{number}.db", Settings(face="pixels", strangers_per_hundred=5))
        for row in half:
            identity.enroll(data.items[row].person, data.items[row].source, insist=True)
        for row in fold.probes:
            name = identity.identify(data.items[row].source)[0].name
            right += name == data.items[row].person
            strangers += bool(name) and data.person[row] not in data.person[half]
    [result] = found.results
    assert 0 < right < len(fold.probes)
    # The gallery keeps a portrait as a JPEG, which may tip a probe or two.
    assert [result["members_named"], result["strangers_named"]] == pytest.approx(
        np.array([right, strangers]) / len(fold.probes), abs=0.045
    )


def test_intervals_cover_the_truth():
    truth = compare(people(1500, 4, seed=99), [COSINE]).results[0]["eer"]
    intervals = [compare(people(45, 4, seed=seed), [COSINE]).results[0].interval("eer") for seed in range(20)]
    assert sum(low <= truth <= high for low, high in intervals) >= 16
    assert np.mean(np.diff(intervals)) < 0.15


def test_shuffled_vectors_score_at_chance():
    # More dimensions than samples: any leak would be learnt by heart.
    for result in compare(shuffled(people(24, 8, size=200))).results:
        assert 0.42 < result["eer"] <= 0.5, result.name
        assert result["cllr"] > 0.97, result.name


def test_shuffled_real_faces_score_at_chance():
    data = Dataset.at("face", real_data("faces/orl")).only(np.arange(180))
    assert compare(data, choose(data, ["descriptor"], ["gaussian"])).results[0]["eer"] < 0.15
    for result in compare(shuffled(data)).results:
        assert 0.43 < result["eer"] <= 0.5, result.name
        assert result["rank_1"] < 0.3, result.name


def test_a_model_that_fails_does_not_stop_the_others():
    found = compare(people(), [GAUSSIAN, COSINE], training=people(20, each=1, seed=1, prefix="t"))
    assert [result.name for result in found.results] == [COSINE.name]
    [(name, reason)] = found.failures
    assert name == GAUSSIAN.name
    assert "two different samples" in reason


def test_cancelling_is_not_a_failure_of_one_model():
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(people(), progress=cancel)
