import sys
import time
from threading import Event
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtMultimedia import QAudioFormat, QCameraDevice
from PySide6.QtWidgets import QComboBox

from identity_app.devices import device, permission
from identity_app.devices.camera import Camera
from identity_app.devices.microphone import Microphone
from identity_app.devices.playback import Playback
from identity_app.devices.sound import ToMono
from identity_app.gui.live.log_card import LogModel
from identity_app.gui.worker import Worker
from identity_app.media.recordings import RATE, video_frames
from tests.gui.user import PATIENCE_MS
from tests.live.scenes import filmed, hush, photo_of, wall

REAL_PLUG = Camera._plug


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(device, "TICK_MS", 200)


def test_devices_are_on_only_while_the_page_shows_and_says_so(user, window, webcam, room):
    def wait(on):
        user.waits(lambda: (webcam.in_use, room.listeners()) == (on, on))

    webcam.films([wall()])
    wait(False)
    user.opens("Live")
    wait(True)
    user.sees("Camera on")
    user.sees("Microphone on")
    user.clicks("Pause")
    wait(False)
    user.sees("Camera off")
    user.clicks("Resume")
    wait(True)
    user.opens("People")
    wait(False)
    user.opens("Live")
    wait(True)
    window.showMinimized()
    wait(False)
    assert "Camera" not in window.windowTitle()


def test_it_goes_on_when_minimised_only_by_choice_and_shows_that(user, window, webcam, enrolled):
    webcam.films([wall()])
    page = user.opens("Live")
    user.find("Keep running when minimised").click()
    user.sees("Camera on")
    plain = window.windowIcon().pixmap(32).toImage()
    window.showMinimized()
    user.waits(lambda: window.windowTitle().startswith("● Camera"))
    assert window.windowIcon().pixmap(32).toImage() != plain
    webcam.films(filmed(photo_of("Coral"), 10))
    user.waits(lambda: [stay.name for stay in page.findChild(LogModel).stays] == ["Coral"])
    window.showNormal()
    user.waits(lambda: "Camera" not in window.windowTitle())
    assert not page.findChild(LogModel).stays[0].over
    window.showMinimized()
    user.waits(lambda: "Camera" in window.windowTitle())
    window.close()
    assert not page.stream.camera.on


def test_the_picker_follows_plugging_and_remembers(user, room, pick):
    page = user.opens("Live")
    microphone, picker = page.stream.microphone, user.find("Microphone", QComboBox)
    room.plug("Headset", "rate=8000 format=u8")
    user.waits(lambda: picker.findText("Headset") >= 0)
    assert microphone.name == "Microphone"
    pick("Microphone", "Headset")
    assert (microphone.name, microphone.on) == ("Headset", True)
    room.unplug()
    user.waits(
        lambda: picker.findText("Headset") < 0 and (microphone.name, microphone.on) == ("Microphone", True)
    )
    room.plug("Headset")
    user.waits(lambda: (microphone.name, microphone.on) == ("Headset", True))
    pick("Microphone", "Microphone off")
    user.opens("People")
    user.opens("Live")
    assert not microphone.on


def test_a_missing_or_busy_camera_is_explained_and_starts_by_itself(impatient, user, webcam):
    webcam.plugged = False
    user.opens("Live")
    user.sees("No camera was found")
    assert "Nearest face" not in [each.accessibleName() for each in user.visible()]
    webcam.plugged = webcam.busy = True
    user.sees("Close any other program")
    webcam.busy = False
    user.sees("Camera on")
    user.find("Nearest face")


def test_an_error_from_the_constructor_of_qts_camera_is_not_missed(qapp, monkeypatch):
    monkeypatch.setattr(Camera, "_plug", REAL_PLUG)
    camera = Camera(qapp)
    camera.start(QCameraDevice)
    assert not camera.on
    assert "cannot be opened" in camera.problem
    camera.stop()
    camera.deleteLater()


def test_a_covered_and_then_a_hung_camera_are_noticed(impatient, user, webcam):
    webcam.films([wall(0)])
    user.opens("Live")
    user.sees("only black")
    webcam.films([wall()])
    user.waits(lambda: "only black" not in user.text())
    webcam.films([])
    user.sees("The camera has stopped responding")
    user.waits(lambda: not webcam.in_use)


def test_a_muted_and_then_a_dead_microphone_are_noticed_and_it_comes_back(impatient, user, room):
    page = user.opens("Live")
    user.sees("not muted")
    room.freeze()
    user.sees("The microphone has stopped responding")
    room.freeze(False)
    room.say(hush(20))
    user.waits(lambda: page.stream.scene.hearing and not page.stream.microphone.problem)


@pytest.mark.parametrize("allowed", [True, False])
def test_a_mac_is_asked_first_and_its_refusal_is_named(impatient, user, webcam, monkeypatch, allowed):
    """Linux grants everything, so the system's part is played here."""
    status, asked = [Qt.PermissionStatus.Undetermined], []
    capture = SimpleNamespace(requestAccessForMediaType_completionHandler_=lambda kind, _: asked.append(kind))
    system = SimpleNamespace(AVMediaTypeVideo="video", AVMediaTypeAudio="audio", AVCaptureDevice=capture)
    monkeypatch.setitem(sys.modules, "AVFoundation", system)
    monkeypatch.setattr(permission, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(permission, "status", lambda _: status[0])
    webcam.films([wall()])
    user.opens("Live")
    user.sees("The system is asking")
    assert not webcam.in_use
    if not allowed:
        status[0] = Qt.PermissionStatus.Denied
        user.sees("Privacy & Security and then Camera")
        assert not webcam.in_use
    status[0] = Qt.PermissionStatus.Granted
    user.sees("Camera on")
    assert asked.count("video") == 1


def test_no_sound_is_lost_while_the_window_stalls(qapp, qtbot, room):
    microphone, heard = Microphone(qapp), []
    microphone.heard.connect(lambda sound, _: heard.append(sound))
    microphone.start(lambda: next(each for each in Microphone.available() if each.isDefault()))
    qtbot.waitUntil(lambda: bool(heard), timeout=PATIENCE_MS)
    room.say(np.pad(0.5 * np.sin(np.arange(2 * RATE) / 5), RATE // 2)).wait()
    time.sleep(0.3)
    qtbot.waitUntil(lambda: np.concatenate(heard).any() and not heard[-1].any(), timeout=PATIENCE_MS)
    microphone.stop()
    microphone.deleteLater()
    assert np.square(np.concatenate(heard)).sum() / 0.125 / RATE == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44_100, 2), (96_000, 6)])
@pytest.mark.parametrize(
    ("form", "kind", "silence", "scale"),
    [("UInt8", "u1", 128, 2**7), ("Int16", "i2", 0, 2**15), ("Int32", "i4", 0, 2**31), ("Float", "f4", 0, 1)],
)
def test_any_format_gives_the_same_sound(rate, channels, form, kind, silence, scale):
    offered = QAudioFormat()
    offered.setSampleRate(rate)
    offered.setChannelCount(channels)
    offered.setSampleFormat(getattr(QAudioFormat.SampleFormat, form))
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    data, to_mono = np.repeat(tone * scale + silence, channels).astype(kind).tobytes(), ToMono(offered)
    sound = np.concatenate([to_mono(data[start : start + 1001]) for start in range(0, len(data), 1001)])
    assert len(sound) > 0.99 * RATE
    assert np.abs(sound - 0.5 * np.sin(2 * np.pi * 440 * np.arange(len(sound)) / RATE))[100:].max() < 0.02


def test_a_phones_turned_video_of_odd_width_plays_upright(qapp, qtbot, tmp_path):
    image = np.zeros((70, 150, 3), np.uint8)
    image[:30, :40] = (250, 120, 0)
    with av.open(tmp_path / "turned.mp4", "w") as file:
        video = file.add_stream("mpeg4", 15, width=150, height=70)
        video.set_display_rotation(90)
        for frame in [av.VideoFrame.from_ndarray(image, "rgb24") for _ in range(150)] + [None]:
            file.mux(video.encode(frame))
    playback = Playback(qapp)
    with qtbot.waitSignal(playback.seen, timeout=PATIENCE_MS) as seen:
        playback.start(tmp_path / "turned.mp4")
    playback.stop()
    playback.deleteLater()
    _, upright = next(video_frames(tmp_path / "turned.mp4", 1))
    assert np.abs(seen.args[0].rgb().astype(int) - upright).mean() < 5


@pytest.mark.parametrize(("newest_only", "expected"), [(True, [[0], [3]]), (False, [[0], [1, 2, 3]])])
def test_slow_work_drops_stale_frames_but_never_sound(qapp, qtbot, newest_only, expected):
    worker, started, free, done = Worker(qapp, newest_only=newest_only), Event(), Event(), []
    worker.done.connect(done.append)
    worker.start(lambda _: lambda items: started.set() or (free.wait() and items))
    worker.offer(0)
    qtbot.waitUntil(started.is_set, timeout=PATIENCE_MS)
    for item in (1, 2, 3):
        worker.offer(item)
    free.set()
    qtbot.waitUntil(lambda: len(done) == 2, timeout=PATIENCE_MS)
    worker.deleteLater()
    assert done == expected
