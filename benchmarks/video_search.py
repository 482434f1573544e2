"""Whole videos: who is named and when, how fast, and in how much memory. It times `identity-app identify`.

    python benchmarks/video_search.py DATA FOLDER [--minutes 30] [--people cremad|london]

Both videos are 720p H.264 at 30 frames a second, with a sensor's noise. They are made in FOLDER, once.
In the quiet one, 20 members and 4 strangers each cross a room for 2 s, with faces of 45 pixels.
In the busy one, the camera pans while 8 members of 45 to 140 pixels move about all the time.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from peers import timed

from identity_app.media.photos import read_photo
from identity_app.media.recordings import video_frames
from identity_app.models import installed
from identity_app.recognition import Identity
from identity_app.recognition.live.watcher import Watcher

SIZE, FPS, SEGMENT = (1280, 720), 30, 4  # A visit takes the middle 2 s of a segment.
MEMBERS, STRANGERS, BUSY_SECONDS = 20, 4, 40


def cast_of(data, people):
    """Each person's file to enrol, and another to show."""
    folder = data / ("videos" if people == "cremad" else "faces") / people
    files = {each.name: sorted(each.iterdir()) for each in sorted(folder.iterdir()) if each.is_dir()}
    return {name: (each[0], each[-1]) for name, each in list(files.items())[: MEMBERS + STRANGERS]}


def heads(path, side):
    """Frames of the head, with the face `side` pixels wide, there and back."""
    images = [image for _, image in video_frames(path, 0)] if read_photo(path) is None else [read_photo(path)]
    x, y, width, height = installed.finder_for(installed.load("descriptor").front_end).find(images[0])[0].box
    cut = (cv2.getRectSubPix(image, (2 * width,) * 2, (x + width / 2, y + 0.4 * height)) for image in images)
    small = [cv2.resize(image, (2 * side,) * 2, interpolation=cv2.INTER_AREA) for image in cut]
    return small + small[::-1]


def paste(frame, head, x, y):
    frame[int(y) :, int(x) :][: len(head), : len(head)] = head


def encoded(frames):
    """The bytes of an MP4."""
    rng, buffer = np.random.default_rng(0), io.BytesIO()
    noise = rng.normal(0, 3, (2 * SIZE[1], SIZE[0], 1)).round().astype(np.int16).repeat(3, axis=2)
    with av.open(buffer, "w", "mp4") as file:
        stream = file.add_stream("libx264", FPS, options={"preset": "veryfast", "crf": "23"})
        stream.width, stream.height = SIZE
        for image in frames:
            noisy = cv2.add(image, noise[rng.integers(SIZE[1]) :][: SIZE[1]], dtype=cv2.CV_8U)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "rgb24")))
        file.mux(stream.encode(None))
    return buffer.getvalue()


def visit(room, person, rng):
    looks, start, step = (
        heads(person, 45),
        rng.uniform((200, 100), (1000, 500)),
        rng.uniform(-1, 1, 2) * (3, 1),
    )
    for number in range(SEGMENT * FPS):
        frame = room.copy()
        if FPS <= number < 3 * FPS:
            paste(frame, looks[number % len(looks)], *start + step * (number - FPS))
        yield frame


def make_quiet(path, room, cast, starts, minutes):
    """Segments are put end to end without encoding again, which would take longer than the benchmark."""
    empty, rng = encoded([room] * SEGMENT * FPS), np.random.default_rng(0)
    shown = {start - 1: cast[name][1] for name, start in starts.items()}
    with av.open(path, "w") as file:
        stream = file.add_stream_from_template(av.open(io.BytesIO(empty)).streams.video[0])
        for second in range(0, 60 * minutes, SEGMENT):
            segment = encoded(visit(room, shown[second], rng)) if second in shown else empty
            with av.open(io.BytesIO(segment)) as source:
                for packet in (packet for packet in source.demux() if packet.size):
                    shift = int(Fraction(second) / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    file.mux(packet)


def busy(room, people):
    looks = [heads(path, side) for path, side in zip(people, (45, 140, 60, 80, 100, 45, 70, 55), strict=True)]
    for number in range(BUSY_SECONDS * FPS):
        frame = np.roll(room, 3 * number, axis=1)
        for place, each in enumerate(looks):
            free = np.array([320, 360]) - len(each[0])
            sway = (1 + np.sin(number / FPS * np.array([1.3, 0.8]) + place)) / 2
            paste(
                frame, each[number % len(each)], *np.array([place % 4 * 320, place // 4 * 360]) + sway * free
            )
        yield frame


def command(*arguments):
    """Its lines, its clock and CPU seconds, and its peak memory in MB, or this process's if that is more."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "identity_app", *arguments], stdout=subprocess.PIPE)
    lines = process.stdout.read().splitlines()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"identity-app {arguments[0]} failed.")
    return lines, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def report(title, name, path, truth, members, seconds):
    lines, clock, cpu, memory = command("identify", "--json", path)
    entries = [entry for entry in map(json.loads, lines) if entry.get("spans")]
    named = [entry for entry in entries if entry["name"]]
    errors = [
        np.abs(np.ravel(entry["spans"])[[0, -1]] - truth.get(entry["name"], np.inf)).max() for entry in named
    ]
    right = sum(error <= 1 for error in errors)
    worst = max((error for error in errors if error <= 1), default=np.nan)
    found = f"{right} of {members} | {len(named) - right} | {len(entries)} of {len(truth)} | {worst:.2f}"
    print(
        f"| {title} | {name} | {found} | {seconds / cpu:.1f}× | {seconds / clock:.1f}× | {memory:.0f} |",
        flush=True,
    )


def still_scene(room):
    """The share of a core that Live takes to watch an empty room through a noisy camera."""
    rng, watcher = np.random.default_rng(0), Watcher(Identity())
    frames = [cv2.add(room, rng.normal(0, 4, room.shape), dtype=cv2.CV_8U) for _ in range(8)]
    watcher.see(frames[0], 0)
    return timed(lambda: [watcher.see(frames[each % 8], each / FPS) for each in range(1, 20 * FPS)])[0] / 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--people", choices=["cremad", "london"], default="cremad")
    parser.add_argument("--recogniser", choices=["descriptor", "sface"], action="append")
    arguments = parser.parse_args()
    cast, minutes = cast_of(arguments.data, arguments.people), arguments.minutes
    room = cv2.resize(read_photo(next((arguments.data / "photos/no-people").glob("*_shoe_shop.jpg"))), SIZE)
    apart = 60 * minutes // SEGMENT // len(cast) * SEGMENT
    starts = {name: place * apart + 1 for place, name in enumerate(cast)}
    quiet, crowded = (arguments.folder / f"{arguments.people}-{name}.mp4" for name in (minutes, "busy"))
    if not quiet.exists():
        make_quiet(quiet, room, cast, starts, minutes)
    if not crowded.exists():
        crowded.write_bytes(encoded(busy(room, [shown for _, shown in cast.values()][:8])))
    print(
        "| Video | Recogniser | Named, with times right to 1 s | Otherwise named | Entries | Worst time, s "
        "| Real time, by CPU | By the clock | MB |\n" + "|---" * 9 + "|"
    )
    for name in arguments.recogniser or ["descriptor", "sface"]:
        with tempfile.TemporaryDirectory() as home:
            os.environ["IDENTITY_APP_HOME"] = home
            if name == "sface":
                command("models", "download", "--from", arguments.data / "models")
            for person, (enrolled, _) in list(cast.items())[:MEMBERS]:
                Identity().enroll(person, enrolled)
            visits = {person: np.array([start, start + 2]) for person, start in starts.items()}
            report(f"Quiet, {minutes} min", name, quiet, visits, MEMBERS, 60 * minutes)
            always = dict.fromkeys(list(cast)[:8], np.array([0, BUSY_SECONDS]))
            report(f"Busy, {BUSY_SECONDS} s", name, crowded, always, 8, BUSY_SECONDS)
            print(f"| Live, still and empty | {name} | {still_scene(room):.1%} of a core |", flush=True)


if __name__ == "__main__":
    main()
