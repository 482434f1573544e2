import subprocess
import sys

import numpy as np
import pytest

from tests.cli.running import lines, run
from tests.files import AMBER, SLATE, STRANGER_PHOTO, photos, save_photo, speeches
from tests.needs import real_data


def test_enrol_identify_and_verify(tmp_path):
    run("enroll", "[red]=1+1", *photos(SLATE)[:-1], speeches(SLATE)[0])
    assert lines("gallery", "list") == [{"name": "[red]=1+1", "faces": 3, "voices": 1}]
    wall = save_photo(tmp_path / "wall.png", np.zeros((200, 200, 3), np.uint8))
    files = [photos(SLATE)[-1], speeches(SLATE)[-1], STRANGER_PHOTO, wall, "./missing.jpg"]
    face, voice, stranger, nothing, error = answers = lines("identify", *files, status=1)
    assert [each["file"] for each in answers] == list(map(str, files))
    assert [each["status"] for each in answers] == ["known", "known", "unknown", "nothing", "error"]
    assert [each["name"] for each in answers] == ["[red]=1+1", "[red]=1+1", None, None, None]
    assert (face["kind"], len(face["box"]), voice["kind"]) == ("face", 4, "voice")
    assert set(stranger["candidates"][0]) == {"name", "probability", "llr"}
    assert "No face" in nothing["message"]
    assert "No such file" in error["message"]
    assert "[red]=1+1 (" in run("identify", "--together", *files[:2], wall).stdout
    [verdict] = lines("verify", "--name", "[red]=1+1", files[0])
    assert (set(verdict), verdict["same"]) == ({"llr", "probability", "same"}, True)
    assert not lines("verify", files[0], STRANGER_PHOTO)[0]["same"]


def test_gallery_commands(tmp_path, home):
    first, second = tmp_path / "first.db", tmp_path / "second.db"
    run("--gallery", first, "enroll", "A", photos(AMBER)[0], tmp_path / "missing.jpg", status=1)
    run("enroll", "B", photos(AMBER)[1], "--insist", "--gallery", first)
    run("gallery", "--gallery", first, "merge", "B", "A")
    run("gallery", "rename", "A", "C", "--gallery", first)
    run("gallery", "export", second, "--gallery", first)
    run("gallery", "export", second, "--gallery", first, status=2)
    assert not list(home.rglob("*.db"))
    run("gallery", "import", second)
    assert lines("gallery", "list") == [{"name": "C", "faces": 2, "voices": 0}]
    assert "Nobody in the gallery" in run("gallery", "remove", "C", "D", status=1).stderr
    run("gallery", "remove", "C")
    assert lines("gallery", "list") == []
    assert (
        "no gallery at" in run("identify", STRANGER_PHOTO, "--gallery", tmp_path / "typo.db", status=1).stderr
    )


def test_cluster():
    found = lines("cluster", *photos(AMBER)[:2], *photos(SLATE)[:2])
    assert [each["cluster"] for each in found] == [1, 1, 2, 2]


def test_models():
    def in_use():
        return {each["name"] for each in lines("models", "list") if each["state"] == "in use"}

    assert in_use() == {"descriptor", "ivector"}
    run("models", "use", "nonsense", status=1)
    run("models", "download", "--from", real_data("models"))
    assert in_use() == {"sface", "campplus"}
    run("models", "strictness", "0.1")
    assert "0.1 in a hundred" in run("models", "strictness").stdout


@pytest.mark.parametrize(
    "call",
    [
        "enroll",
        "enroll A",
        "enroll A b --folder c",
        "identify",
        "verify a",
        "models strictness 0",
        "train hand .",
    ],
)
def test_a_wrong_call_exits_with_2(call):
    assert not run(*call.split(), status=2).stdout


@pytest.mark.parametrize(
    ("call", "unwanted"),
    [
        (["--help"], {"numpy", "cv2", "PySide6"}),
        (["identify", STRANGER_PHOTO], {"sklearn", "scipy", "av", "PySide6", "huggingface_hub"}),
        (["identify", speeches(AMBER)[0]], {"sklearn", "librosa", "numba", "PySide6", "huggingface_hub"}),
    ],
)
def test_a_command_loads_only_what_it_needs(call, unwanted):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import identity_app.__main__"
    loaded = subprocess.run(
        [sys.executable, "-c", report, *call], capture_output=True, text=True, check=True
    ).stdout
    assert "typer" in loaded.split()
    assert not unwanted & set(loaded.split())
