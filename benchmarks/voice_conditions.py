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


def compressed(sound, seconds=0.1, power=0.75):
    """Quiet stretches are turned up, as in broadcasts. At a `power` of 1, all is equally loud."""
    share = 1 / (seconds * RATE)
    level = np.sqrt(signal.lfilter([share], [1, share - 1], sound**2)) / sound.std()
    return (0.05 * sound / sound.std() / (level + 0.02) ** power).astype(np.float32)


def flanged(sound):
    now = np.arange(len(sound))
    return (sound + 0.8 * np.interp(now - 40 - 30 * np.sin(1.4 * np.pi * now / RATE), now, sound)).astype(
        "f4"
    )


def horn(sound):
    return (signal.lfilter(*signal.iirpeak(1400, 4, RATE), sound) + 0.1 * sound).astype(np.float32)


def dropouts(sound, frame=RATE // 50):
    arrived = np.random.default_rng(len(sound)).random(len(sound) // frame + 1) > 0.15
    return sound * arrived.repeat(frame)[: len(sound)]


def conditions(data):
    """By name. From rain on, none is of a kind that is in training."""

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

    return {
        "telephone": telephone,
        "resampled to 8 kHz": resampled,
        "telephone, G.723.1": partial(telephone, encoder="g723_1", bit_rate=6300),
        "low-pass 2.5 kHz": partial(filtered, hertz=2500, kind="lowpass", order=10),
        "resampled to 11 kHz": partial(resampled, rate=11_025),
        "high-pass 500 Hz": partial(filtered, hertz=500, kind="highpass"),
        "Opus, 8 kbit/s": coded("libopus", RATE, 8000),
        "MP3, 16 kbit/s": coded("libmp3lame", RATE, 16_000),
        "music": behind(10, "sounds/music/jazz.opus"),
        "other music": behind(10, "sounds/music/celesta.opus"),
        "hum": hum,
        "fan": fan,
        "babble": lambda sound: over(sound, crowd(), 10),
        "real room": lambda sound: in_room(sound, recorded("sounds/room/surrey-a-18.flac")),
        "hall": hall,
        "clipping": clipped,
        "noise suppression": suppressed,
        "rain": behind(10, "sounds/things/rain"),
        "chainsaw": behind(10, "sounds/things/chainsaw"),
        "whistle": whistle,
        "tube": tube,
        "5-bit samples": coarse,
        "aliasing": lambda sound: sound[::3].repeat(3),
        "dropouts": dropouts,
        "a quarter faster": lambda sound: signal.resample_poly(sound, 4, 5),
        "compressor": compressed,
        "pauses as loud as speech": partial(compressed, seconds=0.0125, power=1),
        "flanger": flanged,
        "horn": horn,
        "notch": partial(filtered, hertz=(900, 2200), kind="bandstop"),
        "rectifier": lambda sound: sound + 0.8 * np.abs(sound),
    }
