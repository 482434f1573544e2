"""What can happen to speech on its way to a file: rooms, backgrounds, band limits, processing and codecs.

A numbered channel does the same to any speech, so many people can share it. Each effect draws its settings
from `device`, which the number seeds, and what differs between recordings from `moment`.
"""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.signal, which is slow to import, on first use.
from scipy import fft

from identity_app.voice.augmentation import degrade
from identity_app.voice.codecs import Codec, transcode
from identity_app.voice.spectrum import SAMPLE_RATE, standardise

FURTHER_EFFECT = 0.07  # the chance of each effect, besides the one that a channel is sure to have
TELEPHONE_CODECS = (
    Codec("pcm_mulaw", 8000, 64_000),
    Codec("pcm_alaw", 8000, 64_000),
    Codec("libopus", 8000, 6000),
    Codec("libopus", 8000, 12_000),
    Codec("libmp3lame", 8000, 8000),
)
CODECS = (
    Codec("libopus", 16_000, 9000),
    Codec("libopus", 16_000, 12_000),
    Codec("libmp3lame", 16_000, 16_000),
    Codec("libmp3lame", 16_000, 24_000),
    Codec("aac", 16_000, 16_000),
    Codec("g722", 16_000, 64_000),
)


class Sounds(NamedTuple):
    """Recordings to make channels from. Without them, all is synthetic."""

    noises: Sequence[np.ndarray] = ()  # and music
    rooms: Sequence[np.ndarray] = ()  # impulse responses


SYNTHETIC = Sounds()


class _Draws(NamedTuple):
    device: np.random.Generator
    moment: np.random.Generator
    sounds: Sounds


def through(channel: int, speech: np.ndarray, sounds: Sounds) -> np.ndarray:
    """The speech as a channel gives it. Channel 0 changes nothing."""
    moment = np.random.default_rng([channel, zlib.crc32(speech.tobytes())])
    for name in effects_of(channel):
        device = np.random.default_rng([channel, zlib.crc32(name.encode())])
        speech = standardise(EFFECTS[name](speech, _Draws(device, moment, sounds)).astype(np.float32))
    return speech


def effects_of(channel: int) -> list[str]:
    """Odd channels are an ordinary room and microphone. Even ones have one marked effect or more."""
    if not channel or channel % 2:
        return ["ordinary"] if channel else []
    present = np.random.default_rng(channel).random(len(EFFECTS)) < FURTHER_EFFECT
    present[channel // 2 % len(EFFECTS)] = True
    return [name for name, here in zip(EFFECTS, present, strict=True) if here]


def _ordinary(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    return degrade(speech, draws.device, draws.sounds.noises)


def _room(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """The very same echoes each time, as when people take turns in one chair."""
    device, rooms = draws.device, draws.sounds.rooms
    if len(rooms) and device.random() < 0.4:
        recorded = rooms[int(device.integers(len(rooms)))]
        response = _played(recorded, 0, device.uniform(0.6, 1.2), len(recorded) * 4 // 5)
    else:
        seconds = np.arange(SAMPLE_RATE * 3 // 4) / SAMPLE_RATE
        response = device.standard_normal(len(seconds)) * 10 ** (-3 * seconds / device.uniform(0.2, 1.1))
        response *= 10 ** (device.uniform(-8, 8) / 20) / np.linalg.norm(response)
        response[device.integers(8, 300, 3)] += device.uniform(-0.6, 0.6, 3)  # a desk and near walls
        response[0] = 1
    return scipy.signal.oaconvolve(speech, response.astype(np.float32))[: len(speech)]


def _noise(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    device, noises = draws.device, draws.sounds.noises
    if not len(noises):
        return _fan(speech, draws)
    noise, speed = noises[int(device.integers(len(noises)))], 2 ** device.uniform(-0.5, 0.5)
    return _mixed(speech, _played(noise, int(draws.moment.integers(len(noise))), speed, len(speech)), device)


def _fan(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """Steady noise of any colour."""
    device, hiss = draws.device, draws.moment.standard_normal(len(speech), dtype=np.float32)
    slope = device.uniform(0, 1)
    return _mixed(speech, _filtered(hiss, lambda f: (f + 50) ** -slope * _bumps(f, device, 6)), device)


def _music(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """Three parts play random notes of one key."""
    device, tune = draws.device, np.zeros(len(speech), np.float32)
    for _ in range(3):
        wave, lowest = _waveform(device, device.uniform(0.7, 2.5), 10), 55 * 2 ** device.uniform(0, 3)
        seconds = np.arange(int(device.uniform(0.15, 0.9) * SAMPLE_RATE)) / SAMPLE_RATE
        pitches = lowest * 2 ** (np.array([0, 2, 4, 5, 7, 9, 11, 12]) / 12)
        notes = _sounded(wave, pitches[:, None] * seconds) * np.exp(-device.uniform(0, 8) * seconds)
        tune += draws.moment.choice(notes, len(speech) // len(seconds) + 1).ravel()[: len(speech)]
    return _mixed(speech, tune, device)


def _hum(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """The mains, or the buzz of a motor."""
    device = draws.device
    pitch = device.choice([50, 60, 100, 120, device.uniform(40, 400)])
    wave = _waveform(device, device.uniform(0, 2), int(device.integers(2, 6000 // pitch)))
    return _mixed(speech, _sounded(wave, pitch / SAMPLE_RATE * np.arange(len(speech))), device)


def _babble(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """Backwards and at other speeds, the speech itself passes for a crowd."""
    speeds = 2 ** (draws.device.uniform(0.2, 0.6, 4) * [-1, 1, -1, 1])
    starts = draws.moment.integers(len(speech), size=len(speeds))
    crowd = [_played(speech[::-1], *each, len(speech)) for each in zip(starts, speeds, strict=True)]
    return _mixed(speech, np.sum(crowd, axis=0), draws.device)


def _colour(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    return _filtered(speech, lambda hertz: _bumps(hertz, draws.device, 8))


def _low_pass(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    edge, order = draws.device.uniform(2000, 7500), draws.device.choice([4, 8, 60])
    return _filtered(speech, lambda hertz: 1 / np.hypot(1, (hertz / edge) ** order))


def _high_pass(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    edge, order = draws.device.uniform(150, 900), draws.device.choice([2, 4, 10])
    return _filtered(speech, lambda hertz: 1 / np.hypot(1, (edge / (hertz + 1)) ** order))


def _clipping(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    driven = standardise(speech) * 10 ** (draws.device.uniform(6, 30) / 20)
    return np.tanh(driven) if draws.device.random() < 0.4 else driven.clip(-1, 1)


def _suppression(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    """Noise suppression, which takes the weak parts of the speech with it."""
    device, window = draws.device, scipy.signal.windows.hann(512, sym=False).astype(np.float32)
    noisy = _fan(speech, draws) if device.random() < 0.5 else speech
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(noisy, (256, 512)), 512)[::256]
    spectra = fft.rfft(frames * window)
    power = np.abs(spectra) ** 2 + 1e-12
    floor = device.uniform(2, 10) * np.quantile(power[::3], 0.25, axis=0)
    frames = fft.irfft(spectra * np.maximum(1 - floor / power, 10 ** -device.uniform(0.7, 2.5)))
    return (frames[1:, :256] + frames[:-1, 256:]).ravel()[: len(speech)]


def _codec(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    return transcode(speech, CODECS[draws.device.integers(len(CODECS))])


def _telephone(speech: np.ndarray, draws: _Draws) -> np.ndarray:
    device = draws.device
    low, high, order = device.uniform(100, 350), device.uniform(3200, 3900), device.choice([4, 8, 20])
    line = _filtered(speech, lambda f: 1 / np.hypot(1, (low / (f + 1)) ** order + (f / high) ** (2 * order)))
    return transcode(line, TELEPHONE_CODECS[device.integers(len(TELEPHONE_CODECS))])


# In the order in which they befall a sound.
EFFECTS: dict[str, Callable[[np.ndarray, _Draws], np.ndarray]] = {
    "room": _room,
    "noise": _noise,
    "fan": _fan,
    "music": _music,
    "babble": _babble,
    "ordinary": _ordinary,
    "colour": _colour,
    "hum": _hum,
    "clipping": _clipping,
    "suppression": _suppression,
    "high-pass": _high_pass,
    "low-pass": _low_pass,
    "codec": _codec,
    "telephone": _telephone,
}


def _mixed(speech: np.ndarray, background: np.ndarray, device: np.random.Generator) -> np.ndarray:
    below_db = device.uniform(3, 22)
    return speech + background * (speech.std() / (background.std() or 1) * 10 ** (-below_db / 20))


def _filtered(sound: np.ndarray, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    n_fft = fft.next_fast_len(len(sound), real=True)
    knots = np.linspace(0, SAMPLE_RATE / 2, 1025)
    gains = np.interp(fft.rfftfreq(n_fft, 1 / SAMPLE_RATE), knots, gain(knots)).astype(np.float32)
    return fft.irfft(fft.rfft(sound, n_fft) * gains, n_fft)[: len(sound)]


def _bumps(hertz: np.ndarray, device: np.random.Generator, deviation_db: float) -> np.ndarray:
    knots = np.expm1(np.linspace(0, np.log1p(SAMPLE_RATE / 2 / 300), device.integers(3, 30))) * 300
    return 10 ** (np.interp(hertz, knots, device.normal(0, deviation_db, len(knots))) / 20)


def _played(sound: np.ndarray, start: float, speed: float, length: int) -> np.ndarray:
    """The sound in a loop, at another speed."""
    places = start + speed * np.arange(length)
    whole = places.astype(int)
    before, after = sound.take(whole % len(sound)), sound.take((whole + 1) % len(sound))
    return before + (places - whole).astype(np.float32) * (after - before)


def _waveform(device: np.random.Generator, slope: float, n_harmonics: int) -> np.ndarray:
    """One period of a tone."""
    strengths = device.standard_normal(2 * n_harmonics).view(complex) / np.arange(1, n_harmonics + 1) ** slope
    return standardise(fft.irfft(np.r_[0, strengths], 4096))


def _sounded(waveform: np.ndarray, periods: np.ndarray) -> np.ndarray:
    return waveform.take((periods * len(waveform)).astype(int) % len(waveform))
