import numpy as np
from PySide6.QtWidgets import QPushButton

from identity_app.errors import UserError
from identity_app.gui.guided.dialog import GuidedEnrolment
from identity_app.media.recordings import read_sound
from identity_app.recognition.live import face_guide
from tests import needs
from tests.live.scenes import filmed, photo_of, speech_of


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


def test_with_no_camera_the_face_is_skipped_and_the_voice_is_enough(user, window, workspace, webcam, room):
    webcam.plugged = False
    GuidedEnrolment(workspace, window).open()
    user.sees("No camera was found")
    user.clicks("Skip")
    user.sees("Microphone on")
    room.say(speech_of("Teal"))
    user.clicks("Next")
    user.types("Name", "x" * 201)
    user.sees("too long")
    assert not can_enrol(user)
    user.types("Name", "Teal")
    user.clicks("Enrol")
    user.sees("Enrolled Teal.")
    assert [person[1:] for person in workspace.identity.gallery.people()] == [("Teal", 0, 1)]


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
