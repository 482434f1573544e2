"""Where in a sound someone speaks.

Speech is what stands out from the steady background and lies near a vowel. A vowel is a comb of
harmonics at a human pitch that keeps changing: noise has no comb, a tone has one tooth, and a
buzzer does not change. Cries, engines and tunes pass these rules too, so a small network has a veto.
Every test is a ratio, so the level of the sound does not matter.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from identity_app.voice.spectrum import SAMPLE_RATE, background_frames, decibels, power_spectra, standardise
from identity_app.voice.speech_network import shipped_network, speech_features

__all__ = ["SAMPLE_RATE", "find_speech", "speech_only", "speech_seconds"]

WINDOW, HOP, N_FFT = 640, 320, 1024  # Long enough to resolve the harmonics of a deep voice.
BLOCK_FRAMES = 1500  # Each 30 s has a background of its own.
FEWEST_FRAMES = 10

LOWEST_BIN = 4  # Below 60 Hz there is only rumble.
HARMONIC_BINS = 129  # Harmonics are clear up to 2 kHz.
PITCH_BINS = 80  # Pitch is clearest below 1,250 Hz.
PITCH_PERIODS = slice(8, 66)  # 500 Hz down to 60 Hz, in samples at 4 kHz.

OVER_BACKGROUND_DB = -2
BELOW_PEAK_DB = 35
LEAST_PERIODICITY = 0.085
FEWEST_HARMONICS = 3
WEAKEST_HARMONIC = 1e-3  # As a share of the power of the strongest.
MOST_LIKENESS = 0.995
LEAST_VOWEL_SHARE = 0.1
VOWEL_REACH, MARGIN = 20, 2  # In frames: how far consonants lie from a vowel, and what is kept around them.

# The network's probability is averaged over about a sentence. Sure speech vouches for what is doubtful
# around it, such as a sob, a drawl or a laugh, but not for what is plainly something else.
SENTENCE_REACH, VOUCHING_REACH = 75, 300  # In frames.
SURE, DOUBTFUL = 0.65, 0.02  # From benchmarks/not_speech.py, on all but its test-only set.
DOUBTING_FRAMES = 5  # Count as not speech in every average, so that a lone blip is never sure.

Network = Callable[[np.ndarray], np.ndarray]


def find_speech(sound: np.ndarray, network: Network | None = None) -> np.ndarray:
    """(n, 2) start and end sample indices of the stretches of speech. `network` replaces the shipped one."""
    n_frames = (len(sound) - WINDOW) // HOP + 1
    if n_frames < FEWEST_FRAMES:
        return np.zeros((0, 2), int)
    cuts = np.linspace(0, n_frames, max(1, round(n_frames / BLOCK_FRAMES)) + 1).astype(int)
    blocks = (sound[start * HOP : (end - 1) * HOP + WINDOW] for start, end in pairwise(cuts))
    judged = [_judged(block, network or shipped_network()) for block in blocks]
    voiced, probability = map(np.concatenate, zip(*judged, strict=True))
    speech = _widen(_believed(voiced, probability), MARGIN)
    edges = np.flatnonzero(np.diff(speech, prepend=False, append=False))
    return edges.reshape(-1, 2) * HOP + (WINDOW - HOP) // 2


def speech_only(sound: np.ndarray) -> np.ndarray:
    """The stretches of speech, joined."""
    return np.concatenate([sound[:0], *(sound[start:end] for start, end in find_speech(sound))])


def speech_seconds(sound: np.ndarray) -> float:
    return float(np.diff(find_speech(sound)).sum() / SAMPLE_RATE)


def _believed(voiced: np.ndarray, probability: np.ndarray) -> np.ndarray:
    belief = _count_near(voiced * probability, SENTENCE_REACH) / (
        _count_near(voiced, SENTENCE_REACH) + DOUBTING_FRAMES
    )
    return voiced & (belief > DOUBTFUL) & _widen(voiced & (belief > SURE), VOUCHING_REACH)


def _judged(sound: np.ndarray, network: Network) -> tuple[np.ndarray, np.ndarray]:
    voiced, features = describe(sound)
    return voiced, network(features)


def describe(sound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, whether the rules take it for speech, and what the network gets to see."""
    power = power_spectra(standardise(sound), window=WINDOW, hop=HOP, n_fft=N_FFT)
    power[:, :LOWEST_BIN] = 0
    background = power[background_frames(power.sum(axis=1))].mean(axis=0)
    foreground = np.maximum(power - 2 * background, 0)
    level = decibels(foreground.sum(axis=1))
    # The tenth loudest frame stands for the peak, so that a click does not.
    peak = np.sort(level)[-FEWEST_FRAMES]
    loud = level > max(decibels(background.sum()) + OVER_BACKGROUND_DB, peak - BELOW_PEAK_DB)
    ripples = _ripples(power)
    vowels = loud & _periodic(ripples) & _rich_and_changing(foreground)
    # A clatter passes for a vowel now and then; speech is full of them.
    dense = _count_near(vowels, 2 * VOWEL_REACH) > LEAST_VOWEL_SHARE * _count_near(loud, 2 * VOWEL_REACH)
    return loud & _widen(vowels & dense, VOWEL_REACH), speech_features(power, ripples)


def _ripples(power: np.ndarray) -> np.ndarray:
    """(frames, periods): how strongly the spectrum ripples at each human pitch."""
    compressed = np.sqrt(np.sqrt(power[:, :PITCH_BINS]))
    ripple = compressed - _around(compressed, 10, axis=1, mode="reflect").mean(axis=0)
    by_period = fft.irfft(ripple, 256, norm="forward")[:, PITCH_PERIODS] / 2
    return by_period / (compressed.sum(axis=1, keepdims=True) + 1e-20)


def _periodic(ripples: np.ndarray) -> np.ndarray:
    """Whether there is a pitch, and nearly the same in the frames either side."""
    strong = ripples > LEAST_PERIODICITY
    nearly = _around(strong, 1, axis=1).max(axis=0)
    return _around(nearly, 1).min(axis=0).max(axis=1)


def _rich_and_changing(power: np.ndarray) -> np.ndarray:
    power = power[:, :HARMONIC_BINS]
    # A harmonic tops its neighbours within 60 Hz, as the side lobes of a tone do not.
    tops = power == _around(power, 4, axis=1).max(axis=0)
    rich = (tops & (power > WEAKEST_HARMONIC * power.max(axis=1, keepdims=True))).sum(
        axis=1
    ) >= FEWEST_HARMONICS
    shapes = np.sqrt(power / (power.sum(axis=1, keepdims=True) + 1e-20))
    changing = np.pad((shapes[2:] * shapes[:-2]).sum(axis=1) < MOST_LIKENESS, 1)
    return _count_near(rich & changing, 1) == 3


def _around(
    values: np.ndarray, reach: int, axis: int = 0, mode: Literal["constant", "reflect"] = "constant"
) -> np.ndarray:
    """Each value's neighbours along an axis, stacked along a new first one."""
    padding = [(0, 0)] * values.ndim
    padding[axis] = (reach, reach)
    return np.moveaxis(sliding_window_view(np.pad(values, padding, mode), 2 * reach + 1, axis), -1, 0)


def _count_near(marked: np.ndarray, frames: int) -> np.ndarray:
    totals = np.cumsum(np.pad(marked, (frames + 1, frames)), dtype=float)
    return totals[2 * frames + 1 :] - totals[: len(marked)]


def _widen(marked: np.ndarray, frames: int) -> np.ndarray:
    return _count_near(marked, frames) > 0
