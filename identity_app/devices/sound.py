"""Sound in whatever format a device offers, as the mono sound that recognisers take."""

import av
import numpy as np
from PySide6.QtMultimedia import QAudioFormat

from identity_app.media.recordings import RATE, downmix

_SAMPLES = {  # type, silence, full scale
    QAudioFormat.SampleFormat.UInt8: (np.uint8, 128, 2**7),
    QAudioFormat.SampleFormat.Int16: (np.int16, 0, 2**15),
    QAudioFormat.SampleFormat.Int32: (np.int32, 0, 2**31),
    QAudioFormat.SampleFormat.Float: (np.float32, 0, 1),
}


class ToMono:
    """Call it with each piece of one stream. A piece may end in the middle of a sample."""

    def __init__(self, form: QAudioFormat) -> None:
        self._form, self._rest = QAudioFormat(form), b""
        self._resampler = av.AudioResampler("flt", "mono", RATE)

    def __call__(self, data: bytes) -> np.ndarray:
        form, data = self._form, self._rest + data
        whole = len(data) - len(data) % form.bytesPerFrame()
        data, self._rest = data[:whole], data[whole:]
        pieces = [np.zeros(0, np.float32)]
        if data:
            kind, silence, scale = _SAMPLES[form.sampleFormat()]
            channels = np.frombuffer(data, kind).reshape(-1, form.channelCount()).astype(np.float32)
            mono = downmix((channels.T - silence) / scale)
            frame = av.AudioFrame.from_ndarray(mono[None], "flt", "mono")
            frame.sample_rate = form.sampleRate()
            pieces += [each.to_ndarray()[0] for each in self._resampler.resample(frame)]
        return np.concatenate(pieces)
