import json

import numpy as np
import pytest
from typer.testing import CliRunner

from identity_app.cli.app import app
from identity_app.evaluation import metrics
from identity_app.models import installed
from identity_app.models.downloads import networks_folder
from identity_app.models.registry import SFACE, YUNET
from identity_app.recognition.demo import PEOPLE, PROBES
from identity_app.recognition.vector_model import VectorModel
from tests.evaluation.synthetic import people, saved


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_compare_runs_the_usual_set_on_the_demo(tmp_path):
    shown = run(
        "compare", "face", "--demo", "--report", tmp_path / "x.html", "--probe", PROBES / "coral.jpg"
    ).stdout
    for words in (
        "Pixels + Fisher",
        "descriptor (installed)",
        "3 folds",
        "trained on LFW",
        "Synthetic Coral (",
    ):
        assert words in shown
    assert (tmp_path / "x.html").exists()


@pytest.mark.parametrize("damaged", [False, True])
def test_a_missing_or_damaged_network_fails_only_its_own_models(damaged):
    networks_folder().mkdir(parents=True)
    for network in (YUNET, SFACE) if damaged else ():
        (networks_folder() / network.file).write_bytes(b"rubbish")
    result = run(
        "compare", "face", PEOPLE, "--front-end", "sface,pixels", "--back-end", "cosine", "--json", status=1
    )
    good, failed = map(json.loads, result.stdout.splitlines())
    assert good["eer_low"] <= good["eer"] <= good["eer_high"]
    assert (failed["model"], failed["standing"]) == ("SFace + Cosine", "failed")
    assert "models download" in failed["error"]


@pytest.mark.parametrize(
    "call",
    [
        ["compare", "face", PEOPLE, "--back-end", "magic"],
        ["compare", "face", PEOPLE, "--front-end", "ivector"],
        ["compare", "face", PEOPLE, "--installed", "ivector"],
        ["compare", "face", PEOPLE, "--report", "x.pdf"],
        ["train", "face", PEOPLE, "--back-end", "magic"],
        ["train", "face", PEOPLE, "--adapt", "descriptor", "--front-end", "pixels"],
    ],
)
def test_a_wrong_call_is_refused_before_any_work(call):
    run(*call, status=2)


def test_train_on_vectors_gives_calibrated_ratios_for_new_people(tmp_path):
    shown = run(
        "train", "voice", saved(people(150), tmp_path / "x.npz"), "--output", tmp_path / "plda.npz"
    ).stdout
    assert "for Vectors + Cosine: a real gain" in shown
    model, unseen = VectorModel.load(tmp_path / "plda.npz"), people(60, seed=1)
    pairs = np.triu_indices(len(unseen), 1)
    llr, same = (
        model.llr(unseen.vectors, unseen.vectors)[pairs],
        (unseen.person[:, None] == unseen.person)[pairs],
    )
    assert metrics.cllr(llr, same) < metrics.min_cllr(llr, same) + 0.03 < 0.4
    assert model.llr(unseen.vectors, unseen.vectors[0], unseen.person).argmax() == unseen.person[0]


def test_train_installs_an_adapted_recogniser():
    assert (
        "for ivector (in use)"
        in run("train", "voice", PEOPLE, "--adapt", "ivector", "--name", "my room").stdout
    )
    assert installed.load("my room").description == "ivector, adapted to 6 people"
