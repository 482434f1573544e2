"""The portrait: the one upright crop of a face that is stored, and that every front-end reads."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from identity_app.face.frontal import yaw_of
from identity_app.face.geometry import similarity, transform, warp

Box = tuple[int, int, int, int]
"""(x, y, width, height) in pixels."""

PORTRAIT_SIZE = 192
FACE_SIZE = 100
"""The side of the face's box, brow to chin, in pixels of a portrait."""

LANDMARKS = np.array([(75.4, 91.0), (115.6, 91.0), (95.5, 114.0), (78.8, 137.5), (112.2, 137.5)])
"""Where a portrait has the eyes, the tip of the nose and the corners of the mouth, left to right."""

MIRRORED = [1, 0, 2, 4, 3]
"""The order of the landmarks in a mirror image."""

CENTRE = np.array([95.5, 108.0])
"""The middle of the face in a portrait."""

INNER = np.s_[76:148, 64:128]
"""Brows to lips, with no background."""

# A search asks for thousands of extents. The map from a portrait is linear in the landmarks, so it is tabled.
_MAPS = [similarity(LANDMARKS, unit.reshape(LANDMARKS.shape)) for unit in np.eye(LANDMARKS.size)]
_EXTENT = np.array([[*transform(CENTRE, each), *each[0, :2]] for each in _MAPS]).T
_DROP = np.array([-1, -1, 0, 1, 1])  # from the eyes to the mouth


@dataclass(frozen=True, eq=False)
class Face:
    box: Box
    portrait: np.ndarray
    yaw: float = 0.0
    """How far the head is turned to the image's right, about in radians."""
    landmarks: np.ndarray = field(default_factory=LANDMARKS.copy)
    """In the image that it was found in."""
    certainty: float = 1.0
    """That it is a face: 0 where the finder only just accepts it, and 1 or more where it is sure."""


def cut_face(image: np.ndarray, landmarks: np.ndarray) -> Face:
    """The face that has these five `landmarks` in `image`."""
    centre, side = extent(landmarks)
    corners = np.clip([centre - side / 2, centre + side / 2], 0, image.shape[1::-1])
    (left, top), (right, bottom) = corners.round().astype(int).tolist()
    matrix = similarity(landmarks, LANDMARKS)
    portrait = warp(image, matrix, (PORTRAIT_SIZE, PORTRAIT_SIZE))
    yaw = yaw_of(transform(landmarks, matrix))
    return Face((left, top, right - left, bottom - top), portrait, yaw, landmarks)


def extent(landmarks: np.ndarray) -> tuple[np.ndarray, float]:
    """The centre and the side of the box of the face with these landmarks."""
    x, y, across, down = (_EXTENT @ landmarks.ravel()).tolist()
    # In profile the landmarks draw together sideways, but the eyes stay as far from the mouth.
    height = math.hypot(*_DROP @ landmarks) / (_DROP @ LANDMARKS)[1]
    return np.array([x, y]), FACE_SIZE * max(math.hypot(across, down), 0.9 * height)


def typical_landmarks(centre: np.ndarray, side: float) -> np.ndarray:
    """The landmarks of an average upright face in a square box."""
    return centre + (LANDMARKS - CENTRE) * side / FACE_SIZE


def framed(size: int, face: float) -> np.ndarray:
    """The landmarks of an average face, `face` pixels wide, in the middle of a square of `size` pixels."""
    return typical_landmarks(np.full(2, (size - 1) / 2), face)


def grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
