"""The frames of a video, as a player shows them."""

from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer

from identity_app.media.container import decoded, end_of, film_of, opened, packets
from identity_app.media.files import AnyPath
from identity_app.media.photos import MAX_PIXELS

_USUAL_RATE = 25  # Frames a second, where a file has no stamps and does not say.
_SPARE_FRAMES = 4  # Of so many, encoders make at least one that others are decoded from.
_ROUNDING_SECONDS = 0.001  # Matroska's stamps are no finer.
_WIDEST_PIXEL = 4  # No camera's are more than twice as wide as high: a tag beyond this is damage.
# FFmpeg's numbers for colour spaces. Its scaler takes BT.709, unspecified, FCC, BT.601, 240M and BT.2020.
_SCALABLE, _UNSPECIFIED = {1, 2, 4, 5, 6, 7, 9}, 2


@dataclass(frozen=True, eq=False)
class Frame:
    """A decoded frame. Making its image costs more than decoding did, so that waits until it is asked for."""

    time: float  # in seconds from the file's start
    _frame: av.VideoFrame
    _pixel_width: float

    def image(self) -> np.ndarray:
        """Upright RGB, with square pixels."""
        image = _rgb(self._frame, max(round(self._frame.width * self._pixel_width), 1))
        return np.ascontiguousarray(_displayed(image, self._frame))


def video_frames(path: AnyPath, every: float) -> Iterator[tuple[float, np.ndarray]]:
    """Upright RGB frames about `every` seconds apart, each with its time."""
    return ((frame.time, frame.image()) for frame in frames(path, every))


def frames(path: AnyPath, every: float = 0) -> Iterator[Frame]:
    """Frames about `every` seconds apart, for a caller that looks at only some of them."""
    # Key frames need no others decoded, which makes a long video quick, if they are close enough.
    keys_suffice = every > 1 and 0 < _longest_without_key(path) <= 2 * every
    with opened(path) as container:
        film = film_of(container)
        if film is None:
            return
        film.thread_type = "AUTO"
        film.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        pixel_width = float(film.sample_aspect_ratio or 1)
        if not 1 / _WIDEST_PIXEL <= pixel_width <= _WIDEST_PIXEL:
            pixel_width = 1
        step = 1 / float(film.guessed_rate or _USUAL_RATE)
        if keys_suffice:
            film.codec_context.skip_frame = "NONKEY"
        elif container.duration and every * float(film.average_rate or 0) >= _SPARE_FRAMES:
            film.codec_context.skip_frame = "NONREF"  # Not without stamps: then frames must be counted.
        time, due = -step, 0.0
        for frame in decoded(container, film):
            time = max(time + step if frame.time is None else frame.time, 0.0)
            if time >= due - _ROUNDING_SECONDS:
                due = time + every
                yield Frame(time, frame, pixel_width)


def _longest_without_key(path: AnyPath) -> float:
    """In seconds; 0 if the file has no stamps. It decodes nothing."""
    longest = key = 0.0
    with opened(path) as container:
        film = film_of(container)
        for packet in packets(container):
            if film and packet.stream_index == film.index:
                end = end_of(packet)
                longest, key = max(longest, end - key), end if packet.is_keyframe else key
    return longest


def _rgb(frame: av.VideoFrame, width: int) -> np.ndarray:
    if frame.colorspace not in _SCALABLE and not frame.format.is_rgb:
        # The others, such as YCgCo, are mostly set by mistake. Where one is true, only the hues shift.
        frame.colorspace = _UNSPECIFIED
    return frame.to_ndarray(format="rgb24", width=width)


def _displayed(image: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Turned and mirrored as its display matrix says, which maps (x, y) to (ax + cy, bx + dy)."""
    # Not `frame.side_data`: the frame would keep it and be kept by it, until the garbage collector came.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return image
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        image, a, d = image.swapaxes(0, 1), c, b
    return image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
