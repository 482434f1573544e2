import numpy as np
import pytest
from scipy.signal import resample_poly

from identity_app.media.recordings import read_sound
from identity_app.voice.bands import in_both_bands, is_narrow, narrowed, treble
from identity_app.voice.codecs import Codec, transcode
from identity_app.voice.features import speech_spectra
from identity_app.voice.quality import advice
from tests.files import AMBER, SLATE, speeches

NARROWINGS = {
    "narrowed": narrowed,
    "resampled": lambda sound: resample_poly(resample_poly(sound, 1, 2), 2, 1),
    "G.711": lambda sound: transcode(sound, Codec("pcm_alaw", 8000, 64_000)),
    "G.723.1": lambda sound: transcode(sound, Codec("g723_1", 8000, 6300)),
}


@pytest.mark.parametrize("person", [AMBER, SLATE])
@pytest.mark.parametrize("how", NARROWINGS)
def test_narrow_speech_is_told_from_the_sound_itself(person, how):
    sound = read_sound(speeches(person)[0])
    call = NARROWINGS[how](sound)
    assert is_narrow(call) and not is_narrow(sound)
    assert "narrow-band" in "".join(advice(call))
    assert "narrow-band" not in "".join(advice(sound))


def test_a_call_is_embedded_once_and_other_speech_twice():
    sound, heard = read_sound(speeches(AMBER)[0]), []

    def embed(speeches):
        heard.extend(speeches)
        return np.array([[treble(speech_spectra(speech))] for speech in speeches])

    (wide, copy), (call, its_copy) = in_both_bands(embed, [sound, narrowed(sound)])
    assert wide > -30 > copy and call == its_copy < -30
    assert len(heard) == 3
