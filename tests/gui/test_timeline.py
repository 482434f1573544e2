from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QSpinBox

from identity_app.gui import previews
from identity_app.gui.widgets.bands import Block, PersonBand
from identity_app.gui.widgets.timeline import Spot, Timeline
from identity_app.media.recordings import RATE, from_flac
from identity_app.media.rttm import read_rttm
from identity_app.recognition import identity
from identity_app.recognition.answers import Reason, decide
from identity_app.recognition.demo import PROBES
from tests.files import speech
from tests.gui.samples import Gate, counts

AMBER, COBALT = "Synthetic Amber", "Synthetic Cobalt"
LEFT = Qt.MouseButton.LeftButton


def shows(user, file):
    page = user.opens("Identify")
    user.drops(page, PROBES / file)
    user.waits(lambda: page.viewer.stage.timeline.bands)
    user.waits_for_work()
    return page.viewer.stage


def turns(line):
    return {band.title: len(band.blocks) for band in line.bands}


def middle_of(line, band, block):
    start, end, _ = line.bands[band].blocks[block]
    return QPoint(round(line.axis.x((start + end) / 2)), round(line.track_of(band).center().y()))


def drag(qtbot, line, start, end):
    qtbot.mousePress(line.viewport(), LEFT, pos=start)
    qtbot.mouseMove(line.viewport(), end)
    qtbot.mouseRelease(line.viewport(), LEFT, pos=end)


def press(user, *keys):
    for each in keys:
        user.presses(each)


def test_a_turn_or_one_person_is_played_alone(user, enrolled, room):
    stage = shows(user, "conversation.opus")
    line = stage.timeline
    assert turns(line) == {AMBER: 2, COBALT: 2}
    assert f"{AMBER}, 0:1" in line.accessibleDescription()
    first, second = line.bands[1].blocks
    stage.seek(first.end - 0.5)
    press(user, "Down", "P")
    user.waits(lambda: line.playhead > first.end + 1)
    assert line.playhead >= second.start - 0.001
    user.clicks("Pause")
    stage.play_from(first.end - 0.3, [first[:2]])
    user.waits(lambda: not stage.player.playing)
    assert first.end <= line.playhead < line.bands[0].blocks[1].end
    press(user, "Home", "Right", "Return")
    assert stage.player.only == [first[:2]]


def test_corrections_by_keyboard_are_exported_and_enrol_nobody(user, enrolled, tmp_path):
    before, line = counts(enrolled), shows(user, "conversation.opus").timeline
    press(user, "Right", "Shift+Right", "S", "M", "Up", "Return", "F2")
    user.types("Name", "Guest")
    user.presses("Return")
    assert turns(line) == {AMBER: 2, COBALT: 2, "Guest": 1}
    press(user, "Ctrl+M", "Return")
    assert turns(line) == {AMBER: 3, COBALT: 2}
    press(user, "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    user.clicks("Clear")
    user.clicks("Keep them")
    galleries = user.window.galleries
    for leave in (galleries.open_default, galleries.leave_demo, user.window.close):
        leave()
        user.clicks("Keep them")
    assert user.window.isVisible()
    for suffix, entry in {"rttm": "Turns (RTTM)…", "vtt": "Subtitles (VTT)…"}.items():
        user.will_choose(tmp_path / f"talk.{suffix}")
        user.chooses(entry)
        user.sees(f"to talk.{suffix}")
    guest = [each for each in read_rttm(tmp_path / "talk.rttm") if each.speaker == "Guest"]
    assert [each.start for each in guest] == [pytest.approx(line.bands[0].blocks[0].start + 5, abs=0.01)]
    assert "Guest (voice)" in (tmp_path / "talk.vtt").read_text()
    assert counts(enrolled) == before
    user.clicks("Clear")
    user.sees("Drop photos")


def test_turns_and_people_are_dragged_and_the_speakers_counted_anew(user, qtbot):
    line = shows(user, "conversation.opus").timeline
    drag(qtbot, line, middle_of(line, 0, 1), middle_of(line, 1, 0))
    assert turns(line) == {"Speaker 1": 1, "Speaker 2": 3}
    drag(qtbot, line, line.head_of(1).center().toPoint(), line.head_of(0).center().toPoint())
    assert turns(line) == {"Speaker 1": 4}
    assert len(user.tiles("Turns")) == 4
    user.clicks("Set the number of speakers")
    user.find("Number of speakers", QSpinBox).setValue(2)
    user.clicks("Divide")
    user.waits(lambda: turns(line) == {"Speaker 1": 2, "Speaker 2": 2})
    user.clicks("Undo the correction")
    assert turns(line) == {"Speaker 1": 4}


def test_a_lane_with_someone_elses_turn_in_it_enrols_only_its_own_voice(user, workspace, qtbot):
    line = shows(user, "conversation.opus").timeline
    own = sum(each.end - each.start for each in line.bands[0].blocks)
    drag(qtbot, line, middle_of(line, 1, 0), middle_of(line, 0, 0))
    user.clicks("Enrol…")
    user.types("Name", "Amber")
    user.clicks("Enrol")
    user.sees("In the gallery now")
    assert turns(line) == {"Amber": 3, "Speaker 2": 1}
    gallery = workspace.identity.gallery
    stored = gallery.data([each.id for each in gallery.samples(gallery.person("Amber").id)]).values()
    assert sum(len(from_flac(each)) for each in stored) / RATE <= own
    assert [each.name for each in workspace.identity.identify(speech("Amber"), speech("Cobalt"))] == [
        "Amber",
        None,
    ]
    line.setFocus()
    user.presses("Ctrl+Z")  # The enrolment came last.
    user.waits(lambda: not gallery.people())


def test_a_video_of_one_person_is_judged_by_face_and_voice_in_one_lane(user, enrolled):
    stage = shows(user, "violet.mp4")
    user.sees("by face and voice")
    [band] = stage.timeline.bands
    assert band.title == "Synthetic Violet" and {each.heard for each in band.blocks} == {True, False}


def test_a_video_plays_with_the_name_of_whoever_is_in_the_frame(user, enrolled, room):
    stage = shows(user, "visitors.mp4")

    def names():
        return [mark.text for mark in stage.picture.marks]

    assert names() == [COBALT]
    press(user, "Down", "F2")
    user.types("Name", "Guest")
    user.presses("Return")
    user.waits(lambda: names() == ["Guest"])
    stage.play_from(stage.timeline.bands[1].blocks[-1].end - 0.3)
    user.waits(lambda: names() == ["Synthetic Coral"])
    press(user, "Space", "Home")
    user.waits(lambda: names() == [COBALT])
    assert not stage.player.playing


def test_a_long_recording_plays_before_its_wave_is_drawn(user, monkeypatch, room):
    gate, page = Gate(monkeypatch, previews, "_peaks"), user.opens("Identify")
    user.drops(page, PROBES / "slate.opus")
    user.clicks("Play")
    user.waits(lambda: page.viewer.stage.timeline.playhead > 0.1)
    gate.open()
    user.waits_for_work()
    assert page.viewer.stage.timeline.playhead > 0.1


def test_a_lane_that_could_be_someone_is_confirmed_for_this_file_only(user, enrolled, monkeypatch):
    def unsure(*arguments):
        answer = decide(*arguments)
        return replace(answer, status="unknown").because(Reason.UNSURE, answer.candidates[0].name)

    monkeypatch.setattr(identity, "decide", unsure)
    before, line = counts(enrolled), shows(user, "slate.opus").timeline
    user.sees("Could be Synthetic Slate")
    assert turns(line) == {"Speaker 1": 1}
    user.clicks("Confirm")
    user.sees("Named by you")
    assert turns(line) == {"Synthetic Slate": 1} and counts(enrolled) == before


def test_a_batch_counts_what_was_corrected(user, enrolled):
    page = user.opens("Identify")
    user.drops(page, PROBES / "slate.opus", speech("Teal"))
    user.picks("Files", "Synthetic Slate", twice=True)
    press(user, "Del", "Esc")
    assert user.tiles("Files")[0].startswith("1 unknown")
    assert "Someone unknown, 1 file" in user.tiles("Show") and "Slate" not in "".join(user.tiles("Show"))


def test_every_band_of_a_long_meeting_can_be_reached_and_zoomed_into(qtbot):
    line = Timeline()
    qtbot.addWidget(line)
    line.show_sound(7200, np.zeros(0), 1)
    line.show_bands(
        [PersonBand(str(n), [Block(t, t + 2, True) for t in range(2 * n, 7198, 60)], n) for n in range(30)]
    )
    line.resize(900, 300)
    line.show()
    for _ in range(30):
        qtbot.keyClick(line, Qt.Key.Key_Down)
    assert line.chosen == Spot(29) and line.head_of(29).bottom() <= line.viewport().height()
    point = QPointF(line.axis.x(3599), line.track_of(29).center().y())
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.ControlModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(line.viewport(), QWheelEvent(point, point, QPoint(), QPoint(0, 2400), *keys))
    assert line.axis.length < 60 and line.axis.time(point.x()) == pytest.approx(3599)
    qtbot.mouseClick(line.viewport(), LEFT, pos=point.toPoint())
    assert line.chosen == Spot(29, 59)
    qtbot.keyClick(line, Qt.Key.Key_Right)
    assert line.axis.start <= 3658 < line.axis.end
