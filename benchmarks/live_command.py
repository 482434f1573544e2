"""`identity-app live`, left running. It needs Linux, and `room` needs PulseAudio.

    uv run python -m benchmarks.live_command hour [--film FILE.mkv] [--networks]
    uv run python -m benchmarks.live_command room [--networks]

Ten people are enrolled, each with a neutral London photo and two LibriSpeech clips. In the hour's film,
someone comes every 30 s, smiles and speaks for 6 s: 20 times a member, and 100 times a stranger.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from identity_app.media.recordings import RATE, read_sound
from identity_app.recognition import Identity
from identity_app.recognition.live.stays import GAP_SECONDS
from tests.cli.running import COMMAND
from tests.gui.room import Room, private_sound_server
from tests.live.scenes import filmed, hush, wall
from tests.needs import DATA

FACES = [sorted(person.iterdir()) for person in sorted((DATA / "faces" / "london").glob("*/"))]
CLIPS = [sorted(person.glob("*/*")) for person in sorted((DATA / "voices" / "test").glob("*/"))]
MEMBERS, VISITS, EVERY, START, LENGTH = 10, 120, 30, 5, 6
SIZE, FPS = (320, 240), 5
WITH_A_CAMERA = """
import numpy as np, pytest
from identity_app.cli import main
from tests.gui.live.webcam import Webcam

noise = np.random.default_rng(0).normal(128, 3, (3, 720, 1280, 3))
Webcam(pytest.MonkeyPatch(), fps=30).films(noise.astype(np.uint8))
main()
"""


def visitors():
    """For each visit, the name if it is a member's, a photo and a clip."""
    for visit in range(VISITS):
        members, other = divmod(visit, 6)
        if other:
            stranger, others = visit - members - 1, CLIPS[MEMBERS:]
            own = others[stranger % len(others)]
            photo = FACES[MEMBERS:][stranger % (len(FACES) - MEMBERS)][1]
            yield None, photo, own[stranger // len(others) % len(own)]
        else:
            who = members % MEMBERS
            yield f"Member {who}", FACES[who][1], CLIPS[who][-1 - members // MEMBERS]


def make_film(path):
    with av.open(path, "w") as file:
        video = file.add_stream("libx264", FPS, width=SIZE[0], height=SIZE[1], options={"preset": "veryfast"})
        audio = file.add_stream("pcm_s16le", RATE, layout="mono")
        for visit, (_, photo, clip) in enumerate(visitors()):
            frames, sound = [wall(size=SIZE)] * (EVERY * FPS), hush(EVERY)
            frames[START * FPS : (START + LENGTH) * FPS] = filmed(photo, LENGTH * FPS, size=SIZE, height=1)
            speech = read_sound(clip)[: LENGTH * RATE]
            sound[START * RATE :][: len(speech)] += speech
            for index, image in enumerate(frames, visit * EVERY * FPS):
                frame = av.VideoFrame.from_ndarray(image, "rgb24")
                frame.pts = index
                file.mux(video.encode(frame))
            block = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            block.sample_rate, block.pts = RATE, visit * EVERY * RATE
            file.mux(audio.encode(block))
        file.mux(video.encode() + audio.encode())


def used(process):
    """Its processor seconds so far, and its resident megabytes."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def hour(film, home):
    if not film.exists():
        make_film(film)
    command = [*COMMAND, "live", "--json", "--file", film, "--log", home / "log.csv"]
    process, memory = subprocess.Popen(command, stdout=subprocess.PIPE), {}
    arrivals = [[] for _ in range(VISITS)]
    for event in map(json.loads, process.stdout):
        seconds, megabytes = used(process)
        memory.setdefault(int(event["time"] // 300) * 5, round(megabytes))
        if event["event"] == "arrive":
            arrivals[int(event["time"] // EVERY)].append(event)
    assert process.wait() == 0
    print(f"The hour took {seconds:.0f} s of processor time. Resident MB by minute: {memory}")
    truth = [name for name, *_ in visitors()]
    for kinds in (["face"], ["voice"], ["face", "voice", "both"]):
        said = [{each["name"] for each in visit if each["kind"] in kinds} for visit in arrivals]
        strangers = [names for names, name in zip(said, truth, strict=True) if not name]
        members = [(names, name) for names, name in zip(said, truth, strict=True) if name]
        print(f"By {' or '.join(kinds)}")
        print(f"  of {len(strangers)} strangers' visits: {sum(map(any, strangers))} named", end="")
        print(f", {sum(None in names for names in strangers)} logged as unknown")
        print(
            f"  of {len(members)} members' visits: {sum(name in names for names, name in members)} named",
            end="",
        )
        print(f", {sum(bool(names - {name, None}) for names, name in members)} misnamed", end="")
        print(f", {sum(None in names for names, _ in members)} with a row of unknown")


def listening(command):
    process = subprocess.Popen(
        [*command, "live", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    assert any("microphone is on" in line for line in process.stderr)
    return process


def idle(process, room, what):
    player = room.say(hush(90))
    time.sleep(15)
    before = used(process)[0]
    time.sleep(20)
    print(f"Nobody there, {what}: {(used(process)[0] - before) / 20:.1%} of one core", flush=True)
    player.terminate()


def in_a_room():
    room, process, delays = Room(), listening(COMMAND), []
    idle(process, room, "microphone")
    for who in range(5):
        started = time.time()
        room.say(np.r_[read_sound(CLIPS[who][2])[: LENGTH * RATE], hush(GAP_SECONDS + 2)])
        present = 0
        for event in map(json.loads, process.stdout):
            if event["event"] == "arrive":
                present += 1
                print(f"Member {who} speaks: {event['name']} after {time.time() - started:.1f} s", flush=True)
                continue
            delays.append(time.time() - event["time"] - GAP_SECONDS)  # It is due at a known moment.
            if not (present := present - 1):
                break
        room.tidy()
    print(f"From the moment a departure is due to its line: {np.round(delays, 2)} s")
    process.terminate()
    process.wait()
    process = listening([sys.executable, "-c", WITH_A_CAMERA])
    idle(process, room, "microphone and a stand-in for a camera at 720p, its own cost included")
    process.terminate()
    process.wait()
    room.tidy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["hour", "room"])
    parser.add_argument("--film", type=Path, help="keep the film here, for the next run")
    parser.add_argument("--networks", action="store_true", help="use sface and campplus")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["IDENTITY_APP_HOME"] = folder
        if options.networks:
            for words in (["download", "--from", DATA / "models"], ["use", "sface"], ["use", "campplus"]):
                subprocess.run([*COMMAND, "models", *words], check=True, capture_output=True)
        identity = Identity()
        for who in range(MEMBERS):
            identity.enroll(f"Member {who}", FACES[who][0], *CLIPS[who][:2])
        if options.job == "hour":
            hour(options.film or Path(folder, "hour.mkv"), Path(folder))
        else:
            with nullcontext() if "PULSE_SERVER" in os.environ else private_sound_server():
                in_a_room()
