"""Samples: a face's portrait, or a stretch of joined speech."""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.media.photos import from_jpeg, to_jpeg

NO_FACE = "No face was found. Use a sharp photo in which the face is turned to the camera."
NO_SPEECH = "There is too little speech. Record at least three seconds of one person speaking."

CONDITIONS = 2  # The first `measures` are conditions of the calibration.
TREBLE = 2  # where that measure of speech stands

_FULL_SCALE = 2**15


def as_speech_sample(speech: np.ndarray) -> np.ndarray:
    """Centred, at a fixed peak and on the 16-bit grid, so that storing it changes nothing."""
    centred = speech - speech.mean()
    return (np.round(centred * (0.9 * _FULL_SCALE / (np.abs(centred).max() or 1))) / _FULL_SCALE).astype(
        np.float32
    )


def pack(kind: Kind, sample: np.ndarray) -> bytes:
    """As the gallery stores it."""
    return (
        to_jpeg(sample) if kind == "face" else recordings().to_flac((sample * _FULL_SCALE).astype(np.int16))
    )


def unpack(kind: Kind, data: bytes) -> np.ndarray:
    try:
        return from_jpeg(data) if kind == "face" else recordings().from_flac(data)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise UserError("A stored sample is damaged. Remove it, and enrol it again.") from error


def measures(kind: Kind, samples: Sequence[np.ndarray]) -> np.ndarray:
    """The log length, clarity and treble of speech, or how sharp and how far turned a face is."""
    if kind == "voice":
        from identity_app.voice.quality import measures

        return np.array([measures(speech) for speech in samples], np.float32).reshape(-1, TREBLE + 1)
    from identity_app.face import quality

    measured = dict(zip(quality.MEASURES, quality.measures(samples).T, strict=True))
    return np.c_[measured["sharpness"], np.abs(measured["yaw"])]


def recordings() -> ModuleType:
    """FFmpeg takes a tenth of a second to load, which a photo need not wait for."""
    return import_module("identity_app.media.recordings")
