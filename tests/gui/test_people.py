import gc
import shutil
import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QPlainTextEdit

from identity_app.gallery import NewSample
from identity_app.gui import workspace as workspace_module
from identity_app.gui.widgets.picture import PictureView
from identity_app.recognition import Identity, admission
from identity_app.recognition import identity as identity_module
from identity_app.recognition.demo import PEOPLE, PROBES
from tests import needs
from tests.files import photo, speech
from tests.gui.live.webcam import Webcam
from tests.gui.samples import Gate, counts
from tests.live.scenes import filmed


def test_the_first_screen_leads_a_newcomer_to_being_recognised_live(user, window, monkeypatch):
    Webcam(monkeypatch).films(filmed(photo("Amber"), 10))
    user.opens("People")
    user.clicks("Enrol with camera and microphone")
    user.clicks("Next")
    user.clicks("Skip")
    user.types("Name", "Amber")
    user.clicks("Enrol")
    user.waits(lambda: "Amber" in user.find("Nearest face").accessibleDescription())
    assert window.current == "Live"


def test_dropped_files_are_enrolled_and_what_was_skipped_is_listed(user, workspace, tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "notes.txt").write_text("not a photo")
    page = user.opens("People")
    user.sees("Start with yourself")
    user.drops(page, photo("Teal"), speech("Teal"), tmp_path / "empty.jpg", tmp_path / "notes.txt")
    user.types("Name", "  Teal ")
    user.clicks("Enrol")
    user.sees("2 files skipped")
    assert counts(workspace.identity.gallery) == {"Teal": (1, 1)}
    user.clicks("Details…")
    details = user.find("Details", QPlainTextEdit).toPlainText()
    assert all(
        words in details for words in ("The file is empty", "empty.jpg", "not a photo, rec", "notes.txt")
    )
    user.clicks("Close")
    user.waits(lambda: user.tiles("Everyone") == ["Teal"])
    user.clicks("Undo")
    user.sees("Start with yourself")
    assert not workspace.identity.gallery.people()


@pytest.mark.parametrize("as_one_folder", [True, False])
def test_each_folder_becomes_a_person(user, tmp_path, as_one_folder):
    for colour in ("Teal", "Coral"):
        (tmp_path / "all" / colour).mkdir(parents=True)
        shutil.copy(photo(colour), tmp_path / "all" / colour)
    user.drops(user.opens("People"), *([tmp_path / "all"] if as_one_folder else (tmp_path / "all").iterdir()))
    user.sees("Enrol 2 people?")
    user.clicks("Enrol")
    user.waits(lambda: user.tiles("Everyone") == ["Coral", "Teal"])


def test_cancelling_keeps_whole_people_and_says_so(user, workspace, monkeypatch):
    monkeypatch.setattr(admission, "SAVE_SECONDS", -1)
    gate = Gate(monkeypatch, identity_module, "detect", lambda path, *_: "Slate" in str(path))
    user.drops(user.opens("People"), PEOPLE)
    user.clicks("Enrol")
    user.waits(lambda: workspace.people)
    user.clicks("Cancel")
    gate.open()
    user.sees("Stopped. Enrolled")
    kept = counts(workspace.identity.gallery)
    assert set(kept.values()) == {(4, 2)} and "Synthetic Slate" not in kept


def test_in_a_group_photo_the_clicked_face_is_enrolled(user, enrolled, workspace, qtbot):
    user.drops(user.opens("People"), PROBES / "group.jpg")
    user.types("Name", "Newcomer")
    user.clicks("Enrol")
    user.sees("Which one is Newcomer?")
    picture = user.find("Photo", PictureView)
    user.waits(lambda: len(picture.marks) == 4)
    qtbot.mouseClick(
        picture, Qt.MouseButton.LeftButton, pos=picture.place_of(picture.marks[2]).center().toPoint()
    )
    user.sees("Enrolled Newcomer")
    answers = sorted(workspace.identity.identify(PROBES / "group.jpg"), key=lambda each: each.appearance.box)
    assert [each.name == "Newcomer" for each in answers] == [False, False, True, False]
    assert "skipped" not in user.text()


def test_a_conversation_asks_which_speaker_and_lets_each_be_heard(user, workspace, room):
    user.drops(user.opens("People"), PROBES / "conversation.opus")
    user.types("Name", "Second")
    user.clicks("Enrol")
    user.sees("Which speaker is Second?")
    stage = QApplication.activeModalWidget().stage
    user.waits_for_work()
    assert not QApplication.activeModalWidget().ok.isEnabled()
    user.waits(lambda: not stage.timeline.verticalScrollBar().maximum(), "a speaker is out of view")
    for keys in ("Down", "Down", "P"):
        user.presses(keys)
    user.waits(lambda: stage.timeline.playhead > stage.timeline.bands[1].blocks[0].start + 0.1)
    user.clicks("Enrol")
    user.sees("Enrolled Second")
    assert [each.name for each in workspace.identity.identify(speech("Amber"), speech("Cobalt"))] == [
        None,
        "Second",
    ]


@pytest.mark.parametrize(("answer", "voices"), [("Leave the voice out", False), ("Take the voice too", True)])
def test_a_videos_voice_is_asked_about(user, workspace, answer, voices):
    user.drops(user.opens("People"), PROBES / "violet.mp4")
    user.types("Name", "Violet")
    user.clicks("Enrol")
    user.sees("Is it Violet who speaks?")
    user.clicks(answer)
    user.waits_for_work()
    assert tuple(map(bool, counts(workspace.identity.gallery)["Violet"])) == (True, voices)
    user.picks("Everyone", "Violet", twice=True)
    assert ("Recordings" in user.text()) == voices


def test_merging_and_importing_say_when_samples_disagree(user, enrolled, tmp_path):
    Identity(tmp_path / "theirs.db").enroll("Synthetic Teal", photo("Coral"), photo("Coral", 2))
    user.opens("People")
    user.will_choose(tmp_path / "theirs.db")
    user.chooses("Import people…")
    user.sees("Their Synthetic Teal does not seem to be yours, and is called Synthetic Teal (2)")
    user.picks("Everyone", "Synthetic Teal (2)", "Synthetic Slate")
    user.clicks("Merge…")
    user.clicks("Merge")
    user.sees("The samples of Synthetic Teal (2) seem to be of someone else")


def test_search_ignores_case_accents_and_order(user, enrolled, workspace):
    enrolled.rename(enrolled.person("Synthetic Teal").id, "Synthetic Émeraude")
    user.opens("People")
    user.types("Search", "EMER synth")
    user.waits(lambda: user.tiles("Everyone") == ["Synthetic Émeraude"])
    user.types("Search", "nobody")
    user.clicks("Show everyone")
    assert len(user.tiles("Everyone")) == 6


def test_rename_merge_and_remove_are_undone_in_turn(user, enrolled):
    before = counts(enrolled)
    user.opens("People")
    user.picks("Everyone", "Synthetic Amber")
    user.clicks("Rename…")
    user.types("Name", "<b>x</b> & y")
    user.clicks("Rename")
    user.picks("Everyone", "<b>x</b> & y", "Synthetic Teal")
    user.clicks("Merge…")
    user.find("Name to keep", QComboBox).setCurrentText("<b>x</b> & y")
    user.clicks("Merge")
    user.waits(lambda: len(user.tiles("Everyone")) == 5)
    assert counts(enrolled)["<b>x</b> & y"] == (8, 4)
    user.picks("Everyone", "Synthetic Coral", "Synthetic Slate").setFocus()
    user.presses("Del")
    user.sees("Removed 2 people.")
    for _ in range(3):
        user.presses("Ctrl+Z")
    user.waits(lambda: counts(enrolled) == before)


def test_a_name_that_is_taken_is_refused(user, enrolled):
    user.opens("People")
    user.picks("Everyone", "Synthetic Amber")
    user.clicks("Rename…")
    user.types("Name", "Synthetic Teal")
    user.clicks("Rename")
    user.sees("Choose another name, or merge the two")
    assert len(enrolled.people()) == 6


def test_samples_are_moved_and_removed_on_a_persons_page(user, enrolled):
    user.opens("People")
    user.picks("Everyone", "Synthetic Coral", twice=True)
    user.picks("Faces", "photo-1", "photo-3")
    user.clicks("Move…")
    user.types("Name", "Twin")
    user.clicks("Move")
    user.sees("2 faces, 2 recordings")
    user.waits(lambda: len(user.tiles("Faces")) == 2)
    user.picks("Recordings", "speech-2")
    user.clicks("Remove")
    user.sees("2 faces, 1 recording")
    assert counts(enrolled)["Twin"] == (2, 0)
    user.clicks("Undo")
    user.waits(lambda: len(user.tiles("Recordings")) == 2)


def test_someone_elses_face_is_flagged(user, workspace):
    orl = needs.real_data("faces/orl")
    workspace.identity.enroll("s1", *(orl / "s1" / f"{number}.pgm" for number in (1, 3, 7)))
    page = user.opens("People")
    user.picks("Everyone", "s1", twice=True)
    user.drops(page, orl / "s22" / "9.pgm")
    user.sees("1 sample does not fit")
    user.clicks("Select them")
    assert [each.stored.source for each in page.view.faces.selected()] == ["9.pgm"]


def test_a_recording_plays(user, enrolled, room, qtbot):
    page = user.opens("People")
    user.picks("Everyone", "Synthetic Coral", twice=True)
    tiles = user.picks("Recordings", "speech-1")
    assert max(tiles.items[0].peaks) > 0.5
    qtbot.mouseClick(tiles.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(25, 30))
    user.waits(lambda: page.view.player.seconds > 0.2)
    user.clicks("Back to everyone")
    assert page.view.player.playing is None


def test_a_damaged_sample_is_shown_as_such(user, enrolled):
    enrolled.add([("Synthetic Coral", NewSample(kind, b"junk", "x", "junk")) for kind in ("face", "voice")])
    user.opens("People")
    user.picks("Everyone", "Synthetic Coral", twice=True)
    user.waits(lambda: all("Damaged" in "".join(user.tiles(name)) for name in ("Faces", "Recordings")))


def test_a_removed_person_leaves_nothing_once_undo_lapses(user, enrolled, workspace, monkeypatch):
    page, coral = user.opens("People"), enrolled.person("Synthetic Coral").id
    portrait, undos, remove = enrolled.portrait(coral), [], enrolled.remove

    def watched(people):
        undo = remove(people)
        undos.append(weakref.ref(undo))
        return undo

    monkeypatch.setattr(enrolled, "remove", watched)
    monkeypatch.setattr(workspace_module, "UNDO_SECONDS", 0)
    user.waits(lambda: coral in workspace.portraits.cached())
    user.picks("Everyone", "Synthetic Coral", twice=True)
    user.waits(lambda: user.tiles("Faces"))
    user.chooses("Remove this person")
    user.waits(lambda: len(user.tiles("Everyone")) == 5 and not workspace.can_undo)
    user.waits_for_work()
    gc.collect()
    assert undos[0]() is None
    assert coral not in workspace.portraits.cached()
    assert not page.view.faces.items and not page.view.recordings.items
    assert "Removed" not in user.text()
    assert portrait[1000:1100] not in enrolled.path.read_bytes()


def test_another_programs_change_is_noticed(user, enrolled):
    user.opens("People")
    user.picks("Everyone", "Synthetic Coral", twice=True)
    rename = ["gallery", "rename", "Synthetic Coral", "Renamed", "--gallery", enrolled.path]
    subprocess.run([sys.executable, "-m", "identity_app", *rename], check=True, capture_output=True)
    user.sees("Renamed")


def test_only_the_portraits_in_view_are_read(user, workspace):
    data = photo("Teal").read_bytes()
    workspace.identity.gallery.add((f"{n:04}", NewSample("face", data, "x", "x")) for n in range(300))
    tiles = user.opens("People").grid.tiles
    user.waits(workspace.portraits.cached)
    tiles.scrollToBottom()
    user.waits(lambda: workspace.people[-1].id in workspace.portraits.cached())
    assert len(workspace.portraits.cached()) < 100
