"""Live without a window: a stream of frames and sound goes in, and arrivals and departures come out."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.media.files import AnyPath
from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE, Tracks, frames, sound_blocks, tracks
from identity_app.progress import Cancelled, Progress, silent
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.log import LogFile
from identity_app.recognition.live.session import Session
from identity_app.recognition.live.stays import GAP_SECONDS, Event, Origin

FRAME_SECONDS = 0.1  # With no preview to keep smooth, more frames would only cost more.
PIECE = RATE // 4  # of a file's sound, as a microphone would give it


class Piece(NamedTuple):
    """A frame, or some sound that ends at `time`. With nothing to `read`, that kind has stopped."""

    time: float
    kind: Kind
    origin: Origin
    read: Callable[[], np.ndarray] | None


def follow(
    identity: Identity, pieces: Iterable[Piece], session: Session, progress: Progress = silent
) -> Iterator[list[Event]]:
    """The events that each piece brings. When the pieces end or fail, or on `Cancelled`, everyone leaves."""
    begun: dict[Kind, Origin] = {}
    failure, seen_at = None, -math.inf
    try:
        for time, kind, origin, read in pieces:
            if not read:
                begun.pop(kind, None)
                session.end(kind)
            else:
                if begun.get(kind) != origin:
                    begun[kind] = origin
                    session.begin(identity, kind, origin, progress=progress)
                if kind == "voice":
                    session.hear(read(), time)
                elif abs(time - seen_at) >= session.frame_seconds - FRAME_SECONDS / 2:
                    session.see(read(), seen_at := time)
            yield session.news()
    except Cancelled:
        pass
    except UserError as error:
        failure = error
    finally:
        for kind in KINDS:
            session.end(kind)
    yield session.news()
    if failure:
        raise failure


def file_events(
    identity: Identity,
    path: AnyPath,
    *,
    seconds: float = math.inf,
    log: LogFile | None = None,
    progress: Progress = silent,
) -> Iterator[Event]:
    """Follow a video or a recording as Live does, as fast as it can be read.

    Parameters
    ----------
    identity : Identity
    path : path
    seconds : float, optional
        Only so much of the file.
    log : LogFile, optional
        Gets a row for each stay.
    progress : callable, optional

    Returns
    -------
    iterator of Event
        In the order of their times, which are the file's.
    """
    found, origin = playable(path), Origin(Path(path).name, is_file=True)
    sources = [_frames(path, origin)] * found.picture + [_sound(path, origin)] * found.sound
    now = 0.0
    held: list[Event] = []

    def pieces() -> Iterator[Piece]:
        nonlocal now
        merged = heapq.merge(*sources, key=lambda piece: piece.time)
        for piece in takewhile(lambda piece: piece.time <= seconds, merged):
            progress("Following", int(now := piece.time), math.ceil(min(found.seconds, seconds)))
            yield piece

    try:
        for news in follow(identity, pieces(), Session(log), progress):
            held = sorted(held + news, key=lambda event: event.time)
            while held and held[0].time < now - 2 * GAP_SECONDS:  # No event is known much later than the gap.
                yield held.pop(0)
    except UserError:
        yield from held
        raise
    yield from held


def playable(path: AnyPath) -> Tracks:
    """Ask this first: Qt's player would follow a playlist to other files, or to the network."""
    try:
        if read_photo(path) is not None:
            raise UserError("This is a photo. Choose a video or a recording, or give it to Identify.")
        return tracks(path)
    except UserError as error:
        raise UserError(f"{Path(path).name}: {error}") from error


def _frames(path: AnyPath, origin: Origin) -> Iterator[Piece]:
    time = 0.0
    for frame in frames(path, FRAME_SECONDS):
        yield Piece(time := frame.time, "face", origin, frame.image)
    yield Piece(time, "face", origin, None)


def _sound(path: AnyPath, origin: Origin) -> Iterator[Piece]:
    done = 0
    for block in sound_blocks(path):
        for sound in np.split(block, range(PIECE, len(block), PIECE)):
            done += len(sound)
            yield Piece(done / RATE, "voice", origin, sound.view)
