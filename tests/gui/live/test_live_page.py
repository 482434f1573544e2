import csv
import subprocess
import sys

import numpy as np
from PySide6.QtWidgets import QTableView

from identity_app.media.recordings import read_sound
from identity_app.recognition.demo import PROBES
from tests import needs
from tests.live.scenes import filmed, photo_of, speech_of


def test_faces_are_named_logged_and_exported(user, webcam, enrolled, shows, tmp_path):
    webcam.films(filmed(PROBES / "coral.jpg", 10))
    user.opens("Live")
    shows("Preview", "Coral")
    shows("Nearest face", "Coral")
    webcam.films(filmed(photo_of(None), 10))
    shows("Preview", "Unknown")
    user.will_choose(tmp_path / "log.csv")
    user.clicks("Export the log as CSV")
    user.sees("Saved log.csv")
    rows = csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines())
    assert [(row["name"], row["by"], row["source"]) for row in rows] == [("Coral", "face", "Webcam")]
    table = user.find("Who was recognised", QTableView)
    assert table.model().index(0, 0).data() == "Coral"
    user.clicks("Clear the log")
    assert table.model().rowCount() == 0


def test_a_real_face_and_real_speech_give_a_verdict(user, workspace, webcam, room, shows):
    faces = needs.real_data("faces/orl/s5")
    clips = sorted(needs.real_data("voices/test/ls-2300").glob("*/*"))
    workspace.identity.enroll("<b>Ada</b>", *(faces / f"{number}.pgm" for number in range(1, 6)), *clips[:3])
    webcam.films(filmed(faces / "6.pgm", 10, height=0.55))
    user.opens("Live")
    shows("Nearest face", "<b>Ada</b>")
    shows("Speaker", "Silence")
    room.say(np.concatenate([read_sound(clip) for clip in clips[3:6]]))
    shows("Speaker", "<b>Ada</b>")
    shows("Face and voice together", "<b>Ada</b>")
    assert user.find("Sound level").level > 0


def test_the_speaker_changes_and_silence_has_no_name(user, webcam, room, enrolled, shows, pick):
    user.opens("Live")
    pick("Camera", "Camera off")
    user.sees("Microphone on")
    for name in ("Cobalt", "Coral"):
        room.say(speech_of(name))
        shows("Speaker", name)
        room.tidy()
        shows("Speaker", "Silence")
    shows("Who spoke when", "Coral")
    assert "Cobalt" in user.find("Who spoke when").accessibleDescription()


def test_a_second_recogniser_runs_beside_the_first(user, webcam, enrolled, pick, shows):
    webcam.films(filmed(photo_of("Violet"), 10))
    user.opens("Live")
    pick("Second opinion", "Also pixels (face)")
    user.sees("By pixels: Violet")
    shows("Nearest face", "Violet")


def test_a_video_stands_in_for_the_devices(user, webcam, enrolled, shows):
    page = user.opens("Live")
    user.waits(lambda: webcam.in_use)
    user.will_choose(PROBES / "violet.mp4")
    user.clicks("Play a file…")
    user.sees("The file has ended")
    assert not webcam.in_use
    shows("Who spoke when", "Violet")
    shows("Speaker", "Silence")
    visits = page.findChild(QTableView).model().log.visits
    assert {(visit.name, visit.source) for visit in visits} == {("Violet", "violet.mp4")}
    assert {"face", "voice"} <= {visit.kind for visit in visits}
    user.clicks("Back to camera and microphone")
    user.waits(lambda: webcam.in_use)


def test_a_dropped_recording_plays_and_other_files_are_explained(user, tmp_path, shows):
    page = user.opens("Live")
    user.sees("Nobody is enrolled yet")
    (tmp_path / "list.m3u").write_text(f"#EXTM3U\n{PROBES / 'slate.opus'}\n")
    for file, words in {
        tmp_path / "list.m3u": "This is not a",
        PROBES / "coral.jpg": "This is a photo",
    }.items():
        user.drops(page, file)
        user.sees(f"{file.name}: {words}")
        assert not page.stream.playback.on
    user.drops(page, PROBES / "slate.opus")
    user.sees("Playing a recording")
    shows("Speaker", "Unknown")


CLOSE_WHILE_BUSY = """
import pytest
from PySide6.QtWidgets import QApplication
from identity_app.gui.launch import open_window
from tests.gui.live.webcam import Webcam
from tests.live.scenes import filmed, photo_of

app = QApplication([])
Webcam(pytest.MonkeyPatch(), fps=60).films(filmed(photo_of("Coral"), 5))
window = open_window()
stream = window.go_to("Live").stream
stream.watched.connect(lambda: stream.scene.sightings and window.close())
app.exec()
"""


def test_closing_the_window_in_mid_stream_exits_cleanly(request):
    run = subprocess.run(
        [sys.executable, "-c", CLOSE_WHILE_BUSY],
        cwd=request.config.rootpath,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr
