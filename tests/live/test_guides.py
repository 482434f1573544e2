import numpy as np
import pytest

from identity_app.media.recordings import RATE
from identity_app.recognition import Identity
from identity_app.recognition.demo import PROBES
from identity_app.recognition.live import face_guide
from identity_app.recognition.live.face_guide import FaceGuide
from identity_app.recognition.live.voice_guide import VoiceGuide
from tests import needs
from tests.live.scenes import filmed, hush, masked, photo_of, pieces, speech_of, wall


def guide(frames):
    """What the guide says after these frames, at five a second."""
    guide = FaceGuide(Identity().recogniser("face"))
    return [guide.see(frame, index / 5) for index, frame in enumerate(frames)][-1]


@pytest.mark.parametrize(
    ("frames", "hint"),
    [
        (lambda: [wall()] * 9, face_guide.NO_FACE),
        (lambda: [wall(10)] * 9, face_guide.TOO_DARK),
        (lambda: filmed(photo_of("Amber"), 9, height=0.5), "Move closer"),
        (lambda: filmed(photo_of("Amber"), 9, at=0.2), "Move into the oval"),
        (lambda: filmed(PROBES / "group.jpg", 9, size=(1280, 720), height=0.65), face_guide.CROWD),
        (lambda: (frame // 5 for frame in filmed(photo_of("Amber"), 9)), "too dark"),
        (lambda: masked(filmed(photo_of("Amber"), 9)), "partly hidden"),
    ],
)
def test_a_poor_view_gets_a_hint_and_no_portrait(frames, hint):
    guidance = guide(frames())
    assert hint in guidance.hint
    assert not guidance.in_place
    assert not guidance.taken


def test_one_pose_gives_one_portrait_however_long_it_is_held():
    guidance = guide(filmed(photo_of("Cobalt"), 35))
    assert len(guidance.taken) == 1
    assert guidance.hint == face_guide.ALIKE


def test_someone_who_takes_the_seat_is_not_mixed_in():
    guidance = guide([*filmed(photo_of("Cobalt"), 8), *filmed(photo_of("Coral"), 10)])
    assert len(guidance.taken) == 1
    assert guidance.hint == face_guide.SOMEONE_ELSE


def test_a_real_head_that_moves_gives_all_the_portraits():
    photos = sorted(needs.real_data("faces/orl/s5").iterdir())
    assert guide(frame for photo in photos for frame in filmed(photo, 7, height=0.6)).done


def record(*sounds):
    guide = VoiceGuide()
    return [guide.hear(piece) for piece in pieces(np.concatenate(sounds), 0.5)][-1]


def test_the_bar_fills_with_speech_and_not_with_time():
    waited = record(hush(60), 100 * hush(8))
    assert waited.share == 0
    assert sum(map(len, waited.blocks)) < 10 * RATE
    assert waited.appearances(Identity().recogniser("voice")) == []
    spoken = record(hush(5), speech_of("Teal")[: 6 * RATE], hush(20))
    assert 4 < spoken.seconds <= 6.2
    assert spoken.usable
    assert not spoken.done


def test_enough_speech_gives_one_voice_that_is_the_speakers(demo):
    recorded, recogniser = record(speech_of("Teal"), speech_of("Teal", 2)), demo.identity.recogniser("voice")
    [voice] = recorded.appearances(recogniser)
    assert recorded.done
    assert voice.advice == ()
    answer = demo.identity.answer(voice)
    assert answer.name == "Synthetic Teal"
