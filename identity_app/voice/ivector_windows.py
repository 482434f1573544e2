"""I-vectors and x-vectors of overlapping windows.

A window's statistics are the sum of its frames', so each frame is described and aligned only once.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import uniform_filter1d

from identity_app.voice.features import HOP, Features, deltas, speech_spectra
from identity_app.voice.front_ends import AcousticModel, IVectorFrontEnd
from identity_app.voice.ubm import LOG_POSTERIOR_FLOOR, UBM, Statistics
from identity_app.voice.xvector import STRIDE, XVectorNetwork, log_mel

LOCAL_FRAMES = 300  # Levels and means come from the 3 s around a frame, so that others' turns do not matter.


def embed_windows(front_end: IVectorFrontEnd, speech: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """What `front_end.embed` would give for the wide band, nearly, for (windows, 2) start and end samples."""
    spectra = speech_spectra(speech)
    spectra /= _local_mean(spectra.mean(axis=1, keepdims=True)) + 1e-12
    bounds = (windows // HOP).clip(max=(len(spectra) - 1, len(spectra)))
    cuts = np.unique(bounds)
    inside = ((bounds[:, :1] <= cuts[:-1]) & (cuts[1:] <= bounds[:, 1:])).astype(np.float32)
    # The frames from each cut to the next, filled up to one length with a frame that counts for nothing.
    rows = cuts[:-1, None] + np.arange(np.diff(cuts).max())
    rows[rows >= cuts[1:, None]] = len(spectra)
    ivectors = [
        extractor.ivectors(_statistics(model, _frames(model.features, spectra), rows, inside))
        for model, extractor in zip(front_end.models, front_end.extractors, strict=True)
    ]
    fused = front_end.fusion(ivectors)
    return np.c_[_xvectors(front_end.network, spectra, bounds), fused] if front_end.network else fused


def _xvectors(network: XVectorNetwork, spectra: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    levels = log_mel(spectra)
    frames = network.frames(levels - _local_mean(levels))
    return network.pool([frames[start // STRIDE : end // STRIDE + 1] for start, end in bounds])


def _statistics(model: AcousticModel, frames: np.ndarray, rows: np.ndarray, inside: np.ndarray) -> Statistics:
    ubm, shares = model.ubm, _posteriors(model.ubm, frames)
    counted = np.pad(np.c_[np.ones(len(frames), np.float32), frames], ((0, 1), (0, 0)))
    between_cuts = shares.T[rows.clip(max=len(frames) - 1)].mT @ counted[rows]
    moments = np.tensordot(inside, between_cuts, 1)
    counts = moments[..., 0]
    offsets = moments[..., 1:] - counts[..., None] * ubm.means.astype(np.float32)
    return Statistics(counts, (offsets.swapaxes(0, 1) @ _whiteners(model)).swapaxes(0, 1))


def _posteriors(ubm: UBM, frames: np.ndarray) -> np.ndarray:
    """(components, frames)."""
    means, variances, coarse = (each[:, : ubm.n_aligning] for each in (ubm.means, ubm.variances, frames))
    bias = np.log(ubm.weights) - (np.log(variances) + means**2 / variances).sum(axis=1) / 2
    joint = np.c_[means / variances, -0.5 / variances].astype(np.float32) @ np.c_[coarse, coarse**2].T
    joint += bias[:, None].astype(np.float32)
    shares = np.exp(np.maximum(joint - joint.max(axis=0), LOG_POSTERIOR_FLOOR))
    return shares / shares.sum(axis=0)


@lru_cache(maxsize=16)  # the systems of one front-end
def _whiteners(model: AcousticModel) -> np.ndarray:
    return (model.decorrelators / np.sqrt(model.ubm.variances)[..., None]).astype(np.float32)


def _frames(features: Features, spectra: np.ndarray) -> np.ndarray:
    static = features.cepstra(spectra)
    centred = static if features.remove_mean else static[:, :1]
    centred -= _local_mean(centred)
    return np.stack([static, deltas(static)], axis=2).reshape(len(static), -1)


def _local_mean(frames: np.ndarray) -> np.ndarray:
    return uniform_filter1d(frames, LOCAL_FRAMES, axis=0)
