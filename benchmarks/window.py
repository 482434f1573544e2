"""How soon the window shows, and the longest that its GUI thread is ever busy or kept waiting.

    xvfb-run -s "-screen 0 1920x1080x24" uv run python benchmarks/window.py

Each gallery gets a fresh process, so every step pays for what it loads first. A timer asks for the GUI thread
every millisecond: the longest gap is the block. The thread's own CPU time in one gap is given beside it,
as other programs cannot inflate that.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

SIZES = (6, 10_000)
STARTS = 5
BATCH = 300
PROBES = Path(__file__).parents[1] / "resources" / "demo" / "probes"


def fill_gallery(people):
    """The demo's people, and copies of their portraits with disturbed vectors."""
    import numpy as np

    from identity_app.gallery import NewSample
    from identity_app.recognition import Identity
    from identity_app.recognition.demo import PEOPLE
    from identity_app.recognition.stored import stored

    identity = Identity()
    identity.enroll_folder(PEOPLE)
    gallery, recogniser, random = identity.gallery, identity.recogniser("face"), np.random.default_rng(0)
    embeddings, _, samples = stored(gallery, recogniser)
    portraits, vectors = list(gallery.data(samples.tolist()).values()), embeddings.vectors
    rows = np.arange(people - 6) % len(portraits)
    invented = random.normal(vectors.mean(0), vectors.std(0), vectors[rows].shape).astype(vectors.dtype)
    packed = replace(embeddings[rows], vectors=invented).packed() if len(rows) else []
    gallery.add(
        (
            f"Synthetic copy {number}",
            NewSample("face", portraits[row], "", "copy", {recogniser.fingerprint: each}),
        )
        for number, (row, each) in enumerate(zip(rows, packed, strict=True))
    )


def make_large_files(folder):
    import numpy as np
    import soundfile
    from PIL import Image

    from identity_app.media.recordings import RATE, read_sound

    Image.open(PROBES / "coral.jpg").resize((6000, 8000)).save(folder / "48-megapixel.jpg")
    talk = np.resize(read_sound(PROBES / "conversation.opus"), 30 * 60 * RATE)
    soundfile.write(folder / "30-minute.wav", talk, RATE)
    (folder / "photos").mkdir()
    photos = sorted(PROBES.parent.glob("people/*/*.jpg"))
    for number in range(BATCH):
        shutil.copy(photos[number % len(photos)], folder / "photos" / f"{number}.jpg")


def steps(window):
    """Does each step, and yields its name. The caller waits until its work is done."""
    from PySide6.QtWidgets import QApplication

    from identity_app.gui import theme
    from identity_app.gui.people import edits
    from identity_app.paths import home

    workspace, people = window.workspace, window.go_to("People")
    yield "Show everyone"
    for letter in "copy 12":
        people.grid.search.insert(letter)
        yield "Search"
    people.grid.search.clear()
    yield "Search"
    people.open_person(workspace.people[0])
    yield "Open a person"
    people.open_person(None)
    people.grid.tiles.selectAll()
    yield "Select everyone"
    people.grid.tiles.select(len(workspace.people) - 1)
    edits.remove(workspace, workspace.people[-1:])
    yield "Remove, and undo"
    workspace.undo()
    yield "Remove, and undo"
    people.take([PROBES / "stranger.jpg", PROBES / "stranger.opus"])
    yield "Ask for a name"
    QApplication.activeModalWidget().focusWidget().setText("Newcomer")
    QApplication.activeModalWidget().accept()
    yield "Enrol"
    for title, drops in {
        "Identify": [
            ["group.jpg"],
            ["conversation.opus"],
            ["violet.mp4"],
            [home() / "48-megapixel.jpg"],
            [home() / "30-minute.wav"],
        ],
        "Verify": [["slate.opus", "stranger.opus"]],
        "Settings": [],
    }.items():
        workspace.go_to(title)
        yield f"Open {title}"
        for files in drops:
            window.go_to(title).take([PROBES / file for file in files])
            yield f"{title} {Path(files[0]).name}"
    yield from identify_steps(window.go_to("Identify"), home())
    theme.apply("light" if theme.is_dark() else "dark")
    yield "Change the theme"


def identify_steps(page, folder):
    from identity_app.gui.widgets.timeline import Spot

    stage, editor = page.viewer.stage, page.viewer.editor  # The long recording is still on show.
    yield "Return to Identify"
    for _ in range(6):
        stage.timeline.zoom(2)
        yield "Zoom a timeline"
    stage.timeline.go_to(Spot(0, 1))
    editor.name(editor.lane, "Guest")
    yield "Correct a timeline"
    page.viewer.file.corrections.mark_exported()
    page.take([PROBES / "visitors.mp4"])
    yield "Identify visitors.mp4"
    for seconds in (3, 15, 8):
        stage.seek(seconds)
        yield "Seek in a video"
    stage.toggle()
    for _ in range(20):
        yield "Play a video"
    page.take([folder / "photos"])
    yield f"Identify {BATCH} photos"
    page.batch.tiles.scrollToBottom()
    yield "Scroll their grid"


def scrolling(window):
    """Through the whole grid, a row and a half for each frame."""
    tiles = window.go_to("People").grid.tiles
    bar = tiles.verticalScrollBar()
    for position in range(0, min(bar.maximum(), 300 * 250), 250):
        bar.setValue(position)
        yield


def measure(window):
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from identity_app.gui import tasks

    def gaps(script, settle):
        """For each value that the script yields, the (wall, CPU) gaps between ticks until all is quiet."""
        loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(loop.quit)
        timer.start()
        found, last = {}, (time.perf_counter(), time.thread_time())
        for name in script:
            quiet = 0
            while quiet < settle:
                loop.exec()
                now = time.perf_counter(), time.thread_time()
                found.setdefault(name, []).append((1000 * (now[0] - last[0]), 1000 * (now[1] - last[1])))
                last, quiet = now, quiet + 1 if tasks.idle() or settle == 1 else 0
        return found

    print(f"  {'':28}longest block   own CPU")
    for name, each in gaps(steps(window), 100).items():
        wall, cpu = map(max, zip(*each, strict=True))
        print(f"  {name:28}{wall:10.0f} ms{cpu:7.0f} ms")
    if frames := [wall for wall, _ in gaps(scrolling(window), 1).get(None, [])][2:]:
        print(f"  Scrolling: {statistics.median(frames):.1f} ms a frame, and {max(frames):.0f} ms at worst")


def child(job):
    """The real command, with a hook on its window."""
    from identity_app.cli import main
    from identity_app.gui import launch

    def open_window(*how, real=launch.open_window):
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        window = real(*how)
        while not window.windowHandle().isExposed():
            QApplication.processEvents()
        window.repaint()
        if job == "start":
            print(time.time())
        QTimer.singleShot(0, lambda: (job == "steps" and measure(window), window.close()))
        return window

    launch.open_window, sys.argv = open_window, ["identity-app"]
    main()


def main():
    for people in SIZES:
        with TemporaryDirectory() as home:
            os.environ["IDENTITY_APP_HOME"] = home
            fill_gallery(people)
            make_large_files(Path(home))
            waits = []
            for _ in range(STARTS):
                started = time.time()
                waits.append(float(subprocess.check_output([sys.executable, __file__, "start"])) - started)
            print(f"{people:,} people: window visible after {statistics.median(waits):.2f} s", flush=True)
            subprocess.run([sys.executable, __file__, "steps"], check=True)


if __name__ == "__main__":
    child(sys.argv[1]) if sys.argv[1:] else main()
