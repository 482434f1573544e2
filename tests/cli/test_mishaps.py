"""Kills, full disks, read-only folders and programs that run at once."""

import os
import shutil
import subprocess
import sys

import pytest

from identity_app.gallery import Gallery
from identity_app.recognition import Identity
from identity_app.recognition.demo import PEOPLE
from tests.cli.running import COMMAND, lines, run
from tests.files import AMBER, SLATE, photos
from tests.needs import program

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and permissions")

# Runs JOB again and again on a copy of the gallery, each time killed one SQL statement later. The tiny
# cache makes SQLite write into the file before it commits, so that there is something to roll back.
KILLER = """
import os, shutil, signal, sqlite3, sys
from identity_app.recognition import Identity, admission, stored
gallery, folder, job = sys.argv[1:]
admission.SAVE_SECONDS = stored.SAVE_SECONDS = 0
stored.batched = lambda samples: [samples[:2], samples[2:]]
connect = sqlite3.connect

def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(countdown)
    return db

def countdown(statement):
    global left
    left -= statement.startswith(("INSERT", "COMMIT"))
    if left < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sqlite3.connect = doomed
for left in range(0, 1000, 3):
    path = shutil.copy(gallery, f"{folder}/{left:03}.db")
    if not os.fork():
        identity, confirm = Identity(path), lambda each: print(path, each.name, sep="|", flush=True)
        exec(job)
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status)
"""


@pytest.fixture
def gallery(tmp_path):
    identity = Identity(tmp_path / "start" / "gallery.db")
    identity.enroll(SLATE, *photos(SLATE))
    return identity.gallery


@pytest.mark.parametrize("job", ["enrol", "import", "embed"])
def test_a_kill_at_any_moment_loses_nothing_and_leaves_no_half_person(gallery, tmp_path, job):
    for name in ("A", "B"):
        (tmp_path / "people" / name).mkdir(parents=True)
        for photo in photos(AMBER):
            shutil.copy(photo, tmp_path / "people" / name)
    Identity(tmp_path / "other.db").enroll_folder(tmp_path / "people", insist=True)
    (tmp_path / "killed").mkdir()
    code = {
        "enrol": "identity.enroll_folder('people', insist=True, on_stored=confirm)",
        "import": "identity.gallery.import_from('other.db')",
        "embed": "identity.use('pixels')",
    }[job]
    arguments = [sys.executable, "-c", KILLER, gallery.path, tmp_path / "killed", code]
    confirmed = subprocess.run(
        arguments, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert job == "embed" or list((tmp_path / "killed").glob("*-journal"))
    survivors = sorted((tmp_path / "killed").glob("*.db"))
    assert len(survivors) > 3
    for path in survivors:
        people = {person.name: person.faces for person in Gallery(path).people()}
        assert set(people.values()) == {4}
        assert {
            SLATE,
            *(line.split("|")[1] for line in confirmed if line.startswith(str(path))),
        } <= people.keys()
        assert job != "import" or len(people) in (1, 3)
        assert Identity(path).identify(photos(SLATE)[0])[0].candidates[0].name == SLATE


def test_a_full_disk_changes_nothing(gallery):
    before = gallery.path.read_bytes()
    # Not by `preexec_fn`, which can deadlock in a process that has threads.
    no_room = [program("prlimit"), f"--fsize={len(before)}"]
    command = [*no_room, *COMMAND, "enroll", AMBER, PEOPLE / AMBER, "--gallery", gallery.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "disk is full" in done.stderr) == (1, True)
    assert [person.name for person in gallery.people()] == [SLATE]
    assert gallery.path.read_bytes() == before


def test_a_read_only_gallery_still_answers(gallery):
    # Permissions do not bind root until it gives up the capability to override them.
    as_a_user = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run("models", "use", "pixels")  # so that the gallery has to be embedded anew, and cannot keep the result
    gallery.path.parent.chmod(0o500)

    def attempt(*arguments):
        command = [*as_a_user, *COMMAND, "--gallery", gallery.path, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    refused, answered = attempt("enroll", AMBER, photos(AMBER)[0]), attempt("identify", photos(SLATE)[0])
    gallery.path.parent.chmod(0o700)
    assert (refused.returncode, answered.returncode) == (1, 0)
    assert "read-only" in refused.stderr
    assert f" {SLATE}" in answered.stdout.partition(".jpg:")[2]


def test_programs_that_start_at_once_on_a_new_gallery_all_succeed():
    people = {"A": AMBER, "B": SLATE}
    programs = [subprocess.Popen([*COMMAND, "enroll", name, *photos(people[name])]) for name in "AAB"]
    assert [each.wait() for each in programs] == [0, 0, 0]
    assert lines("gallery", "list") == [{"name": name, "faces": 4, "voices": 0} for name in "AB"]
