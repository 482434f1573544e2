import numpy as np
import pytest
from scipy.signal import fftconvolve

from identity_app.media.recordings import RATE, read_sound
from identity_app.recognition import Identity
from identity_app.recognition.live.checkup import check_up
from identity_app.recognition.live.conditions import of_sound
from identity_app.voice.bands import narrowed
from identity_app.voice.speech import speech_only
from tests import needs
from tests.files import TEAL, photos
from tests.live.scenes import filmed, hush, masked, photo_of, speech_of, wall


def in_a_hall(sound):
    seconds = np.arange(RATE) / RATE
    return fftconvolve(sound, hush(1) * 10 ** (-3 * seconds / 0.8))[: len(sound)].astype(np.float32)


@pytest.mark.parametrize(
    ("spoil", "faults"),
    [
        (lambda sound: sound, []),
        (narrowed, ["Bandwidth"]),
        (lambda sound: sound + 400 * sound.std() * hush(12)[: len(sound)], ["Noise"]),
        (in_a_hall, ["Echo"]),
    ],
)
def test_each_fault_of_sound_is_told_from_the_others(spoil, faults):
    sound = spoil(read_sound(min(needs.real_data("voices/test/ls-2300").glob("*/*"))))
    assert [each.topic for each in of_sound(sound, speech_only(sound)) if each.remedy] == faults


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        (lambda: [wall(5)] * 4, "too dark"),
        (lambda: [wall()] * 4, "turn your face"),
        (lambda: [frame // 3 for frame in filmed(photo_of("Coral"), 4)], "Add light"),
        (lambda: list(filmed(photo_of("Coral"), 4, size=(160, 120))), "Sit closer"),
        (lambda: list(masked(filmed(photo_of("Amber"), 4))), "partly hidden"),
    ],
)
def test_the_one_thing_to_change_about_a_camera(demo, frames, words):
    assert words in check_up(demo.identity, frames(), None).one_thing(None)


def test_someone_whom_the_gallery_lacks_is_told_to_enrol():
    identity = Identity()
    identity.enroll(TEAL, *photos(TEAL))
    assert "Enrol yourself" in check_up(identity, list(filmed(photo_of("Coral"), 4)), None).one_thing(None)


def test_every_recogniser_is_asked_about_the_user(demo):
    checkup = check_up(demo.identity, list(filmed(photo_of("Coral"), 6)), np.r_[hush(1), speech_of("Coral")])
    coral, teal = (demo.identity.gallery.person(f"Synthetic {name}") for name in ("Coral", "Teal"))
    assert checkup.likeliest == coral.id
    known = {each.recogniser: each for each in checkup.sureness(coral)}
    assert {"descriptor", "pixels", "ivector"} <= set(known)
    assert known["descriptor"].probability > 0.9 < known["ivector"].probability
    assert checkup.one_thing(coral) is None
    assert checkup.one_thing(teal) == "Enrol your face with this camera."
    checkup.answers["face", "pixels"], checkup.answers["face", "descriptor"] = (
        checkup.answers["face", "descriptor"],
        [],
    )
    assert checkup.one_thing(coral).startswith("Use pixels")
