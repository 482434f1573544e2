import numpy as np
import pytest

from identity_app.voice.channels import CODECS, EFFECTS, TELEPHONE_CODECS, Sounds, effects_of, through
from identity_app.voice.codecs import transcode
from identity_app.voice.features import speech_spectra
from identity_app.voice.spectrum import decibels, standardise
from tests.voice.synthetic import noise, talk

SOUNDS = Sounds([noise(0.3)], [noise(0.1, seed=1)])


def only(effect):
    return next(channel for channel in range(2, 10_000, 2) if effects_of(channel) == [effect])


@pytest.mark.parametrize("effect", EFFECTS)
def test_every_effect_changes_speech_and_keeps_its_length(effect):
    speech = standardise(talk(1, 1) + noise(1) / noise(1).std() * talk(1, 1).std() / 10)
    heard = through(only(effect), speech, SOUNDS)
    assert heard.shape == speech.shape and heard.dtype == np.float32
    assert 0.001 < np.abs(heard - speech).mean() < 1
    np.testing.assert_array_equal(heard, through(only(effect), speech, SOUNDS))
    assert np.isfinite(through(only(effect), np.zeros(3000, np.float32), Sounds())).all()


def test_a_channel_colours_any_sound_alike():
    def colour(channel, seed):
        levels = decibels(speech_spectra(through(channel, noise(2, seed=seed), SOUNDS)).mean(0))
        return levels - levels.mean()

    channel = only("colour")
    assert np.abs(colour(channel, 1) - colour(channel, 2)).mean() < 1
    assert np.abs(colour(channel, 1) - colour(0, 1)).mean() > 2


@pytest.mark.parametrize("codec", CODECS + TELEPHONE_CODECS, ids=str)
def test_speech_comes_out_of_every_codec(codec):
    speech = talk(1, 2)
    before, after = (np.sqrt(speech_spectra(each).mean(0)) for each in (speech, transcode(speech, codec)))
    assert 0.85 < np.corrcoef(before, after)[0, 1] < 1
