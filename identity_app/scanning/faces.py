"""The faces in a photo or a video."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from identity_app.face.portrait import Face
from identity_app.face.quality import advice
from identity_app.media.files import AnyPath
from identity_app.models.installed import finder_for
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import recordings
from identity_app.progress import Progress
from identity_app.scanning.appearance import Detection, Span, joined
from identity_app.scanning.grouping import group

When = TypeVar("When")

FRAME_SECONDS = 0.5
MOST_FRAMES = 120
PORTRAITS_PER_FACE = 8  # More from one sitting add next to nothing.
WITHIN_A_FILE = 5  # a lenient strictness: one file holds few people, and each of them many times


def detection_of(faces: Sequence[Face], spans: tuple[Span, ...] = ()) -> Detection:
    """One person's face, in one or more frames."""
    portraits = tuple(face.portrait for face in faces)
    fewest = min((advice(face) for face in faces), key=len)
    return Detection("face", portraits, faces[0].box, spans, tuple(fewest))


def faces_in_photo(pages: Iterable[np.ndarray], recogniser: Recogniser) -> list[Detection]:
    """Someone who is on several pages, or in several frames of an animation, is found once."""
    finder = finder_for(recogniser.front_end)
    seen = [(page, face) for page, image in enumerate(pages) for face in finder.find(image)]
    people = _by_person(seen, recogniser) if seen and seen[0][0] != seen[-1][0] else [[each] for each in seen]
    return [replace(detection_of(_some_of(each)), page=each[0][0]) for each in people]


def frame_step(seconds: float) -> float:
    """The time between the frames that are searched in a video of this length."""
    return max(FRAME_SECONDS, seconds / MOST_FRAMES)


def faces_in_video(
    path: AnyPath, seconds: float, recogniser: Recogniser, progress: Progress
) -> list[Detection]:
    finder, every = finder_for(recogniser.front_end), frame_step(seconds)
    seen: list[tuple[float, Face]] = []
    for time, frame in recordings().video_frames(path, every):
        # The full search is many times slower, so it gets only the start of a video.
        faces = finder.find(frame, quick=True) or (finder.find(frame) if time < 4 * every else [])
        seen += [(time, face) for face in faces]
        progress("Watching", int(time), int(seconds))
    if not seen:
        return []
    sightings = _by_person(seen, recogniser)
    most = max(map(len, sightings))
    found = [
        detection_of(
            _some_of(each),
            joined(((time, time + every) for time, _ in each), every),
        )
        for each in sightings
        if len(each) > 1 or most < 4  # A face seen once in a long video is a blur or a false find.
    ]
    return sorted(found, key=lambda face: -face.side)


def _by_person(seen: Sequence[tuple[When, Face]], recogniser: Recogniser) -> list[list[tuple[When, Face]]]:
    embeddings = recogniser.embed([face.portrait for _, face in seen])
    person = group(recogniser, embeddings, recogniser.threshold(WITHIN_A_FILE))
    return [[seen[row] for row in np.flatnonzero(person == each).tolist()] for each in np.unique(person)]


def _some_of(seen: Sequence[tuple[When, Face]]) -> list[Face]:
    return [face for _, face in seen[:: -(-len(seen) // PORTRAITS_PER_FACE)]]
