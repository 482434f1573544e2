"""From any file to the faces and voices in it."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.media.arrays import as_photo, as_sound
from identity_app.media.files import AnyPath
from identity_app.media.large_photo import LargePhoto
from identity_app.media.photos import open_pages
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import NO_FACE, NO_SPEECH, recordings
from identity_app.progress import Progress, silent
from identity_app.scanning.appearance import Appearance, Detection, Reading, Span, embedded

if TYPE_CHECKING:
    from identity_app.scanning.speakers import Members

RecogniserOf = Callable[[Kind], Recogniser]
Source = AnyPath | np.ndarray | Image.Image | Reading[Detection]
"""A file; an image; sound, as a 16 kHz array; or what was found in any of these before."""

IMAGE, SOUND = "Image", "Sound"  # stand for the file of one that is only in memory
NO_FACE_OR_SPEECH = (
    "No face and too little speech were found. Film the face from the front, or speak for longer."
)
NO_MEMORY = "There is not enough memory for this file. Close other programs, or save it smaller."


def scan(
    source: Source,
    recogniser_of: RecogniserOf,
    progress: Progress = silent,
    speakers: int | None = None,
    faces: bool = True,
    members: "Members | None" = None,
) -> Reading[Appearance]:
    """`detect`, and then embed."""
    reading = detect(source, recogniser_of, progress, speakers, faces, members)
    appearances = tuple(embedded(each, recogniser_of(each.kind)) for each in reading.appearances)
    return replace(reading, appearances=appearances)  # type: ignore[return-value]


def detect(
    source: Source,
    recogniser_of: RecogniserOf,
    progress: Progress = silent,
    speakers: int | None = None,
    faces: bool = True,
    members: "Members | None" = None,
) -> Reading[Detection]:
    """A file that cannot be used gives a `Reading` with its `problem`; a missing model raises."""
    if isinstance(source, Reading):
        return source
    voices_in = partial(_voices, count=speakers, members=members)
    if isinstance(source, np.ndarray) and source.ndim == 1:
        blocks = [[block[None]] for block in as_sound(source)]
        return _reading(SOUND, "voice", lambda: voices_in(lambda: blocks, recogniser_of("voice")), NO_SPEECH)
    if not isinstance(source, str | os.PathLike):
        return _in_photo(IMAGE, [as_photo(source)], recogniser_of("face"))
    file = os.fspath(source)
    try:
        pages = open_pages(file)
        first = next(pages, None)
        tracks = recordings().tracks(file) if first is None else None
    except UserError as error:
        return Reading(file, None, problem=str(error))
    if not tracks:
        assert first is not None
        return _in_photo(file, chain([first], pages), recogniser_of("face"))
    face = recogniser_of("face") if tracks.picture and faces else None
    voice = recogniser_of("voice") if tracks.sound else None
    nothing = NO_FACE_OR_SPEECH if face and voice else NO_FACE if face else NO_SPEECH
    kind: Kind = "face" if face else "voice"
    return _reading(
        file, kind, lambda: _in_recording(file, tracks.seconds, face, voice, progress, voices_in), nothing
    )


def voice_in(file: AnyPath, spans: Iterable[Span], recogniser: Recogniser) -> Detection:
    """The voice that speaks most in these spans of a recording, with only the speech that is clearly its."""
    voices = _voices(lambda: recordings().track_blocks(file), recogniser, within=list(spans))
    if not voices:
        raise UserError(NO_SPEECH)
    return max(voices, key=lambda voice: voice.seconds)


def _reading(
    file: str, kind: Kind, find: Callable[[], Iterable[Detection]], if_none: str
) -> Reading[Detection]:
    """Whatever one file does, the batch goes on."""
    try:
        found = tuple(find())
    except UserError as error:
        return Reading(file, None, problem=str(error))
    except Exception as error:
        # OpenCV says so by its own error, with the code StsNoMem.
        if not isinstance(error, MemoryError) and getattr(error, "code", None) != -4:
            raise
        return Reading(file, None, problem=NO_MEMORY)
    return Reading(file, kind, found, None if found else if_none)


# A recording need not wait for OpenCV to load, nor a photo for FFmpeg.


def _voices(*arguments: Any, **options: Any) -> list[Detection]:
    from identity_app.scanning.speakers import voices_in

    return voices_in(*arguments, **options)


def _in_photo(
    file: str, pages: Iterable[np.ndarray | LargePhoto], recogniser: Recogniser
) -> Reading[Detection]:
    from identity_app.scanning.faces import faces_in_photo

    return _reading(file, "face", lambda: faces_in_photo(pages, recogniser), NO_FACE)


def _in_recording(
    file: str,
    seconds: float,
    face: Recogniser | None,
    voice: Recogniser | None,
    progress: Progress,
    voices_in: Callable[..., list[Detection]],
) -> Iterator[Detection]:
    def heard() -> Iterator[list[np.ndarray]]:
        done = 0
        for block in recordings().track_blocks(file):
            yield block
            done += block[0].shape[1] // recordings().RATE
            progress("Listening", done, int(seconds))

    if face:
        from identity_app.scanning.faces import faces_in_video

        yield from faces_in_video(file, seconds, face, progress)
    if voice:
        yield from voices_in(heard, voice)
