"""Model files, changing the recogniser, the download, and training."""

import os
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.models import installed, model_file
from identity_app.models.downloads import download
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import CAMPPLUS, FRONT_ENDS, SFACE, YUNET
from identity_app.paths import RESOURCES
from identity_app.progress import Cancelled
from identity_app.recognition import Identity, stored
from identity_app.recognition.demo import PEOPLE
from identity_app.recognition.settings import Settings
from identity_app.training.back_ends import BACK_ENDS
from identity_app.training.dataset import Dataset
from identity_app.training.train import train
from tests.cli.running import run
from tests.files import AMBER, SLATE, Trap, photos, speeches
from tests.needs import real_data


def test_the_shipped_models_are_small_and_each_has_its_card():
    assert sum(path.stat().st_size for path in RESOURCES.rglob("*.npz")) < 40e6
    for name, path in installed.paths().items():
        assert installed.load(name).fingerprint in path.with_suffix(".md").read_text("utf-8")


def test_a_model_survives_saving(tmp_path):
    installed.load("ivector").save(tmp_path / "copy.npz")
    copy = Recogniser.load(tmp_path / "copy.npz")
    assert (
        model_file.fingerprint(copy) == copy.fingerprint == model_file.fingerprint(installed.load("ivector"))
    )


def test_a_foreign_model_runs_no_code(tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(trap))
    np.savez(tmp_path / "inside.npz", header=np.array([trap]))
    (tmp_path / "cut.npz").write_bytes(installed.paths()["pixels"].read_bytes()[:50_000])
    for name in ("pickle.npz", "inside.npz", "cut.npz", installed.ALIGNER):
        with pytest.raises(UserError, match="damaged or is not a model"):
            Recogniser.load(tmp_path / name)
    assert not trap.path.exists()


def test_a_newer_model_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        installed.load("pixels").save(tmp_path / "future.npz")
    with pytest.raises(UserError, match="newer version"):
        Recogniser.load(tmp_path / "future.npz")


def test_changing_the_recogniser_can_be_interrupted_and_costs_no_enrolment(identity, monkeypatch):
    def cached():
        return sum(
            row[2] is not None
            for row in identity.gallery.vectors("face", installed.load("pixels").fingerprint)
        )

    def stop_half_way(stage, done, total):
        if done > total // 2:
            raise Cancelled

    monkeypatch.setattr(stored, "batched", lambda samples: [[each] for each in samples])
    with pytest.raises(Cancelled):
        identity.use("pixels", stop_half_way)
    assert (Settings.load().face, cached()) == ("descriptor", 6)
    identity.use("pixels")
    assert (Settings.load().face, cached()) == ("pixels", 10)
    assert Identity(identity.gallery.path).identify(photos(AMBER)[-1])[0].candidates[0].name == AMBER


def test_settings_of_its_own_are_never_saved(identity, home):
    own = Identity(identity.gallery.path, Settings())
    for each in (own, own.on(None)):
        each.use("pixels")
        each.set_strictness(5)
        assert each.settings == Settings(face="pixels", strangers_per_hundred=5)
    assert not (home / "settings.json").exists()


def test_an_export_gives_the_same_answers(identity, tmp_path):
    identity.gallery.export_to(tmp_path / "export.db")
    other = Identity()
    other.gallery.import_from(tmp_path / "export.db")
    for path in (photos(AMBER)[-1], speeches(SLATE)[-1]):
        before, after = (each.identify(path)[0].candidates for each in (identity, other))
        assert [each.name for each in after] == [each.name for each in before]
        assert [each.llr for each in after] == pytest.approx([each.llr for each in before], abs=0.01)


def test_the_download_makes_sface_usable_on_the_old_gallery(identity, hub):
    with pytest.raises(UserError, match="models download"):
        identity.use("sface")
    heard = []
    download([YUNET, SFACE], progress=lambda stage, done, total: heard.append(done / total))
    assert 0 < min(heard) < max(heard) == 1
    identity.use("sface")
    assert identity.identify(photos(AMBER)[-1])[0].name == AMBER


def test_a_download_asks_for_its_pinned_revision_and_then_for_the_latest(hub):
    latest = hub.paths[0].parents[1] / "main"
    hub.paths[0].parent.rename(latest)
    download([YUNET, SFACE])
    assert [each.split("/")[-2] for each in hub.asked] == [*YUNET.revisions, SFACE.revisions[0]]


def test_only_a_damaged_network_is_fetched_again(hub):
    download([YUNET, SFACE])
    YUNET.path.write_bytes(b"rubbish")
    download([YUNET, SFACE])
    assert (len(hub.asked), YUNET.path.stat().st_size) == (3, YUNET.size)


def test_offline_nothing_is_asked_of_any_hub(hub):
    said = run("models", "download", status=1, env=os.environ | {"HF_HUB_OFFLINE": "1"}).stderr
    assert (said.count("HF_HUB_OFFLINE is set"), hub.asked) == (2, [])


def test_from_a_folder_those_that_it_holds_are_taken(tmp_path):
    assert "holds none of" in run("models", "download", "--from", tmp_path, status=1).stderr
    shutil.copy(real_data(f"models/{CAMPPLUS.file}"), tmp_path)
    assert "Cannot read" in run("models", "download", "face", "--from", tmp_path, status=1).stderr
    assert run("models", "download", "--from", tmp_path).stdout == "Now using campplus.\n"
    assert Settings.load() == Settings(voice="campplus")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Path.unlink, "Cannot download"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "sha256"),
        (lambda path: path.write_bytes(path.read_bytes()[::-1]), "sha256"),
    ],
)
def test_a_failed_download_changes_nothing(home, hub, fault, reason):
    fault(hub.paths[1])
    with pytest.raises(UserError, match=reason):
        download([YUNET, SFACE])
    assert not FRONT_ENDS["sface"].ready
    assert not home.exists()


@pytest.mark.parametrize(
    ("kind", "front_end", "back_end"),
    [
        *(("face", "descriptor", back_end) for back_end in BACK_ENDS),
        *(("face", "pixels", None), ("voice", "ivector", None), ("voice", "supervector", None)),
    ],
)
def test_any_back_end_trains_into_a_working_recogniser(identity, kind, front_end, back_end):
    trained = train(Dataset.at(kind, PEOPLE), front_end=front_end, back_end=back_end)
    installed.install("mine", trained.recogniser)
    identity.use("mine")
    probe = (photos if kind == "face" else speeches)(SLATE)[-1]
    assert identity.identify(probe)[0].candidates[0].name == SLATE


def test_each_large_enough_collection_is_also_left_out_whole():
    data, totals = Dataset.at("face", real_data("faces/orl")).only(np.arange(0, 160, 3)), {}
    sources = dict(zip(data.people, ["a"] * 7 + ["b"] * 7 + ["too small"] * 2, strict=True))
    data = replace(data, items=[replace(item, collection=sources[item.person]) for item in data.items])
    train(data, front_end="pixels", progress=lambda stage, _, total: totals.update({stage: total}))
    assert totals["Leaving each collection out"] == 2


def test_training_on_too_little_says_what_is_needed():
    with pytest.raises(UserError, match="Training needs 6"):
        train(Dataset.at("face", PEOPLE).only(np.arange(12)))
