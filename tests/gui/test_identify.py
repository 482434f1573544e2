import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QPlainTextEdit

from identity_app.media.tables import read_table
from identity_app.recognition import Identity
from identity_app.recognition.demo import PROBES
from tests import needs
from tests.files import photo, speech
from tests.gui.samples import Gate, counts, doubtful_photo


@pytest.fixture
def page(user, enrolled):
    return user.opens("Identify")


def names(page):
    return [mark.text for mark in sorted(page.viewer.stage.picture.marks)]


def test_every_face_gets_a_box_and_a_click_shows_its_candidates(user, page, qtbot):
    user.drops(page, PROBES / "group.jpg")
    user.waits(lambda: names(page))
    assert names(page) == ["Synthetic Violet", "Synthetic Teal", "Unknown", "Synthetic Amber"]
    picture = page.viewer.stage.picture
    place = picture.place_of(sorted(picture.marks)[1])
    qtbot.mouseClick(picture, Qt.MouseButton.LeftButton, pos=place.center().toPoint())
    best = page.viewer.card.bars.bars[0]
    assert best.name == "Synthetic Teal" and best.probability > 0.9
    assert "<0.1%" not in page.viewer.card.bars.accessibleDescription()


def test_real_people_are_named_by_face_and_by_voice(user, workspace):
    orl, voices = needs.real_data("faces/orl"), needs.real_data("voices/test")
    for face, voice in (("s1", "ls-121/121726"), ("s2", "ls-1089/134686")):
        workspace.identity.enroll(
            face, *(orl / face / f"{n}.pgm" for n in range(1, 6)), voices / voice / "01.opus"
        )
    page = user.opens("Identify")
    user.drops(page, orl / "s2" / "6.pgm", voices / "ls-1089/134686/02.opus")
    user.waits(lambda: user.tiles("Faces and voices") == ["s2, Face and voice", "s2, 6.pgm", "s2, 02.opus"])


def test_one_click_confirms_and_undo_takes_it_back(user, page, enrolled):
    user.will_choose(PROBES / "coral.jpg")
    user.clicks("Choose files…")
    user.clicks("Confirm")
    user.sees("In the gallery now")
    assert counts(enrolled)["Synthetic Coral"] == (5, 2)
    user.clicks("Undo")
    user.find("Confirm")
    assert counts(enrolled)["Synthetic Coral"] == (4, 2)


def test_a_pasted_stranger_is_enrolled_and_then_known(user, page, enrolled):
    QGuiApplication.clipboard().setImage(QImage(PROBES / "stranger.jpg"))
    user.opens("Settings")
    user.presses("Ctrl+V")
    user.clicks("Enrol this person…")
    user.types("Name", "Visitor")
    user.clicks("Enrol")
    user.waits(lambda: names(page) == ["Visitor"])
    assert counts(enrolled)["Visitor"] == (1, 0)
    QGuiApplication.clipboard().clear()
    user.presses("Ctrl+V")
    user.sees("There is nothing to paste")


def test_a_photo_and_a_recording_agree_or_disagree(user, page):
    user.drops(page, PROBES / "coral.jpg")
    user.will_choose(speech("Coral"))
    user.clicks("Add a recording…")
    user.sees("by face and voice")
    assert page.viewer.card.name.text() == "Synthetic Coral"
    user.drops(page, PROBES / "slate.opus", PROBES / "coral.jpg")
    user.sees("The face is Synthetic Coral, and the voice is Synthetic Slate")
    assert not [each for each in user.visible() if each.accessibleName() in ("Confirm", "Enrol this person…")]


def test_could_be_is_no_name_until_it_is_confirmed(user, page, enrolled, workspace, tmp_path):
    def likely(path):
        [answer] = workspace.identity.identify(path)
        return any(each.name == "Synthetic Coral" and each.probability > 0.6 for each in answer.candidates)

    user.drops(page, doubtful_photo(tmp_path, likely))
    user.waits(lambda: names(page) == ["Could be Synthetic Coral"])
    user.clicks("Confirm")
    user.waits(lambda: names(page) == ["Synthetic Coral"])
    assert counts(enrolled)["Synthetic Coral"] == (5, 2)


def test_another_members_face_is_enrolled_only_if_the_user_insists(user, page, enrolled):
    user.drops(page, PROBES / "coral.jpg")
    for answer, faces in (("Return", 4), ("Enrol anyway", 5)):
        user.clicks("Someone else…")
        user.types("Name", "Synthetic Teal")
        user.clicks("Enrol")
        user.sees("seems to be Synthetic Coral's")
        (user.presses if answer == "Return" else user.clicks)(answer)
        user.sees("Identify")
        user.waits_for_work()
        assert counts(enrolled)["Synthetic Teal"] == (faces, 2)
    user.sees("In the gallery now")


def test_two_faces_never_get_one_name_when_the_gallery_changes(user, page, enrolled, tmp_path):
    twins = Image.new("RGB", (1000, 500))
    for place, number in enumerate((1, 2)):
        twins.paste(ImageOps.fit(Image.open(photo("Teal", number)), (500, 500)), (500 * place, 0))
    twins.save(tmp_path / "twins.png")
    user.drops(page, tmp_path / "twins.png")
    user.waits(lambda: sorted(names(page)) == ["Synthetic Teal", "Unknown"])
    enrolled.rename(enrolled.person("Synthetic Teal").id, "Teal")
    user.waits(lambda: sorted(names(page)) == ["Teal", "Unknown"])


@pytest.fixture
def folder(tmp_path):
    made = tmp_path / "deep" / "holiday"
    made.mkdir(parents=True)
    for number, file in enumerate(
        [photo("Teal"), photo("Teal", 2), PROBES / "group.jpg", PROBES / "coral.jpg"]
    ):
        shutil.copy(file, made / f"{number}.jpg")
    Image.new("RGB", (200, 200), "grey").save(made / "wall.png")
    return made


def test_a_folder_becomes_a_grid_that_is_counted_filtered_and_exported(user, page, folder, tmp_path):
    (folder / "cut.jpg").write_bytes(photo("Teal").read_bytes()[:900])
    user.will_choose(folder)
    user.clicks("Choose a folder…")
    user.waits(lambda: len(user.tiles("Files")) == 6)
    shown = {"Someone named, 4 files", "Nobody found, 1 file", "Skipped, 1 file", "Synthetic Teal, 3 files"}
    assert shown <= set(user.tiles("Show"))
    user.sees("1 file skipped")
    user.clicks("Details…")
    details = user.find("Details", QPlainTextEdit).toPlainText()
    assert str(folder / "cut.jpg") in details and "damaged or cut short" in details and "wall" not in details
    user.clicks("Close")
    user.picks("Show", "Synthetic Teal")
    user.types("Filter", "VIOLET")
    assert [Path(each).name for each in user.tiles("Files")] == ["2.jpg"]
    user.types("Filter", "")
    user.will_choose(tmp_path / "teal")
    user.chooses("Table (CSV)…")
    user.sees("Exported who is in 3 files to teal.csv")
    rows = read_table(tmp_path / "teal.csv", ("file", "name"))
    assert [file for file, name in rows if name == "Synthetic Teal"] == [
        str(folder / f"{n}.jpg") for n in range(3)
    ]


def test_a_batch_is_walked_through_by_keyboard(user, page, folder):
    user.drops(page, folder)
    user.waits(lambda: len(user.tiles("Files")) == 5)
    assert "skipped" not in user.text()
    for keys in ("End", "Return"):
        user.presses(keys)
    user.sees("No face was found")
    user.presses("PgUp")
    user.waits(lambda: names(page) == ["Synthetic Coral"])
    user.sees("File 4 of 5")
    user.presses("Esc")
    assert page.batch.tiles.hasFocus() and page.batch.tiles.selected()[0].summary == "Synthetic Coral"


def test_a_batch_shows_as_it_comes_and_cancel_keeps_what_is_done(user, page, folder, monkeypatch):
    gate = Gate(monkeypatch, Identity, "scan", lambda _, file, *__: file.endswith("wall.png"))
    shutil.copy(folder / "wall.png", folder / "z-wall.png")
    user.drops(page, folder)
    user.waits(lambda: len(user.tiles("Files")) >= 3)
    user.picks("Files", "Synthetic Teal")
    page.batch.show_files(page.batch.tiles.items)
    user.presses("Right")
    assert page.batch.tiles.selected() == [page.batch.tiles.items[1]]
    user.clicks("Cancel")
    gate.open()
    user.sees("Stopped after")
    assert 3 <= len(user.tiles("Files")) < 6


def test_an_answer_follows_the_gallery(user, page, enrolled):
    user.drops(page, PROBES / "coral.jpg")
    user.sees("Synthetic Coral")
    enrolled.remove([enrolled.person("Synthetic Coral").id])
    user.waits(
        lambda: "Synthetic Coral" not in [*names(page), *(bar.name for bar in page.viewer.card.bars.bars)]
    )
