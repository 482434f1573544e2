"""A small network that tells speech from other sounds with a pitch. resources/speech.md is its card."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from identity_app.paths import RESOURCES
from identity_app.voice.kaldi import mel_triangles
from identity_app.voice.spectrum import decibels

NETWORK_FILE = RESOURCES / "speech.npz"
BANDS = 64
LEVEL_REACH = (
    40  # In frames. Levels count from the loudest band near by, so a far speaker is like a near one.
)
RANGE_DB = 60  # What lies further below tells more of the codec than of the sound.
SILENT_DB = -20  # Some 60 dB below the peak of the sound: nothing weaker is turned up further.
RIPPLE_SCALE = 8  # Brings a vowel's ripple to about 1.
DILATIONS = (1, 2, 4, 8, 16)  # With the first layer they reach 32 frames either way: a few syllables.


def speech_features(power: np.ndarray, ripples: np.ndarray) -> np.ndarray:
    """(frames, features): the mel spectrum from -1 to 1, and then the ripples at each pitch."""
    levels = decibels(power @ mel_triangles(BANDS, 2 * (power.shape[1] - 1)))
    loudest = np.pad(levels.max(axis=1).clip(min=SILENT_DB), LEVEL_REACH, mode="edge")
    levels -= sliding_window_view(loudest, 2 * LEVEL_REACH + 1).max(axis=1, keepdims=True)
    heights = np.maximum(1 + levels / RANGE_DB, 0)
    # The ripples of what cannot be heard are only rounding.
    heard = np.minimum(4 * heights.max(axis=1, keepdims=True), 1)
    return np.hstack([2 * heights - 1, RIPPLE_SCALE * heard * ripples])


@dataclass(frozen=True, eq=False)
class SpeechNetwork:
    """Residual convolutions in time. Kernels are (taps, inputs, outputs)."""

    parameters: Mapping[str, np.ndarray]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The probability of speech in each frame."""
        hidden = self._layer(0, features, dilation=1)
        for number, dilation in enumerate(DILATIONS, 1):
            hidden += self._layer(number, hidden, dilation)
        return (1 + np.tanh((hidden @ self.parameters["weights"] + self.parameters["bias"]) / 2)) / 2

    def _layer(self, number: int, frames: np.ndarray, dilation: int) -> np.ndarray:
        before, result, after = frames @ self.parameters[f"kernel{number}"]
        result[dilation:] += before[:-dilation]
        result[:-dilation] += after[dilation:]
        return np.maximum(result + self.parameters[f"bias{number}"], 0)


@cache
def shipped_network() -> SpeechNetwork:
    with np.load(NETWORK_FILE) as parameters:
        return SpeechNetwork(dict(parameters))
