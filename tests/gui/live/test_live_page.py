import csv
import re
import subprocess
import sys

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QTableView

from identity_app.gui.live.log_card import LogModel
from identity_app.gui.live.page import LivePage
from identity_app.gui.live.stage import NamedViewfinder
from identity_app.gui.live.who import Who
from identity_app.media.recordings import RATE, read_sound
from identity_app.models.downloads import download
from identity_app.models.registry import FRONT_ENDS
from identity_app.progress import silent
from identity_app.recognition.answers import Answer, Candidate, Reason
from identity_app.recognition.demo import PROBES
from identity_app.recognition.live.checkup import check_up
from identity_app.recognition.live.watcher import Sighting
from tests import needs
from tests.files import face_of, save_media, speech, voice_of
from tests.live.scenes import filmed, photo_of, speech_of


def test_faces_are_named_logged_and_exported(user, webcam, enrolled, shows, tmp_path):
    webcam.films(filmed(PROBES / "coral.jpg", 10))
    user.opens("Live")
    shows("Preview", "Coral")
    shows("Nearest face", "Coral")
    webcam.films(filmed(photo_of(None), 10))
    shows("Preview", "Unknown")
    table = user.find("Who was recognised", QTableView)
    user.waits(lambda: table.model().rowCount() == 2)
    user.clicks("Pause")
    user.will_choose(tmp_path / "log.csv")
    user.clicks("Export the log as CSV")
    user.sees("Saved log.csv")
    rows = csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines())
    assert [(row["name"], row["by"], row["source"]) for row in rows] == [
        ("Coral", "face", "Webcam"),
        ("", "face", "Webcam"),
    ]
    user.clicks("Clear the log")
    assert table.model().rowCount() == 0
    user.clicks("Undo")
    user.waits(lambda: [table.model().index(row, 0).data() for row in (0, 1)] == ["Unknown", "Coral"])
    user.clicks("Summary")
    user.sees("1 person recognised, 2 absent")
    user.will_choose(tmp_path / "summary.csv")
    user.clicks("Export the summary")
    user.sees("Saved summary.csv")
    assert '"Violet","absent"' in (tmp_path / "summary.csv").read_text("utf-8")


def test_a_kept_log_outlasts_the_window_and_no_export_replaces_it(
    user, workspace, webcam, enrolled, tmp_path
):
    webcam.films(filmed(PROBES / "coral.jpg", 10))
    user.opens("Live")
    table, file = user.find("Who was recognised", QTableView), tmp_path / "kept.csv"
    user.will_choose(file)
    user.find("Keep the log in a file").click()
    user.sees("kept.csv")
    user.waits(lambda: file.read_text("utf-8").count("Coral") == 1)
    user.clicks("Pause")
    user.clicks("Export the log as CSV")
    user.sees("left as it is")
    later = LivePage(workspace)
    user.waits(lambda: [stay.name for stay in later.findChild(LogModel).stays] == ["Coral"])
    later.deleteLater()
    assert table.model().rowCount() == file.read_text("utf-8").count("Coral") == 1


def test_a_file_is_paused_and_sought_and_logged_by_its_own_clock(user, qtbot, enrolled, shows):
    page = user.opens("Live")
    user.drops(page, PROBES / "visitors.mp4")
    shows("Preview", "Cobalt")
    user.clicks("Pause the file")
    user.find("Play the file")
    slider = user.find("Position in the file")
    qtbot.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(int(0.78 * slider.width()), 5))
    user.sees("0:15 / 0:19")
    assert not page.stream.playback.playing
    user.clicks("Play the file")
    shows("Preview", "Coral")
    stays = page.findChild(LogModel).stays
    user.waits(lambda: any(stay.name == "Coral" for stay in stays))
    assert all(14.5 < stay.first < 19.5 for stay in stays if stay.name == "Coral")
    assert all(stay.last < 8 for stay in stays if stay.name == "Cobalt")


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
        shows("Who spoke when", name)
        room.tidy()
        shows("Speaker", "Silence")


def test_a_second_recogniser_runs_beside_the_first(user, webcam, enrolled, pick, shows):
    webcam.films(filmed(photo_of("Violet"), 10))
    user.opens("Live")
    pick("Second opinion", "Also pixels (face)")
    user.waits(lambda: re.search("By pixels: .*Violet", user.text()))
    shows("Nearest face", "Violet")


def test_a_video_stands_in_for_the_devices(user, webcam, enrolled, shows, tmp_path):
    frames, sound = [face_of("Synthetic Violet")] * 40, voice_of("Synthetic Violet")
    video = save_media(tmp_path / "violet.mp4", "mp4", sound=sound, codec="aac", frames=frames)
    page = user.opens("Live")
    user.waits(lambda: webcam.in_use)
    user.will_choose(video)
    user.clicks("Play a file…")
    user.sees("The file has ended")
    assert not webcam.in_use
    shows("Who spoke when", "Violet")
    shows("Speaker", "Not listening")
    stays = page.findChild(LogModel).stays
    assert {(stay.name, stay.origin.name, stay.over) for stay in stays} == {("Violet", "violet.mp4", True)}
    assert {"face", "voice"} <= {stay.kind for stay in stays}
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
    shows("Speaker", "Unknown")
    assert not {"Preview", "Nearest face"} & {each.accessibleName() for each in user.visible()}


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


def test_campplus_gives_a_second_opinion_and_is_in_the_test_of_the_set_up(user, workspace, enrolled, pick):
    download(FRONT_ENDS["campplus"].files, needs.real_data("models"), silent)
    coral = workspace.identity.gallery.person("Coral")
    known = check_up(workspace.identity, None, speech_of("Coral")[: 4 * RATE]).sureness(coral)
    assert {each.recogniser: each.named > 0.5 for each in known} == {"campplus": True, "ivector": True}
    page = user.opens("Live")
    pick("Second opinion", "Also campplus (voice)")
    user.drops(page, speech("Coral"))
    user.sees("By campplus: Coral")


def test_someone_who_is_only_likely_could_be_and_is_not_named(qtbot, workspace):
    likely = Answer("", "face", "unknown", (Candidate(1, "Ada", 0.8, 3.0),)).because(Reason.UNSURE, "Ada")
    who, stage = Who(workspace.portraits, "Nearest face", "scan-face"), NamedViewfinder()
    who.show_answer(likely)
    stage.show_sightings([Sighting(1, (0, 0, 50, 50), (likely,))])
    assert who.headline.text() == stage.accessibleDescription() == "Could be Ada"
