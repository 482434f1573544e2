"""The library at scale.

    xvfb-run uv run python benchmarks/library.py DATA SCRATCH [--face NAME] [STEP...]

`real` scans a part of LFW, and ORL and London, and groups them as strangers. The large library has 100,000
files with 200,000 simulated faces, drawn from Gaussians between and within people that are fitted to those
LFW faces: 150,000 of 100 enrolled people, and 50,000 of strangers, of whom 15,000 are seen once.
Each step has a process of its own, and what it builds is kept in SCRATCH. Memory is read from /proc.
"""

import argparse
import gc
import io
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the app does

import numpy as np
from PIL import Image

from identity_app.gallery import NewSample
from identity_app.library import Library, Medium
from identity_app.library.reading import Examined, Scanned
from identity_app.library.saving import Saver
from identity_app.library.scan import models_in_use
from identity_app.library.scoring import embeddings_of
from identity_app.library.survey import survey
from identity_app.library.tables import Tables
from identity_app.library.thumbnails import face_thumbnail
from identity_app.media.files import files_below
from identity_app.media.photos import to_jpeg
from identity_app.progress import silent
from identity_app.recognition import Identity, Settings
from identity_app.recognition.demo import PROBES
from identity_app.scanning.appearance import Appearance

FILES, MEMBERS, STRANGERS, SEEN_ONCE = 100_000, 100, 50_000, 15_000
random = np.random.default_rng(0)


@contextmanager
def timed(label):
    wall, cpu, notes = time.perf_counter(), time.process_time(), []
    yield notes
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
    print(f"| {label} | {wall:.2f} s | {cpu:.2f} s | {peak:.0f} MB | {' '.join(notes)} |", flush=True)


def opened(name):
    return Library(Identity(OPTIONS.scratch / f"{name}-{OPTIONS.face}.db", Settings(face=OPTIONS.face)))


def ungroup(library):
    Tables(library.identity.gallery_path).keep("DELETE FROM caches WHERE name LIKE 'groups%'")


def judged(groups, person_of):
    """A face is in a wrong group if someone else has more faces in it, or as many and came first."""
    people = [
        np.array([person_of[id] for id in each.appearances.tolist() if id in person_of]) for each in groups
    ]
    counts = [np.unique(each, return_counts=True) for each in people if len(each)]
    total, wrong = sum(each.sum() for _, each in counts), sum(each.sum() - each.max() for _, each in counts)
    sizes = np.unique(np.concatenate(people), return_counts=True)[1]
    pairs = sum((each * (each - 1)).sum() for _, each in counts) / (sizes * (sizes - 1)).sum()
    return f"{wrong / total:.2%} of {total:,} in a wrong group; {pairs:.0%} of one person's pairs together"


def labelled(library):
    """The face that each photo is labelled for is the one nearest to its middle."""
    best = {}
    for each in library.occurrences(library.census().appearances.id):
        x, y, width, height = each.place.box
        off = np.hypot(
            *np.subtract((x + width / 2, y + height / 2), np.divide(Image.open(each.path).size, 2))
        )
        best[each.path] = min(best.get(each.path, (np.inf, 0)), (off, each.id))
    return {id: str(Path(path).parent) for path, (_, id) in best.items()}


def real():
    faces = OPTIONS.data / "faces"
    lfw = [each for each in sorted((faces / "lfw").iterdir())[::4] if len(list(each.iterdir())) <= 40]
    for name, folders in {"lfw": lfw, "orl-london": [faces / "orl", faces / "london"]}.items():
        library = opened(name)
        library.add(*folders)
        library.scan()
        ungroup(library)
        with timed(f"Group {name}") as notes:
            notes.append(judged(library.strangers(), labelled(library)))


def simulator():
    """Gives packed embeddings for an array of person numbers."""
    library = opened("lfw")
    person_of, recogniser = labelled(library), library.identity.recogniser("face")
    ids, found, _ = embeddings_of(
        Tables(library.identity.gallery_path), recogniser, np.array(list(person_of))
    )
    person = np.unique([person_of[id] for id in ids], return_inverse=True)[1]
    vectors, rows = found.vectors, np.frombuffer(b"".join(found.packed()), "<f4").reshape(len(ids), -1)
    noise = vectors - np.array([vectors[person == each].mean(0) for each in range(person.max() + 1)])[person]
    within = noise.T @ noise / (len(ids) - person.max() - 1)
    values, axes = np.linalg.eigh(np.cov(vectors.T) - within)
    means = vectors.mean(0) + random.normal(size=(STRANGERS, len(values))) @ (axes * values.clip(0) ** 0.5).T
    spread, length = np.linalg.cholesky(within), np.linalg.norm(vectors, axis=1).mean()

    def draw(people):
        drawn = means[people] + random.normal(size=(len(people), len(values))) @ spread.T
        packed = rows[random.integers(len(rows), size=len(people))]  # for the measures of a real photo
        packed[:, : len(values)] = drawn * length / np.linalg.norm(drawn, axis=1, keepdims=True)
        return [row.tobytes() for row in packed]

    return draw


def build():
    library, draw, folder = opened("large"), simulator(), OPTIONS.scratch / "files"
    identity, tables = library.identity, Tables(library.identity.gallery_path)
    recogniser, models_for = identity.recogniser("face"), models_in_use(identity)
    portrait = identity.scan(PROBES / "coral.jpg").appearances[0].samples[0]
    if not folder.exists():
        Image.fromarray(portrait).resize((48, 32)).save(small := io.BytesIO(), "JPEG", optimize=True)
        for number in range(FILES):
            (folder / str(number // 250)).mkdir(parents=True, exist_ok=True)
            (folder / str(number // 250) / f"IMG_{number}.jpg").write_bytes(small.getvalue())

    def by_rank(first, people, faces):
        chances = 1 / np.arange(3, people + 3)
        return first + random.choice(people, faces, p=chances / chances.sum())

    strangers = np.r_[by_rank(MEMBERS, 5000, STRANGERS - SEEN_ONCE), 10_000 + np.arange(SEEN_ONCE)]
    people = random.permutation(np.r_[by_rank(0, MEMBERS, 2 * FILES - STRANGERS), strangers])
    np.save(OPTIONS.scratch / f"people-{OPTIONS.face}.npy", people)
    members, jpeg = np.repeat(np.arange(MEMBERS), 5), to_jpeg(portrait)
    identity.gallery.add(
        (f"Person {person}", NewSample("face", jpeg, str(number), "", {recogniser.fingerprint: packed}))
        for number, (person, packed) in enumerate(zip(members, draw(members), strict=True))
    )
    library.add(folder)
    embeddings, thumbnails = recogniser.unpacked(draw(people)), [face_thumbnail(portrait)] * 2
    files = survey(tables, models_for, silent).due
    with tables.changing() as db:
        saver = Saver(db, models_for, identity.recogniser)
        for number, due in enumerate(files):
            faces = [
                Appearance("face", (), (24 * side, 0, 20, 20), embeddings=embeddings[row : row + 1], model="")
                for side, row in enumerate((2 * number, 2 * number + 1))
            ]
            scanned = Scanned(Medium.PHOTO, 10**9 + 7000 * number, None, faces, thumbnails)
            saver.save(Examined(due, number.to_bytes(32), None, scanned))
    library.census()


def enrol_someone(library):
    """A stranger of the large library. Returns the undo."""
    identity, people = library.identity, np.load(OPTIONS.scratch / f"people-{OPTIONS.face}.npy")
    recogniser, gallery = identity.recogniser("face"), identity.gallery
    theirs = embeddings_of(Tables(gallery.path), recogniser, 1 + np.flatnonzero(people == MEMBERS)[:5])[1]
    jpeg, model = gallery.portrait(1), recogniser.fingerprint
    added = gallery.add(
        ("New", NewSample("face", jpeg, f"new {n}", "", {model: each}))
        for n, each in enumerate(theirs.packed())
    )
    return lambda: gallery.remove_samples(added)


def large():
    with timed("Rescan 100,000 unchanged files") as notes:
        notes.append(f"{opened('large').scan().read} read")
    with timed("Count who is where, on opening"):
        census = (library := opened("large")).census()
    for names in (["Person 0"], ["Person 0", "Person 1"]):
        with timed(f"`find` {' and '.join(names)}") as notes:
            notes.append(f"{len(library.find(*names)):,} files")
    undo = enrol_someone(library)
    with timed("Update after enrolling someone") as notes:
        notes.append(f"{len(library.census().counts) - len(census.counts)} more person")
    undo()
    library.census()


def grouping():
    library, people = opened("large"), np.load(OPTIONS.scratch / f"people-{OPTIONS.face}.npy")
    ungroup(library)
    with timed("Group the unnamed faces") as notes:
        notes.append(judged(library.strangers(), dict(enumerate(people.tolist(), 1))))


def window():
    """The longest that the GUI thread is kept from a timer of 1 ms, and its own CPU time in that."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from identity_app.gui import launch

    Settings.change(face=OPTIONS.face)
    app, library = QApplication([]), opened("large")
    shown = launch.open_window(library.identity.gallery_path)
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    collections = []  # The garbage collector stops all threads. It calls at its start and at its end.
    gc.callbacks.append(lambda *_: collections.append(time.thread_time()))

    def step(label, act, until):
        with timed(label) as notes:
            ticks = [(time.perf_counter(), time.thread_time())]
            collections.clear()
            act()
            while len(ticks) < 3 or not until():
                loop.exec()
                ticks.append((time.perf_counter(), time.thread_time()))
            blocks = 1000 * np.r_[np.diff(ticks, axis=0).max(0), max(np.diff(collections)[::2], default=0)]
            notes.append("longest block {:.0f} ms, own CPU {:.0f} ms, collection {:.0f} ms".format(*blocks))

    def page():
        return shown._pages.get("Library")

    shown.go_to("People")
    timer.start()
    while not shown.workspace.loaded:
        loop.exec()
    step(
        "Open the page",
        lambda: shown.workspace.go_to("Library"),
        lambda: page() and page().browser.files.items,
    )
    step("Its rescan", lambda: None, lambda: not page().scanning.task)
    browser, strangers = page().browser, page().strangers
    for label, rows in (("Search for two", [0, 1]), ("Search for one", [0])):
        step(label, lambda rows=rows: browser.people.select(*rows), lambda: browser.files.items)
    bar = browser.files.verticalScrollBar()
    step(
        "Scroll to the 900th file",
        lambda: None,
        lambda: bar.setValue(bar.value() + 150) or len(browser.files.items) >= 900,
    )
    undo = enrol_someone(library)
    step(
        "Update after enrolling",
        shown.workspace.refresh,
        lambda: "New" in [each.name for each in browser.people.items],
    )
    step("Show the suggestions", lambda: page().show_tab(1), lambda: page().suggestions.tiles.items)
    step("Show the strangers", lambda: page().show_tab(2), lambda: strangers.tiles.items)
    shown.go_to("People")
    shown.close()
    undo()
    library.census()
    app.quit()


def scanning():
    """Small photos are the hard case: the library's own work is the same for any size."""
    photos = files_below(OPTIONS.data / "faces" / "orl")[:200]
    folders, spent = sorted({each.parent for each in photos}), np.zeros(2)
    identity = opened("large").identity
    identity.identify(photos[0])
    for part in range(4):  # by turns, so that both meet the same load
        for path in OPTIONS.scratch.glob("fresh-*"):
            path.unlink()
        identity.gallery.export_to(OPTIONS.scratch / f"fresh-{OPTIONS.face}.db")
        library, some = opened("fresh"), folders[part::4]
        library.identity.identify(photos[0])
        library.add(*some)
        start = time.process_time()
        library.identity.identify(*some)
        middle = time.process_time()
        library.scan(), library.census()
        spent += middle - start, time.process_time() - middle
    print(f"| Scan and name {len(photos)} ORL photos | | {spent[1]:.2f} s | | `identify`: {spent[0]:.2f} s |")


def clips():
    files = files_below(OPTIONS.data / "voices" / "train")[:1200]
    with timed(f"`cluster` on {len(files):,} voice clips") as notes:
        notes.append(
            f"{len(Identity(OPTIONS.scratch / 'none.db', Settings()).cluster(*files).groups)} groups"
        )


def one_person():
    identity = opened("one").identity
    if not identity.gallery.people():
        [face], model = (
            identity.scan(PROBES / "coral.jpg").appearances,
            identity.recogniser("face").fingerprint,
        )
        row, jpeg = np.frombuffer(face.embeddings.packed()[0], "<f4"), to_jpeg(face.samples[0])
        rows = (row * random.normal(1, 0.3, len(row)).astype("<f4") for _ in range(10_000))
        identity.gallery.add(
            ("Coral", NewSample("face", jpeg, str(n), "", {model: each.tobytes()}))
            for n, each in enumerate(rows)
        )
    with timed("Identify with 10,000 samples of one person") as notes:
        notes.append(str(identity.identify(PROBES / "coral.jpg")[0].name))


STEPS = {each.__name__: each for each in (real, build, large, grouping, window, scanning, clips, one_person)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--face", default="descriptor")
    parser.add_argument("steps", nargs="*", help=", ".join(STEPS))
    OPTIONS = parser.parse_intermixed_args()
    os.environ["IDENTITY_APP_HOME"] = str(OPTIONS.scratch / "home")
    if OPTIONS.face == "sface" and not (OPTIONS.scratch / "home" / "networks").exists():
        download = ["models", "download", "face", "--from", OPTIONS.data / "models"]
        subprocess.run([sys.executable, "-m", "identity_app", *download], check=True)
    if len(OPTIONS.steps) == 1:
        STEPS[OPTIONS.steps[0]]()
    else:
        print("| Work | Clock | CPU | Peak memory | |\n|---|---|---|---|---|", flush=True)
        for name in OPTIONS.steps or STEPS:
            subprocess.run(
                [sys.executable, __file__, OPTIONS.data, OPTIONS.scratch, "--face", OPTIONS.face, name],
                check=True,
            )
