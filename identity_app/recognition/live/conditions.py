"""What a camera and a microphone make of the user: light and face size; noise, echo and bandwidth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from identity_app.face.portrait import Face
from identity_app.face.quality import MEASURES, measures
from identity_app.recognition.live.face_guide import TOO_DARK, is_dark
from identity_app.voice.bands import is_narrow
from identity_app.voice.features import speech_spectra
from identity_app.voice.spectrum import background_frames, decibels

# These ask more than enrolment's advice does, which speaks only of what spoils a sample.
DIM, GLARING, ONE_SIDED = 0.25, 0.15, 0.25  # of `measures`: brightness, glare and side light
SMALL_PIXELS = 80  # Below about this, a portrait is an enlargement.
NOISY_DB = 25  # Noise 20 dB below the speech gives about 29, and 10 dB below gives about 20.
ECHOING_DB = 18  # Rooms that ring for 0.3 s give 20 or more, and those that ring for 0.5 s about 16.
_SPEECH_BINS = slice(10, 110)  # 300 Hz to 3.4 kHz
_FALL_FRAMES = 10  # a tenth of a second


class Aspect(NamedTuple):
    topic: str
    found: str
    remedy: str = ""  # none if it is good enough


def of_picture(faces: Sequence[Face], frames: Sequence[np.ndarray]) -> list[Aspect]:
    """`faces` has the nearest face of each frame that shows one. The gravest kind of fault comes first."""
    if 2 * len(faces) < len(frames):
        if is_dark(frames[-1]):
            return [Aspect("Light", "Too dark to find a face", TOO_DARK)]
        found = f"Found in {len(faces)} of {len(frames)} frames"
        return [Aspect("Face", found, "Sit closer to the camera, and turn your face to it.")]
    value = dict(zip(MEASURES, np.median(measures([face.portrait for face in faces]), axis=0), strict=True))
    lights = {
        ("Dim", "Add light on your face, or face a window."): value["brightness"] < DIM,
        ("Glaring", "Move out of direct light."): value["glare"] > GLARING,
        ("From one side", "Turn towards the light."): abs(value["side_light"]) > ONE_SIDED,
        ("Bright and even", ""): True,
    }
    pixels = np.median([max(face.box[2:]) for face in faces])
    return [
        Aspect("Light", *next(light for light, applies in lights.items() if applies)),
        Aspect(
            "Face size", f"{pixels:.0f} pixels", "Sit closer to the camera." * bool(pixels < SMALL_PIXELS)
        ),
    ]


def of_sound(sound: np.ndarray, speech: np.ndarray) -> list[Aspect]:
    """The gravest kind of fault comes first."""
    powers = speech_spectra(sound)[:, _SPEECH_BINS].sum(axis=1)
    levels = decibels(powers)
    clear = np.percentile(levels, 95) - decibels(powers[background_frames(powers)].mean())
    # A word's end is abrupt, and only a room's echo makes it fade slowly.
    fall = np.percentile(levels[:-_FALL_FRAMES] - levels[_FALL_FRAMES:], 97)
    noisy, narrow = bool(clear < NOISY_DB), is_narrow(speech)
    if fall >= ECHOING_DB:
        echo = Aspect("Echo", "Little")
    elif noisy:
        echo = Aspect("Echo", "Cannot be told in this noise")
    else:
        echo = Aspect("Echo", "The room rings", "Move closer to the microphone, or use a headset.")
    return [
        Aspect(
            "Bandwidth",
            "Narrow, as by telephone" if narrow else "Wide",
            "Use another microphone. A Bluetooth headset often passes only a telephone's band." * narrow,
        ),
        Aspect(
            "Noise",
            f"{clear:.0f} dB below your voice",
            "Turn off what makes the noise, or move closer to the microphone." * noisy,
        ),
        echo,
    ]
