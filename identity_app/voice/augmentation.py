"""An ordinary room, microphone and background, simulated, to teach what few recording sessions cannot."""

import zlib
from collections.abc import Sequence

import numpy as np
from scipy import fft

from identity_app.voice.spectrum import SAMPLE_RATE


def degrade(speech: np.ndarray, rng: np.random.Generator, noises: Sequence[np.ndarray]) -> np.ndarray:
    """The speech through one random channel. A seed fixes room, microphone and noise for any speech."""
    # No two recordings have the very same echoes, or the very same stretch of noise.
    moment = np.random.default_rng([int(rng.integers(2**32)), zlib.crc32(speech.tobytes())])
    room = _room(rng, moment) if rng.random() < 0.6 else np.ones(1, np.float32)
    n_fft = fft.next_fast_len(len(speech) + SAMPLE_RATE // 2, real=True)
    hertz = fft.rfftfreq(n_fft, 1 / SAMPLE_RATE).astype(np.float32)
    microphone = _microphone(hertz, rng)
    signal_to_noise_db = rng.uniform(10, 40)
    heard = fft.rfft(speech, n_fft) * fft.rfft(room, n_fft)
    noise = _noise_spectrum(n_fft, hertz, rng, moment, noises)
    heard += noise * (_norm(heard) / _norm(noise) * 10 ** (-signal_to_noise_db / 20))
    result = fft.irfft(heard * microphone, n_fft)[: len(speech)]
    return (result * (_norm(speech) / _norm(result))).astype(np.float32)


def _room(rng: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
    """An impulse response: the direct sound, then echoes that die away exponentially."""
    reverberation_seconds = rng.uniform(0.1, 0.6)
    direct_to_echo_db = rng.uniform(0, 15)
    seconds = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    response = moment.standard_normal(len(seconds)) * 10 ** (-3 * seconds / reverberation_seconds)
    response *= 10 ** (-direct_to_echo_db / 20) / _norm(response)
    response[0] = 1
    return response.astype(np.float32)


def _microphone(hertz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The gain at each frequency: a bumpy curve between two cut-offs, at times a telephone's."""
    knots = np.expm1(np.linspace(0, np.log1p(SAMPLE_RATE / 2 / 300), rng.integers(4, 30))) * 300
    bumps = np.interp(hertz, knots, 10 ** (rng.normal(0, 4, len(knots)) / 20)).astype(np.float32)
    low, high = (300, 3400) if rng.random() < 0.1 else (rng.uniform(20, 150), rng.uniform(6000, 12000))
    return bumps * hertz**2 / np.sqrt((hertz**4 + low**4) * (1 + (hertz / high) ** 32))


def _noise_spectrum(
    n_fft: int,
    hertz: np.ndarray,
    rng: np.random.Generator,
    moment: np.random.Generator,
    noises: Sequence[np.ndarray],
) -> np.ndarray:
    """One of the recorded noises, or hiss of a colour between white and brown."""
    if len(noises) and rng.random() < 0.4:
        noise = noises[int(rng.integers(len(noises)))]
        start = moment.integers(len(noise))
        return fft.rfft(noise.take(np.arange(start, start + n_fft), mode="wrap"))
    colour = (hertz + 50) ** -rng.uniform(0, 1)
    return moment.standard_normal(2 * len(hertz), dtype=np.float32).view(np.complex64) * colour


def _norm(values: np.ndarray) -> float:
    return float(np.linalg.norm(values)) or 1.0
