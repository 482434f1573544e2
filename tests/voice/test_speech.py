import subprocess
from itertools import product

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from identity_app.media.recordings import read_sound
from identity_app.paths import RESOURCES
from identity_app.voice.speech import SAMPLE_RATE, find_speech, speech_only, speech_seconds
from tests.needs import program, real_data
from tests.voice.synthetic import noise, talk

TIME = np.arange(6 * SAMPLE_RATE) / SAMPLE_RATE
ON_AND_OFF = TIME % 0.6 < 0.3


def tone(hertz):
    return np.sin(2 * np.pi * hertz * TIME)


NOT_SPEECH = {
    "silence": 0 * TIME,
    "offset": 0 * TIME + 0.3,
    "white noise": noise(6),
    "pink noise": noise(6, 1),
    "brown noise": noise(6, 2),
    "bursts of noise": noise(6, 1) * ON_AND_OFF,
    "hum": sum(tone(50 * harmonic) / harmonic for harmonic in range(1, 20)),
    "tone": tone(440),
    "beeps": tone(200) * ON_AND_OFF,
    "dialling": (tone(697) + tone(1209)) * ON_AND_OFF,
    "buzzer": signal.square(2 * np.pi * 220 * TIME) * ON_AND_OFF,
    "sweep": signal.chirp(TIME, 50, 6, 7000, "logarithmic"),
    "siren": np.sin(2 * np.pi * (600 * TIME + 30 * tone(2))),
    "clicks": np.arange(len(TIME)) % 4000 == 0,
}


@pytest.mark.parametrize("hiss", [0, 0.01])
@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_not_speech(name, hiss):
    assert speech_seconds((NOT_SPEECH[name] + hiss * noise(6, seed=1)).astype(np.float32)) < 0.3


@pytest.mark.parametrize("name", ["doing_the_dishes", "exercise_bike", "running_tap"])
def test_household_noise_is_not_speech(name):
    sound, _ = soundfile.read(real_data(f"noise/{name}.opus"), dtype="float32")
    assert speech_seconds(sound) < 0.3
    assert max(map(speech_seconds, np.array_split(sound, len(sound) // (2 * SAMPLE_RATE)))) < 0.7


def by_rules_alone(sound):
    return find_speech(sound, lambda features: np.full(len(features), 100.0))


def melody(pitches, seconds):
    """A reedy instrument with vibrato."""
    hertz = np.resize(np.repeat(pitches, int(seconds * SAMPLE_RATE)), len(TIME)) * (1 + 0.02 * tone(6))
    return signal.sawtooth(2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE) * np.sin(np.pi * TIME / seconds) ** 2


def barking():
    along = TIME % 0.45 / 0.22
    swell = np.sin(np.pi * along.clip(max=1))
    throat = signal.sawtooth(2 * np.pi * np.cumsum(300 + 180 * swell) / SAMPLE_RATE) + 0.3 * noise(6)
    return sum(signal.lfilter(*signal.iirpeak(f, 3, fs=SAMPLE_RATE), throat) for f in (800, 1700)) * swell


@pytest.mark.parametrize(
    "sound",
    [melody([220, 247, 262, 330, 294], 0.3), melody([131, 165, 147, 196], 0.4), barking()],
    ids=["tune", "low tune", "barking"],
)
def test_what_has_vowels_by_the_rules_is_still_not_speech(sound):
    sound = (sound + 0.003 * noise(6, seed=1)).astype(np.float32)
    assert np.diff(by_rules_alone(sound)).sum() > 2 * SAMPLE_RATE
    assert speech_seconds(sound) == 0


@pytest.mark.parametrize("kind", ["things/baby-cry", "things/chainsaw", "things/clock-tick", "music"])
def test_recorded_things_and_music_are_no_voice(kind):
    assert max(speech_seconds(read_sound(path)) for path in real_data(f"sounds/{kind}").iterdir()) < 1


def test_speech_does_not_vouch_for_the_music_before_it():
    music = read_sound(real_data("sounds/music/jazz.opus"))[: 20 * SAMPLE_RATE]
    speech = read_sound(RESOURCES / "demo/probes/slate.opus")
    spans = find_speech(np.r_[music, speech])
    assert spans.min() > len(music) - 3 * SAMPLE_RATE
    assert np.diff(spans.clip(min=len(music))).sum() > 0.9 * len(speech_only(speech))


def over_music(sound):
    music = np.resize(read_sound(real_data("sounds/music/trumpet.opus")), len(sound))
    return sound + music * sound.std() / music.std() * 10 ** (-10 / 20)


CHANNELS = {
    "clean": lambda sound: sound,
    "telephone": lambda sound: signal.sosfilt(
        signal.butter(8, (300, 3400), "band", fs=SAMPLE_RATE, output="sos"), sound
    ),
    "music": over_music,
    "hall": lambda sound: signal.oaconvolve(sound, np.r_[20, noise(0.6) * np.logspace(0, -3, 9600)]),
}


# ASED's actors also wail at a baby's pitch. Under music, that is a limit which the network's card states.
@pytest.mark.parametrize(
    ("people", "style", "channel"),
    [
        *product(["nemo"], ["emotional"], CHANNELS),
        *product(["ased"], ["calm"], CHANNELS),
        ("ased", "emotional", "clean"),
    ],
)
def test_the_network_spares_languages_that_it_never_heard(people, style, channel):
    paths = sorted(real_data(f"voices/{people}").glob(f"*/{style}/00.opus"))[:8]
    sounds = [CHANNELS[channel](read_sound(path)).astype(np.float32) for path in paths]
    kept = [np.diff(find_speech(sound)).sum() / np.diff(by_rules_alone(sound)).sum() for sound in sounds]
    assert np.mean(kept) > 0.95


def test_the_demos_voices_keep_the_spans_that_the_rules_give():
    for path in (RESOURCES / "demo").rglob("*.opus"):
        sound = read_sound(path)
        np.testing.assert_array_equal(find_speech(sound), by_rules_alone(sound))


def test_most_of_a_read_passage_is_speech_even_second_by_second():
    for path in sorted(real_data("voices/train").glob("ls-*/*/01.opus"))[::40]:
        sound, _ = soundfile.read(path, dtype="float32")
        whole = speech_seconds(sound)
        assert whole > 0.5 * len(sound) / SAMPLE_RATE
        assert sum(map(speech_seconds, np.array_split(sound, len(sound) // SAMPLE_RATE))) > 0.75 * whole


def test_a_synthesiser_speaks(tmp_path):
    path = tmp_path / "speech.wav"
    subprocess.run(
        [program("espeak-ng"), "-w", path, "The quick brown fox jumps over the lazy dog"], check=True
    )
    sound, rate = soundfile.read(path, dtype="float32")
    assert speech_seconds(signal.resample_poly(sound, SAMPLE_RATE, rate)) > 0.7 * len(sound) / rate


@pytest.mark.parametrize("background", [0, 0.01])
def test_speech_is_found_where_it_is_among_long_pauses(background):
    sound = background * noise(70, 1)
    for start in (3, 34, 66):  # The second lies across the border of two blocks.
        sound[start * SAMPLE_RATE : (start + 2) * SAMPLE_RATE] += talk(1, 2)
    spans = find_speech(sound) / SAMPLE_RATE
    starts = np.array([3, 34, 66])[np.abs(spans[:, :1] - [4, 35, 67]).argmin(axis=1), None]
    assert np.all((spans > starts - 0.5) & (spans < starts + 2.5))
    assert np.diff(spans).sum() > 5


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (100, 0), (0.1, 0.4)])
def test_level_and_offset_do_not_matter(gain, offset):
    sound = np.pad(talk(2, 3), SAMPLE_RATE)
    assert speech_seconds(sound) > 2.5
    np.testing.assert_array_equal(find_speech(gain * sound + offset), find_speech(sound))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 50), st.integers(0, 2 * SAMPLE_RATE))
def test_spans_are_ordered_and_inside_the_sound(speaker, length):
    sound = talk(speaker, 2)[:length]
    spans = find_speech(sound)
    assert spans.shape[1:] == (2,)
    assert np.all(np.diff([-1, *spans.ravel(), length + 1]) > 0)
    speech = speech_only(sound)
    assert speech.dtype == np.float32
    assert len(speech) == round(speech_seconds(sound) * SAMPLE_RATE)
