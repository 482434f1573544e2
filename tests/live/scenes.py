"""Streams made from photos and recordings."""

from functools import cache

import cv2
import numpy as np

from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE, read_sound
from tests.files import STRANGER_PHOTO, STRANGER_SPEECH, photo, speech


def filmed(photo, frames=1, *, size=(640, 480), height=0.9, at=0.5, seed=0):
    """The photo swaying before a noisy camera. `height` and `at` are shares of the frame."""
    image, rng = read_photo(photo), np.random.default_rng(seed)
    middle = np.array(image.shape[1::-1]) / 2
    for index in range(frames):
        sway = np.sin(2 * np.pi * index / 45 + seed + np.array([0, 1.5, 3]))
        matrix = cv2.getRotationMatrix2D(tuple(middle), 3 * sway[0], height * size[1] / len(image))
        matrix[:, 2] += np.multiply(size, (at, 0.5)) - middle + 0.02 * size[1] * sway[1:]
        frame = cv2.warpAffine(image, matrix, size, borderValue=(128, 128, 128))
        yield cv2.add(frame, np.roll(_noise(size), rng.integers(size[1]), 0), dtype=cv2.CV_8U)


def masked(frames):
    """A medical mask on the face of a demo photo that was `filmed` as usual."""
    return (
        cv2.ellipse(frame, (320, 285), (66, 46), 0, 0, 360, (150, 198, 228), cv2.FILLED) for frame in frames
    )


def wall(level=128, size=(640, 480)):
    return np.full((size[1], size[0], 3), level, np.uint8)


def photo_of(name, number=1):
    return STRANGER_PHOTO if name is None else photo(name, number)


def speech_of(name, number=1):
    return read_sound(STRANGER_SPEECH if name is None else speech(name, number))


def hush(seconds):
    return np.random.default_rng(0).normal(0, 0.001, int(seconds * RATE)).astype(np.float32)


def pieces(sound, seconds=0.05):
    return np.array_split(sound, round(len(sound) / RATE / seconds))


@cache
def _noise(size):
    return np.random.default_rng(0).normal(0, 3, (size[1], size[0], 3)).round().astype(np.int16)
