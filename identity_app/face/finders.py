"""Finding faces: one search strategy, with two ways to propose and to confirm a face."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from identity_app.face.alignment import Aligner
from identity_app.face.geometry import angle_of, similarity, transform, transform_back, turned
from identity_app.face.haar import haar_hits, haar_proposals
from identity_app.face.networks import YuNet
from identity_app.face.picture import Picture, Reducible, middle, side_of
from identity_app.face.portrait import (
    LANDMARKS,
    Box,
    Face,
    cut_face,
    extent,
    framed,
    grey,
    typical_landmarks,
)
from identity_app.face.skin import skin_patches

# Sides of the smallest face that a search looks for, as shares of the picture's side (the root of its area).
_PORTRAIT = 1 / 6
WEBCAM = 1 / 9
_GROUP = 1 / 48
_SMALL_PIXELS = 26  # The same in pixels: a smaller face leaves little to recognise ...
_FEWEST_PIXELS = 22  # ... and one that turns up with fewer than these leaves nothing.

_GUESS = 0.0  # the confidence of a proposal that no detector made

_TILTS = (-30, 30)
_TURNS = (90, 270, 180)


class Proposal(NamedTuple):
    landmarks: np.ndarray
    confidence: float

    @property
    def side(self) -> float:
        return extent(self.landmarks)[1]

    @property
    def angle(self) -> float:
        """The turn that would right it."""
        return angle_of(similarity(self.landmarks, LANDMARKS))


class Finder(ABC):
    """Searches once for upright faces, and further only on a cue, as most photos hold nothing more."""

    _window: int
    """The side of the smallest face that `_propose` sees well."""
    _border: int
    """What it needs around a view, in pixels."""
    _plausible: float
    """The confidence that a face needs."""
    _sure: float
    """The confidence that ends the search, and that a face needs in any but the first place looked."""

    def find(self, image: np.ndarray | Reducible, quick: bool = False) -> list[Face]:
        """The faces in an RGB image, largest first. `quick` looks only for upright faces near a webcam."""
        picture = Picture(image)
        return [self._cut(picture, face) for face in self._everywhere(picture, quick)]

    def locate(self, image: np.ndarray, quick: bool = False) -> list[np.ndarray]:
        """The landmarks of the faces that `find` gives."""
        return [face.landmarks for face in self._everywhere(Picture(image), quick)]

    def find_new(
        self, image: np.ndarray, parts: Iterable[Box], smallest: float, known: Sequence[Face]
    ) -> list[Face]:
        """The upright faces of `smallest` pixels or more in some parts of a frame, but for those `known`."""
        picture, taken = Picture(image), [extent(face.landmarks) for face in known]
        parts = (part for part in parts if min(part[2:]) >= _FEWEST_PIXELS)
        proposals = (each for part in parts for each in self._proposals(picture, part, smallest))
        new = [each for each in proposals if _apart(extent(each.landmarks), taken)]
        found = _distinct(self._confirmed(picture, new))
        return [self._cut(picture, face) for face in found if _apart(extent(face.landmarks), taken)]

    def follow(self, image: np.ndarray, expected: Sequence[np.ndarray]) -> list[Face | None]:
        """For the landmarks of each face that a frame is `expected` to show, the face near them, if any."""
        picture = Picture(image)
        nearest = [self._near(picture, landmarks) for landmarks in expected]
        # A face that two have found belongs to the one who expected it there.
        claims = {
            place: Proposal(face.landmarks, -_distance(face.landmarks, expected[place]))
            for place, face in enumerate(nearest)
            if face
        }
        kept = {id(claim) for claim in _distinct(claims.values())}
        return [
            self._cut(picture, face) if face and id(claims[place]) in kept else None
            for place, face in enumerate(nearest)
        ]

    def _everywhere(self, picture: Picture, quick: bool) -> list[Proposal]:
        if min(picture.box[2:]) < _FEWEST_PIXELS:
            return []
        found: list[Proposal] = []
        for part in picture.sections():
            found += self._search(picture, part, WEBCAM) if quick else self._search_fully(picture, part)
        return sorted(_distinct(found), key=lambda face: -face.side)

    def _search_fully(self, picture: Picture, part: Box) -> list[Proposal]:
        proposals = self._proposals(picture, part, _smallest(part, _GROUP))
        found = _distinct(self._confirmed(picture, proposals))
        found = _distinct(found + self._second_thoughts(picture, part, proposals, found))
        sure = [face for face in found if face.confidence >= self._sure]
        # Where a face lies on its side or its head, so does the photo.
        turn = 90 * round(sure[0].angle / 90) if sure else 0
        if turn:
            found = _distinct(found + self._search(picture, part, _GROUP, turn))
        # Where faces are nearly too small for the search, a crowd goes on into the distance.
        limit = _smallest(part, _GROUP)
        if limit > 1.4 * _SMALL_PIXELS and sum(face.side < 1.4 * limit for face in found) > 1:
            found += self._only_sure(self._search(picture, part, _GROUP / 2, turn, found))
        return found

    def _search(
        self, picture: Picture, part: Box, share: float, angle: float = 0, known: Iterable[Proposal] = ()
    ) -> list[Proposal]:
        taken = [extent(face.landmarks) for face in known]
        proposals = self._proposals(picture, part, _smallest(part, share), angle)
        return self._confirmed(picture, [each for each in proposals if _apart(extent(each.landmarks), taken)])

    def _glance(self, picture: Picture, part: Box, share: float, angles: Iterable[int]) -> list[Proposal]:
        """The sure faces at the first of these `angles` that shows any."""
        searches = (self._only_sure(self._search(picture, part, share, angle)) for angle in angles)
        return next(filter(None, searches), [])

    def _near(self, picture: Picture, landmarks: np.ndarray) -> Proposal | None:
        centre, side = extent(landmarks)
        part = picture.around(centre, 1.5 * side)
        if min(part[2:]) < _FEWEST_PIXELS:
            return None
        # An average face, as in a search: a wrong shape would be handed on from frame to frame.
        expected = Proposal(transform(LANDMARKS, similarity(LANDMARKS, landmarks)), _GUESS)
        found = self._confirmed(picture, [expected])
        if not self._only_sure(found):
            found += self._confirmed(picture, self._proposals(picture, part, 0.7 * side, expected.angle))
        return min(_distinct(found), key=lambda face: _distance(face.landmarks, landmarks), default=None)

    def _proposals(self, picture: Picture, part: Box, smallest: float, angle: float = 0) -> list[Proposal]:
        view, matrix = picture.overview(part, self._window / smallest, angle, self._border)
        found = (Proposal(transform_back(points, matrix), prior) for points, prior in self._propose(view))
        return [each for each in found if each.side >= 0.8 * _FEWEST_PIXELS]  # It is rough as yet.

    def _confirmed(self, picture: Picture, proposals: Iterable[Proposal]) -> list[Proposal]:
        # The smallest needs the sharpest decoding, which then serves the rest.
        judged = (
            (each, self._judged(picture, each)) for each in sorted(proposals, key=lambda each: each.side)
        )
        return [
            face
            for rough, face in judged
            # In profile, either may make a face far too small.
            if face.confidence >= self._plausible and max(rough.side, face.side) >= _FEWEST_PIXELS
        ]

    def _only_sure(self, found: Iterable[Proposal]) -> list[Proposal]:
        return [face for face in found if face.confidence >= self._sure]

    def _refined(self, picture: Picture, rough: Proposal) -> Proposal:
        image, back = picture.head(rough.landmarks)
        landmarks, confidence = self.refine(image, transform_back(rough.landmarks, back))
        return Proposal(transform(landmarks, back), confidence)

    def _cut(self, picture: Picture, found: Proposal) -> Face:
        centre, side = extent(found.landmarks)
        image, back = picture.head(found.landmarks)
        return replace(
            cut_face(image, transform_back(found.landmarks, back)),
            box=picture.around(centre, side / 2),
            landmarks=found.landmarks,
            certainty=(found.confidence - self._plausible) / (self._sure - self._plausible),
        )

    @abstractmethod
    def _propose(self, view: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Rough landmarks of whatever may be an upright face, each with a confidence."""

    @abstractmethod
    def _judged(self, picture: Picture, proposal: Proposal) -> Proposal:
        """With exact landmarks, and the confidence of the proposal and of a close look together."""

    @abstractmethod
    def _second_thoughts(
        self, picture: Picture, part: Box, proposals: list[Proposal], found: list[Proposal]
    ) -> list[Proposal]:
        """What the upright search missed or took the wrong way up, as far as cheap cues tell."""

    @abstractmethod
    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        """Exact landmarks, and the confidence that they are those of a face."""


class CascadeFinder(Finder):
    """The built-in finder: a Haar cascade proposes, and the aligner confirms. Confidences are log odds."""

    # Above even odds, as a search meets far more things than faces.
    _plausible, _sure = 1.0, 3.2
    _window, _border = 21, 12
    _HOPELESS = -2.0  # below which a second try finds no face either
    _BEYOND_HELP = -4.0  # ... and no number of the cascade's hits makes up for it
    _EVEN_HITS, _SAY = 3.5, 2  # So many hits on a close-up leave the odds as they are; their weight.
    _PATCHES = 6  # of skin that get a closer look, at about 2 ms each
    _SKIN_VIEW = 480  # pixels: it shows as a patch a face that is half the size of the smallest searched for

    def __init__(self, aligner: Aligner) -> None:
        self._aligner = aligner

    def _propose(self, view: np.ndarray) -> list[tuple[np.ndarray, float]]:
        return [(landmarks, _GUESS) for landmarks in haar_proposals(grey(view))]

    def _judged(self, picture: Picture, proposal: Proposal) -> Proposal:
        face = self._refined(picture, proposal)
        swing = angle_of(similarity(proposal.landmarks, face.landmarks))
        if face.confidence >= self._plausible and abs(swing) > 20:  # It came far, and may not have arrived.
            face = self._refined(picture, face)
        if not self._BEYOND_HELP < face.confidence < self._sure:
            return face
        # The aligner doubts small and soft faces. The cascade fires all around a face that is set upright.
        close_up = grey(picture.view(similarity(face.landmarks, framed(72, face=48)), (72, 72)))
        hits = haar_hits(close_up, smallest=42)
        odds = self._SAY * math.log((1 + hits) / (1 + self._EVEN_HITS))
        return Proposal(face.landmarks, face.confidence + odds)

    def _second_thoughts(
        self, picture: Picture, part: Box, proposals: list[Proposal], found: list[Proposal]
    ) -> list[Proposal]:
        if self._only_sure(found):  # In a group, heads lean towards each other.
            tilts = _TILTS if len(found) > 1 else ()
            return self._only_sure(
                face for by in tilts for face in self._search(picture, part, WEBCAM, by, found)
            )
        return (
            self._glance(picture, part, _PORTRAIT, _TURNS + _TILTS)
            or self._on_skin(picture, part)
            or ([] if found else self._in_the_middle(picture, part))
        )

    def _on_skin(self, picture: Picture, part: Box) -> list[Proposal]:
        """Faces that are too small for a glance and turned, or too small for the search."""
        zoom = min(self._SKIN_VIEW / side_of(part), 0.5)
        view, matrix = picture.overview(part, zoom, 0, 0)
        found = []
        for centre, side in skin_patches(view)[: self._PATCHES] if view.ndim == 3 else ():
            patch = picture.around(transform_back(centre, matrix), 1.1 * side / zoom)
            if min(patch[2:]) >= 1.5 * _SMALL_PIXELS:
                found += self._glance(picture, patch, 1 / 3, (0, *_TURNS))
        return found

    def _in_the_middle(self, picture: Picture, part: Box) -> list[Proposal]:
        """The last resort, for a face that nothing proposed: most photos of one person are framed alike."""
        sides = [side for side in min(part[2:]) * np.array([0.4, 0.6, 0.9]) if side >= _FEWEST_PIXELS]
        guesses = (Proposal(typical_landmarks(middle(part), side), _GUESS) for side in sides)
        return self._only_sure(self._confirmed(picture, guesses))

    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        image = grey(image)
        landmarks, confidence = self._aligner.refine(image, landmarks)
        if self._HOPELESS < confidence < self._sure:  # It may have started too far away to arrive.
            return self._aligner.refine(image, landmarks)
        return landmarks, confidence


class YuNetFinder(Finder):
    """The finder that comes with the downloaded networks. It also sees faces in profile."""

    _plausible, _sure = 0.62, 0.88
    _window, _border = 18, 0
    _WORTH_A_LOOK = 0.4  # A weaker proposal is no upright face, though it may be a turned one.
    _UPRIGHT = 0.92  # No turned face gets this.
    _DOUBTS = 3  # unsure faces that are tried in every turn, at 2 ms each
    _CLEARLY = 0.08  # more confident, for a turn of a face that also passes upright
    _LARGEST = 300  # pixels: it was trained on no larger face
    _SETTLED_DEGREES = 5, 2, 2, 2, 2  # of tilt, for each look to be the last. Mostly the first is.
    _NOISE_DEGREES = 2.5
    _FRONTAL, _DISTINCT_PIXELS = 0.3, 48  # The aligner knows faces up to this yaw, and from this size.

    def __init__(self, path: str | Path, aligner: Aligner | None = None) -> None:
        """The `aligner` gives a second opinion where YuNet is unsure, as it is of dogs and monkeys."""
        self._yunet, self._aligner = YuNet(path), aligner

    def _propose(self, view: np.ndarray) -> list[tuple[np.ndarray, float]]:
        found = self._yunet.detect(view)
        if min(view.shape[:2]) > 1.5 * self._LARGEST:
            smaller = cv2.resize(view, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            again = ((4 * points + 1.5, confidence) for points, confidence in self._yunet.detect(smaller))
            return list(_distinct(Proposal(*each) for each in (*found, *again)))
        return found

    def _judged(self, picture: Picture, proposal: Proposal) -> Proposal:
        if _GUESS < proposal.confidence < self._WORTH_A_LOOK:
            return proposal
        landmarks, confidence = self._refined(picture, proposal)
        if confidence < self._sure:  # Either look alone is often wrong about a blur.
            confidence = min((confidence + (proposal.confidence or confidence)) / 2, self._sure - 0.01)
        face = Proposal(landmarks, confidence)
        unsure = self._plausible <= confidence < self._sure
        return Proposal(landmarks, 0.0) if unsure and self._refuted(picture, face) else face

    def _refuted(self, picture: Picture, found: Proposal) -> bool:
        if not self._aligner or found.side < self._DISTINCT_PIXELS:
            return False
        face = self._cut(picture, found)
        return abs(face.yaw) <= self._FRONTAL and self._aligner.refine(grey(face.portrait), LANDMARKS)[1] < 0

    def _second_thoughts(
        self, picture: Picture, part: Box, proposals: list[Proposal], found: list[Proposal]
    ) -> list[Proposal]:
        """YuNet takes most turned faces for upright ones, with less confidence."""
        upright = [extent(face.landmarks) for face in found if face.confidence >= self._UPRIGHT]
        large = _smallest(part, WEBCAM if upright else _GROUP)
        doubts = [
            each for each in proposals if each.side >= large and _apart(extent(each.landmarks), upright)
        ]
        doubts.sort(key=lambda each: -each.confidence * each.side)
        righted = []
        for doubt in doubts[: self._DOUBTS]:
            place = [extent(doubt.landmarks)]
            as_it_is = next(
                (face.confidence for face in found if not _apart(extent(face.landmarks), place)), 0
            )
            face = self._best_turn(picture, doubt)
            if (
                face.confidence >= max(self._sure, as_it_is)
                or 0 < as_it_is <= face.confidence - self._CLEARLY
            ):
                righted.append(face)
            elif as_it_is >= self._sure:  # The photo is the right way up.
                break
        # A large face on its head always raises a doubt, but one on its side may not.
        turns = _TURNS if doubts else _TURNS[:2]
        return righted if righted or found else self._glance(picture, part, _PORTRAIT, turns)

    def _best_turn(self, picture: Picture, doubt: Proposal) -> Proposal:
        centre, side = extent(doubt.landmarks)
        start = typical_landmarks(centre, 1.15 * side)  # Landmarks on a turned face lie too close together.
        image, back = picture.head(start, _SMALL_PIXELS)
        turns = (turned(transform_back(start, back), angle) for angle in (*_TURNS, -45, 45))
        glimpses = (self._yunet.glimpse(image, each) for each in turns)
        promising = (points for points, confidence in glimpses if confidence >= self._plausible)
        judged = (self._judged(picture, Proposal(transform(points, back), _GUESS)) for points in promising)
        # A tilted start may only lead back to the upright face.
        others = (face for face in judged if abs(face.angle - doubt.angle) > 20)
        return max(others, key=lambda face: face.confidence, default=Proposal(start, 0.0))

    def refine(self, image: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, float]:
        best = landmarks, 0.0
        for settled in self._SETTLED_DEGREES:
            found, confidence = self._yunet.look(image, landmarks)
            if confidence <= best[1] - 0.02:  # The last turn made it worse, by more than chance.
                break
            tilt = angle_of(similarity(landmarks, found))
            # YuNet reports only a third of a tilt, so turn further. But not for what may be its noise.
            landmarks = turned(found, tilt) if abs(tilt) > self._NOISE_DEGREES else found
            best = landmarks, max(confidence, best[1])
            if abs(tilt) < settled:
                break
        return best


def _smallest(part: Box, share: float) -> float:
    return max(share * side_of(part), _SMALL_PIXELS)


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.hypot(*(one - other).mean(axis=0)))


def _apart(place: tuple[np.ndarray, float], others: Iterable[tuple[np.ndarray, float]]) -> bool:
    """Whether a face with this `extent` is none of the others."""
    centre, side = place
    return all(math.dist(centre, other) > max(side, size) / 2 for other, size in others)


def _distinct(found: Iterable[Proposal]) -> list[Proposal]:
    """Of proposals that cover one face, the most confident."""
    kept: list[Proposal] = []
    places: list[tuple[np.ndarray, float]] = []
    for face in sorted(found, key=lambda face: -face.confidence):
        if _apart(place := extent(face.landmarks), places):
            kept.append(face)
            places.append(place)
    return kept
