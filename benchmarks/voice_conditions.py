"""Conditions that a stranger may share with a member. Each turns a 16 kHz sound into another.

They are written apart from the training's own simulation, so that they test more than its quirks. A
condition is the same for everyone, but each recording gets its own stretch of any background.
"""

import zlib
from functools import cache, partial

import numpy as np
from scipy import signal

from identity_app.media.files import expand
from identity_app.media.recordings import RATE, read_sound
from identity_app.voice.codecs import Codec, transcode


def filtered(sound, hertz, kind, order=6):
    return signal.sosfilt(signal.butter(order, hertz, kind, fs=RATE, output="sos"), sound).astype(np.float32)


def resampled(sound, rate=8000):
    return signal.resample_poly(signal.resample_poly(sound, rate, RATE), RATE, rate).astype(np.float32)


def telephone(sound, encoder="pcm_mulaw", bit_rate=64_000):
    return transcode(filtered(sound, (300, 3400), "bandpass"), Codec(encoder, 8000, bit_rate))


def over(sound, background, below_db):
    start = zlib.crc32(sound.tobytes()) % len(background)
    stretch = background.take(np.arange(start, start + len(sound)), mode="wrap")
    return (sound + stretch * sound.std() / stretch.std() * 10 ** (-below_db / 20)).astype(np.float32)


def hum(sound, below_db=10):
    seconds = np.arange(RATE) / RATE
    return over(sound, sum(np.sin(2 * np.pi * 50 * k * seconds) / k for k in range(1, 9)), below_db)


def whistle(sound):
    return over(sound, np.sin(2 * np.pi * 1800 * np.arange(RATE) / RATE), 15)


def hiss(sound, below_db=10):
    return over(sound, np.random.default_rng(0).standard_normal(20 * RATE), below_db)


def fan(sound):
    air = filtered(np.random.default_rng(0).standard_normal(20 * RATE), 500, "lowpass", 1)
    return over(sound, air * (1 + 0.3 * np.sin(2 * np.pi * 23 * np.arange(len(air)) / RATE)), 8)


def in_room(sound, response):
    return signal.oaconvolve(sound, response)[: len(sound)].astype(np.float32)


def hall(sound):
    seconds = np.arange(RATE) / RATE
    echoes = np.random.default_rng(0).standard_normal(RATE) * 10 ** (-3 * seconds / 0.8)
    return in_room(sound, np.r_[1, 1.4 * echoes / np.linalg.norm(echoes)])


def tube(sound):
    """One strong echo after 3 ms, which cuts a comb into the spectrum."""
    return in_room(sound, np.r_[1, np.zeros(47), 0.9])


def clipped(sound):
    ceiling = np.quantile(np.abs(sound), 0.8)
    return sound.clip(-ceiling, ceiling)


def coarse(sound, bits=5):
    step = np.abs(sound).max() / 2 ** (bits - 1)
    return np.round(sound / step) * step


def suppressed(sound):
    """Hiss, and then a spectral gate."""
    spectra = signal.stft(hiss(sound, 15), nperseg=400)[2]
    gate = np.abs(spectra) > 4 * np.quantile(np.abs(spectra), 0.2, axis=1, keepdims=True)
    return signal.istft(spectra * np.where(gate, 1, 0.05), nperseg=400)[1][: len(sound)].astype(np.float32)


def conditions(data):
    """By name: the condition, and the effects of training that are of its kind. Some have none."""

    @cache
    def recorded(*paths):
        return np.concatenate([read_sound(path) for path in expand([data / each for each in paths])])

    def behind(below_db, *paths):
        return lambda sound: over(sound, recorded(*paths), below_db)

    @cache
    def crowd():
        talkers = [
            recorded(f"voices/nemo/{each.name}") for each in sorted((data / "voices/nemo").glob("?-*"))
        ]
        return sum(each[: min(map(len, talkers))] / each.std() for each in talkers)

    def coded(*codec):
        return partial(transcode, codec=Codec(*codec))

    limits, backgrounds = ("telephone", "low-pass", "high-pass"), ("music", "noise")
    return {
        "telephone": (telephone, limits),
        "resampled to 8 kHz": (resampled, limits),
        "telephone, G.723.1": (partial(telephone, encoder="g723_1", bit_rate=6300), (*limits, "codec")),
        "low-pass 2.5 kHz": (partial(filtered, hertz=2500, kind="lowpass", order=10), limits),
        "resampled to 11 kHz": (partial(resampled, rate=11_025), limits),
        "high-pass 500 Hz": (partial(filtered, hertz=500, kind="highpass"), limits),
        "Opus, 8 kbit/s": (coded("libopus", RATE, 8000), ("codec", "telephone")),
        "MP3, 16 kbit/s": (coded("libmp3lame", RATE, 16_000), ("codec", "telephone")),
        "music": (behind(10, "sounds/music/jazz.opus"), backgrounds),
        "other music": (behind(10, "sounds/music/celesta.opus"), backgrounds),
        "hum": (hum, ("hum",)),
        "fan": (fan, ("fan",)),
        "babble": (lambda sound: over(sound, crowd(), 10), ("babble",)),
        "real room": (lambda sound: in_room(sound, recorded("sounds/room/surrey-a-18.flac")), ("room",)),
        "hall": (hall, ("room",)),
        "clipping": (clipped, ("clipping",)),
        "noise suppression": (suppressed, ("suppression",)),
        "rain": (behind(10, "sounds/things/rain"), ()),
        "chainsaw": (behind(10, "sounds/things/chainsaw"), ()),
        "whistle": (whistle, ()),
        "tube": (tube, ()),
        "5-bit samples": (coarse, ()),
    }
