"""No output destroys anything, no setting blocks its own mending, and no name forges a line."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from identity_app.cli.app import app
from identity_app.errors import UserError
from identity_app.gallery import Gallery, clean_name
from identity_app.models import installed
from identity_app.recognition import Identity
from identity_app.recognition.demo import PEOPLE
from identity_app.words import is_hidden, printable, shown_name
from tests.cli.running import run
from tests.files import AMBER, SLATE, photos

COMPARE = "compare", "face", "--demo", "--front-end", "pixels", "--back-end", "cosine"
TRAIN = "train", "face", PEOPLE, "--front-end", "pixels", "--no-check"
WRITERS = {
    "scores.csv": (*COMPARE, "--scores"),
    **{f"report.{suffix}": (*COMPARE, "--report") for suffix in ("csv", "html", "json", "png", "svg")},
    "model.npz": (*TRAIN, "--overwrite", "--output"),
    "export.db": ("gallery", "export", "--overwrite"),
}


def call(*arguments, status=0):
    """In this process, as there are a hundred of them."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return " ".join(done.output.split())


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_replaced_only_by_its_own_kind_however_it_is_reached(name, identity, tmp_path, home):
    installed.install("mine", installed.load("pixels"))
    Identity().enroll(AMBER, photos(AMBER)[0])
    photo, notes = tmp_path / "photo.png", tmp_path / "notes.txt"
    shutil.copy(photos(AMBER)[0], photo)
    notes.write_text("model,price\n")
    for precious in (identity.gallery.path, home / "gallery.db", home / "models" / "mine.npz", photo, notes):
        before = precious.read_bytes()
        for link in (os.symlink, os.link):
            link(precious, tmp_path / name)
            assert "Choose another name" in call(*WRITERS[name], tmp_path / name, status=2)
            assert precious.read_bytes() == before
            (tmp_path / name).unlink()
    for _ in range(2):
        call(*WRITERS[name], tmp_path / name)
    assert (tmp_path / name).stat().st_size


def test_an_export_that_was_used_as_a_gallery_is_not_replaced(identity, tmp_path):
    identity.gallery.export_to(tmp_path / "export.db")
    export = Gallery(tmp_path / "export.db")
    export.rename(export.person(AMBER).id, "Changed")
    with pytest.raises(UserError, match="left as it is"):
        identity.gallery.export_to(export.path)
    assert export.find("Changed")


def test_an_input_is_not_replaced_even_by_its_own_kind(tmp_path):
    call(*COMPARE, "--scores", tmp_path / "scores.csv")
    again = "--trials", tmp_path / "scores.csv", "--scores", tmp_path / "." / "scores.csv"
    assert "one of the inputs" in call(*COMPARE, *again, status=2)


def test_replacing_a_model_takes_a_request_and_its_own_kind(tmp_path):
    installed.install("mine", installed.load("descriptor"))
    installed.load("descriptor").save(tmp_path / "model.npz")
    for where in (("--name", "mine"), ("--output", tmp_path / "model.npz")):
        assert "--overwrite" in call(*TRAIN, *where, status=2)
    assert "cannot replace" in run("train", "voice", PEOPLE, "--name", "mine", "--overwrite", status=2).stderr
    assert installed.load("mine").description == installed.load("descriptor").description
    call(*TRAIN, "--name", "mine", "--overwrite")
    assert "Pixels" in installed.load("mine").description


STOPPED_EXPORT = """
import os, sys
from identity_app.cli import gallery, main
from contextlib import nullcontext
stop = int(sys.argv.pop())
gallery.progress_bar = lambda: nullcontext(lambda _, done, total: done == 5 and os.kill(os.getpid(), stop))
main()
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP", "SIGINT", "SIGKILL"])
def test_a_stopped_export_leaves_no_faces_behind(identity, tmp_path, stop):
    (out := tmp_path / "out").mkdir()
    arguments = (
        "--gallery",
        identity.gallery.path,
        "gallery",
        "export",
        out / "a.db",
        str(int(signal.Signals[stop])),
    )
    default = "import signal; [signal.signal(s, signal.SIG_DFL) for s in (1, 2, 15)]"
    assert subprocess.run([sys.executable, "-c", default + STOPPED_EXPORT, *arguments]).returncode
    if stop == "SIGKILL":
        assert list(out.iterdir())
        subprocess.run([sys.executable, "-m", "identity_app", "--version"], check=True)
    assert list(out.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "mend"),
    [
        ('{"strangers_per_hundred": 500}', ("strictness", "1")),
        ('{"strangers_per_hundred": "many", "later": 1}', ("strictness", "1")),
        ('{"face": 3}', ("use", "descriptor")),
        ('{"face": "gone"}', ("use", "descriptor")),
        ('{"face": "ivector"}', ("use", "descriptor")),
        ("[1, 2", ("strictness", "1")),
        ("[]", ("use", "descriptor")),
    ],
)
def test_wrong_settings_name_their_file_and_can_be_mended(home, content, mend):
    home.mkdir()
    (home / "settings.json").write_text(content)
    assert str(home / "settings.json") in run("identify", photos(AMBER)[0], status=1).stderr
    assert "descriptor" in run("models", "list").stdout
    run("models", *mend)
    run("identify", photos(AMBER)[0])


def test_two_wrong_settings_are_mended_one_by_one(home):
    home.mkdir()
    (home / "settings.json").write_text('{"face": null, "voice": "ivector", "strangers_per_hundred": 0}')
    run("models", "use", "pixels")
    run("models", "strictness", "2")
    saved = json.loads((home / "settings.json").read_bytes())
    assert saved == {"face": "pixels", "voice": "ivector", "strangers_per_hundred": 2}


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
def test_a_file_name_forges_no_line(identity, tmp_path):
    forged = shutil.copy(photos(SLATE)[-1], tmp_path / "a.jpg: unknown\n\r\u2028\x1b[2K\u202eb.jpg")
    [line] = run("--gallery", identity.gallery.path, "identify", forged).stdout.splitlines()
    assert SLATE in line
    assert not any(map(is_hidden, line))


@pytest.mark.parametrize(
    "name", ["unknown", "Unknown", "unkn\u043ewn", "ｕｎｋｎｏｗｎ", "un\u200dknown", "unknown, face"]
)
def test_nobody_is_mistaken_for_unknown(name):
    assert shown_name(name) == f"“{name}”"


@pytest.mark.parametrize("name", ["Zoë", "李明", "Duncan", "علی\u200cرضا", "Connor"])
def test_ordinary_names_are_left_alone(name):
    assert shown_name(clean_name(f"\u202a{name}\u200b\u202c")) == name


@settings(derandomize=True)
@given(st.text())
def test_any_text_prints_as_one_line(text):
    assert len(printable(text).splitlines()) <= 1
    assert len(printable(text)) == len(text)
