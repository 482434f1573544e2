"""Where a face is at any moment of a video, between the frames in which it was looked for."""

from bisect import bisect
from collections.abc import Sequence
from operator import itemgetter

from identity_app.scanning.appearance import Box, Detection, Span

ROUNDING = 0.01  # seconds by which a player's stamp of a frame may differ from ours


def box_at(face: Detection, time: float, spans: Sequence[Span] = ()) -> Box | None:
    """None outside `spans`, which are its own by default. A photo's face is always in its box."""
    if not (face.box and face.spans):
        return face.box
    if not any(start <= time + ROUNDING < end for start, end in spans or face.spans):
        return None
    if not face.track:  # Then only its first place is known.
        return face.box if abs(time - face.spans[0][0]) <= ROUNDING else None
    start, end = max(span for span in face.spans if span[0] <= time + ROUNDING)
    at = bisect(face.track, time, key=itemgetter(0))
    near = [point for point in face.track[max(at - 1, 0) : at + 1] if start <= point[0] <= end]
    if len(near) < 2:
        return near[0][1] if near else None
    (before, one), (after, other) = near
    share = (time - before) / (after - before)
    x, y, width, height = (round(a + share * (b - a)) for a, b in zip(one, other, strict=True))
    return x, y, width, height
