import shutil
import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
)

from identity_app.gui import launch, tasks, theme
from identity_app.recognition import Identity
from identity_app.recognition.demo import PROBES
from tests.gui.samples import counts
from tests.gui.user import User


def test_export_then_import_into_a_new_gallery(user, enrolled, workspace, tmp_path):
    user.will_choose(tmp_path / "out.db")
    user.chooses("Export…")
    user.sees("Exported 36 samples")
    user.chooses("New gallery…")
    user.sees("out.db exists, and was left as it is")
    user.will_choose(tmp_path / "Club.db")
    user.chooses("New gallery…")
    user.sees("Start with yourself")
    assert user.window.windowTitle().startswith("Club")
    user.will_choose(tmp_path / "out.db")
    user.chooses("Import people…")
    user.waits(lambda: len(user.tiles("Everyone")) == 6)
    assert counts(workspace.identity.gallery) == counts(enrolled)
    user.clicks("Undo")
    user.sees("Start with yourself")
    user.chooses("Open a gallery…")
    user.waits(lambda: len(user.tiles("Everyone")) == 6)


@pytest.mark.parametrize(
    "fault, reason", [("cut", "damaged"), ("empty", "damaged"), ("newer", "a newer version")]
)
def test_a_bad_gallery_is_refused_and_left_untouched(user, enrolled, workspace, tmp_path, fault, reason):
    bad = shutil.copy(enrolled.path, tmp_path / "bad.db")
    if fault == "newer":
        with closing(sqlite3.connect(bad)) as db:
            db.execute("PRAGMA user_version = 99")
    else:
        bad.write_bytes(bad.read_bytes()[: 50_000 if fault == "cut" else 0])
    before = bad.read_bytes()
    user.will_choose(bad)
    for entry in ("Open a gallery…", "Import people…"):
        user.chooses(entry)
        user.sees(reason)
        user.clicks("Dismiss")
    assert bad.read_bytes() == before
    assert workspace.identity.gallery is enrolled and len(enrolled.people()) == 6


def test_starting_on_a_damaged_gallery_offers_a_way_out(user, workspace, tmp_path):
    (tmp_path / "bad.db").write_text("not a gallery" * 100)
    workspace.switch_to(Identity(tmp_path / "bad.db"))
    workspace.go_to("People")
    user.sees("This gallery cannot be used")
    user.opens("Settings")
    user.clicks("Identify")
    user.will_choose(tmp_path / "new.db")
    user.clicks("Create a new one…")
    user.sees("Start with yourself")


def test_the_demo_is_labelled_and_thrown_away(user, workspace):
    user.opens("People")
    user.clicks("Try the demo")
    user.sees("Demo: synthetic people")
    path = workspace.gallery_path
    user.picks("Files to try", "A stranger's photo")
    user.sees("Unknown")
    user.clicks("Leave the demo")
    user.sees("Start with yourself")
    assert not path.parent.exists() and "Demo" not in user.text()


def test_the_demo_command_never_shows_the_users_own_people(qtbot, monkeypatch, six_people):
    window = launch.open_window(six_people, demo=True)
    qtbot.addWidget(window)
    assert not window.current
    User(window, qtbot, monkeypatch).find("Confirm")
    path = window.workspace.gallery_path
    window.close()
    assert not path.parent.exists()


def test_gallery_page_and_size_are_remembered(user, window, enrolled, qtbot, monkeypatch):
    user.will_choose(enrolled.path)
    user.chooses("Open a gallery…")
    user.waits_for_work()
    user.presses("Ctrl+4")
    user.sees("No verdict yet")
    window.resize(window.width(), 700)
    window.close()
    again = launch.open_window()
    qtbot.addWidget(again)
    User(again, qtbot, monkeypatch).sees("No verdict yet")
    assert (again.workspace.gallery_path, again.height()) == (enrolled.path, 700)
    again.close()
    enrolled.path.unlink()
    last = launch.open_window()
    qtbot.addWidget(last)
    User(last, qtbot, monkeypatch).sees("is no longer there")
    assert not enrolled.path.exists()


def test_every_control_has_a_name_and_all_text_is_plain(user, enrolled, window):
    user.drops(user.opens("Identify"), PROBES / "violet.mp4")
    user.find("Enrol…")
    for title in ("People", "Live", "Verify", "Library", "Compare", "Train", "Explore", "Settings"):
        user.opens(title)
    for kind in (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider):
        for each in window.centralWidget().findChildren(kind):
            part_of_another = (
                isinstance(each.parent(), QLineEdit | QAbstractItemView | QAbstractSpinBox)
                or each.window() is not window
            )
            assert each.accessibleName() or part_of_another, each
    texts = [each for each in window.centralWidget().findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in texts} == {Qt.TextFormat.PlainText}


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks(colours):
    def luminance(role):
        channels = [each / 255 for each in bytes.fromhex(getattr(colours, role)[1:])]
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    tones = ("accent", "good", "warning", "bad")
    pairs = [(ink, paper) for ink in ("text", "muted", *tones) for paper in ("window", "card", "sidebar")]
    for ink, paper in [*pairs, *((tone, f"{tone}_soft") for tone in tones), ("on_accent", "accent")]:
        darker, lighter = sorted(map(luminance, (ink, paper)))
        assert lighter / darker >= 4.5, (ink, paper)


def test_a_fault_in_a_task_is_reported_and_the_window_goes_on(user, workspace):
    tasks.start(workspace, lambda _: 1 / 0, failed=workspace.complain)
    user.sees("Something went wrong (ZeroDivisionError")
    user.opens("People")
