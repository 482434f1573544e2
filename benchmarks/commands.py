"""Time whole commands and the Python API, in wall-clock seconds, on small and large inputs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from identity_app.gallery import NewSample
from identity_app.media.files import files_below, labelled_files
from identity_app.media.recordings import RATE, read_sound
from identity_app.models.samples import pack
from identity_app.recognition import Identity

# Run by a small process of its own, as a child's peak memory starts from that of its parent.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, status)
"""


def command(label, *arguments, repeats=3, rate=None, skips=False):
    program = Path(sys.executable).with_name("identity-app")
    runs = [
        subprocess.run([sys.executable, "-c", MEASURE, program, *arguments], capture_output=True, check=True)
        for _ in range(repeats)
    ]
    seconds, megabytes, status = np.median([list(map(float, run.stdout.split())) for run in runs], axis=0)
    if status > skips:
        raise SystemExit(f"{label} failed.")
    note = f"; {rate[0] / seconds:.0f}{rate[1]}" if rate else ""
    print(f"| {label} | {seconds:.2f} s{note} | {megabytes:.0f} MB |", flush=True)


def linked(folder, people):
    folder.mkdir()
    for person in people:
        (folder / person.name).symlink_to(person.absolute())
    return folder


def bulk(data, scratch):
    people = sorted((data / "faces" / "lfw").iterdir())
    for step in (40, 4):
        folder = linked(scratch / f"faces-{step}", people[::step])
        n = len(labelled_files(folder))
        gallery = "--gallery", scratch / f"faces-{step}.db"
        rate = n, " photos a second"
        command(
            f"`enroll --folder`, {n:,} LFW photos",
            "enroll",
            "--folder",
            folder,
            *gallery,
            repeats=1,
            rate=rate,
            skips=True,
        )
    command(
        f"`identify`, the same {n:,} photos",
        "identify",
        *folder.iterdir(),
        *gallery,
        repeats=1,
        rate=rate,
        skips=True,
    )
    command(
        "`gallery export` of that gallery",
        "gallery",
        "export",
        "--overwrite",
        scratch / "export.db",
        *gallery,
    )
    command("`models use pixels` on it", "models", "use", "pixels", *gallery, repeats=1, rate=rate)
    command("`models use descriptor`, which is cached", "models", "use", "descriptor", *gallery)
    for name in ("orl", "lfw"):
        files = files_below(data / "faces" / name)[:4000]
        command(f"`cluster`, {len(files):,} photos", "cluster", *files, repeats=1)
    folder = data / "voices" / "test"
    seconds = sum(soundfile.info(path).duration for path in files_below(folder))
    rate = seconds, "× real time"
    command(
        f"`enroll --folder`, {seconds / 60:.0f} minutes of Opus clips",
        "enroll",
        "--folder",
        folder,
        repeats=1,
        rate=rate,
        skips=True,
    )


def single_files(data, scratch):
    photo, clips = files_below(data / "faces" / "london")[0], files_below(data / "voices" / "test")
    Identity().enroll("One", photo)
    command("`--help`", "--help")
    command("`gallery list`", "gallery", "list")
    command("`identify`, one photo", "identify", photo)
    Image.open(photo).resize((7000, 7000)).save(scratch / "large.jpg")
    command("`identify`, one photo of 49 megapixels", "identify", scratch / "large.jpg")
    command("`identify`, one recording of 10 s", "identify", clips[0])
    command("`verify`, two recordings", "verify", *clips[:2])
    for minutes in (12, 120):
        with soundfile.SoundFile(scratch / "long.flac", "w", RATE, 1) as file:
            for index in range(minutes * 6):
                file.write(read_sound(clips[index % 48]))
        rate = minutes * 60, "× real time"
        command(
            f"`identify`, {minutes} minutes of several speakers",
            "identify",
            scratch / "long.flac",
            repeats=1,
            rate=rate,
        )


def crowd(data, scratch, size):
    """Its people are noisy copies of one face: what they look like does not change the work."""
    photo, identity = files_below(data / "faces" / "london")[0], Identity(scratch / f"crowd-{size}.db")
    recogniser, [portrait] = identity.recogniser("face"), identity.scan(photo).appearances[0].samples
    one, jpeg = recogniser.embed([portrait]), pack("face", portrait)
    copies = one[np.zeros(size, int)]
    noisy = replace(copies, vectors=np.random.default_rng(0).normal(copies.vectors, 0.03))
    vectors = ({recogniser.fingerprint: each} for each in noisy.packed())
    identity.gallery.add(
        (f"Person {n}", NewSample("face", jpeg, "", "", each)) for n, each in enumerate(vectors)
    )
    start = time.perf_counter()
    identity, probe = Identity(identity.gallery.path), recogniser.template(one)
    identity.scores(recogniser, probe)
    opened = time.perf_counter()
    for _ in range(50):
        identity.scores(recogniser, probe)
    each = (time.perf_counter() - opened) / 50
    print(
        f"| API: open {size:,} people, then a probe | {opened - start:.2f} s, then {1000 * each:.1f} ms | |"
    )
    gallery = "--gallery", identity.gallery.path
    command(f"`identify` one photo among {size:,} people", "identify", photo, *gallery)
    command(f"`enroll` one photo among {size:,} people", "enroll", "New", photo, *gallery, repeats=1)
    command(f"`gallery list` of {size:,} people", "gallery", "list", *gallery)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        os.environ["IDENTITY_APP_HOME"] = folder
        print("| Work | Time | Peak memory |\n|---|---|---|")
        bulk(data, Path(folder))
        single_files(data, Path(folder))
        for size in (10_000, 100_000):
            crowd(data, Path(folder), size)


if __name__ == "__main__":
    main()
