"""Live's pictures in docs/images, of the demo's synthetic people. It needs PulseAudio.

    xvfb-run -s "-screen 0 1920x1080x24" uv run python -m benchmarks.live_screens [FOLDER]

With a FOLDER, it saves every screen there, at the usual size and at the smallest, to look over.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog

from benchmarks.live import wait
from benchmarks.screenshots import IMAGES, picture
from identity_app.gui import launch, tasks, theme
from identity_app.gui.guided.face_step import FaceStep
from identity_app.gui.guided.report import CheckupReport
from identity_app.recognition.demo import LIVE_VIDEO, PEOPLE
from tests.gui.live.webcam import Webcam
from tests.gui.room import Room, private_sound_server
from tests.live.scenes import filmed, hush, photo_of, speech_of

KEPT = ["live", "guided-enrolment"]


def click(within, name):
    buttons = within.findChildren(QAbstractButton)
    next(each for each in buttons if each.accessibleName() == name and each.isVisible()).click()


def screens(window, webcam, room):
    """Brings up each screen, and yields its name."""
    window.offer.withdraw()
    window.workspace.identity.enroll_folder(PEOPLE)
    page = window.go_to("Live")
    for name in ("Cobalt", None, "Coral"):
        webcam.films(filmed(photo_of(name), 45, size=(960, 540), height=1.1))
        player = room.say(np.r_[speech_of(name), hush(2)])
        if name != "Coral":
            wait(20, lambda player=player: player.poll() is not None)
    wait(4)
    wait(10, lambda: page.stream.scene.verdict)
    yield "live"
    click(page, "Summary")
    yield "summary"
    page.findChild(QDialog).close()
    click(page, "Test my set-up")
    dialog = QApplication.activeModalWidget()
    wait(2)
    yield "checkup-camera"
    wait(30, room.listeners)
    room.say(np.r_[hush(1), speech_of("Coral"), speech_of("Coral", 2), speech_of("Coral")])
    wait(120, dialog.findChild(CheckupReport).isVisible)
    yield "checkup"
    dialog.close()
    room.tidy()
    poses = (filmed(photo_of("Teal", n), 40, size=(960, 540), height=1.1) for n in (1, 2, 3))
    webcam.films(frame for pose in poses for frame in pose)
    click(page, "Enrol someone")
    dialog = QApplication.activeModalWidget()
    wait(30, lambda: len(dialog.findChild(FaceStep).taken) > 1)
    yield "guided-enrolment"
    click(dialog, "Next")
    room.say(np.r_[hush(1), speech_of("Teal")])
    wait(7)
    yield "guided-voice"
    click(dialog, "Next")
    wait(5, tasks.idle)
    yield "guided-name"
    dialog.close()
    page.play(LIVE_VIDEO)
    wait(5)
    click(page, "Pause the file")
    yield "file"
    click(page, "Back to camera and microphone")
    click(page, "Pause")
    yield "paused"
    webcam.plugged = False
    click(page, "Resume")
    yield "no-camera"


def main(folder=None):
    app, room = QApplication([]), Room()
    webcam = Webcam(pytest.MonkeyPatch())
    window = launch.open_window()
    theme.apply("light")
    for screen in screens(window, webcam, room):
        for size in [(1280, 720), window.minimumSize().toTuple()][: 2 if folder else 1]:
            window.resize(*size)
            wait(0.3)
            shown = window.findChild(QDialog) if screen == "summary" else None
            if folder:
                (shown.grab() if shown else picture(window)).save(
                    str(Path(folder, f"{screen}-{size[0]}.png"))
                )
            elif screen in KEPT:
                picture(window).save(IMAGES / f"{screen}.png", optimize=True)
    room.tidy()
    window.close()
    app.quit()


if __name__ == "__main__":
    with TemporaryDirectory() as home, private_sound_server():
        os.environ["IDENTITY_APP_HOME"] = home
        main(*sys.argv[1:])
