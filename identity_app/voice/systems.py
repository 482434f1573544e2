"""The i-vector systems that the front-end fuses."""

from dataclasses import dataclass
from typing import Literal

import librosa
import numpy as np

from identity_app.voice.features import N_FFT, Features
from identity_app.voice.spectrum import SAMPLE_RATE


@dataclass(frozen=True)
class System:
    """What to train: the features, and the largest sizes that hours of speech support."""

    n_bands: int
    n_cepstra: int
    n_aligning_cepstra: int
    scale: Literal["mel", "linear"] = "mel"
    hertz: tuple[float, float] = (20, 7800)
    root: float = 0.0
    remove_mean: bool = False
    n_components: int = 64
    rank: int = 150

    def features(self) -> Features:
        return Features(self._filterbank(), self.n_cepstra, self.root, self.remove_mean)

    def _filterbank(self) -> np.ndarray:
        low, high = self.hertz
        if self.scale == "mel":
            return librosa.filters.mel(
                sr=SAMPLE_RATE, n_fft=N_FFT, n_mels=self.n_bands, fmin=low, fmax=high, htk=True
            )
        edges = np.linspace(low, high, self.n_bands + 2)
        bins = np.fft.rfftfreq(N_FFT, 1 / SAMPLE_RATE)
        return np.array([np.interp(bins, edges, peak) for peak in np.eye(len(edges))[1:-1]], np.float32)


SYSTEMS = (
    System(32, 24, 13, n_components=128, rank=200),
    System(40, 30, 12, root=0.1),
    System(40, 30, 13, remove_mean=True),
    System(28, 20, 20, root=0.08),
    System(32, 24, 12, scale="linear"),
    # The harmonics of the pitch, and the upper formants and fricatives.
    System(28, 24, 24, scale="linear", hertz=(20, 1000), rank=100),
    System(28, 20, 8, hertz=(1500, 7800), root=0.1, rank=100),
)

# These hear only what a telephone passes, so they make of any speech what they would make of a call.
NARROW_SYSTEMS = (
    System(24, 20, 11, hertz=(250, 3500)),
    System(28, 22, 11, hertz=(250, 3500), root=0.1, rank=120),
    System(32, 26, 11, scale="linear", hertz=(250, 3500), remove_mean=True, rank=120),
    System(28, 24, 24, scale="linear", hertz=(250, 1250), root=0.08, rank=100),
)
