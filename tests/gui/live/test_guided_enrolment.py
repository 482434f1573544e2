import numpy as np
from PySide6.QtWidgets import QPushButton

from identity_app.errors import UserError
from identity_app.gui.guided import checkup
from identity_app.gui.guided.dialog import GuidedEnrolment
from identity_app.gui.guided.voice_step import VoiceStep
from identity_app.gui.views.player import Player
from identity_app.media.recordings import read_sound
from identity_app.recognition.live import face_guide
from identity_app.voice.bands import narrowed
from tests import needs
from tests.live.scenes import filmed, masked, photo_of, speech_of


def can_enrol(user):
    return any(each.text() == "Enrol" and each.isEnabled() for each in user.visible(QPushButton))


def test_a_newcomer_is_enrolled_hands_free_and_then_recognised(
    user, workspace, webcam, room, shows, monkeypatch
):
    monkeypatch.setattr(face_guide, "POSE_SECONDS", 0.1)
    photos = sorted(needs.real_data("faces/orl/s5").iterdir())
    clips = sorted(needs.real_data("voices/test/ls-2300").glob("*/*"))
    webcam.films(frame for photo in photos for frame in filmed(photo, 5, height=0.6))
    page = user.opens("Live")
    user.clicks("Enrol someone")
    user.sees("Say a few words")
    assert not page.stream.camera.on
    user.waits(lambda: not webcam.in_use)
    room.say(np.concatenate([read_sound(clip) for clip in clips[:6]]))
    user.sees("6 portraits")
    user.sees("seconds of speech")
    user.waits(lambda: room.listeners() == 0)
    assert workspace.identity.gallery.people() == []
    user.types("Name", "Ada")
    user.clicks("Enrol")
    user.sees("Enrolled Ada.")
    assert [person[1:] for person in workspace.identity.gallery.people()] == [("Ada", 6, 1)]
    shows("Nearest face", "Ada")
    shows("Speaker", "Ada")


def test_the_voice_may_be_skipped_and_a_failure_loses_nothing(user, window, workspace, webcam, monkeypatch):
    def full(*_):
        raise UserError("The disk is full.")

    webcam.films(filmed(photo_of("Amber"), 10))
    GuidedEnrolment(workspace, window, "Amber").open()
    user.clicks("Next")
    user.clicks("Skip")
    with monkeypatch.context() as patch:
        patch.setattr(workspace.identity.gallery, "add", full)
        user.clicks("Enrol")
        user.sees("The disk is full.")
    user.clicks("Enrol")
    user.sees("Enrolled Amber.")
    [person] = workspace.identity.gallery.people()
    assert (bool(person.faces), person.voices) == (True, 0)
    user.clicks("Undo")
    user.waits(lambda: not workspace.identity.gallery.people())


def test_with_no_camera_it_starts_at_the_voice_and_plays_that_back(user, window, workspace, webcam, room):
    webcam.plugged = False
    GuidedEnrolment(workspace, window).open()
    user.sees("Microphone on")
    room.say(narrowed(np.r_[speech_of("Teal"), speech_of("Teal", 2)]))
    user.sees("narrow-band")
    user.clicks("Next")
    user.sees("Who is this?")
    user.sees("narrow-band")
    user.clicks("Play the recording")
    user.waits(lambda: window.findChild(GuidedEnrolment).findChild(Player).seconds > 0.2)
    user.types("Name", "x" * 201)
    user.sees("too long")
    assert not can_enrol(user)
    user.types("Name", "Teal")
    user.clicks("Enrol")
    user.sees("Enrolled Teal.")
    assert [person[1:] for person in workspace.identity.gallery.people()] == [("Teal", 0, 1)]


def test_a_hidden_face_is_told_of_while_it_is_taken_and_afterwards(
    user, window, workspace, webcam, monkeypatch
):
    webcam.films(masked(filmed(photo_of("Amber"), 10)))
    GuidedEnrolment(workspace, window).open()
    user.sees("partly hidden")
    monkeypatch.setattr(face_guide, "PATIENCE_SECONDS", 0)
    user.clicks("Next")
    if user.visible(VoiceStep):
        user.clicks("Skip")
    user.sees("Who is this?")
    user.sees("partly hidden")


def test_skipping_both_or_cancelling_stores_nothing(user, window, workspace, webcam):
    webcam.films(filmed(photo_of("Amber"), 10))
    GuidedEnrolment(workspace, window, "Amber").open()
    user.find("Next")
    user.clicks("Skip")
    user.clicks("Skip")
    user.sees("nothing to enrol")
    assert not can_enrol(user)
    user.clicks("Take again")
    user.find("Next")
    user.clicks("Cancel")
    user.waits(lambda: not webcam.in_use)
    assert workspace.identity.gallery.people() == []


def test_the_test_of_the_set_up_names_the_one_thing_to_change(user, webcam, enrolled, pick, monkeypatch):
    monkeypatch.setattr(checkup, "FRAME_SECONDS", 0)
    monkeypatch.setattr(checkup, "FRAMES", 6)
    monkeypatch.setattr(checkup, "LISTEN_MS", 300)
    webcam.films(filmed(photo_of("Coral"), 10))
    user.opens("Live")
    pick("Microphone", "Microphone off")
    user.clicks("Test my set-up")
    user.sees("This set-up is good enough")
    assert user.find("You are").currentText() == "Coral"
    user.sees("descriptor (in use)")
    user.sees("names you 100% of the time")
    user.window.workspace.preferences.setValue("live/microphone_off", False)
    user.clicks("Test again")
    user.sees("Check that the microphone is not muted")
