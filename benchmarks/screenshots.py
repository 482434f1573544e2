"""The pictures in docs/images, of the demo's synthetic people.

    xvfb-run -s "-screen 0 1920x1080x24" uv run python benchmarks/screenshots.py [FOLDER]

With a FOLDER, it saves every screen there, in both themes, to look over.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ImageQt
from PySide6.QtCore import QEvent
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from identity_app.gui import launch, tasks, theme
from identity_app.gui.widgets.timeline import Spot
from identity_app.recognition.demo import PEOPLE, PROBES

IMAGES = Path(__file__).parents[1] / "docs" / "images"
KEPT = [
    "identify-photo-light",
    "identify-recording-dark",
    "identify-video-light",
    "identify-batch-light",
    "library-light",
    "person-misfits-light",
]


def settle():
    quiet = 0
    while quiet < 10:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.01)
        quiet = quiet + 1 if tasks.idle() else 0


def screens(window):
    """Brings up each screen, and yields its name."""
    yield "welcome"
    for title in ("Identify", "Verify", "Library", "Settings"):
        window.go_to(title)
        yield f"{title.lower()}-empty"
    window.offer.withdraw()
    window.galleries.start_demo()
    yield "demo"
    identify = window.go_to("Identify")
    stage = identify.viewer.stage
    for name, file in (("photo", "group.jpg"), ("recording", "conversation.opus"), ("video", "visitors.mp4")):
        identify.probes.select([probe.path.name for probe in identify.probes.items].index(file))
        settle()
        if stage.timeline.bands:
            stage.timeline.pick(Spot(0, 0 if name == "video" else 1))
            start, end, _ = stage.timeline.bands[0].blocks[stage.timeline.chosen.block]
            stage.seek((start + end) / 2)
            for _ in range(15):  # The player's frame comes by no task.
                settle()
        yield f"identify-{name}"
    identify.take([PROBES, *sorted(PEOPLE.glob("*/photo-[12].jpg"))])
    yield "identify-batch"
    identify.take([PROBES / "coral.jpg", PROBES / "slate.opus"])
    yield "identify-disagreement"
    window.go_to("Verify").take([PROBES / "coral.jpg", PEOPLE / "Synthetic Coral" / "photo-1.jpg"])
    yield "verify"
    library = window.go_to("Library")
    settle()
    library.browser.people.select(
        [each.name for each in library.browser.people.items].index("Synthetic Amber")
    )
    yield "library"
    library.show_tab(2)
    yield "library-strangers"
    people = window.go_to("People")
    yield "people"
    people.open_person(window.workspace.people[2])
    yield "person"
    people.take(
        [PROBES / "slate.opus", PEOPLE / "Synthetic Cobalt" / "photo-1.jpg", PROBES.parent / "probes.json"]
    )
    yield "person-held-back"
    QApplication.activeModalWidget().accept()
    yield "person-skipped"
    people.enroller.start_afresh()
    window.toast.dismiss()
    yield "person-misfits"
    people.take([PROBES / "conversation.opus"])
    yield "voice-picker"
    QApplication.activeModalWidget().reject()
    people.take([PROBES / "group.jpg"])
    yield "face-picker"


def picture(window):
    whole = window.grab()
    if dialog := QApplication.activeModalWidget():
        with QPainter(whole) as painter:
            painter.fillRect(window.rect(), "#60000000")
            painter.drawPixmap(window.rect().center() - dialog.rect().center(), dialog.grab())
    return ImageQt.fromqpixmap(whole).convert("RGB")


def main(folder=None):
    app = QApplication([])
    window = launch.open_window()
    window.resize(1280, 720)
    for screen in screens(window):
        settle()
        for look in [each for each in ("light", "dark") if folder or f"{screen}-{each}" in KEPT]:
            theme.apply(look)
            settle()
            if folder:
                picture(window).save(Path(folder, f"{screen}-{look}.png"))
            else:
                picture(window).save(IMAGES / f"{screen}.webp", quality=88)
    window.close()
    app.quit()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ["IDENTITY_APP_HOME"] = home
        os.environ.setdefault("QT_SCALE_FACTOR", "1" if sys.argv[1:] else "1.5")
        main(*sys.argv[1:])
