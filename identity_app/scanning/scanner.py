"""From any file to the faces and voices in it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.media.files import AnyPath
from identity_app.media.photos import read_photo
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import NO_FACE, NO_SPEECH, recordings
from identity_app.progress import Progress, silent
from identity_app.scanning.appearance import Appearance, Detection, Reading, embedded

RecogniserOf = Callable[[Kind], Recogniser]
Source = AnyPath | np.ndarray | Reading[Detection]
"""A file, an RGB image, or what was found in either before."""

IMAGE = "Image"  # stands for the file of one that is only in memory
NO_FACE_OR_SPEECH = (
    "No face and too little speech were found. Film the face from the front, or speak for longer."
)


def scan(source: Source, recogniser_of: RecogniserOf, progress: Progress = silent) -> Reading[Appearance]:
    """`detect`, and then embed."""
    reading = detect(source, recogniser_of, progress)
    appearances = tuple(embedded(each, recogniser_of(each.kind)) for each in reading.appearances)
    return replace(reading, appearances=appearances)  # type: ignore[return-value]


def detect(source: Source, recogniser_of: RecogniserOf, progress: Progress = silent) -> Reading[Detection]:
    """A file that cannot be used gives a `Reading` with its `problem`; a missing model raises."""
    if isinstance(source, Reading):
        return source
    if isinstance(source, np.ndarray):
        return _in_photo(IMAGE, source, recogniser_of("face"))
    file = os.fspath(source)
    try:
        photo = read_photo(file)
        tracks = None if photo is not None else recordings().tracks(file)
    except UserError as error:
        return Reading(file, None, problem=str(error))
    if photo is not None:
        return _in_photo(file, photo, recogniser_of("face"))
    assert tracks
    face = recogniser_of("face") if tracks.picture else None
    voice = recogniser_of("voice") if tracks.sound else None
    try:
        found = tuple(_in_recording(file, tracks.seconds, face, voice, progress))
    except UserError as error:
        return Reading(file, None, problem=str(error))
    nothing = NO_FACE_OR_SPEECH if face and voice else NO_FACE if face else NO_SPEECH
    return Reading(file, "face" if face else "voice", found, None if found else nothing)


# A recording need not wait for OpenCV to load, nor a photo for FFmpeg.


def _in_photo(file: str, photo: np.ndarray, recogniser: Recogniser) -> Reading[Detection]:
    from identity_app.scanning.faces import faces_in_photo

    found = tuple(faces_in_photo(photo, recogniser))
    return Reading(file, "face", found, None if found else NO_FACE)


def _in_recording(
    file: str, seconds: float, face: Recogniser | None, voice: Recogniser | None, progress: Progress
) -> Iterator[Detection]:
    def heard() -> Iterator[np.ndarray]:
        done = 0
        for block in recordings().sound_blocks(file):
            yield block
            done += len(block) // recordings().RATE
            progress("Listening", done, int(seconds))

    if face:
        from identity_app.scanning.faces import faces_in_video

        yield from faces_in_video(file, seconds, face, progress)
    if voice:
        from identity_app.scanning.speakers import voices_in

        yield from voices_in(heard, voice)
