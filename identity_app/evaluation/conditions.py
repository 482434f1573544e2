"""What a probe may have gone through. Each is fixed, so that its figures compare from run to run."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.models.samples import as_speech_sample

CLEAN = "as recorded"


class Condition(NamedTuple):
    about: str
    apply: Callable[[np.ndarray], np.ndarray]  # to a portrait, or to speech


def _randomness(sample: np.ndarray) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(sample.tobytes()))


def _by_telephone(speech: np.ndarray) -> np.ndarray:
    from identity_app.voice.bands import narrowed
    from identity_app.voice.codecs import Codec, transcode

    return as_speech_sample(transcode(narrowed(speech), Codec("pcm_mulaw", 8000, 64_000)))


def _in_noise(speech: np.ndarray) -> np.ndarray:
    spectrum = np.fft.rfft(_randomness(speech).standard_normal(len(speech)))
    # Flat below 100 Hz, or rumble that no front-end hears would count for most of it.
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)).clip(len(spectrum) / 80)), len(speech))
    return as_speech_sample(speech + noise * (speech.std() / noise.std() * 10 ** (-5 / 20)))


def _blurred(portrait: np.ndarray) -> np.ndarray:
    return np.array(Image.fromarray(portrait).filter(ImageFilter.GaussianBlur(3)))


def _hidden(portrait: np.ndarray) -> np.ndarray:
    covered = portrait.copy()
    covered[112:165, 52:140] = _randomness(portrait).integers(30, 226, 3)
    return covered


def _grainy(portrait: np.ndarray) -> np.ndarray:
    return _randomness(portrait).normal(portrait, 25).clip(0, 255).astype(np.uint8)


CONDITIONS: dict[Kind, dict[str, Condition]] = {
    "face": {
        "blurred": Condition("blurred by 3% of the face's height", _blurred),
        "hidden": Condition("covered from the tip of the nose down", _hidden),
        "noise": Condition("with grain of a tenth of the range of brightness", _grainy),
    },
    "voice": {
        "telephone": Condition("through a telephone line: 300 to 3,400 Hz, μ-law", _by_telephone),
        "noise": Condition("in pink noise, 5 dB below the speech", _in_noise),
    },
}


def among(names: Sequence[str], known: list[str], what: str) -> list[str]:
    """The `names`, each once, or for "all" the `known`."""
    if unknown := [name for name in names if name not in [*known, "all"]]:
        raise UserError(f"There is no {what} called {unknown[0]!r}. Choose from: {', '.join(known)}, all.")
    return known if "all" in names else list(dict.fromkeys(names))


def conditions_named(kind: Kind, names: Sequence[str]) -> list[str]:
    return among(names, list(CONDITIONS[kind]), f"{kind} condition")
