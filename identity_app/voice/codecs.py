"""Speech through real codecs, for training."""

from typing import NamedTuple

import av
import numpy as np

from identity_app.voice.spectrum import SAMPLE_RATE, standardise


class Codec(NamedTuple):
    encoder: str  # FFmpeg's name for it
    rate: int  # samples a second
    bit_rate: int


def transcode(sound: np.ndarray, codec: Codec) -> np.ndarray:
    """The sound, encoded and decoded again. It keeps its length, but may come a little late."""
    encoder = av.CodecContext.create(codec.encoder, "w")
    assert isinstance(encoder, av.AudioCodecContext) and encoder.codec.audio_formats
    encoder.sample_rate, encoder.layout, encoder.bit_rate = codec.rate, "mono", codec.bit_rate
    encoder.format = encoder.codec.audio_formats[0]
    if codec.encoder == "libopus":
        encoder.options = {"compression_level": "2"}  # Four times as quick as its best effort.
    frame = av.AudioFrame.from_ndarray(0.7 * standardise(sound)[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    packets = [*encoder.encode(frame), *encoder.encode(None)]

    decoder = av.CodecContext.create(encoder.codec.canonical_name, "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.sample_rate, decoder.layout, decoder.bit_rate = codec.rate, "mono", codec.bit_rate
    decoder.extradata = encoder.extradata
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    decoded = [each for packet in packets for each in decoder.decode(packet)]
    parts = [part.to_ndarray()[0] for each in (*decoded, None) for part in resampler.resample(each)]
    return np.concatenate([*parts, np.zeros_like(sound)])[: len(sound)]
