"""Recordings whose every sound and frame is at a known time."""

import io
from fractions import Fraction

import av
import numpy as np

from identity_app.media.recordings import RATE


def tone(seconds, hertz=440):
    return (0.4 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


def grey(level, seconds):
    return [np.full((48, 64, 3), level, np.uint8)] * (5 * seconds)


def clip(form, *tracks, codec="aac", rate=RATE, frames=(), film="libx264", start=0, prepare=None, **options):
    """A file's bytes. A track is {time: sound}; `frames` are five a second; `prepare` gets their stream."""
    buffer, packets = io.BytesIO(), []
    with av.open(buffer, "w", form, container_options=options) as file:
        if frames:
            video = file.add_stream(film, 5)
            video.height, video.width = frames[0].shape[:2]
            video.gop_size = 5
            if prepare:
                prepare(video)
        layouts = [f"{len(np.atleast_2d(next(iter(track.values()))))}c" for track in tracks]
        audios = [file.add_stream(codec, rate, layout=layout) for layout in layouts]
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts = 5 * start + number
            packets += video.encode(frame.reformat(format="yuv420p"))
        packets += video.encode(None) if frames else []
        for audio, layout, track in zip(audios, layouts, tracks, strict=True):
            for time, sound in track.items():
                sound = np.atleast_2d(sound)
                for at in range(0, sound.shape[1], 1024):
                    piece = np.ascontiguousarray(sound[:, at : at + 1024].T).reshape(1, -1)
                    frame = av.AudioFrame.from_ndarray(piece, "flt", layout)
                    frame.sample_rate, frame.time_base = RATE, Fraction(1, RATE)
                    frame.pts = round((start + time) * RATE) + at
                    packets += audio.encode(frame)
            packets += audio.encode(None)
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return buffer.getvalue()


def loud(sound):
    """The spans with sound in them, to a tenth of a second."""
    tenths = np.abs(sound[: len(sound) // 1600 * 1600]).reshape(-1, 1600).mean(1) > 0.04
    return (np.flatnonzero(np.diff(np.r_[0, tenths, 0])) / 10).reshape(-1, 2)
