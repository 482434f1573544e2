"""Short-time power spectra, which speech detection and the features both start from."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

SAMPLE_RATE = 16_000


def power_spectra(sound: np.ndarray, *, window: int, hop: int, n_fft: int) -> np.ndarray:
    """(frames, n_fft // 2 + 1) powers under a Hann window. Only whole frames count."""
    if len(sound) < window:
        return np.zeros((0, n_fft // 2 + 1), np.float32)
    frames = sliding_window_view(sound, window)[::hop]
    padded = np.zeros((len(frames), n_fft), np.float32)
    np.multiply(frames, np.hanning(window + 1)[:-1].astype(np.float32), out=padded[:, :window])
    power = np.abs(fft.rfft(padded))
    return np.square(power, out=power)


def standardise(sound: np.ndarray) -> np.ndarray:
    """The sound without its DC offset and with a peak of 1, so that its level no longer matters."""
    if not len(sound):
        return sound
    centred = sound - np.float32(sound.mean(dtype=np.float64))
    return centred / (np.abs(centred).max() or 1)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-10))


def background_frames(powers: np.ndarray) -> np.ndarray:
    """Which frames are the quietest tenth. Digital silence is an edit, and says nothing of the room."""
    recorded = powers >= 1e-8 * powers.max()
    return recorded & (powers <= np.percentile(powers[recorded], 10))


def pieces(speech: np.ndarray, longest: int) -> list[np.ndarray]:
    """The speech in equal parts of at most `longest` samples."""
    return np.array_split(speech, len(speech) // longest + 1)
