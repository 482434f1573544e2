import json
import shlex
import shutil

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
from tests.evaluation.synthetic import conversation, people, saved
from tests.voice.test_onnx_network import network


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_compare_runs_the_ladder_on_the_demo(tmp_path):
    shown = run(
        "compare", "face", "--demo", "--report", tmp_path / "x.html", "--probe", PROBES / "coral.jpg"
    ).stdout
    for words in (
        "Eigenfaces (Pixels + PCA)",
        "Fisherfaces (Pixels + Fisher)",
        "Pixels + Prince–Elder PLDA",
        "Built-in recogniser: descriptor",
        "3 folds",
        "trained on LFW",
        "Synthetic Coral (",
    ):
        assert words in shown
    assert (tmp_path / "x.html").exists()


@pytest.mark.parametrize("damaged", [False, True])
def test_a_missing_or_damaged_network_fails_only_its_own_models(damaged):
    networks_folder().mkdir(parents=True)
    for each in (YUNET, SFACE) if damaged else ():
        (networks_folder() / each.file).write_bytes(b"rubbish")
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
        ["compare", "face", PEOPLE, "--condition", "telephone"],
        ["compare", "face", PEOPLE, "--prior", "1"],
        ["compare", "voice", PEOPLE, "--front-end", "missing.onnx"],
        ["embed", PEOPLE, "--output", PROBES / "coral.jpg"],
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


def test_a_report_gives_the_command_that_repeats_it(tmp_path):
    options = "--back-end", "cosine,gaussian", "--length-norm", "both", "--prior", 0.2, "--seed", 5
    run(
        "compare",
        "voice",
        saved(people(), tmp_path / "my vectors.npz"),
        *options,
        "--report",
        tmp_path / "a.json",
    )
    first = json.loads((tmp_path / "a.json").read_text())
    again = run(*shlex.split(first["provenance"]["command"])[1:], "--no-cache", "--json").stdout.splitlines()
    assert [json.loads(line)["min_dcf"] for line in again] == [each["min_dcf"] for each in first["models"]]
    assert len(again) == 3


def test_a_telephone_harms_only_the_trials_that_go_through_it():
    options = "compare", "voice", PEOPLE, "--front-end", "ivector", "--back-end", "cosine", "--json"
    [alone] = map(json.loads, run(*options).stdout.splitlines())
    clean, called, _ = map(json.loads, run(*options, "--condition", "all").stdout.splitlines())
    assert (called["condition"], clean["cllr"]) == ("telephone", alone["cllr"])
    assert called["cllr"] != clean["cllr"]


def test_recordings_with_rttm_files_compare_diarisation(tmp_path):
    folder = conversation(tmp_path / "talks")
    shutil.copy(PROBES / "slate.opus", folder)
    reports = [each for end in ("html", "csv", "png") for each in ("--report", tmp_path / f"x.{end}")]
    result = run("compare", "voice", folder, "--json", *reports)
    model, nobody = map(json.loads, result.stdout.splitlines())
    assert model["confusion"] < 0.1 < 0.25 < nobody["confusion"]
    assert model["der"] == pytest.approx(model["missed"] + model["false_alarm"] + model["confusion"])
    assert "slate.opus: skipped. No RTTM" in result.stderr
    assert "All one speaker" in (tmp_path / "x.html").read_text("utf-8")
    run("compare", "voice", folder, "--back-end", "cosine", status=2)


def test_compare_reads_back_what_embed_wrote(tmp_path):
    for _ in range(2):  # Its own kind of file is replaced.
        result = run("embed", PEOPLE, "--kind", "face", "--output", tmp_path / "x.npz", status=1)
    assert result.stderr.count("It has no face") == 12
    with np.load(tmp_path / "x.npz") as file:
        assert (file["labels"][0], file["ids"][0]) == ("Synthetic Amber", "Synthetic Amber/photo-1.jpg")
    shown = run("compare", "face", tmp_path / "x.npz", "--back-end", "cosine", "--json").stdout
    assert json.loads(shown)["eer"] < 0.05


def test_a_users_own_network_is_compared_and_trained_on(tmp_path):
    pytest.importorskip("onnxruntime")
    network(path := tmp_path / "mine.onnx")
    shown = run("compare", "voice", PEOPLE, "--front-end", path, "--back-end", "gaussian").stdout
    assert "mine + Gaussian PLDA" in shown
    run("train", "voice", PEOPLE, "--front-end", path, "--name", "own")
    assert installed.load("own").front_end.path == str(path)


def test_train_installs_an_adapted_recogniser():
    assert (
        "for ivector (in use)"
        in run("train", "voice", PEOPLE, "--adapt", "ivector", "--name", "my room").stdout
    )
    assert installed.load("my room").description == "ivector, adapted to 6 people"
