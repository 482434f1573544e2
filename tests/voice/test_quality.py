import numpy as np
import pytest
import soundfile

from identity_app.voice.quality import CLEAR_DB, advice, measures
from identity_app.voice.speech import SAMPLE_RATE, speech_only
from tests.files import AMBER, voice_of
from tests.needs import real_data
from tests.voice.synthetic import noise, talk

GOOD = np.pad(talk(1, 6), SAMPLE_RATE)

FAULTS = {
    "seconds of speech": GOOD[: 3 * SAMPLE_RATE],
    "clipped": 0.3 * np.clip(6 * GOOD, -1, 1),
    "very quiet": GOOD / 200,
    "noisy": GOOD + 0.5 * GOOD.std() * noise(8),
    "No speech": noise(5),
}


def test_good_speech_needs_no_advice():
    assert advice(GOOD) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named_alone(fault):
    [message] = advice(FAULTS[fault])
    assert fault in message


def test_digital_silence_does_not_hide_noise():
    [message] = advice(np.pad(FAULTS["noisy"], SAMPLE_RATE // 2))
    assert "noisy" in message


def test_audiobooks_need_no_advice():
    for path in sorted(real_data("voices/train").glob("ls-*/*/01.opus"))[::40]:
        assert advice(soundfile.read(path, dtype="float32")[0]) == []


def clarity(speech):
    return measures(speech)[1]


def test_noise_and_echoes_lower_the_clarity_and_a_noise_gate_does_not_raise_it():
    speech = speech_only(voice_of(AMBER))
    rng = np.random.default_rng(0)
    noisy = speech + speech.std() / 2 * rng.standard_normal(len(speech), np.float32)
    echoing = np.convolve(speech, rng.standard_normal(4000) * np.geomspace(1, 0.05, 4000))
    assert max(clarity(noisy), clarity(echoing.astype(np.float32))) < 0.7 * clarity(speech)
    assert clarity(speech / 100) == pytest.approx(clarity(speech), abs=0.01)
    assert clarity(speech * (np.arange(len(speech)) % 1600 < 800)) == CLEAR_DB
    assert clarity(speech[:100]) == 0
