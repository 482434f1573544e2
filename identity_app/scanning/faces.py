"""The faces in a photo or a video."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from identity_app.face.finders import Finder
from identity_app.face.picture import Reducible
from identity_app.face.portrait import Box, Face
from identity_app.face.quality import advice
from identity_app.media.files import AnyPath
from identity_app.models.installed import finder_for
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import recordings
from identity_app.progress import Progress
from identity_app.scanning.appearance import Appearance, Detection, joined
from identity_app.scanning.presence import Cast, Presence, Shot
from identity_app.scanning.takes import Takes, merit
from identity_app.scanning.tracking import Tracker, covered

LOOK_SECONDS = 0.2  # A walking face moves about its own width in this time.
_SMALLEST = 1 / 30  # of a frame's side: 32 pixels in 720p
_REMEMBERED = 4  # frames, which reach back to the last search
_AHEAD = 10  # frames that tracking may be ahead of embedding, which comes in bursts
_GAP_SECONDS = 1.0  # Who is back sooner has only looked away.
# A face that is seen for less time is a blur or a false find: if the finder was sure of it, and if not.
_BRIEF_SECONDS, _DOUBTFUL_SECONDS = 0.3, 1.0

_Moment = tuple[float, dict[int, list[tuple[Face, float, float]]]]
"""A frame's end, and each track's new looks with their starts and ends. A track that is lost has none."""


class _Frame(NamedTuple):
    start: float
    end: float
    image: np.ndarray
    boxes: list[Box]  # of the faces that are known in it


def detection_of(faces: Sequence[Face]) -> Detection:
    """One person's face, in one or more looks."""
    fewest = min((advice(face) for face in faces), key=len)
    return Detection("face", tuple(face.portrait for face in faces), faces[0].box, advice=tuple(fewest))


def faces_in_photo(pages: Iterable[np.ndarray | Reducible], recogniser: Recogniser) -> list[Detection]:
    """Someone who is on several pages, or in several frames of an animation, is found once."""
    finder = finder_for(recogniser.front_end)
    seen = [(page, face) for page, image in enumerate(pages) for face in finder.find(image)]
    if not seen or seen[0][0] == seen[-1][0]:
        return [replace(detection_of([face]), page=page) for page, face in seen]
    shots = (Shot(merit(face), face, recogniser.embed([face.portrait])) for _, face in seen)
    presences = (
        Presence([shot], ((page, page + 1),), [(page, face.box)], face.certainty)
        for (page, face), shot in zip(seen, shots, strict=True)
    )
    people = Cast(recogniser, presences).people()
    found = [replace(_appearance(each, recogniser), page=int(each.spans[0][0])) for each in people]
    return sorted(found, key=lambda face: (face.page, -face.side))


def faces_in_video(
    path: AnyPath, seconds: float, recogniser: Recogniser, progress: Progress
) -> list[Detection]:
    """Each person once, largest first, with all their spans."""
    cast, length = Cast(recogniser), 0.0
    following: dict[int, Takes] = {}
    # Tracking and embedding take about as long, so each gets a core.
    with closing(_ahead(_tracked(_frames(path, seconds), finder_for(recogniser.front_end)))) as moments:
        for length, tracks in moments:
            for number in sorted(following.keys() - tracks.keys()):
                following.pop(number).finish()
            for number, looks in tracks.items():
                for look in looks:
                    following.setdefault(number, Takes(recogniser, cast)).add(*look)
            progress("Watching", int(length), int(seconds))
    for takes in following.values():
        takes.finish()
    found = [_in_time(each, recogniser) for each in cast.people() if _lasts(each, length)]
    return sorted(found, key=lambda face: -face.side)


def _tracked(frames: Iterable[_Frame], finder: Finder) -> Iterator[_Moment]:
    tracker, known = Tracker(finder, _SMALLEST, thorough=True), set[int]()
    recent: deque[_Frame] = deque(maxlen=_REMEMBERED)
    for frame in frames:
        looks: dict[int, list[tuple[Face, float, float]]] = {}
        for track in tracker.update(frame.image, frame.start):
            seen = [] if track.number in known else list(_traced_back(finder, track.face, recent))[::-1]
            if track.seen_at == frame.start:
                seen.append((frame, track.face))
                frame.boxes.append(track.face.box)
            looks[track.number] = [(face, each.start, each.end) for each, face in seen]
        recent.append(frame)
        known = set(looks)
        yield frame.end, looks


def _ahead(moments: Iterator[_Moment]) -> Generator[_Moment, None, None]:
    """The same, made on another thread."""
    pool = ThreadPoolExecutor(1)
    pending = deque(pool.submit(next, moments, None) for _ in range(_AHEAD))
    try:
        while moment := pending.popleft().result():
            pending.append(pool.submit(next, moments, None))
            yield moment
    finally:
        pool.shutdown(cancel_futures=True)


def _frames(path: AnyPath, seconds: float) -> Iterator[_Frame]:
    """Each stands for the time until the next."""
    last = None
    for time, image in recordings().video_frames(path, LOOK_SECONDS):
        if last:
            yield last._replace(end=time)
        # A file's length may be that of its sound, which can go on long after the picture.
        last = _Frame(
            time, min(seconds, time + _GAP_SECONDS) if seconds > time else time + LOOK_SECONDS, image, []
        )
    if last:
        yield last


def _traced_back(finder: Finder, face: Face, recent: Sequence[_Frame]) -> Iterator[tuple[_Frame, Face]]:
    """A new face in the frames before the search that found it, the latest first."""
    for frame in reversed(recent):
        [earlier] = finder.follow(frame.image, [face.landmarks])
        if not earlier or covered(earlier.box, frame.boxes):
            return
        frame.boxes.append(earlier.box)
        yield frame, (face := earlier)


def _lasts(person: Presence, length: float) -> bool:
    needed = _BRIEF_SECONDS if person.certainty >= 1 else _DOUBTFUL_SECONDS
    return sum(end - start for start, end in person.spans) >= min(needed, length / 4)


def _appearance(person: Presence, recogniser: Recogniser) -> Appearance:
    """Its box is the first that it was seen in."""
    found = replace(detection_of([shot.face for shot in person.shots]), box=min(person.track)[1])
    return Appearance(**vars(found), embeddings=person.embeddings, model=recogniser.fingerprint)


def _in_time(person: Presence, recogniser: Recogniser) -> Appearance:
    spans = joined(person.spans, _GAP_SECONDS)
    return replace(_appearance(person, recogniser), spans=spans, track=tuple(sorted(person.track)))
