"""Who spoke when: python -m benchmarks.diarisation [RECOGNISER]... [--only PART...] [--senko PYTHON]

With pyannote.metrics importable, it reads the exported RTTM and scores it too. `--senko` is a Python that has
senko, which is then run on the same files. Times are CPU time, so hold the libraries to one thread.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from scipy import signal

from identity_app.evaluation.der import COLLAR, SpeakerErrors, speaker_errors
from identity_app.media.recordings import RATE, read_sound
from identity_app.media.rttm import Segment, read_rttm
from identity_app.recognition import Identity, Settings, export_lanes
from identity_app.scanning.scanner import detect
from identity_app.voice.codecs import Codec, transcode
from tests.needs import DATA

SETS = ("sarawak", "ami")
MIXES, MIX_SECONDS, PAIRS = 10, 600, 100
CROWD = """
import re, sys
from identity_app.recognition import Identity, Settings
voices = Identity(sys.argv[2] + ".db", Settings(voice=sys.argv[1])).identify(sys.argv[2])
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(len(voices), "found in", peak // 1000, "MB")
"""
SENKO = """
import json, os, sys, time
os.cpu_count = lambda: 1
import senko
diarizer = senko.Diarizer(device="cpu", warmup=False)
diarizer.diarize(sys.argv[1])
for path in sys.argv[1:]:
    started = time.process_time()
    turns = (diarizer.diarize(path) or {}).get("merged_segments", [])
    turns = [(float(each["start"]), float(each["end"]), each["speaker"]) for each in turns]
    print(json.dumps([time.process_time() - started, turns]))
"""


def clips():
    return [sorted(person.rglob("*.opus")) for person in sorted((DATA / "voices" / "test").iterdir())]


def mixes(folder):
    """Four people each, in turns of 1 to 15 s. Each goes through all their chapters, over and over."""
    rng, people = np.random.default_rng(0), clips()
    for number, four in enumerate(rng.permutation(len(people)).reshape(-1, 4)[:MIXES]):
        own = [np.concatenate([read_sound(clip) for clip in people[each]]) for each in four]
        used, who, parts, turns, done = [0] * 4, 0, [], [], 0
        while done < MIX_SECONDS * RATE:
            who, size = (who + rng.integers(1, 4)) % 4, int(rng.uniform(1, 15) * RATE)
            parts.append(own[who].take(used[who] + np.arange(size), mode="wrap"))
            turns.append(Segment("", done / RATE, (done + size) / RATE, str(who)))
            used[who], done = used[who] + size, done + size
        soundfile.write(folder / f"mix-{number}.wav", np.concatenate(parts), RATE)
        yield folder / f"mix-{number}.wav", turns


def conversations(name, folder):
    for path in sorted((DATA / "conversations" / name).glob("*.opus")):
        soundfile.write(folder / f"{path.stem}.wav", read_sound(path), RATE)
        yield folder / f"{path.stem}.wav", read_rttm(path.with_suffix(".rttm"))


def by_telephone(sound):
    band = signal.butter(6, (300, 3400), "bandpass", fs=RATE, output="sos")
    return transcode(signal.sosfilt(band, sound).astype(np.float32), Codec("pcm_mulaw", 8000, 64_000))


def report(title, files, found, seconds):
    errors = SpeakerErrors.summed(
        speaker_errors(true, said) for (_, true), said in zip(files, found, strict=True)
    )
    counts = [
        [len({turn.speaker for turn in each}) for each in side] for side in ([t for _, t in files], found)
    ]
    parts = ", ".join(
        f"{part} {value / errors.total:.1%}" for part, value in list(errors._asdict().items())[:3]
    )
    speed = sum(soundfile.info(path).duration for path, _ in files) / seconds
    right = f"count right in {np.equal(*counts).sum()} of {len(files)} {counts[1]}"
    print(f"{title}: DER {errors.rate:.2%} ({parts}); {right}; {speed:.0f} times real time", flush=True)


def ours(title, identity, files, given=False):
    found, seconds = [], 0.0
    for path, true in files:
        started = time.process_time()
        answers = identity.identify(path, speakers=len({turn.speaker for turn in true}) if given else None)
        seconds += time.process_time() - started
        export_lanes(path.with_suffix(".rttm"), answers)
        found.append(read_rttm(path.with_suffix(".rttm")))
    report(title, files, found, seconds)
    if find_spec("pyannote"):
        print(f"  pyannote.metrics, from the RTTM files: {pyannote_rate(files):.2%}")


def pyannote_rate(files):
    from pyannote import core
    from pyannote.database.util import load_rttm
    from pyannote.metrics.diarization import DiarizationErrorRate

    metric = DiarizationErrorRate(collar=2 * COLLAR)
    for path, true in files:
        reference, rttm = core.Annotation(), path.with_suffix(".rttm")
        for track, turn in enumerate(true):
            reference[core.Segment(turn.start, turn.end), track] = turn.speaker
        said = load_rttm(rttm)[path.stem] if rttm.stat().st_size else core.Annotation()
        metric(reference, said, uem=core.Timeline([core.Segment(0, 2 * MIX_SECONDS)]))
    return abs(metric)


def senko(python, sets):
    paths = [path for files in sets.values() for path, _ in files]
    done = subprocess.run([python, "-c", SENKO, *paths], stdout=subprocess.PIPE, text=True, check=True)
    results = dict(zip(paths, map(json.loads, done.stdout.splitlines()[-len(paths) :]), strict=True))
    for name, files in sets.items():
        found = [[Segment("", *turn) for turn in results[path][1]] for path, _ in files]
        report(f"senko, {name}", files, found, sum(results[path][0] for path, _ in files))


def pairs(name, identity):
    def is_one(sound):
        return len(detect(sound, identity.recogniser).appearances) == 1

    rng, people = np.random.default_rng(1), clips()
    chosen = (rng.choice(len(people), 2, replace=False) for _ in range(PAIRS))
    sounds = [
        np.concatenate([read_sound(rng.choice(people[one]))[: 5 * RATE] for one in two]) for two in chosen
    ]
    plain, calls = sum(map(is_one, sounds)), sum(is_one(by_telephone(each)) for each in sounds)
    print(
        f"{name}: two speakers taken for one in {plain} of {PAIRS}, and by telephone in {calls}", flush=True
    )


def singles(name, identity):
    counts = [len(detect(clip, identity.recogniser).appearances) for own in clips() for clip in own]
    print(f"{name}: one speaker split in {np.greater(counts, 1).sum()} of {len(counts)} clips", flush=True)


def crowd(name, identity):
    """The peak memory on Linux, for a recording in which hundreds speak once each."""
    path, people = (
        identity.gallery_path.with_name("crowd.wav"),
        sorted((DATA / "voices" / "train").glob("ls-*")),
    )
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for person in people:
            file.write(read_sound(min(person.rglob("*.opus")))[: 8 * RATE])
    done = subprocess.run(
        [sys.executable, "-c", CROWD, name, path], stdout=subprocess.PIPE, text=True, check=True
    )
    print(f"{name}: {len(people)} speakers of 8 s each: {done.stdout.strip()}", flush=True)


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recognisers", nargs="*", default=["ivector"])
    parser.add_argument("--only", nargs="+", default=[*SETS, "mixes", "given", "pairs", "singles", "crowd"])
    parser.add_argument("--senko")
    options = parser.parse_args()
    sets = {name: list(conversations(name, folder)) for name in SETS if name in options.only}
    sets |= {"mixes": list(mixes(folder))} if "mixes" in options.only else {}
    for name in options.recognisers:
        identity = Identity(folder / "empty.db", Settings(voice=name))
        identity.identify(clips()[0][0])  # As for senko, loading is not timed.
        for title, files in sets.items():
            ours(f"{name}, {title}", identity, files)
            if "given" in options.only and title in SETS:
                ours(f"{name}, {title}, number given", identity, files, given=True)
        for part in (pairs, singles, crowd):
            if part.__name__ in options.only:
                part(name, identity)
    if options.senko:  # One mix is enough to time it.
        senko(options.senko, {name: files[:1] if name == "mixes" else files for name, files in sets.items()})


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
