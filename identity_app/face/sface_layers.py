"""The layers of SFace, a MobileNet, each run by whichever of NumPy and OpenCV does it faster.

Nine tenths of its work are 1 × 1 convolutions. They are matrix products, which NumPy's BLAS does in half
the time that OpenCV takes. The 3 × 3 convolutions stay with OpenCV. Every batch norm is folded away.
"""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from identity_app.face.per_thread import PerThread

SIZE = 112
DIMENSIONS = 128
_BLOCKS = 14
_BATCH = 8
_HALVING = ("conv_3_dw", "conv_5_dw", "conv_7_dw", "conv_13_dw")
_EPSILON, _LAST_EPSILON = 1e-3, 2e-5  # Those of the blocks' batch norms, and of the last two.


class SFace:
    """Threads can share one."""

    def __init__(self, network: cv2.dnn.Net) -> None:
        """`network` is the published one. OpenCV has turned its 8-bit weights into floats on reading it."""
        known = network.getLayerNames()
        layers = {name.removeprefix("onnx_node!"): network.getLayer(name).blobs for name in reversed(known)}
        names = [f"conv_{block}{part}" for block in range(2, _BLOCKS + 1) for part in ("_dw", "")]
        self._convolutions = [_Convolution(layers, name) for name in ("conv_1", *names)]
        self._before, self._after = (_norm(layers[name], _LAST_EPSILON) for name in ("bn1", "fc1"))
        weights, self._bias = layers["pre_fc1"]
        self._weights = np.split(weights, DIMENSIONS // 4)

    def __call__(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        """From RGB crops of `SIZE` × `SIZE` to (crops, `DIMENSIONS`)."""
        vectors = np.empty((len(crops), DIMENSIONS), np.float32)
        for start in range(0, len(crops), _BATCH):
            features = np.array([self._features(crop) for crop in crops[start : start + _BATCH]])
            # In slices that stay in the cache, the 25 MB of weights are fetched once for a batch.
            columns = np.concatenate([rows @ features[..., None] for rows in self._weights], axis=1)
            vectors[start : start + _BATCH] = ((columns + self._bias) * self._after[0] + self._after[1])[
                ..., 0
            ]
        return vectors

    def _features(self, crop: np.ndarray) -> np.ndarray:
        planes = cv2.dnn.blobFromImage(crop, 1 / 128, mean=(127.5,) * 3)[0]
        for convolution in self._convolutions:
            planes = convolution(planes)
        return (planes.reshape(len(planes), -1) * self._before[0] + self._before[1]).ravel()


class _Convolution:
    """With the batch norm and the PReLU that follow it."""

    def __init__(self, layers: dict[str, Sequence[np.ndarray]], name: str) -> None:
        scale, self._bias = _norm(layers[f"{name}_batchnorm"], _EPSILON)
        kernel = layers[f"{name}_conv2d"][0]
        self._kernel = kernel.reshape(len(kernel), -1) * scale
        self._slopes = layers[f"{name}_relu"][0].reshape(-1, 1)
        self._steep = np.flatnonzero(self._slopes > 1)
        spatial = partial(_spatial, self._kernel.reshape(kernel.shape), self._bias, 1 + (name in _HALVING))
        self._spatial = PerThread(spatial) if kernel.shape[-1] > 1 else None

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        if self._spatial:
            network = self._spatial()
            network.setInput(planes[None])
            planes = network.forward()[0]
            rows = planes.reshape(len(planes), -1)
        else:
            rows = self._kernel @ planes.reshape(len(planes), -1)
            rows += self._bias
        # A PReLU is the larger of x and ax. For the few slopes above 1, it is the smaller.
        sloped = rows * self._slopes
        for channel in self._steep:
            rows[channel] = sloped[channel] = np.minimum(rows[channel], sloped[channel])
        return np.maximum(rows, sloped, out=rows).reshape(len(rows), *planes.shape[1:])


def _spatial(kernel: np.ndarray, bias: np.ndarray, stride: int) -> cv2.dnn.Net:
    """A network of one 3 × 3 convolution. One with a single input channel works on each plane alone."""
    channels, inputs = kernel.shape[:2]
    shape = {"num_output": channels, "group": channels if inputs == 1 else 1, "kernel_size": 3, "pad": 1}
    network = cv2.dnn.Net()
    network.setInputsNames(["planes"])
    layer = network.addLayerToPrev("convolution", "Convolution", cv2.CV_32F, shape | {"stride": stride})
    network.getLayer(layer).blobs = [kernel, bias]
    return network


def _norm(blobs: Sequence[np.ndarray], epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """A batch norm as a column of scales and one of shifts."""
    mean, variance, gain, offset = blobs
    scale = gain / np.sqrt(variance + epsilon)
    return scale, offset - scale * mean
