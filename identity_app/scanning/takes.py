"""One track of a video, cut into takes of which only the best look is embedded.

A track follows a place, not a person: after a cut or a fade, someone else may be there.
"""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from identity_app.face.portrait import INNER, Box, Face, grey
from identity_app.models.recogniser import Recogniser
from identity_app.scanning.presence import WITHIN_A_FILE, Cast, Presence, Shot

# A take grows with its visit, so that a short visit gets several looks and a long one stays cheap.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.55, 5.0
# Distances between two looks. Two people before one camera are over 0.05 apart, and 9 in 10 over 0.1
# (CREMA-D). One face moves by 0.001 to 0.04 from look to look, with the finder and the picture.
_LEAST_JUMP, _CHANGE = 0.04, 0.1
_JUMP = 3  # times a track's usual step, between those two
_SAME_PLACE = 5  # a lenient strictness, for a face that has changed only by degrees
_STILL_PIXELS = 2


@dataclass(eq=False)
class _Take:
    start: float
    gist: np.ndarray  # of its first look
    sudden: bool  # whether it began with a jump
    end: float = 0
    best: tuple[float, Face] | None = None
    certainty: float = 0
    track: list[tuple[float, Box]] = field(default_factory=list)


class Takes:
    """Hands each visit on to the `cast`, once it has ended."""

    def __init__(self, recogniser: Recogniser, cast: Cast) -> None:
        self._recogniser, self._cast = recogniser, cast
        self._take: _Take | None = None
        self._visit: Presence | None = None
        self._last: tuple[Face, np.ndarray] | None = None
        self._succeeded = False  # whether this visit came after another on the track
        self._usual_step = _LEAST_JUMP / 2

    def add(self, face: Face, start: float, end: float) -> None:
        """The face is seen from `start` until the next frame that is looked at."""
        if not self._last or face is not self._last[0]:  # The tracker keeps a face that has not changed.
            self._look(face, start)
        assert self._take
        self._take.end, track = end, self._take.track
        if len(track) > 1 and all(math.dist(box, face.box) <= _STILL_PIXELS for _, box in track[-2:]):
            track.pop()  # Of a still stretch, the two ends are enough.
        track.append((start, face.box))

    def finish(self) -> None:
        self._close()
        if self._visit:
            self._cast.add(self._visit)

    def _look(self, face: Face, time: float) -> None:
        gist, take = _gist(face), self._take
        step = _distance(gist, self._last[1]) if self._last else 0
        sudden = step > min(max(_JUMP * self._usual_step, _LEAST_JUMP), _CHANGE)
        self._last, self._usual_step = (face, gist), 0.8 * self._usual_step + 0.2 * min(step, _CHANGE)
        if not take or sudden or _distance(gist, take.gist) > _CHANGE or self._is_over(take, time):
            self._close()
            take = self._take = _Take(time, gist, sudden)
        take.certainty = max(take.certainty, face.certainty)
        worth = merit(face)
        if not take.best or worth > take.best[0]:
            take.best = worth, face

    def _is_over(self, take: _Take, time: float) -> bool:
        so_far = take.start - self._visit.spans[0][0] if self._visit else 0
        return time - take.start >= min(max(so_far, _SHORTEST_SECONDS), _LONGEST_SECONDS)

    def _close(self) -> None:
        take, recogniser = self._take, self._recogniser
        if not take or not take.best:
            return
        shot = Shot(*take.best, recogniser.embed([take.best[1].portrait]))
        presence = Presence([shot], ((take.start, take.end),), take.track, take.certainty)
        if self._visit:
            known, new = map(recogniser.templates, (self._visit.embeddings, shot.embedding))
            llr = np.median(recogniser.llr(known, new))  # Pooled, the looks of a fade would lead it along.
            if llr >= recogniser.threshold(WITHIN_A_FILE if take.sudden else _SAME_PLACE):
                self._visit.absorb(presence)
                return
            if self._succeeded:  # Between two others it may be their blend, or a head that turns away.
                self._visit.certainty = 0
            self._cast.add(self._visit)
            self._succeeded = True
        self._visit = presence


def merit(face: Face) -> float:
    """Higher for a sharper and more frontal look, and for one that is surely of a face."""
    inner = grey(face.portrait[INNER]).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(inner, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2))
    sharpness = math.log((cv2.norm(fine, middle) + 1) / (cv2.norm(middle, coarse) + 1))
    return sharpness - abs(face.yaw) + min(face.certainty, 1) / 2


def _gist(face: Face) -> np.ndarray:
    """The head in colour, so small and soft that noise and speech hardly show."""
    small = cv2.resize(face.portrait[28:172, 24:168], (24, 24), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 1)


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    """One minus the correlation of two gists, at the best of a few shifts: landmarks jitter."""
    return 1 - float(cv2.matchTemplate(one, other[2:-2, 2:-2], cv2.TM_CCOEFF_NORMED).max())
