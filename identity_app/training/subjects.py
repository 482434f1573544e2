"""The one sample that a labelled file stands for."""

from typing import TYPE_CHECKING

import numpy as np

from identity_app.errors import NothingFound, UserError
from identity_app.media.files import AnyPath
from identity_app.media.photos import read_photo
from identity_app.models.samples import NO_FACE, NO_SPEECH, as_speech_sample, recordings
from identity_app.scanning.speakers import LEAST_SECONDS, MOST_SECONDS
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.speech import speech_only

if TYPE_CHECKING:
    from identity_app.face.finders import Finder


def read_sample(path: AnyPath, finder: "Finder | None") -> np.ndarray:
    return central_face(path, finder) if finder else first_speech(path)


def central_face(path: AnyPath, finder: "Finder") -> np.ndarray:
    """The portrait of a labelled photo's subject: the face nearest the middle, for its size."""
    photo = read_photo(path)
    if photo is None:
        raise UserError("This is not a photo.")
    faces = finder.find(photo)
    if not faces:
        raise NothingFound(NO_FACE)
    boxes = np.array([face.box for face in faces])
    distances = np.linalg.norm(boxes[:, :2] + boxes[:, 2:] / 2 - np.array(photo.shape[1::-1]) / 2, axis=1)
    return faces[np.argmin((distances + photo.shape[0] / 10) / boxes[:, 2:].max(1))].portrait


def first_speech(path: AnyPath) -> np.ndarray:
    """The first minute of speech in a recording of one person."""
    most = int(MOST_SECONDS * SAMPLE_RATE)
    speech = np.zeros(0, np.float32)
    for block in recordings().sound_blocks(path):
        speech = np.r_[speech, speech_only(block)][:most]
        if len(speech) == most:
            break
    if len(speech) < LEAST_SECONDS * SAMPLE_RATE:
        raise NothingFound(NO_SPEECH)
    return as_speech_sample(speech)
