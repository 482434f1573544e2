import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage

from identity_app.recognition.demo import PROBES
from tests import needs
from tests.files import photo, speech
from tests.gui.samples import counts


@pytest.fixture
def page(user, enrolled):
    return user.opens("Identify")


def names(page):
    return [mark.text for mark in sorted(page.stages[0].picture.marks)]


def test_every_face_gets_a_box_and_a_click_shows_its_candidates(user, page, qtbot):
    user.drops(page, PROBES / "group.jpg")
    user.waits(lambda: names(page))
    assert names(page) == ["Synthetic Violet", "Synthetic Teal", "Unknown", "Synthetic Amber"]
    picture = page.stages[0].picture
    place = picture.place_of(sorted(picture.marks)[1])
    qtbot.mouseClick(picture, Qt.MouseButton.LeftButton, pos=place.center().toPoint())
    best, *_, last = page.card.bars.bars
    assert (best.name, last.name) == ("Synthetic Teal", "Someone else")
    assert best.probability > 0.9 > last.probability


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


def test_a_recording_shows_who_speaks_when(user, page, room):
    user.drops(page, PROBES / "conversation.opus")
    timeline = page.stages[0].timeline
    user.waits(lambda: timeline.bands)
    user.waits_for_work()
    assert [band.title for band in timeline.bands] == ["Synthetic Amber", "Synthetic Cobalt"]
    page.stages[0].play_from(10)
    user.waits(lambda: timeline.playhead > 10.3)
    user.clicks("Pause")
    assert not page.stages[0].player.playing


def test_a_video_is_judged_by_face_and_voice(user, page):
    user.drops(page, PROBES / "violet.mp4")
    user.sees("by face and voice")
    user.waits(lambda: names(page) == ["Synthetic Violet"])
    assert len(page.stages[0].timeline.bands) == 1


def test_each_visitor_in_a_video_is_shown_in_their_own_frame(user, page):
    user.drops(page, PROBES / "visitors.mp4")
    for name in ("Synthetic Cobalt", "Synthetic Coral"):
        user.picks("Faces and voices", name)
        user.waits(lambda name=name: names(page) == [name])


def test_a_photo_and_a_recording_agree_or_disagree(user, page):
    user.drops(page, PROBES / "coral.jpg")
    user.will_choose(speech("Coral"))
    user.clicks("Add a recording…")
    user.sees("by face and voice")
    assert page.card.name.text() == "Synthetic Coral"
    user.drops(page, PROBES / "slate.opus", PROBES / "coral.jpg")
    user.sees("The face is Synthetic Coral, and the voice is Synthetic Slate")
    assert not [each for each in user.visible() if each.accessibleName() in ("Confirm", "Enrol this person…")]


def test_unusable_files_get_their_reason_and_the_rest_their_answer(user, page, tmp_path):
    wall = QImage(300, 300, QImage.Format.Format_RGB32)
    wall.fill("grey")
    wall.save(str(tmp_path / "wall.png"))
    (tmp_path / "cut.jpg").write_bytes(photo("Teal").read_bytes()[:900])
    user.drops(page, tmp_path / "cut.jpg", tmp_path / "wall.png", photo("Teal"))
    user.sees("damaged or cut short")
    user.picks("Faces and voices", "Nobody found")
    user.sees("No face was found")
    assert not page.card.bars.bars
    user.picks("Faces and voices", "Synthetic Teal")
    user.waits(lambda: names(page) == ["Synthetic Teal"])


def test_an_answer_follows_the_gallery(user, page, enrolled):
    user.drops(page, PROBES / "coral.jpg")
    user.sees("Synthetic Coral")
    enrolled.remove([enrolled.person("Synthetic Coral").id])
    user.waits(lambda: "Synthetic Coral" not in [*names(page), *(bar.name for bar in page.card.bars.bars)])
