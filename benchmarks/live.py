"""Live's speed, smoothness and memory. It needs PulseAudio, and a screen or Xvfb.

    export OPENBLAS_NUM_THREADS=1  # as identity-app sets it
    xvfb-run -a uv run --with "opencv-contrib-python-headless<5" python -m benchmarks.live [--memory 20]

For what stands in for the devices, see tests/gui/live/webcam.py and tests/gui/room.py.
"""

import argparse
import os
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QCheckBox

from identity_app.gui.launch import open_window
from identity_app.gui.live.stage import NamedViewfinder
from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE, read_sound
from identity_app.recognition import Identity
from identity_app.recognition.live.watcher import Watcher
from identity_app.voice.speech import find_speech
from tests.gui.live.webcam import Webcam
from tests.gui.room import Room, private_sound_server
from tests.live.scenes import filmed, hush, wall
from tests.needs import DATA

ORL = DATA / "faces" / "orl"
PEOPLE = [f"s{number}" for number in range(1, 11)]
CLIPS = {  # of one session each
    name: sorted(min(speaker.iterdir()).iterdir())
    for name, speaker in zip(PEOPLE, sorted((DATA / "voices" / "test").glob("*/")), strict=False)
}
HD = (1280, 720)


def enrolled_photos(name):
    return [ORL / name / f"{number}.pgm" for number in range(1, 6)]


def shot(name, frames, size):
    """An ORL photo that was not enrolled, before a cluttered wall: a plain one would flatter Haar."""
    from skimage import data

    room = cv2.resize(data.coffee(), size)
    for frame in filmed(ORL / name / "6.pgm", frames, size=size, height=0.55):
        middle = np.s_[
            size[1] // 6 : -size[1] // 6, (size[0] - size[1] // 2) // 2 : (size[0] + size[1] // 2) // 2
        ]
        scene = room.copy()
        scene[middle] = frame[middle]
        yield scene


def usual_loop():
    """OpenCV's recipe: the default Haar cascade on the whole frame, then LBPH on each face."""
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    lbph = cv2.face.LBPHFaceRecognizer.create()
    photos = [read_photo(photo)[..., 0] for name in PEOPLE for photo in enrolled_photos(name)]
    lbph.train(photos, np.arange(len(photos)) // 5)

    def see(frame, _):
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        return [
            lbph.predict(grey[y : y + h, x : x + w]) for x, y, w, h in cascade.detectMultiScale(grey, 1.1, 5)
        ]

    return see


def frame_rates(identity):
    print("Milliseconds a frame with one face, on one thread and by the clock (processor time)")
    cv2.setNumThreads(1)
    for size in ((640, 480), HD):
        frames, costs = [frame for name in PEOPLE[:3] for frame in shot(name, 30, size)], []
        for see in (Watcher(identity).see, usual_loop()):
            see(frames[0], -1)
            start = np.array([time.perf_counter(), time.process_time()])
            for index, frame in enumerate(frames):
                see(frame, index / 30)
            costs.append(1000 * ([time.perf_counter(), time.process_time()] - start) / len(frames))
        ours, theirs, ratio = ("{:.1f} ({:.1f})".format(*each) for each in (*costs, costs[1] / costs[0]))
        print(f"  {size[0]} x {size[1]}: Live {ours}, Haar and LBPH {theirs}, ratio {ratio}", flush=True)
    cv2.setNumThreads(-1)


def wait(seconds, until=lambda: False):
    """Run the window. Returns the seconds until the condition held, or infinity."""
    loop, poll, start = QEventLoop(), QTimer(interval=10), time.perf_counter()
    poll.timeout.connect(lambda: (until() or time.perf_counter() - start > seconds) and loop.quit())
    poll.start()
    loop.exec()
    poll.stop()
    return time.perf_counter() - start if until() else np.inf


class Pulse(QObject):
    """Notes each new frame that the preview paints, and each time that the GUI thread is free."""

    def __init__(self, stage):
        super().__init__()
        self.painted, self.beats, self._key = [], [], None
        stage.installEventFilter(self)
        timer = QTimer(self, interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: self.beats.append((time.perf_counter(), time.thread_time())))
        timer.start()

    def eventFilter(self, stage, event):
        if event.type() == QEvent.Type.Paint and stage.image and stage.image.cacheKey() != self._key:
            self._key = stage.image.cacheKey()
            self.painted.append(time.perf_counter())
        return False


def visits():
    """Each person's frames and speech, made beforehand so that the window has the machine to itself."""
    for name in [name for name in PEOPLE if len(CLIPS[name]) > 2]:
        sound = read_sound(CLIPS[name][2])
        yield name, Webcam.tape(shot(name, 15, HD)), sound[find_speech(sound)[0, 0] :]


def in_the_window(page, webcam, room, visitors):
    stream, faces, voices, empty = page.stream, [], [], Webcam.tape([wall(size=HD)])
    pulse, start = Pulse(page.findChild(NamedViewfinder)), time.process_time()

    def named(answers, name):
        return bool(answers and answers[0] and answers[0].name == name)

    for name, tape, sound in visitors:
        webcam.plays(tape)
        faces.append(
            wait(3, lambda name=name: any(named(each.answers, name) for each in stream.scene.sightings))
        )
        player = room.say(sound[: 8 * RATE])
        voices.append(wait(8, lambda name=name: named(stream.scene.hearing.answers, name)))
        player.terminate()
        webcam.plays(empty)
        wait(2)
    stalls, work = 1000 * np.diff(pulse.beats, axis=0).T
    spent = 1000 * (time.process_time() - start) / len(pulse.painted)
    print("In the window, at 1280 x 720 with camera and microphone on")
    print(
        f"  preview: {1 / np.diff(pulse.painted).mean():.1f} frames a second, from a camera that gives 30.3"
    )
    for what, delays, goal in (("face", faces, 0.5), ("voice", voices, 3)):
        print(f"  {what}: {np.sum(np.less_equal(delays, goal))} of {len(delays)} within {goal} s")
        print(f"  {what} named after {np.median(delays):.2f} s (median), at worst {max(delays):.2f} s")
    print(f"  GUI thread away: {np.percentile(stalls, 99.9):.0f} ms (99.9%), at worst {stalls.max():.0f} ms")
    print(f"  processor time a frame: {spent:.1f} ms; GUI thread {work.sum() / len(pulse.painted):.1f}")
    print(f"  the GUI thread's longest stretch of work: {work.max():.0f} ms of processor time")


def memory(page, webcam, room, visitors, minutes):
    print("Resident memory in MB, each minute")
    visitors = cycle(visitors)
    for minute in range(minutes):
        for _ in range(6):
            _, tape, sound = next(visitors)
            webcam.plays(tape)
            room.say(np.r_[sound[: 8 * RATE], hush(1)])
            wait(10)
            room.tidy()
        assert page.stream.camera.on and page.stream.microphone.on
        print(f"  {minute + 1}: {resident():.1f} after {webcam.sent:,} frames", flush=True)


def idle(window, page, webcam, room):
    webcam.films(np.random.default_rng(0).normal(128, 3, (3, HD[1], HD[0], 3)).astype(np.uint8))
    room.say(hush(60))
    next(each for each in page.findChildren(QCheckBox) if "minimised" in each.text()).setChecked(True)
    for how, show in (("on show", window.showNormal), ("minimised", window.showMinimized)):
        show()
        wait(5)
        start = time.process_time()
        QTimer.singleShot(15_000, (loop := QEventLoop()).quit)
        loop.exec()
        assert page.stream.camera.on and page.stream.microphone.on
        print(f"  nobody there, {how}: {(time.process_time() - start) / 15:.1%} of one core", flush=True)


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def played(page, film, minutes):
    print("Resident memory in MB while a file plays, every 5 minutes")
    page.play(film)
    for _ in range(0, minutes, 5):
        QTimer.singleShot(300_000, (loop := QEventLoop()).quit)
        loop.exec()
        print(f"  at {page.stream.playback.position / 60:.1f}: {resident():.1f}", flush=True)


def main(minutes, film):
    identity = Identity()
    for name in PEOPLE:
        identity.enroll(name, *enrolled_photos(name), *CLIPS[name][:2])
    if not minutes:
        frame_rates(identity)
    visitors, room, webcam = [] if film else list(visits()), Room(), Webcam(pytest.MonkeyPatch(), fps=30)
    webcam.films([wall(size=HD)])
    app = QApplication([])
    window = open_window()
    page = window.go_to("Live")
    wait(3)
    if film:
        played(page, film, minutes)
    elif minutes:
        memory(page, webcam, room, visitors, minutes)
    else:
        in_the_window(page, webcam, room, visitors)
        idle(window, page, webcam, room)
    room.tidy()
    window.close()
    app.quit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="MINUTES", help="measure only memory, for so long")
    parser.add_argument("--film", type=Path, help="with --memory: play this file in place of the devices")
    options = parser.parse_args()
    with TemporaryDirectory() as home, private_sound_server():
        os.environ["IDENTITY_APP_HOME"] = home
        main(options.memory, options.film)
