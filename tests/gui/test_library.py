import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from identity_app.gui import tasks
from identity_app.gui.people import edits
from identity_app.library import Library, Standing
from tests.files import AMBER, CORAL, STRANGER_PHOTO, photo
from tests.library.albums import could_be, found
from tests.library.conftest import album, library  # noqa: F401


@pytest.fixture
def page(user, workspace, identity):
    workspace.switch_to(identity)
    return user.opens("Library")


def listed(user, name):
    return sorted(Path(each.splitlines()[0]).name for each in user.tiles(name))


def type_keys(user, text):
    """To whatever has the focus."""
    if not QApplication.activePopupWidget():
        user.window.activateWindow()
        user.waits(user.window.isActiveWindow)
    for line in text.splitlines(keepends=True):
        QTest.keyClicks(QApplication.activePopupWidget() or QApplication.focusWidget(), line.rstrip("\n"))
        if line.endswith("\n"):
            QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), Qt.Key.Key_Return)


def test_a_folder_is_added_searched_opened_copied_and_forgotten(user, page, album, tmp_path):  # noqa: F811
    user.sees("Add your folders once")
    user.drops(page, album)
    user.sees("2 people in 6 files")
    user.picks("People in the library", AMBER)
    user.waits(lambda: listed(user, "Files") == ["amber.jpg", "both.jpg"])
    user.picks("People in the library", CORAL, AMBER)
    user.waits(lambda: listed(user, "Files") == ["both.jpg"])
    user.will_choose(tmp_path / "copies")
    user.clicks("Copy to…")
    user.waits((tmp_path / "copies" / "both.jpg").exists)
    user.types("Until", "1999")
    user.sees("0 files")
    user.types("Until", "")
    user.picks("Files", str(album / "both.jpg"), twice=True)
    user.picks("In this file", CORAL)
    user.clicks("Not them")
    user.waits(lambda: "Unknown, Face" in user.tiles("In this file"))
    user.clicks("Back")
    user.sees("0 files")
    user.clicks("Folders")
    user.picks("Folders", str(album))
    user.clicks("Forget…")
    user.clicks("Forget")
    user.sees("Add your folders once")


def test_no_name_is_lost_or_misplaced_while_the_last_is_stored(library, user, page, album):  # noqa: F811
    for name in ("stranger.jpg", "copy.jpg"):
        (album / name).write_bytes(STRANGER_PHOTO.read_bytes() + name.encode())
    library.scan()
    user.clicks("Strangers")
    user.waits(lambda: user.tiles("Groups") == ["Stranger, 3 faces", "Stranger, 2 faces", "Stranger, 1 face"])
    go_on = threading.Event()
    tasks.start(page, lambda _: go_on.wait(60), in_order=True)  # Nothing is stored until all is typed.
    type_keys(user, "Cobalt\nGuest\nVio")
    go_on.set()
    user.sees("4 people in 8 files")
    type_keys(user, "let\n")
    user.sees("5 people in 8 files")
    assert [found(library, name) for name in ("Cobalt", "Guest", "Violet")] == [
        ["cobalt-1.jpg", "cobalt-2.jpg", "cobalt-3.jpg"],
        ["copy.jpg", "stranger.jpg"],
        ["violet.jpg"],
    ]
    user.clicks("Undo")
    user.waits(lambda: user.tiles("Groups") == ["Stranger, 1 face"])


def test_a_group_stays_on_show_when_it_is_recognised_meanwhile(library, user, page, identity, album):  # noqa: F811
    user.clicks("Strangers")
    user.picks("Members", str(album / "cobalt-3.jpg"))
    user.clicks("Split off")
    user.waits(lambda: user.tiles("Groups") == ["Stranger, 2 faces", "Stranger, 1 face", "Stranger, 1 face"])
    identity.enroll("Cobalt", photo("Cobalt", 3), photo("Cobalt", 4))
    user.sees("3 people in 6 files")
    user.waits(lambda: user.tiles("Groups") == ["Stranger, 2 faces", "Stranger, 1 face"])
    assert listed(user, "Members") == ["cobalt-1.jpg", "cobalt-2.jpg"]
    user.picks("Groups", "Stranger, 1 face")
    user.presses("Ctrl+D")
    user.sees("No strangers are left")
    user.waits(lambda: library.occurrences_in(album / "violet.jpg")[0].standing is Standing.DISMISSED)


def test_suggestions_are_answered_by_keyboard(library, user, page, identity, workspace, album):  # noqa: F811
    for each in album.glob("[cv]*"):
        each.unlink()
    unsure = [could_be(identity, album / f"{colour}.png", colour) for colour in ("Amber", "Coral")]
    library.scan()
    user.sees("in 4 files")
    user.clicks("Suggestions")
    for name, key in ((AMBER, "N"), (CORAL, "Y")):
        user.sees(f"Is this {name}?")
        user.find("Confirm")
        user.presses(key)
    user.sees("Nothing to review")
    user.sees(f"Named 1 appearance {CORAL}")
    assert [Library(identity).occurrences_in(each)[0].standing for each in unsure] == [
        Standing.STRANGER,
        Standing.CONFIRMED,
    ]
    assert CORAL.encode() in library.path.read_bytes()
    edits.remove(workspace, [identity.gallery.person(CORAL)])
    user.sees(f"Removed {CORAL}")
    assert CORAL.encode() not in library.path.read_bytes()


def test_the_arrows_choose_a_group_or_complete_a_name(library, user, page, album):  # noqa: F811
    user.clicks("Strangers")
    user.sees("Who is this? 3 faces")
    user.presses("Down")
    user.sees("Who is this? 1 face")
    type_keys(user, "tronau")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Down)
    type_keys(user, "\n")
    user.sees("Named 1 appearance Astronaut")
    assert (found(library, "Astronaut"), page.strangers.name.text()) == (["violet.jpg"], "")
