"""Sound, read piece by piece so that memory does not grow with its length."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, zip_longest

import av
import numpy as np
import soundfile

from identity_app.errors import UserError
from identity_app.media.container import MAX_HOURS, TOO_LONG, decoded, film_of, opened, sounds_of
from identity_app.media.files import AnyPath

RATE = 16_000
BLOCK_SECONDS = 30
_LEAST_SECONDS = 5  # A shorter end stays with the block before: it would be too little to tell speech in.
_GAP_SECONDS = 0.1  # Recorders' stamps waver by less, and silence put in for that would break up words.


def sound_blocks(path: AnyPath) -> Iterator[np.ndarray]:
    """All tracks mixed, as float32 mono at `RATE`, in blocks of about `BLOCK_SECONDS`.

    A late start and gaps are silence, so a sample's place is its time in the file, as a video frame's is.
    """
    return map(mix, track_blocks(path))


def track_blocks(path: AnyPath) -> Iterator[list[np.ndarray]]:
    """The blocks of `sound_blocks` before they are mixed: for each track, channels × samples."""
    with opened(path) as container:
        count, filmed = len(sounds_of(container)), bool(film_of(container))
    if not count:
        raise UserError("The file has no sound. Give a recording.")
    # Each track has its own reader: one for all would have to hold whatever the file stores out of step.
    seconds = zip_longest(*(_seconds(_pieces(path, track)) for track in range(count)))
    held: list[list[np.ndarray]] = []
    channels = [1] * count
    for number, second in enumerate(seconds):
        if number >= MAX_HOURS * 3600:
            raise UserError(TOO_LONG)
        if len(held) == BLOCK_SECONDS + _LEAST_SECONDS:
            yield _joined(held[:BLOCK_SECONDS])
            del held[:BLOCK_SECONDS]
        channels = [n if each is None else len(each) for n, each in zip(channels, second, strict=True)]
        held.append(_level(second, channels))
    if held:
        yield _joined(held)
    elif filmed:  # A player shows the picture all the same.
        yield [np.zeros((1, RATE), np.float32)] * count
    else:
        raise UserError("The recording is empty or cut short. Copy or record it again.")


def read_sound(path: AnyPath) -> np.ndarray:
    """All of a short recording."""
    return np.concatenate(list(sound_blocks(path)))


def mix(tracks: list[np.ndarray]) -> np.ndarray:
    """One of `track_blocks` as mono."""
    starts = range(0, tracks[0].shape[1], RATE)
    monos = [np.concatenate([downmix(track[:, at : at + RATE]) for at in starts]) for track in tracks]
    return np.mean(monos, axis=0)


def downmix(channels: np.ndarray) -> np.ndarray:
    """The mean, as FFmpeg's own downmix is louder; but a miswired microphone's two channels cancel in it."""
    channels = _finite(channels)
    mean = channels.mean(0)
    return channels[0] if len(channels) > 1 and 100 * mean.var() < channels[0].var() else mean


def to_flac(sound: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, sound, RATE, "PCM_16", format="FLAC")
    return buffer.getvalue()


def from_flac(data: bytes) -> np.ndarray:
    return soundfile.read(io.BytesIO(data), dtype="float32")[0]


def _finite(sound: np.ndarray) -> np.ndarray:
    return sound if np.isfinite(sound).all() else np.nan_to_num(sound, posinf=0, neginf=0)


def _level(second: tuple[np.ndarray | None, ...], channels: list[int]) -> list[np.ndarray]:
    """Tracks that have ended are silent for as long as any goes on."""
    length = max(each.shape[1] for each in second if each is not None)
    level = [np.zeros((count, length), np.float32) for count in channels]
    for track, each in zip(level, second, strict=True):
        if each is not None:
            track[:, : each.shape[1]] = _finite(each)
    return level


def _joined(seconds: list[list[np.ndarray]]) -> list[np.ndarray]:
    return [np.hstack(track) for track in zip(*seconds, strict=True)]


def _seconds(pieces: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same sound in whole seconds and a rest, all with as many channels as the first piece."""
    rest = None
    for piece in pieces:
        if rest is not None and len(piece) != len(rest):
            piece = np.tile(downmix(piece), (len(rest), 1))
        rest = piece if rest is None else np.hstack([rest, piece])
        while rest.shape[1] >= RATE:
            yield rest[:, :RATE]
            rest = rest[:, RATE:]
    if rest is not None and rest.size:
        yield rest


def _pieces(path: AnyPath, track: int) -> Iterator[np.ndarray]:
    """One track from time 0, as channels × samples, with silence where it has nothing."""
    done, end, start = 0, 0.0, 0.0

    def run_of(frame: av.AudioFrame) -> tuple[float, int, str, str]:
        """The same for frames that follow on in one form. The form changes where recordings were joined."""
        nonlocal end, start
        if stamped and (time := frame.time) is not None and time > end + _GAP_SECONDS:
            start = end = time
        end += frame.samples / (frame.sample_rate or RATE)
        return start, frame.sample_rate, frame.format.name, frame.layout.name

    with opened(path) as container:
        # Bare AAC has no stamps, and those that FFmpeg makes up run at the first clip's sample rate.
        stamped = container.format.name != "aac"
        for (time, *_), frames in groupby(decoded(container, sounds_of(container)[track]), run_of):
            for piece in _resampled(frames):
                while (gap := min(round(time * RATE) - done, RATE)) > 0:
                    yield np.zeros((len(piece), gap), np.float32)
                    done += gap
                yield piece
                done += piece.shape[1]


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[np.ndarray]:
    resampler = av.AudioResampler("flt", rate=RATE, frame_size=RATE)
    with suppress(av.FFmpegError):  # A damaged packet may decode to a form that does not exist.
        for frame in chain(frames, [None]):
            for each in resampler.resample(frame):
                yield each.to_ndarray().reshape(each.samples, -1).T
