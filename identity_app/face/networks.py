"""The two optional networks of the OpenCV Zoo: YuNet finds faces, and SFace describes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

import cv2
import numpy as np

from identity_app.errors import UserError
from identity_app.face.geometry import similarity, transform_back, warp
from identity_app.face.per_thread import PerThread
from identity_app.face.portrait import LANDMARKS, framed
from identity_app.face.sface_layers import SIZE, SFace

T = TypeVar("T")

YUNET_FILE = "face_detection_yunet_2023mar.onnx"
SFACE_FILE = "face_recognition_sface_2021dec_int8bq.onnx"

_FAINTEST = 0.3  # YuNet's confidence in a face that lies on its side is often no more.
# The crop that SFace was trained on.
_SFACE_LANDMARKS = np.array(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
)

_loading = Lock()


class YuNet:
    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        # Each new size of image costs a network as much as a close-up does, so each kind has its own.
        self._network = self._detector(_FAINTEST)
        self.glimpse = _CloseUp(self._detector(0.5), size=64, face=34, reach=0.3)
        """The cheapest look that tells whether there is a face, also well beside the expected place."""
        self.look = _CloseUp(self._detector(_FAINTEST), size=96, face=54)
        """One that also places the landmarks well."""
        self.refine = _CloseUp(self._detector(0.5), size=128, face=72)
        """The one that aligns a portrait for SFace, and so is part of every stored vector."""

    def detect(self, image: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """The landmarks and the confidence of everything in an RGB image that may be a face."""
        # With a side of 32 pixels or fewer, OpenCV returns faces at infinity.
        below, beside = (max(64 - side, 0) for side in image.shape[:2])
        return _detect(self._network(), cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE))

    def _detector(self, least: float) -> PerThread[cv2.FaceDetectorYN]:
        def create(model: np.ndarray) -> cv2.FaceDetectorYN:
            return cv2.FaceDetectorYN.create("onnx", model, np.empty(0, np.uint8), (32, 32), least)

        return PerThread(lambda: _load(self._path, create))


@dataclass(frozen=True)
class _CloseUp:
    """Another look at one face, upright and `face` pixels wide, in a square of `size` pixels."""

    network: PerThread[cv2.FaceDetectorYN]
    size: int
    face: int
    reach: float = 1 / 6  # how far from the middle it may be, as a share of `size`

    def __call__(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        """Its landmarks, and the confidence: 0 if it is gone."""
        frame = framed(self.size, self.face)
        matrix = similarity(landmarks, frame)
        for found, confidence in _detect(self.network(), warp(image, matrix, (self.size, self.size))):
            if np.linalg.norm((found - frame).mean(axis=0)) < self.reach * self.size:
                return transform_back(found, matrix), confidence
        return landmarks, 0.0


def _detect(network: cv2.FaceDetectorYN, image: np.ndarray) -> list[tuple[np.ndarray, float]]:
    network.setInputSize(image.shape[1::-1])
    _, rows = network.detect(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    return [] if rows is None else [(row[4:14].reshape(5, 2), float(row[14])) for row in rows]


@dataclass(frozen=True)
class SFaceFrontEnd:
    """SFace's 128 numbers, at unit length. `folder` holds the files of both networks."""

    folder: str

    def embed(self, portraits: Sequence[np.ndarray]) -> np.ndarray:
        vectors = _sface(Path(self.folder, SFACE_FILE))([self._crop(portrait) for portrait in portraits])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _crop(self, portrait: np.ndarray) -> np.ndarray:
        # Aligning again makes the vector independent of the finder that cut the portrait.
        landmarks, _ = self._yunet.refine(portrait, LANDMARKS)
        return warp(portrait, similarity(landmarks, _SFACE_LANDMARKS), (SIZE, SIZE))

    @cached_property
    def _yunet(self) -> YuNet:
        return YuNet(Path(self.folder, YUNET_FILE))


def _sface(path: Path) -> SFace:
    with _loading:  # Threads that start together would each read it.
        return _read_sface(path)


@lru_cache(maxsize=1)
def _read_sface(path: Path) -> SFace:
    return _load(path, lambda model: SFace(cv2.dnn.readNetFromONNX(model)))


def _load(path: Path, create: Callable[[np.ndarray], T]) -> T:
    try:
        # From memory, because on Windows OpenCV cannot open a path with non-ASCII letters.
        return create(np.fromfile(path, np.uint8))
    except (OSError, KeyError, cv2.error) as error:
        raise UserError(
            f"The network {path} is missing or damaged. Get it again with: identity-app models download"
        ) from error
