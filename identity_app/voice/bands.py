"""Wide-band and narrow-band speech. A call is compared with what a telephone would pass of other speech."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from identity_app.voice.features import speech_spectra
from identity_app.voice.spectrum import SAMPLE_RATE, decibels

FORMANTS = slice(32, 110)  # 1 to 3.4 kHz, which a telephone passes too
TREBLE = slice(144, 208)  # 4.5 to 6.5 kHz: clear of a telephone's edge, and of a poor resampler's images
LEAST_TREBLE_DB = -30  # Dull microphones give -27 or more; speech that was once at 8 kHz gives -40 or less.
TELEPHONE_HERTZ = (200, 300, 3400, 3600)  # where the passband starts to rise, is flat, and has fallen


class Band(NamedTuple):
    """The columns of a front-end's vectors that come from one band."""

    voice: tuple[int, int]
    setting: tuple[int, int] | None = None


def treble(spectra: np.ndarray) -> float:
    """The decibels from the formants up to what no telephone passes. A file's rate does not tell that."""
    return float(decibels(spectra[:, TREBLE].mean()) - decibels(spectra[:, FORMANTS].mean()))


def is_narrow(speech: np.ndarray) -> bool:
    return treble(speech_spectra(speech)) < LEAST_TREBLE_DB


def narrowed(speech: np.ndarray) -> np.ndarray:
    """Only the telephone's band, so that wide-band speech and every kind of call come out alike."""
    n_fft = fft.next_fast_len(len(speech) + 1, real=True)
    gain = np.interp(fft.rfftfreq(n_fft, 1 / SAMPLE_RATE), TELEPHONE_HERTZ, (0, 1, 1, 0))
    return fft.irfft(fft.rfft(speech, n_fft) * gain.astype(np.float32), n_fft)[: len(speech)]


def in_both_bands(
    embed: Callable[[Sequence[np.ndarray]], np.ndarray], speeches: Sequence[np.ndarray]
) -> np.ndarray:
    """For a front-end that hears all frequencies: each clip's vector, and beside it its narrowed copy's.

    A call has no wide band, so it is embedded only once.
    """
    narrow = embed([narrowed(speech) for speech in speeches])
    wide, rows = narrow.copy(), [row for row, speech in enumerate(speeches) if not is_narrow(speech)]
    wide[rows] = embed([speeches[row] for row in rows])
    return np.hstack([wide, narrow])
