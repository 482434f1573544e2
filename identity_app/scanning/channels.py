"""The channels and tracks of a recording that hold different people.

Speech is sparse in time and frequency. So a channel with a speaker of its own is much the louder in the
bins that hold most of its energy, even while someone speaks on another. A copy, a second microphone in the
room and what leaks over from another channel are not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from identity_app.media.recordings import mix
from identity_app.voice.spectrum import SAMPLE_RATE, power_spectra
from identity_app.voice.speech import FEWEST_FRAMES, HOP, N_FFT, WINDOW, find_speech

Block = list[np.ndarray]
"""Some seconds of a recording: for each track, channels × samples at 16 kHz."""

MIX = -1  # the number of all channels together
LOUDER = 4.0  # in power, for a bin to be a channel's own
OWN_SHARE = 0.7  # of a channel's energy. Two microphones far apart in an echoing room give each about 0.45.
AROUND = 15  # frames over which that share is taken: 0.3 s
LEAST_OWN = 0.5 * SAMPLE_RATE / HOP  # frames of its own speech that a channel needs
COPY = 0.95  # a correlation from which two channels are plainly one sound


class Channel(NamedTuple):
    number: int
    sound: np.ndarray
    speech: np.ndarray  # (spans, 2) start and end samples


def sound_of(block: Block, number: int) -> np.ndarray:
    return mix(block) if number == MIX else [channel for track in block for channel in track][number]


def separate(block: Block) -> list[Channel]:
    """The channels that have speech of their own, with only that. If there are not several, the mix."""
    sounds = [channel for track in block for channel in track]
    distinct: list[int] = []
    for number in sorted(range(len(sounds)), key=lambda number: -sounds[number].std()):
        if sounds[number].std() and not any(_is_copy(sounds[number], sounds[other]) for other in distinct):
            distinct.append(number)
    kept: list[_Heard] = []
    for number in distinct if len(distinct) > 1 else ():
        if len(speech := find_speech(sounds[number])):
            new = _Heard(Channel(number, sounds[number], speech))
            if all(min(new.own([old]).sum(), old.own([new]).sum()) >= LEAST_OWN for old in kept):
                kept.append(new)
    if len(kept) < 2:
        mixed = mix(block)
        return [Channel(MIX, mixed, find_speech(mixed))]
    return [each.alone([other for other in kept if other is not each]) for each in kept]


def _is_copy(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(abs(np.corrcoef(one, other)[0, 1]) > COPY)


class _Heard:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        power = power_spectra(channel.sound - channel.sound.mean(), window=WINDOW, hop=HOP, n_fft=N_FFT)
        middles = np.arange(len(power)) * HOP + WINDOW // 2
        self._speaking = np.searchsorted(channel.speech.ravel(), middles, "right") % 2 == 1
        # Each has its own gain, so it is measured by its loud frames. A few louder ones may be a click.
        self._power = power / np.sort(power.sum(axis=1) * self._speaking)[-FEWEST_FRAMES:].clip(1e-30)[0]

    def own(self, others: Sequence["_Heard"]) -> np.ndarray:
        """The frames of speech that the others do not account for."""
        ours = self._power > LOUDER * np.max([other._power for other in others], axis=0)
        own, whole = (
            uniform_filter1d(each.sum(1, float), AROUND) for each in (self._power * ours, self._power)
        )
        return self._speaking & (own > OWN_SHARE * whole)

    def alone(self, others: Sequence["_Heard"]) -> Channel:
        edges = np.flatnonzero(np.diff(self.own(others), prepend=False, append=False))
        return self._channel._replace(speech=edges.reshape(-1, 2) * HOP + (WINDOW - HOP) // 2)
