"""Kaldi's log mel filterbanks, which most speaker networks were trained on."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from identity_app.voice.spectrum import SAMPLE_RATE, pieces, standardise

# Kaldi's defaults.
WINDOW, HOP, N_FFT = 400, 160, 512
PRE_EMPHASIS = 0.97
LOWEST_HERTZ = 20
FLOOR = np.finfo(np.float32).eps
TAPERS = {"povey": np.hanning(WINDOW) ** 0.85, "hamming": np.hamming(WINDOW)}

SHORTEST = SAMPLE_RATE // 4  # Leaves a network that strides by 8 enough frames for a deviation.
LONGEST_PIECE = 20 * SAMPLE_RATE  # Bounds a network's memory.


def filterbanks(sound: np.ndarray, bins: int = 80, taper: str = "povey") -> np.ndarray:
    """(frames, bins) as `compute-fbank-feats` gives them without dither. Only whole frames count."""
    if len(sound) < WINDOW:
        return np.zeros((0, bins), np.float32)
    frames = sliding_window_view(sound.astype(np.float32, copy=False), WINDOW)[::HOP]
    padded = np.zeros((len(frames), N_FFT), np.float32)
    frames = np.subtract(frames, frames.mean(axis=1, keepdims=True), out=padded[:, :WINDOW])
    frames[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]
    frames[:, 0] *= 1 - PRE_EMPHASIS
    frames *= TAPERS[taper].astype(np.float32)
    return np.log(np.maximum(np.abs(fft.rfft(padded)) ** 2 @ mel_triangles(bins, N_FFT), FLOOR))


def levelled_filterbanks(
    speech: np.ndarray, bins: int = 80, taper: str = "povey", peak: int = 1
) -> np.ndarray:
    """The filterbanks of speech of any level and length. Too short a one is repeated."""
    return filterbanks(np.resize(peak * standardise(speech), max(len(speech), SHORTEST)), bins, taper)


def embed_in_pieces(speech: np.ndarray, network: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The mean of what a network gives for equal pieces of the speech."""
    return np.mean([network(piece) for piece in pieces(speech, LONGEST_PIECE)], axis=0)


@cache
def mel_triangles(bins: int, n_fft: int) -> np.ndarray:
    """(frequencies, bins). Unlike librosa's, they are straight on the mel scale, and all peak at 1."""
    mels = np.log1p(fft.rfftfreq(n_fft, 1 / SAMPLE_RATE) / 700)
    edges, step = np.linspace(np.log1p(LOWEST_HERTZ / 700), mels[-1], bins + 2, retstep=True)
    return np.maximum(1 - np.abs(mels[:, None] - edges[1:-1]) / step, 0).astype(np.float32)
