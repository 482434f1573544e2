import time
from threading import Event
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtMultimedia import QAudioFormat, QCameraDevice
from PySide6.QtWidgets import QComboBox

from identity_app.devices import device
from identity_app.devices.camera import Camera
from identity_app.devices.microphone import Microphone
from identity_app.devices.playback import Playback
from identity_app.devices.sound import ToMono
from identity_app.gui.worker import Worker
from identity_app.media.recordings import RATE, video_frames
from tests.gui.user import PATIENCE_MS
from tests.live.scenes import hush, wall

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


def test_a_missing_or_busy_camera_is_explained_and_can_be_retried(user, webcam):
    webcam.plugged = False
    user.opens("Live")
    user.sees("No camera was found")
    webcam.plugged = webcam.busy = True
    user.clicks("Try the camera again")
    user.sees("Close any other program")
    webcam.busy = False
    user.clicks("Try the camera again")
    user.sees("Camera on")


def test_an_error_from_the_constructor_of_qts_camera_is_not_missed(qapp, monkeypatch):
    monkeypatch.setattr(Camera, "_plug", REAL_PLUG)
    camera = Camera(qapp)
    camera.start(QCameraDevice())
    assert not camera.on
    assert "cannot be opened" in camera.problem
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


def test_a_muted_and_then_a_dead_microphone_are_noticed(user, room, monkeypatch):
    monkeypatch.setattr(device, "PATIENCE_TICKS", 2)
    page = user.opens("Live")
    user.sees("not muted")
    room.freeze()
    user.sees("The microphone has stopped responding")
    room.freeze(False)
    room.say(hush(20))
    user.clicks("Try the microphone again")
    user.waits(lambda: page.stream.scene.hearing and not page.stream.microphone.problem)


@pytest.mark.parametrize("allowed", [True, False])
def test_permission_is_asked_first(user, webcam, monkeypatch, allowed):
    """Linux grants everything, so the system's part is played here."""
    status, asked = [Qt.PermissionStatus.Undetermined], []
    system = SimpleNamespace(
        checkPermission=lambda _: status[0], requestPermission=lambda _, __, then: asked.append(then)
    )
    monkeypatch.setattr(device, "QCoreApplication", SimpleNamespace(instance=lambda: system))
    user.opens("Live")
    assert asked
    assert not webcam.in_use
    status[0] = Qt.PermissionStatus.Granted if allowed else Qt.PermissionStatus.Denied
    for then in asked:
        then(SimpleNamespace(status=lambda: status[0]))
    user.sees("Camera on" if allowed else "privacy settings")
    monkeypatch.setattr(device, "QCoreApplication", QCoreApplication)
    if not allowed:
        user.clicks("Try the camera again")
    assert webcam.in_use


def test_no_sound_is_lost_while_the_window_stalls(qapp, qtbot, room):
    microphone, heard = Microphone(qapp), []
    microphone.heard.connect(heard.append)
    microphone.start(next(each for each in Microphone.available() if each.isDefault()))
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
