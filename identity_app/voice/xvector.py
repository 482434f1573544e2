"""A small x-vector network (Snyder et al. 2018), which joins the i-vectors in the built-in recogniser.

It learnt to tell voices apart through many channels, so it errs elsewhere than they do. It also gives long
vectors for speech that is unlike any that it knows, which tells the calibration to doubt them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from identity_app.voice.features import N_FFT, speech_spectra
from identity_app.voice.kaldi import embed_in_pieces, mel_triangles

BANDS = 64
FLOOR = 1e-5  # of the mean power: what lies further below tells more of the codec than of the voice
LEAST_VARIANCE = 1e-4


class Layer(NamedTuple):
    """A convolution and a ReLU. One that keeps its input's shape is added to it."""

    channels: int
    taps: tuple[int, int]  # in time and in frequency
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1  # in time

    @property
    def padding(self) -> tuple[int, int]:
        return self.taps[0] // 2 * self.dilation, self.taps[1] // 2


# The first layers slide along the bands too. The others take all the bands of a frame as its channels.
SPECTRAL = Layer(16, (5, 5), (2, 2)), Layer(32, (3, 3), (1, 2)), Layer(32, (3, 3))
TEMPORAL = Layer(256, (1, 1)), *(Layer(256, (3, 1), dilation=n) for n in (1, 2, 3)), Layer(640, (1, 1))
STRIDE = 2  # spectra to one of the network's frames


def log_mel(spectra: np.ndarray) -> np.ndarray:
    """(frames, BANDS). The network takes them less their mean, which cancels the microphone."""
    powers = spectra @ mel_triangles(BANDS, N_FFT)
    return np.log(powers / (powers.mean() or 1) + FLOOR)


@dataclass(frozen=True, eq=False)
class XVectorNetwork:
    """The parameters of each layer, and last those of the embedding. They are of any float type."""

    kernels: tuple[np.ndarray, ...]  # each (taps in time × taps in frequency × inputs, outputs)
    biases: tuple[np.ndarray, ...]

    @property
    def size(self) -> int:
        return len(self.biases[-1])

    def frames(self, levels: np.ndarray) -> np.ndarray:
        """From centred `log_mel` levels to (levels / STRIDE, channels)."""
        hidden = levels[..., None]
        for layer, kernel, bias in zip(SPECTRAL + TEMPORAL, self._kernels, self.biases, strict=False):
            if layer in TEMPORAL:
                hidden = hidden.reshape(len(hidden), 1, -1)
            result = _convolved(hidden, layer, kernel)
            np.maximum(np.add(result, bias, out=result), 0, out=result)
            hidden = result + hidden if result.shape == hidden.shape else result
        return hidden[:, 0]

    def pool(self, stretches: Sequence[np.ndarray]) -> np.ndarray:
        """One x-vector for each stretch of `frames`."""
        moments = [np.r_[each.mean(0), np.sqrt(each.var(0).clip(min=LEAST_VARIANCE))] for each in stretches]
        return np.array(moments) @ self._kernels[-1] + self.biases[-1]

    def embed(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, size) float32."""
        vectors = [embed_in_pieces(speech, self._vector) for speech in speeches]
        return np.array(vectors, np.float32).reshape(-1, self.size)

    def _vector(self, speech: np.ndarray) -> np.ndarray:
        levels = log_mel(speech_spectra(speech))
        return self.pool([self.frames(levels - levels.mean(axis=0))])[0]

    @cached_property
    def _kernels(self) -> list[np.ndarray]:
        return [kernel.astype(np.float32) for kernel in self.kernels]


def _convolved(hidden: np.ndarray, layer: Layer, kernel: np.ndarray) -> np.ndarray:
    """(time, frequency, channels) in and out."""
    padded = np.pad(hidden, [(each, each) for each in (*layer.padding, 0)])
    spans = sliding_window_view(padded, [2 * each + 1 for each in layer.padding], axis=(0, 1))
    patches = np.moveaxis(spans[:: layer.stride[0], :: layer.stride[1], :, :: layer.dilation], 2, -1)
    return (patches.reshape(-1, len(kernel)) @ kernel).reshape(*patches.shape[:2], -1)
