"""The app as a process of its own."""

import os
import subprocess
import sys

import pytest

from identity_app.gallery import Gallery
from identity_app.recognition.demo import PEOPLE
from tests import needs
from tests.gui.samples import counts

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a screen or a library")

DRIVER = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel
from identity_app.gui import launch

def open_window(*how, real=launch.open_window):
    window = real(*how)
    QTimer.singleShot(0, lambda: act(window))
    return window

launch.open_window = open_window
{}
launch.run()
"""


def run(*arguments, before=(), **variables):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in screens} | variables
    return subprocess.run(
        [*before, sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=120
    )


def without(library, folder):
    """The loader finds this unusable file before the system's."""
    (folder / library).touch()
    return {"LD_LIBRARY_PATH": str(folder)}


def assert_refused(result, words):
    assert result.returncode == 1
    assert words in " ".join(result.stderr.split()) and "Traceback" not in result.stderr


@linux
def test_with_no_screen_it_says_what_to_do():
    assert_refused(run("-m", "identity_app"), "There is no screen")
    assert_refused(run("-m", "identity_app", QT_QPA_PLATFORM="windows"), "Unset QT_QPA_PLATFORM")


@linux
def test_a_screen_that_does_not_answer(tmp_path):
    assert_refused(run("-m", "identity_app", WAYLAND_DISPLAY=str(tmp_path / "none")), "does not answer")
    assert_refused(run("-m", "identity_app", DISPLAY="nonsense"), "does not answer")


@linux
@pytest.mark.parametrize(
    "library, package", [("libEGL.so.1", "libegl1"), ("libxcb-cursor.so.0", "libxcb-cursor0")]
)
def test_a_missing_library_is_named_with_its_package(tmp_path, library, package):
    result = run("-m", "identity_app", QT_QPA_PLATFORM="xcb", **without(library, tmp_path))
    assert_refused(result, "sudo apt install")
    assert package in result.stderr


@linux
def test_without_multimedia_only_the_devices_are_lost(tmp_path):
    act = """
def act(window):
    for title in ("People", "Identify", "Verify", "Library", "Settings", "Live"):
        page = window.go_to(title)
    print(*(each.text() for each in page.findChildren(QLabel)))
    window.close()
"""
    result = run("-c", DRIVER.format(act), QT_QPA_PLATFORM="offscreen", **without("libpulse.so.0", tmp_path))
    assert result.returncode == 0 and "Traceback" not in result.stderr
    assert "sudo apt install" in result.stdout and "libpulse0" in result.stdout


def test_it_starts_without_the_heavy_libraries():
    act = """
def act(window):
    print(*(name for name in ("matplotlib", "sklearn", "PySide6.QtMultimedia") if name in sys.modules))
    window.close()
"""
    result = run("-c", DRIVER.format(act), QT_QPA_PLATFORM="offscreen")
    assert (result.returncode, result.stdout.strip()) == (0, "")


@linux
def test_closing_in_mid_task_on_a_real_screen_exits_cleanly(tmp_path):
    (tmp_path / "many").mkdir()
    for number in range(300):
        (tmp_path / "many" / str(number)).symlink_to(PEOPLE / "Synthetic Teal")
    act = f"""
def act(window):
    from PySide6.QtWidgets import QApplication
    window.go_to("People").take([Path({str(tmp_path / "many")!r})])
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: (dialog := QApplication.activeModalWidget()) and dialog.accept())
    timer.timeout.connect(lambda: window.workspace.people and window.close())
    timer.start()
"""
    result = run("-c", DRIVER.format(act), before=[needs.program("xvfb-run"), "-a"])
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    kept = counts(Gallery())
    assert 0 < len(kept) < 300 and set(kept.values()) == {(4, 2)}
