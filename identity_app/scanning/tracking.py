"""Following faces from frame to frame, in Live and in videos. What does not change costs next to nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from identity_app.face.finders import WEBCAM, Finder
from identity_app.face.picture import Picture, middle, side_of
from identity_app.face.portrait import Box, Face
from identity_app.scanning.changes import Thumbnail

PATIENCE_SECONDS = 0.45  # for a face that is lost
SEARCH_SECONDS = 0.25  # A search for new faces costs several times as much as following one ...
_PLACES_A_SECOND = 1400  # ... and the next one waits longer, the more of the smallest faces would fit in it.
_FEWEST_PIXELS = 32  # A smaller face in a video is too soft to be named.
_THOROUGH_SECONDS = 10  # between searches of a new scene as if it were a photo


@dataclass(eq=False)
class Track:
    number: int
    face: Face
    seen_at: float
    thumbnail: Thumbnail = field(repr=False)  # of the frame that `face` was cut from
    sightings: int = 1
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # in pixels a second

    def expected(self, time: float) -> np.ndarray:
        """Its landmarks, if it keeps moving as it did."""
        return self.face.landmarks + self.velocity * min(time - self.seen_at, PATIENCE_SECONDS)

    def see(self, face: Face, time: float) -> None:
        if time > self.seen_at:
            self.velocity = (face.landmarks - self.face.landmarks).mean(axis=0) / (time - self.seen_at)
        self.face, self.seen_at, self.sightings = face, time, self.sightings + 1


class Tracker:
    """`smallest` is the side of the smallest face, as a share of the frame's side (the root of its area).

    A `thorough` one also finds, now and then, the faces that only the search of a photo does.
    """

    def __init__(self, finder: Finder, smallest: float = WEBCAM, thorough: bool = False) -> None:
        self._finder, self._smallest = finder, smallest
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._searched: Thumbnail | None = None
        self._unsearched: list[Box] = []  # where faces were lost, which may have stayed all the same
        self._search_at = -np.inf
        self._thorough_at = -np.inf if thorough else np.inf

    def update(self, image: np.ndarray, time: float) -> list[Track]:
        """The tracks, largest first. One that was lost a moment ago has an earlier `seen_at`."""
        thumbnail = Thumbnail(image)
        if self._searched and (self._searched.size != thumbnail.size).any():  # another clip, or camera
            self._tracks, self._unsearched, self._searched, self._search_at = [], [], None, time
        self._follow(image, thumbnail, time)
        present = [track for track in self._tracks if track.seen_at == time]
        missing = [track for track in self._tracks if track.seen_at != time]
        lost = [track for track in missing if 0 < time - track.seen_at <= PATIENCE_SECONDS]
        self._unsearched += [
            Picture(image).around(middle(track.face.box), 1.5 * max(track.face.box[2:]))
            for track in missing
            if track not in lost
        ]
        if time >= self._search_at:
            new = self._search(image, thumbnail, time, [track.face for track in present])
            present += [Track(next(self._numbers), face, time, thumbnail) for face in new]
        lost = [track for track in lost if not covered(track.face.box, (each.face.box for each in present))]
        self._tracks = sorted(present + lost, key=lambda track: -max(track.face.box[2:]))
        return self._tracks

    def _follow(self, image: np.ndarray, thumbnail: Thumbnail, time: float) -> None:
        moved = [track for track in self._tracks if thumbnail.changed_in(track.face.box, track.thumbnail)]
        still = [track for track in self._tracks if track not in moved]
        for track in still:
            track.see(track.face, time)
        faces = self._finder.follow(image, [track.expected(time) for track in moved])
        for track, face in zip(moved, faces, strict=True):
            if face and not covered(face.box, (each.face.box for each in still)):
                track.see(face, time)
                track.thumbnail = thumbnail

    def _search(self, image: np.ndarray, thumbnail: Thumbnail, time: float, known: list[Face]) -> list[Face]:
        whole = side_of(Picture(image).box)
        smallest = max(self._smallest * whole, _FEWEST_PIXELS)
        parts = thumbnail.changes(self._searched, margin=smallest)
        area = sum(side_of(part) ** 2 for part in parts)
        if area < whole**2:
            parts += self._unsearched
        if not parts:
            return []
        self._searched, self._unsearched = thumbnail, []
        self._search_at = time + SEARCH_SECONDS + area / smallest**2 / _PLACES_A_SECOND
        if time >= self._thorough_at and not known and area > whole**2 / 2:
            self._thorough_at = time + _THOROUGH_SECONDS
            return self._finder.find(image)
        return self._finder.find_new(image, parts, smallest, known)


def covered(box: Box, others: Iterable[Box]) -> bool:
    """Whether a face in this box would be one of the `others`."""
    return any(np.hypot(*middle(box) - middle(other)) < 0.5 * max(*box[2:], *other[2:]) for other in others)
