"""The versions of a clip that training learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.signal, which is slow to import, on first use.

from identity_app.voice.channels import Sounds, through
from identity_app.voice.spectrum import SAMPLE_RATE

SPEEDS = (1.0, 0.88, 1.12)
VIEWS_PER_VOICE = 4
DRIFT_PERCENT = 3
SHORT_SECONDS = (2.0, 4.0)


class View(NamedTuple):
    speech: np.ndarray
    voice: int  # 0 is the person; 1 and up are new speakers, made by changing the speed.
    channel: int


def views(
    speech: np.ndarray, rng: np.random.Generator, sounds: Sounds, speeds: Sequence[float] = SPEEDS
) -> list[View]:
    """For each voice: the clip as it is, through an ordinary channel, through a marked one, and a part."""
    result = []
    for voice, speed in enumerate(speeds):
        marked = 2 * int(rng.integers(2**20, 2**30))
        of_part = int(rng.choice([0, marked + 2, marked + 3]))
        versions = (speech, 0), (speech, marked + 1), (speech, marked), (_excerpt(speech, rng), of_part)
        for number, (version, channel) in enumerate(versions):
            # Nobody's voice is quite the same from day to day.
            drift = rng.integers(-DRIFT_PERCENT, DRIFT_PERCENT + 1) / 100 if number else 0
            result.append(
                View(through(channel, change_speed(version, speed + drift), sounds), voice, channel)
            )
    return result


def change_speed(speech: np.ndarray, speed: float) -> np.ndarray:
    """Play the speech faster or slower, which moves pitch and formants as another throat would."""
    return scipy.signal.resample_poly(speech, 100, round(100 * speed))


def _excerpt(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = min(len(speech), int(rng.uniform(*SHORT_SECONDS) * SAMPLE_RATE))
    start = rng.integers(len(speech) - length + 1)
    return speech[start : start + length]
