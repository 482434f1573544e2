"""Whether Live's names are right, on real faces and speech: python -m benchmarks.live_names [RECOGNISER]...

Half of the people are enrolled. Then everyone takes a turn, in the same spot and with no pause between two.
"""

import sys
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from identity_app.media.recordings import RATE, read_sound
from identity_app.models import installed
from identity_app.recognition import Identity, Settings
from identity_app.recognition.live.listener import Listener
from identity_app.recognition.live.watcher import Watcher
from identity_app.voice.speech import find_speech
from tests.live.scenes import filmed, pieces
from tests.needs import DATA

FPS, FRAMES_PER_PHOTO = 30, 18
CHANGE_SECONDS = 3


@dataclass
class Turn:
    name: str | None  # None for a stranger
    shown: list[tuple[float, str | None]]  # seconds into the turn, and the name on show


def report(title, turns, grace):
    """For `grace` seconds, the name that was on show at the end of the last turn is no fault."""
    members, strangers = [turn for turn in turns if turn.name], [turn for turn in turns if not turn.name]
    delays = np.array(
        [min((t for t, name in turn.shown if name == turn.name), default=np.inf) for turn in members]
    )
    lingered, misnamed = [], []
    for before, turn in zip([None, *turns], turns, strict=False):
        old = before and before.shown[-1][1]
        if old and old != turn.name:
            lingered.append(next((t for t, name in turn.shown if name != old), np.inf))
        if any(name not in (None, turn.name) and (name != old or t > grace) for t, name in turn.shown):
            misnamed.append(turn)
    dropped = sum(
        [right for right, _ in groupby(name == turn.name for _, name in turn.shown)][1:].count(False) > 0
        for turn in members
    )
    print(title)
    print(f"  members named: {np.isfinite(delays).sum()} of {len(members)}", end="")
    print(f", those after {np.median(delays[np.isfinite(delays)]):.2f} s (median)")
    print(f"  named within {grace or 0.5} s: {np.sum(delays <= (grace or 0.5))}; then nameless: {dropped}")
    print(f"  members ever named wrongly: {sum(bool(turn.name) for turn in misnamed)}")
    print(f"  strangers ever named: {sum(not turn.name for turn in misnamed)} of {len(strangers)}")
    print(
        f"  last name gone after: median {np.median(lingered):.2f} s, at most {max(lingered):.2f} s", end=""
    )
    print(f"; late in {np.sum(np.array(lingered) > grace)} of {len(lingered)} changes", flush=True)


def faces(folder, home, recogniser):
    identity = Identity(home / f"{recogniser}.db", Settings(face=recogniser))
    people = sorted(path for path in folder.iterdir() if path.is_dir())
    photos = {person.name: sorted(person.iterdir(), key=lambda path: int(path.stem)) for person in people}
    members = list(photos)[::2]
    for name in members:
        identity.enroll(name, *photos[name][:5])
    watcher, clock, turns, lucky = Watcher(identity), 0.0, [], 0
    for name, files in photos.items():
        turns.append(Turn(name if name in members else None, []))
        frames = [frame for file in files[5:] for frame in filmed(file, FRAMES_PER_PHOTO, height=0.55)]
        for index, frame in enumerate(frames):
            clock += 1 / FPS
            answers = [each.answers[0] for each in watcher.see(frame, clock)]
            turns[-1].shown.append((index / FPS, answers[0].name if answers and answers[0] else None))
        if name not in members:
            lucky += any(answer.name for answer in identity.identify(*frames[::9]))
    report("Faces: photos 1-5 enrolled, 6-10 filmed for 3 s", turns, 0)
    print(f"  strangers ever named if every ninth frame is judged as a photo: {lucky}")


def voices(folder, home, recogniser, *, same_session, most=40):
    identity = Identity(home / f"{recogniser}-{same_session}.db", Settings(voice=recogniser))
    rng = np.random.default_rng(0)
    sessions = {
        person.name: [sorted(session.iterdir()) for session in sorted(person.iterdir()) if session.is_dir()]
        for person in sorted(path for path in folder.iterdir() if path.is_dir())
    }
    clips = {
        name: (own[0][:2], (own[0][2:] if same_session else own[1])[:2])
        for name, own in sessions.items()
        if len(own) > 1 and len(own[0]) > 2
    }
    names = list(clips)[:most]
    for name in names[::2]:
        identity.enroll(name, *clips[name][0])
    listener, turns, as_files = Listener(identity), [], []
    busy = 0.0
    rounds = [
        (who, clip) for k in (0, 1) for who in rng.permutation(names) for clip in clips[who][1][k : k + 1]
    ]
    for name, probe in rounds:
        sound = read_sound(probe)
        as_files.append(identity.identify(probe)[0].name)
        spans = find_speech(sound)
        turns.append(Turn(name if name in names[::2] else None, []))
        heard, started = 0, time.process_time()
        for piece in pieces(sound[spans[0, 0] : spans[-1, 1]]):
            heard, answer = heard + len(piece), listener.hear(piece).answers[0]
            turns[-1].shown.append((heard / RATE, answer.name if answer else None))
        busy += time.process_time() - started
    session = "the same session" if same_session else "another session"
    report(
        f"{recogniser}: two clips each of {len(names[::2])} people enrolled, turns from {session}",
        turns,
        CHANGE_SECONDS,
    )
    pairs = list(zip(as_files, turns, strict=True))
    print(
        f"  each whole turn as a file: {sum(bool(got) and got == turn.name for got, turn in pairs)} members",
        end="",
    )
    print(f" named, {sum(got not in (None, turn.name) for got, turn in pairs)} names wrong")
    print(f"  CPU seconds for each second of sound: {busy / sum(turn.shown[-1][0] for turn in turns):.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ("descriptor", "ivector"):
            if installed.ready(name).kind == "face":
                faces(DATA / "faces" / "orl", Path(scratch), name)
            else:
                for same in (False, True):
                    voices(DATA / "voices" / "test", Path(scratch), name, same_session=same)
