"""Finding faces: one search strategy, with two ways to propose and to confirm a face."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from identity_app.face.alignment import Aligner
from identity_app.face.geometry import angle_of, similarity, transform_back, turned, warp
from identity_app.face.networks import YuNet
from identity_app.face.per_thread import PerThread
from identity_app.face.portrait import LANDMARKS, Box, Face, cut_face, extent, grey, typical_landmarks

# Sides of the smallest face that a search sees, as shares of the image's side (the root of its area).
_WEBCAM = 1 / 9
_TURNED = 1 / 24
_GROUP = 1 / 48
_DISTANT = 1 / 110
# The same in pixels, where the image is too small for those shares to leave anything to recognise.
_USUAL_PIXELS = 40
_FEWEST_PIXELS = 22

_HOPELESS = -2.0  # The aligner's confidence, below which a second try finds no face either.
_FRONTAL = 0.3  # The aligner knows faces that are turned up to this yaw.

_TILTS = (-30, 30)
_TURNS = (90, 270, 180)

_LONGEST = 32_000  # OpenCV warps no image with a side of 32,767 pixels.
_MOST_ASPECT = 8  # A longer strip, once tilted, would fill a square far larger than itself.


class Proposal(NamedTuple):
    landmarks: np.ndarray
    confidence: float


class Finder(ABC):
    """Searches from cheap to costly, and stops as soon as it is sure of a face."""

    _window: int
    """The side of the smallest face that `_propose` sees."""
    _plausible: float
    """The confidence that a face needs."""
    _sure: float
    """The confidence that ends the search, and that a face needs in any but the first place looked."""

    def find(self, image: np.ndarray, quick: bool = False) -> list[Face]:
        """The faces in an RGB image, largest first. `quick` looks only for upright faces near a webcam."""
        return [_cut(image, landmarks) for landmarks in self.locate(image, quick)]

    def locate(self, image: np.ndarray, quick: bool = False) -> list[np.ndarray]:
        """The landmarks of the faces that `find` gives."""
        found = [
            Proposal(landmarks + corner, confidence)
            for corner, part in _sections(self._prepare(image))
            for landmarks, confidence in (self._search(part, _WEBCAM) if quick else self._search_fully(part))
        ]
        return sorted((face.landmarks for face in _distinct(found)), key=lambda points: -extent(points)[1])

    def follow(self, image: np.ndarray, boxes: Sequence[Box]) -> list[Face | None]:
        """For each box of the previous video frame, the face that is now near it, if any."""
        prepared = self._prepare(image)
        nearest = [self._near(prepared, box) for box in boxes]
        kept = {id(face) for face in _distinct(face for face in nearest if face)}
        return [cut_face(image, face.landmarks) if face and id(face) in kept else None for face in nearest]

    def _search_fully(self, image: np.ndarray) -> list[Proposal]:
        found = self._search(image, _GROUP, pixels=_USUAL_PIXELS)
        if len(_distinct(found)) > 1:  # A group may have small faces, and heads that lean.
            found += self._search_surely(image, _WEBCAM, _TILTS)
        for share, angles in ((_WEBCAM, _TILTS), (_TURNED, _TURNS), (_DISTANT, (0,))):
            if any(face.confidence >= self._sure for face in found):
                break
            found += self._search_surely(image, share, angles)
        return found or self._search_centre(image)

    def _search_centre(self, image: np.ndarray) -> list[Proposal]:
        """The last resort, for a face that nothing proposed: most photos of one person are framed alike."""
        size = np.array(image.shape[1::-1])
        sides = [side for side in size.min() * np.array([0.4, 0.6, 0.9]) if side >= _FEWEST_PIXELS]
        found = self._confirmed(image, (typical_landmarks(size / 2, side) for side in sides))
        return [face for face in found if face.confidence >= self._sure]

    def _search_surely(self, image: np.ndarray, share: float, angles: Sequence[int]) -> list[Proposal]:
        found = (face for angle in angles for face in self._search(image, share, angle))
        return [face for face in found if face.confidence >= self._sure]

    def _search(
        self, image: np.ndarray, share: float, angle: int = 0, pixels: int = _FEWEST_PIXELS
    ) -> list[Proposal]:
        smallest = max(share * np.sqrt(image.shape[0] * image.shape[1]), pixels)
        view, matrix = _overview(image, self._window / smallest, angle)
        return self._confirmed(image, (transform_back(points, matrix) for points in self._propose(view)))

    def _near(self, image: np.ndarray, box: Box) -> Proposal | None:
        x, y, width, height = box
        centre, side = np.array([x + width / 2, y + height / 2]), max(width, height, _FEWEST_PIXELS)
        found = self._confirmed(image, [typical_landmarks(centre, side)])
        if not found or found[0].confidence < self._sure:
            left, top = np.maximum(centre - 1.25 * side, 0).astype(int)
            right, bottom = np.maximum(centre + 1.25 * side, 0).astype(int)
            part = image[top:bottom, left:right]
            around = self._search(part, 0, pixels=int(0.6 * side)) if part.size else []
            found += [Proposal(points + np.array([left, top]), confidence) for points, confidence in around]
        return min(
            _distinct(found), key=lambda face: np.hypot(*extent(face.landmarks)[0] - centre), default=None
        )

    def _confirmed(self, image: np.ndarray, proposals: Iterable[np.ndarray]) -> list[Proposal]:
        refined = (self._settled(image, landmarks) for landmarks in proposals)
        return [face for face in refined if face.confidence >= self._plausible]

    def _settled(self, image: np.ndarray, start: np.ndarray) -> Proposal:
        face = Proposal(*self.refine(image, start))
        if face.confidence >= self._plausible and abs(angle_of(similarity(start, face.landmarks))) > 20:
            return Proposal(*self.refine(image, face.landmarks))  # It came far, and may not have arrived.
        return face

    def _prepare(self, image: np.ndarray) -> np.ndarray:
        return image

    @abstractmethod
    def _propose(self, view: np.ndarray) -> list[np.ndarray]:
        """Rough landmarks of whatever may be an upright face."""

    @abstractmethod
    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        """Exact landmarks, and the confidence that they are those of a face."""


class CascadeFinder(Finder):
    """The built-in finder: a Haar cascade proposes, and the aligner confirms."""

    # Above even odds, as a search meets far more things than faces.
    _window, _plausible, _sure = 20, 1.6, 3.2

    def __init__(self, aligner: Aligner) -> None:
        self._aligner = aligner

    def _prepare(self, image: np.ndarray) -> np.ndarray:
        return grey(image)

    def _propose(self, view: np.ndarray) -> list[np.ndarray]:
        return haar_proposals(view)

    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        image = grey(image)
        landmarks, confidence = self._aligner.refine(image, landmarks)
        if _HOPELESS < confidence < self._sure:  # It may have started too far away to arrive.
            return self._aligner.refine(image, landmarks)
        return landmarks, confidence


class YuNetFinder(Finder):
    """The finder that comes with the downloaded networks. It also sees faces in profile."""

    _window, _plausible, _sure = 20, 0.8, 0.88

    def __init__(self, path: str | Path, aligner: Aligner | None = None) -> None:
        """The `aligner` gives a second opinion where YuNet is unsure, as it is of dogs and monkeys."""
        self._yunet, self._aligner = YuNet(path), aligner

    def _settled(self, image: np.ndarray, start: np.ndarray) -> Proposal:
        face = super()._settled(image, start)
        unsure = self._plausible <= face.confidence < self._sure
        return Proposal(face.landmarks, 0.0) if unsure and self._refuted(image, face.landmarks) else face

    def _refuted(self, image: np.ndarray, landmarks: np.ndarray) -> bool:
        face = cut_face(image, landmarks)
        if not self._aligner or abs(face.yaw) > _FRONTAL or max(face.box[2:]) < _USUAL_PIXELS:
            return False
        return self._aligner.refine(grey(face.portrait), LANDMARKS)[1] < 0

    def _propose(self, view: np.ndarray) -> list[np.ndarray]:
        return [landmarks for landmarks, _ in self._yunet.detect(view)]

    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        looks = []
        for _ in range(5):
            found, confidence = self._yunet.refine(image, landmarks)
            if not confidence:
                return found, confidence
            # YuNet reports only a third of a tilt, so turn further than it says.
            landmarks = turned(found, angle_of(similarity(landmarks, found)))
            looks.append((landmarks, confidence))
        points, confidences = zip(*looks[2:], strict=True)  # One look alone is off by a pixel or two.
        return np.mean(points, axis=0), float(np.mean(confidences))


def _load_cascade() -> cv2.CascadeClassifier:
    # From memory, because on Windows OpenCV cannot open a path with non-ASCII letters.
    text = (
        Path(cv2.__file__).with_name("data").joinpath("haarcascade_frontalface_alt2.xml").read_text("utf-8")
    )
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


_cascade = PerThread(_load_cascade)


def haar_proposals(view: np.ndarray) -> list[np.ndarray]:
    """Rough landmarks for each box that the Haar cascade finds in a grey image."""
    hits = _cascade().detectMultiScale(view, scaleFactor=1.2, minNeighbors=0)
    # Grouping drops a lone hit, so each is given twice: the aligner's check is the better judge.
    boxes, _ = cv2.groupRectangles([tuple(hit) for hit in hits] * 2, groupThreshold=1)
    return [typical_landmarks(np.array([x + 0.5 * w, y + 0.535 * h]), 0.91 * w) for x, y, w, h in boxes]


def _sections(image: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The image itself, or a long strip in parts that overlap by its breadth, each with its corner."""
    breadth, length = sorted(image.shape[:2])
    if breadth < _FEWEST_PIXELS and length > _MOST_ASPECT * _FEWEST_PIXELS:
        return  # No face fits in, and the parts would be thousands.
    size, along = min(_MOST_ASPECT * breadth, _LONGEST), int(image.shape[0] > image.shape[1])
    for start in range(0, max(length - breadth, 1), size - breadth):
        part = image[start : start + size] if along else image[:, start : start + size]
        yield np.roll([start, 0], along), part


def _cut(image: np.ndarray, landmarks: np.ndarray) -> Face:
    """From as much of the image around the face as can be warped."""
    centre = extent(landmarks)[0].astype(int)
    left, top = np.clip(
        centre - _LONGEST // 2, 0, np.maximum(np.array(image.shape[1::-1]) - _LONGEST, 0)
    ).tolist()
    face = cut_face(image[top : top + _LONGEST, left : left + _LONGEST], landmarks - (left, top))
    return replace(face, box=(face.box[0] + left, face.box[1] + top, *face.box[2:]))


def _overview(image: np.ndarray, zoom: float, angle: int) -> tuple[np.ndarray, np.ndarray]:
    """The whole image zoomed and turned, with a border for faces that its edge cuts, and the map to it."""
    size = np.array(image.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((0, 0), angle, zoom)
    span = np.abs(matrix[:, :2]) @ size
    span += 2 * min(0.15 * span.min(), 12) + 1
    matrix[:, 2] = (span - matrix[:, :2] @ size) / 2
    return warp(image, matrix, (int(span[0]), int(span[1]))), matrix


def _distinct(found: Iterable[Proposal]) -> list[Proposal]:
    """Of detections that cover one face, the most confident."""
    kept: list[tuple[Proposal, np.ndarray, float]] = []
    for face in sorted(found, key=lambda face: -face.confidence):
        centre, side = extent(face.landmarks)
        if all(np.hypot(*centre - other) > max(side, size) / 2 for _, other, size in kept):
            kept.append((face, centre, side))
    return [face for face, _, _ in kept]
