"""Media for tests: the demo's synthetic people, one real photo, and ways to save them again."""

import struct
from fractions import Fraction

import av
import numpy as np
from PIL import Image
from skimage import data

from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE, read_sound
from identity_app.recognition.demo import PEOPLE, PROBES

AMBER, CORAL, SLATE, TEAL = (f"Synthetic {name}" for name in ("Amber", "Coral", "Slate", "Teal"))
STRANGER_PHOTO, STRANGER_SPEECH = PROBES / "stranger.jpg", PROBES / "stranger.opus"


class Trap:
    """Unpickling it creates the file at `path`."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def photo(colour, number=1):
    return PEOPLE / f"Synthetic {colour}" / f"photo-{number}.jpg"


def speech(colour, number=1):
    return PEOPLE / f"Synthetic {colour}" / f"speech-{number}.opus"


def photos(name):
    return sorted((PEOPLE / name).glob("*.jpg"))


def speeches(name):
    return sorted((PEOPLE / name).glob("*.opus"))


def face_of(name):
    return read_photo(photos(name)[-1])


def voice_of(name):
    return read_sound(speeches(name)[-1])


def astronaut():
    """Eileen Collins, in a NASA photo that scikit-image ships."""
    return data.astronaut()


def save_photo(path, image, **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return path


def save_ark(path, vectors, form="FV", listed_as=None):
    """A Kaldi archive, with an scp beside it. `form` is Kaldi's token, "text" or "text matrix"."""
    with path.open("wb") as ark, path.with_suffix(".scp").open("w", encoding="utf-8") as scp:
        for name, vector in vectors.items():
            ark.write(f"{name} ".encode())
            scp.write(f"{name} {listed_as or path}:{ark.tell()}\n")
            if form.startswith("text"):
                opening = " [ " if form == "text" else " [\n  "
                ark.write(f"{opening}{' '.join(map(str, vector))} ]\n".encode())
            else:
                shape = [1, len(vector)] if form[1] == "M" else [len(vector)]
                ark.write(f"\0B{form} ".encode() + b"".join(struct.pack("<bi", 4, each) for each in shape))
                ark.write(np.asarray(vector, "<f4" if form[0] == "F" else "<f8").tobytes())
    return path


def save_media(
    path, container, *, sound=None, codec=None, rate=RATE, frames=(), rotation=0, cover=None, **film
):
    """`sound` is mono or (2, samples) at 16 kHz. `frames` are five a second; `film` sets their codec."""
    with av.open(str(path), "w", container) as file:
        packets = []
        if sound is not None:
            sound = np.ascontiguousarray(np.atleast_2d(sound), np.float32)
            layout = "mono" if len(sound) == 1 else "stereo"
            audio = file.add_stream(codec, rate, layout=layout)
            audio.bit_rate = 64_000 if rate > 8000 else 24_000
        if pictures := list(frames) or ([cover] if cover is not None else []):
            video = file.add_stream("mpeg4" if cover is None else "png", 5)
            video.height, video.width = pictures[0].shape[:2]
            video.bit_rate, video.pix_fmt = 2_000_000, "yuv420p" if cover is None else "rgb24"
            if cover is not None:
                video.disposition = av.stream.Disposition.attached_pic
            for name, value in film.items():
                setattr(video.codec_context, name, value)
            if rotation:
                video.set_display_rotation(rotation)
            for picture in pictures:
                packets += video.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24"))
            packets += video.encode(None)
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(sound, "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            packets += audio.encode(frame) + audio.encode(None)
        file.mux(packets)
    return path
