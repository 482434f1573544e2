"""A recording's or video's file: its tracks, and their packets on one clock."""

import io
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer

from identity_app.errors import UserError
from identity_app.media.files import AnyPath, open_file

MAX_HOURS = 12
TOO_LONG = f"The recording is longer than {MAX_HOURS} hours. Cut it into parts."
DAMAGED = "The recording is damaged or cut short. Copy or save it again."

# Only containers that hold their own data, and no protocol at all: a playlist opens nothing.
_FORMATS = (
    "wav,w64,aiff,au,caf,nistsphere,flac,mp3,aac,ac3,eac3,dts,ogg,amr,wv,ape,tta,dss,"
    "mov,matroska,avi,asf,flv,mpeg,mpegts,mxf,dv,rm,wtv,h264,hevc"
)
_SEALED: dict[str, Any] = {
    "container_options": {
        "format_whitelist": _FORMATS,
        "protocol_whitelist": "none",
        "merge_pmt_versions": "1",  # A joined clip may number its tracks anew.
    },
    "metadata_errors": "replace",  # Recorders write tags in any encoding.
}
_BROADCAST = ("mpeg", "mpegts")  # Their stamps start anywhere.
_MOST_ERRORS = 100  # After so many in a row, the rest of the file is lost.
_JITTER_SECONDS = 0.5  # A step this small, even backwards, is no jump.
_LEAP_SECONDS = 60  # In a broadcast, a longer step is another clip, not a gap.
_CLIPS_IN_REACH = 16  # More than a broadcast has programmes, each with its own stamps.


@dataclass(frozen=True)
class Tracks:
    sound: bool
    picture: bool
    seconds: float  # 0 if the file does not say


def tracks(path: AnyPath) -> Tracks:
    with opened(path) as container:
        film, seconds = film_of(container), (container.duration or 0) / av.time_base
        # A browser's or a screen recorder's file may not say, and joined clips give the length of one.
        if (film and not seconds) or _joinable(container):
            seconds = max((end_of(packet) for packet in packets(container)), default=0.0)
        found = Tracks(bool(sounds_of(container)), bool(film), seconds)
    if found.seconds > MAX_HOURS * 3600:
        raise UserError(TOO_LONG)
    if not (found.sound or found.picture):
        raise UserError("The file has no sound or picture that can be read. Save it again as WAV or MP4.")
    return found


@contextmanager
def opened(path: AnyPath) -> Iterator[InputContainer]:
    with open_file(path) as file:
        try:
            container = av.open(_Nameless(file), "r", **_SEALED)
        except (av.FFmpegError, OSError) as error:
            raise UserError(
                "This is not a photo, recording or video that can be read, or it is damaged. "
                "Save it again as JPEG, WAV or MP4."
            ) from error
        try:
            with container:
                yield container
        except (av.FFmpegError, ValueError, OSError) as error:
            raise UserError(DAMAGED) from error


def film_of(container: InputContainer) -> av.VideoStream | None:
    """The largest picture: others are previews or depth. Cover art is no film."""
    cover = av.stream.Disposition.attached_pic
    films = (each for each in container.streams.video if each.codec_context and not each.disposition & cover)
    if container.format.name in _BROADCAST:  # There a further one is a later clip's, or another programme.
        return next(films, None)
    return max(films, key=lambda each: each.width * each.height, default=None)


def sounds_of(container: InputContainer) -> list[av.AudioStream]:
    return [each for each in container.streams.audio if each.codec_context]


def packets(container: InputContainer) -> Iterator[av.Packet]:
    """Those of the film and of every sound track, stamped with their time from the file's start.

    Whoever wants one track still has all read, so that sound and picture get the same clock.
    """
    streams = [each for each in (film_of(container), *sounds_of(container)) if each]
    clock, errors = _Clock(container), 0
    while streams and errors < _MOST_ERRORS:
        try:
            for packet in container.demux(streams):
                if packet.size:
                    errors = 0
                    clock.stamp(packet)
                    yield packet
            return
        except av.FFmpegError:
            errors += 1
        except IndexError:  # PyAV's, at the very end of a file in which a track began late.
            return


def decoded(container: InputContainer, stream: av.AudioStream | av.VideoStream) -> Iterator[Any]:
    """The frames of one track. As in a player, a packet that cannot be decoded costs only itself."""
    for packet in packets(container):
        if packet.stream_index == stream.index:
            with suppress(av.FFmpegError):
                yield from packet.decode()
    last = av.Packet()  # An empty one brings out the frames that the decoder holds back.
    last.stream, last.time_base = stream, stream.time_base or Fraction(1)
    with suppress(av.FFmpegError):
        yield from last.decode()


def end_of(packet: av.Packet) -> float:
    """In seconds; 0 if it has no stamp."""
    stamp = packet.dts if packet.pts is None else packet.pts
    return 0.0 if stamp is None else (stamp + (packet.duration or 0)) * float(packet.time_base or 0)


def _joinable(container: InputContainer) -> bool:
    """Whether files of this format can be put end to end, each with its own stamps."""
    return bool(av.format.Flags(container.format.flags) & av.format.Flags.ts_discont)


class _Clock:
    """A player's time: it starts at 0, runs through gaps, and goes on where a joined clip starts anew.

    Each clip has a shift, which its tracks share. They pass a join one by one. When a track's stamps jump,
    it takes the shift that puts it nearest to the present, and a new one if none will do.
    """

    def __init__(self, container: InputContainer) -> None:
        self._shifts = deque([-(container.start_time or 0) / av.time_base], _CLIPS_IN_REACH)
        self._now = 0.0
        self._ticks = {each.index: float(each.time_base or 1) for each in container.streams}
        self._last: dict[int, tuple[float, float]] = {}  # each track's time and shift
        # Elsewhere a gap may be as long as the file, and only a damaged stamp lies beyond.
        length = (container.duration or math.inf) / av.time_base
        self._leap = _LEAP_SECONDS if container.format.name in _BROADCAST else max(length, _LEAP_SECONDS)

    def stamp(self, packet: av.Packet) -> None:
        track, pts, dts = packet.stream_index, packet.pts, packet.dts
        tick = self._ticks[track]
        last, shift = self._last.get(track) or (-math.inf, self._shifts[-1])
        if dts is not None and not packet.is_discard:  # What an edit cut out is only there to decode from.
            if abs(dts * tick + shift - last) > _JITTER_SECONDS:
                shift = self._shift(dts * tick, last - _JITTER_SECONDS)
            self._last[track] = dts * tick + shift, shift
            self._now = max(self._now, (dts + (packet.duration or 0)) * tick + shift)
            if pts is not None and abs(pts - dts) * tick > _LEAP_SECONDS:
                packet.pts = pts = dts
        if ticks := round(shift / tick):
            packet.pts = None if pts is None else pts + ticks
            packet.dts = None if dts is None else dts + ticks

    def _shift(self, stamp: float, earliest: float) -> float:
        fitting = [each for each in self._shifts if earliest <= stamp + each <= self._now + self._leap]
        if not fitting:
            self._shifts.append(self._now - stamp)
            return self._shifts[-1]
        return min(fitting, key=lambda each: abs(stamp + each - self._now))


class _Nameless:
    """FFmpeg would let a file's name, and so a wrong extension, sway its choice of format."""

    def __init__(self, file: io.IOBase) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell
