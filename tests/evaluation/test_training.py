"""Adapting, checking a new model, and exploring one."""

import numpy as np
import pytest
import soundfile

from identity_app.errors import UserError
from identity_app.evaluation import Dataset, metrics
from identity_app.evaluation.exploring import FaceModel
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import Whole
from identity_app.evaluation.training import NEW, Job
from identity_app.media.recordings import read_sound
from identity_app.models import installed
from identity_app.models.recogniser import Recogniser
from identity_app.plda import GaussianPLDA, HeavyTailedPLDA
from identity_app.progress import silent
from identity_app.recognition.demo import PEOPLE
from identity_app.training.adapting import Prior, adapt_scorer
from identity_app.training.subjects import central_face
from identity_app.voice.augmentation import degrade
from tests.evaluation.synthetic import people
from tests.needs import real_data


def all_pairs(scorer, vectors):
    evidence = scorer.evidence(vectors)
    return scorer.against(evidence)(evidence)[np.triu_indices(len(vectors), 1)]


@pytest.mark.parametrize("model", [GaussianPLDA(), GaussianPLDA(8), HeavyTailedPLDA()], ids=repr)
def test_adapting_learns_a_new_channel_and_a_firm_prior_changes_nothing(model):
    shipped = people(300)
    scorer = model.fit(shipped.vectors, shipped.person).scorer_

    def through_another_device(data, seed):
        hum = np.random.default_rng(seed).normal(size=(len(data), 1))
        return data.vectors + 2 + 1.5 * hum * (np.arange(16) % 2)

    own, unseen = people(20, seed=1), people(60, seed=2)
    vectors, probes = through_another_device(own, 3), through_another_device(unseen, 4)
    same = (unseen.person[:, None] == unseen.person)[np.triu_indices(len(unseen), 1)]
    adapted, shift = adapt_scorer(scorer, vectors, own.person, Prior())
    assert metrics.eer(all_pairs(adapted, probes), same) < 0.85 * metrics.eer(all_pairs(scorer, probes), same)
    assert shift.mean() > 1
    firm, _ = adapt_scorer(scorer, vectors, own.person, Prior(1e12, 1e12, 1e12))
    assert all_pairs(firm, probes) == pytest.approx(all_pairs(scorer, probes), abs=1e-2)


def strangers_passed(model):
    """The shares of different-person and of same-person pairs above the threshold, in ORL's second half."""
    unseen = Dataset.at("face", real_data("faces/orl")).only(np.arange(200, 400, 3))
    [features] = extract(unseen, [Whole("", lambda: model).extractor("face")], silent).values()
    templates = model.templates(features.embedded_by(model))
    passed = model.llr(templates, templates) >= model.threshold(1)
    same = unseen.person[:, None] == unseen.person
    return passed[~same].mean(), passed[same].mean()


def test_an_adapted_recogniser_keeps_out_strangers_under_its_camera(tmp_path):
    outcome = Job(
        Dataset.at("face", real_data("faces/orl")).only(np.arange(0, 200, 2)), adapt="descriptor", check=False
    ).run()
    outcome.model.save(tmp_path / "adapted.npz")
    strangers, members = strangers_passed(Recogniser.load(tmp_path / "adapted.npz"))
    assert strangers < 0.025
    assert members > 0.6


def test_adapting_to_a_poor_microphone_names_more_and_says_so(tmp_path):
    data = Dataset.at("voice", real_data("voices/test"))
    _, rows = np.unique(data.session, return_index=True)
    for row in np.r_[rows, rows + 1][np.r_[data.person[rows], data.person[rows]] < 27]:
        item = data.items[row]
        (place := tmp_path / item.person / item.session).mkdir(parents=True, exist_ok=True)
        sound = degrade(read_sound(item.source)[:96_000], np.random.default_rng(0), [])
        soundfile.write(place / f"{row}.wav", sound / np.abs(sound).max(), 16_000)
    outcome = Job(Dataset.at("voice", tmp_path), adapt="ivector").run()
    new, old = outcome.check[NEW], outcome.check["ivector (in use)"]
    assert new["members_named"] > old["members_named"] + 0.1
    assert new["strangers_named"] <= 0.02
    assert outcome.verdict.startswith("Use the new model.")


def test_adapting_needs_a_few_people():
    with pytest.raises(UserError, match="Adapting needs 4"):
        Job(Dataset.of_demo("face").only(np.arange(8)), adapt="descriptor").run()


def test_a_new_model_is_scored_beside_the_one_in_use_on_the_same_trials():
    data, likelihoods = Dataset.at("face", real_data("faces/orl")).only(np.arange(0, 120, 3)), []
    outcome = Job(data, front_end="pixels", back_end="gaussian").run(on_iteration=likelihoods.append)
    assert "12 people" in outcome.model.description
    assert len(outcome.check.data.people) == 4
    assert {result.name for result in outcome.check.results} == {NEW, "descriptor (in use)"}
    assert outcome.verdict.startswith("Keep descriptor")
    assert strangers_passed(outcome.model)[0] < 0.025
    assert likelihoods == sorted(likelihoods) != []


def test_the_identity_part_of_a_photo_is_its_persons():
    model = FaceModel(installed.load("pixels"))
    finder = installed.finder_for(model.front_end)
    photos = [PEOPLE / f"Synthetic {name}" / f"photo-{n}.jpg" for name in ("Coral", "Cobalt") for n in (1, 2)]
    parts = [model.explain(central_face(photo, finder)) for photo in photos]
    alike = np.corrcoef([model.identity_basis @ h for _, h, _ in parts])
    assert min(alike[0, 1], alike[2, 3]) > alike[:2, 2:].max()
    for x, h, w in parts:
        assert np.linalg.norm(x - model.face(h, w)) < 0.85 * np.linalg.norm(x - model.mean)
