"""How a voice was recorded, in numbers and in advice."""

import numpy as np

from identity_app.voice.bands import FORMANTS, is_narrow, treble
from identity_app.voice.features import speech_spectra
from identity_app.voice.spectrum import SAMPLE_RATE, background_frames, decibels
from identity_app.voice.speech import speech_only

SHORT_SECONDS = 4.0
CLIPPED_SHARE = 0.005
QUIET_DB = -50  # Of full scale.
NOISY_DB = 15  # From the pauses up to the vowels.
FRAME = SAMPLE_RATE // 50
CLEAR_DB = 7.8  # The `clarity` of a good recording. More comes from noise suppression, and is no better.


def measures(speech: np.ndarray) -> tuple[float, float, float]:
    """The log length, the `clarity` and the `treble`."""
    spectra = speech_spectra(speech)
    return np.log(len(speech)), clarity(spectra), treble(spectra)


def clarity(spectra: np.ndarray) -> float:
    """The decibels by which the formants' level moves in 30 ms. Noise and echoes smooth that over."""
    levels = decibels(spectra[:, FORMANTS].sum(axis=1))
    return min(float(np.abs(levels[3:] - levels[:-3]).mean()), CLEAR_DB) if len(levels) > 3 else 0


def advice(sound: np.ndarray, speech: np.ndarray | None = None) -> list[str]:
    """The cause and the remedy of each fault of a raw recording. Ordinary good speech has none.

    `speech` saves finding it again.
    """
    speech = speech_only(sound) if speech is None else speech
    if not len(speech):
        return ["No speech was heard. Check the microphone, and speak close to it in a quiet room."]
    seconds = len(speech) / SAMPLE_RATE
    powers = _frame_powers(sound)
    contrast = np.percentile(_frame_powers(speech), 90) / powers[background_frames(powers)].mean()
    faults = {
        f"There are only {seconds:.1f} seconds of speech. Speak for ten seconds or more.": (
            seconds < SHORT_SECONDS
        ),
        "The sound is clipped. Turn the microphone down, or move a little away from it.": (
            _share_at_ceiling(speech) > CLIPPED_SHARE
        ),
        "The speech is very quiet. Turn the microphone up, or move closer to it.": (
            decibels(speech.var()) < QUIET_DB
        ),
        "The background is noisy. Record in a quieter place, or move closer to the microphone.": (
            decibels(contrast) < NOISY_DB
        ),
        "The speech is narrow-band, as by telephone. Add a recording from a microphone, at 16 kHz or more.": (
            is_narrow(speech)
        ),
    }
    return [message for message, present in faults.items() if present]


def _frame_powers(sound: np.ndarray) -> np.ndarray:
    return sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1)


def _share_at_ceiling(speech: np.ndarray) -> float:
    """The ceiling is the speech's own peak, as it may have been turned down after it clipped."""
    size = np.abs(speech)
    return float(np.mean(size >= 0.98 * min(size.max(), 1)))
