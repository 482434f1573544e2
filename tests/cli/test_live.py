import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from identity_app.recognition.demo import LIVE_VIDEO, PROBES
from tests import needs
from tests.cli.running import COMMAND, run
from tests.files import CORAL, SLATE
from tests.gui.room import Room, pactl, private_sound_server
from tests.live.scenes import speech_of

WITHOUT_QT = "import sys; sys.modules['PySide6'] = None; from identity_app.cli import main; main()"
IMPATIENT = "import identity_app.cli as c, identity_app.devices.device as d; d.TICK_MS = 100; c.main()"


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_file_needs_no_qt_and_gives_its_own_times(identity, tmp_path):
    options = ["--file", LIVE_VIDEO, "--log", tmp_path / "log.csv", "--summary", tmp_path / "summary.csv"]
    command = [
        sys.executable,
        "-c",
        WITHOUT_QT,
        "live",
        "--json",
        "--gallery",
        identity.gallery_path,
        *options,
    ]
    events = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    assert {tuple(each) for each in events} == {("time", "event", "kind", "status", "name", "probability")}
    assert [each["time"] for each in events] == sorted(each["time"] for each in events)
    assert all(each["probability"] >= 0.9 for each in events if each["name"])
    faces = [(e["event"], e["status"], e["name"], round(e["time"])) for e in events if e["kind"] == "face"]
    assert [each[:3] for each in faces] == [
        ("arrive", "unknown", None),
        ("leave", "unknown", None),
        ("arrive", "known", CORAL),
        ("leave", "known", CORAL),
    ]
    assert [each[3] for each in faces] == pytest.approx([0, 13, 14, 19], abs=1)
    assert 2 * len(rows(tmp_path / "log.csv")) == len(events)
    statuses = {row["name"]: row["status"] for row in rows(tmp_path / "summary.csv")}
    assert (statuses[CORAL], statuses[SLATE], statuses[""]) == ("present", "absent", "unknown")


def test_text_for_part_of_a_file_and_what_is_refused(identity):
    live = ["live", "--gallery", identity.gallery_path, "--file"]
    first, last = run(*live, PROBES / "slate.opus", "--seconds", 4).stdout.splitlines()
    assert first.startswith(f"0:00  {SLATE} arrives (")
    assert last.startswith(f"0:04  {SLATE} leaves after")
    assert "This is a photo" in run(*live, PROBES / "coral.jpg", status=1).stderr
    assert "left as it is" in run(*live, LIVE_VIDEO, "--log", identity.gallery_path, status=1).stderr


@pytest.fixture
def listening(identity):
    """Starts the command with no screen, in a room of its own."""
    for program in ("pulseaudio", "pactl", "pacat"):
        needs.program(program)
    started, room = [], Room()

    def start(*options, program=COMMAND):
        env = {
            name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")
        }
        command = [
            *program,
            "live",
            "--json",
            "--camera",
            "off",
            "--gallery",
            identity.gallery_path,
            *options,
        ]
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=env)
        )
        hears(started[-1], "is on")
        return started[-1]

    with private_sound_server():
        yield room, start
        for process in started:
            process.kill()
            process.communicate()
        with suppress(subprocess.CalledProcessError):  # The server may have gone.
            room.tidy()


def hears(process, words):
    assert any(words in line for line in process.stderr)


def test_a_speaker_is_named_after_the_microphone_came_back_and_ctrl_c_ends_it(listening, tmp_path):
    room, start = listening
    room.plug("Headset")
    listed = [json.loads(line) for line in run("live", "--devices", "--json").stdout.splitlines()]
    assert ("Headset", True) in [(each["name"], each["default"]) for each in listed]
    process = start("--microphone", "head", "--seconds", "100", "--log", tmp_path / "log.csv")
    room.unplug()
    hears(process, "No microphone was found")
    assert room.listeners() == 0
    room.plug("Headset")
    hears(process, "is on: Headset")
    room.say(speech_of("Slate"))
    arrival = json.loads(process.stdout.readline())
    assert (arrival["event"], arrival["name"]) == ("arrive", SLATE)
    assert abs(arrival["time"] - time.time()) < 60
    assert [(row["name"], row["source"]) for row in rows(tmp_path / "log.csv")] == [(SLATE, "Headset")]
    process.send_signal(signal.SIGINT)
    assert json.loads(process.stdout.readline())["event"] == "leave"
    assert (process.wait(60), "Traceback" in process.stderr.read()) == (0, False)


def test_it_outlives_the_sound_server(listening):
    process = listening[1]("--seconds", "100", program=[sys.executable, "-c", IMPATIENT])
    pactl("exit")
    hears(process, "The sound server has gone")
    process.terminate()
    assert process.wait(60) == 0


def test_it_ends_when_nobody_reads_it_even_in_silence(listening):
    process = listening[1]()
    process.stdout.close()
    assert (process.wait(60), "Error" in process.stderr.read()) == (0, False)
    process.stdout = None
