import numpy as np
import pytest

from identity_app.voice.augmentation import degrade
from identity_app.voice.channels import Sounds
from identity_app.voice.speech import SAMPLE_RATE
from identity_app.voice.views import SPEEDS, VIEWS_PER_VOICE, change_speed, views
from tests.voice.synthetic import noise, talk


@pytest.mark.parametrize("noises", [[], [noise(0.2)]])
@pytest.mark.parametrize("seconds", [0.5, 6])
def test_views_are_what_they_say(seconds, noises):
    speech = talk(1, seconds)
    result = views(speech, np.random.default_rng(0), Sounds(noises))
    assert np.bincount([view.voice for view in result]).tolist() == [VIEWS_PER_VOICE] * len(SPEEDS)
    np.testing.assert_array_equal(result[0].speech, speech)
    for number, view in enumerate(result):
        assert view.speech.dtype == np.float32
        assert np.isfinite(view.speech).all()
        heard_seconds = len(view.speech) / SAMPLE_RATE * SPEEDS[view.voice]
        short = number % VIEWS_PER_VOICE == VIEWS_PER_VOICE - 1
        assert heard_seconds < 4.2 if short else heard_seconds == pytest.approx(seconds, rel=0.04)


def test_a_change_of_speed_moves_the_pitch():
    tone = np.sin(2 * np.pi * 200 * np.arange(SAMPLE_RATE) / SAMPLE_RATE)
    assert np.abs(np.fft.rfft(change_speed(tone, 1.1), SAMPLE_RATE)).argmax() == 220


def colouring(sound, seed):
    """The channel's gain in 16 bands, in decibels."""
    degraded = degrade(sound, np.random.default_rng(seed), [noise(1, seed=9)])
    assert degraded.shape == sound.shape
    after, before = (
        np.array([band.sum() for band in np.array_split(np.abs(np.fft.rfft(version)) ** 2, 16)])
        for version in (degraded, sound)
    )
    return 10 * np.log10(after / before)


def test_a_seed_fixes_the_channel_for_any_sound():
    first, second = (
        np.array([colouring(sound, seed)[:6] for seed in range(12)])
        for sound in (noise(3, seed=1), noise(5, seed=2))
    )
    assert np.abs(first - second).mean() < 1
    assert np.abs(first - np.roll(second, 1, axis=0)).mean() > 3


def test_no_two_recordings_through_one_channel_have_the_same_noise():
    def added(seed):
        tone = np.sin(np.arange(SAMPLE_RATE, dtype=np.float32) * (2 + seed / 10))
        return np.fft.rfft(degrade(tone, np.random.default_rng(1), []))[300:3000].view(np.float32)

    assert abs(np.corrcoef(added(1), added(2))[0, 1]) < 0.3


def test_silence_stays_finite():
    silence = np.zeros(1000, np.float32)
    assert np.isfinite(degrade(silence, np.random.default_rng(0), [silence])).all()
