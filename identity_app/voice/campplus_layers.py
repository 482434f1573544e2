"""The layers of CAM++ (Wang et al. 2023, arXiv 2303.00332) in NumPy, with every batch norm folded away.

Frames are rows throughout. Nothing changes after loading, so threads can share one network.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from identity_app.voice.winograd import Convolution, Planes

Tensors = Mapping[str, np.ndarray]

BINS, DIMENSIONS = 80, 192
STRIDE = 2  # Frames of filterbanks to one frame of the dense blocks.
BLOCKS = ((12, 1), (24, 2), (16, 2))  # Layers, and their dilation.
GROWTH = 32  # The channels that each layer adds.
SEGMENT = 100  # Frames that share one mask.
NORM_EPSILON = 1e-5  # PyTorch's.


class Context(NamedTuple):
    """What the masks listen to. Each `segment` frames share a mask, made from a weighted sum of frames."""

    segment: int
    weights: np.ndarray  # (segments, frames)

    @classmethod
    def whole(cls, frames: int) -> "Context":
        """As published: the mean of everything, plus that of the segment, which at the end is shorter."""
        return cls(SEGMENT, 1 / frames + _means(frames, SEGMENT, reach=0))

    @classmethod
    def near(cls, frames: int, segment: int, reach: int) -> "Context":
        """As if the segments within `reach` were all there is: both means are then theirs."""
        return cls(segment, 2 * _means(frames, segment, reach))


def _means(frames: int, segment: int, reach: int) -> np.ndarray:
    owners = np.arange(frames) // segment
    near = np.abs(np.arange(owners[-1] + 1)[:, None] - owners) <= reach
    return (near / near.sum(axis=1, keepdims=True)).astype(np.float32)


class CamPlusPlus:
    def __init__(self, tensors: Tensors) -> None:
        self._head = _Head(tensors)
        kernel, self._bias = _folded(tensors, "xvector.tdnn.linear", "xvector.tdnn.nonlinear.batchnorm")
        # The checkpoint counts channel by channel, and the head gives bin by bin.
        self._kernel = kernel.reshape(len(kernel), GROWTH, -1, 5).T.reshape(5, -1, len(kernel)).copy()
        self._blocks = [_Block(tensors, number, *block) for number, block in enumerate(BLOCKS, 1)]
        self._scale, self._shift = _norm(tensors, "xvector.out_nonlinear.batchnorm")
        self._last, self._last_bias = _folded(
            tensors, "xvector.dense.linear", "xvector.dense.nonlinear.batchnorm"
        )

    def frames(self, filterbanks: np.ndarray, context: Context | None = None) -> np.ndarray:
        """All that comes before pooling: (frames, 80) without their mean to (frames / 2, 512)."""
        padded = np.pad(self._head(filterbanks), ((2, 2), (0, 0)))
        taps = (padded[tap : tap + len(filterbanks) : STRIDE] @ self._kernel[tap] for tap in range(5))
        frames = _relu(sum(taps, self._bias))
        context = context or Context.whole(len(frames))
        for block in self._blocks:
            frames = block(frames, context)
        return _relu(frames * self._scale + self._shift)

    def pool(self, stretches: list[np.ndarray]) -> np.ndarray:
        """(stretches, 192) embeddings of stretches of two or more of those frames."""
        statistics = [np.r_[frames.mean(axis=0), frames.std(axis=0, ddof=1)] for frames in stretches]
        return np.array(statistics) @ self._last[..., 0].T + self._last_bias


class _Head:
    """A small residual network over time and frequency, which leaves 10 bins of 32 channels."""

    def __init__(self, tensors: Tensors) -> None:
        kernel, bias = _folded(tensors, "head.conv1", "head.bn1")
        self._first = np.vstack([kernel.T.reshape(9, -1), bias])
        self._residuals = [_Residual(tensors, f"head.layer{a}.{b}") for a in (1, 2) for b in (0, 1)]
        self._last = Convolution(*_folded(tensors, "head.conv2", "head.bn2"), stride=2)

    def __call__(self, filterbanks: np.ndarray) -> np.ndarray:
        frames = len(filterbanks)
        patches = np.ones((frames, 10, BINS), np.float32)  # The tenth is for the bias.
        shifted = sliding_window_view(np.pad(filterbanks, 1), filterbanks.shape)
        patches[:, :9] = shifted.reshape(9, frames, BINS).swapaxes(0, 1)
        planes = Planes.empty(frames, BINS, GROWTH)
        np.matmul(patches.swapaxes(1, 2), self._first, out=planes.values)
        _relu(planes.padded.reshape(len(planes.padded), -1))
        for residual in self._residuals:
            planes = residual(planes)
        return self._last(planes).values.reshape(frames, -1)


class _Residual:
    def __init__(self, tensors: Tensors, name: str) -> None:
        kernel, bias = _folded(tensors, f"{name}.conv2", f"{name}.bn2")
        self._halving = None
        if f"{name}.shortcut.0.weight" in tensors:
            halving, shift = _folded(tensors, f"{name}.shortcut.0", f"{name}.shortcut.1")
            self._halving, bias = halving[..., 0, 0].T.copy(), bias + shift
        stride = 1 if self._halving is None else 2
        self._first = Convolution(*_folded(tensors, f"{name}.conv1", f"{name}.bn1"), stride)
        self._second = Convolution(kernel, bias, stride=1)

    def __call__(self, planes: Planes) -> Planes:
        shortcut = planes.values if self._halving is None else planes.values[:, ::2] @ self._halving
        return self._second(self._first(planes), shortcut)


class _Block:
    """Layers that each see what all before them gave, and a transit layer that halves the channels."""

    def __init__(self, tensors: Tensors, number: int, layers: int, dilation: int) -> None:
        names = (f"xvector.block{number}.tdnnd{layer + 1}" for layer in range(layers))
        self._layers = [_MaskedLayer(tensors, name, dilation) for name in names]
        name = f"xvector.transit{number}"
        self._transit = _Rectified(tensors, f"{name}.nonlinear.batchnorm", tensors[f"{name}.linear.weight"])

    def __call__(self, frames: np.ndarray, context: Context) -> np.ndarray:
        known = frames.shape[1]
        everything = np.empty((len(frames), known + GROWTH * len(self._layers)), np.float32)
        everything[:, :known] = frames
        for layer in self._layers:
            everything[:, known : known + GROWTH] = layer(everything[:, :known], context)
            known += GROWTH
        return self._transit(everything)


class _MaskedLayer:
    """A bottleneck, and three taps in time, whose output a mask made from the context scales."""

    def __init__(self, tensors: Tensors, name: str, dilation: int) -> None:
        linear = _folded(tensors, f"{name}.linear1", f"{name}.nonlinear2.batchnorm")
        self._bottleneck = _Rectified(tensors, f"{name}.nonlinear1.batchnorm", *linear)
        self._taps, self._dilation = tensors[f"{name}.cam_layer.linear_local.weight"].T.copy(), dilation
        self._squeeze, self._excite = (
            (tensors[f"{layer}.weight"][..., 0].T, tensors[f"{layer}.bias"])
            for layer in (f"{name}.cam_layer.linear1", f"{name}.cam_layer.linear2")
        )

    def __call__(self, frames: np.ndarray, context: Context) -> np.ndarray:
        narrow = _relu(self._bottleneck(frames))
        before, local, after = narrow @ self._taps
        local[self._dilation :] += before[: -self._dilation]
        local[: -self._dilation] += after[self._dilation :]
        heard = context.weights @ narrow
        squeezed = np.maximum(heard @ self._squeeze[0] + self._squeeze[1], 0)
        masks = expit(squeezed @ self._excite[0] + self._excite[1])
        local *= masks.repeat(context.segment, axis=0)[: len(local)]
        return local


class _Rectified:
    """A batch norm, a ReLU and a linear layer, in two steps.

    relu(ax + b) = a max(x, -b / a) + b, and a and b go into the linear layer. For the few a below zero, it
    is the minimum.
    """

    def __init__(self, tensors: Tensors, norm: str, kernel: np.ndarray, bias: np.ndarray | int = 0) -> None:
        scale, shift = _norm(tensors, norm)
        self._knee, self._falling = -shift / scale, np.flatnonzero(scale < 0)
        self._weights, self._bias = (kernel[..., 0] * scale).T.copy(), kernel[..., 0] @ shift + bias

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        rectified = np.maximum(frames, self._knee)
        for channel in self._falling:
            rectified[:, channel] = np.minimum(frames[:, channel], self._knee[channel])
        result = rectified @ self._weights
        result += self._bias
        return result


def _norm(tensors: Tensors, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A batch norm as a scale and a shift. The last one has no weight and no bias."""
    scale = tensors.get(f"{name}.weight", 1) / np.sqrt(tensors[f"{name}.running_var"] + NORM_EPSILON)
    return scale, tensors.get(f"{name}.bias", 0) - scale * tensors[f"{name}.running_mean"]


def _folded(tensors: Tensors, convolution: str, norm: str) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and bias that do the work of a convolution and the batch norm after it."""
    scale, shift = _norm(tensors, norm)
    return (tensors[f"{convolution}.weight"].T * scale).T, shift


def _relu(rows: np.ndarray) -> np.ndarray:
    # NumPy is faster against a row of zeros than against one zero.
    return np.maximum(rows, np.zeros(rows.shape[1], np.float32), out=rows)
