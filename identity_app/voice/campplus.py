"""CAM++, the optional speaker network of 3D-Speaker, as a front-end."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.ndimage import uniform_filter1d

from identity_app.errors import UserError
from identity_app.voice.bands import Band, in_both_bands
from identity_app.voice.campplus_layers import DIMENSIONS, STRIDE, CamPlusPlus, Context
from identity_app.voice.checkpoint import read_checkpoint
from identity_app.voice.kaldi import HOP, embed_in_pieces, levelled_filterbanks
from identity_app.voice.spectrum import SAMPLE_RATE

CAMPPLUS_FILE = "campplus_cn_en_common.pt"
CAMPPLUS_SHA256 = "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199"

FRAME = STRIDE * HOP  # Samples to one frame of the network's last layers.
# For windows, a frame's mean spectrum comes from the 3 s around it, and its masks from the 1.5 s. Taken from
# a whole conversation, they make its speakers alike.
MEAN_FRAMES = 300
MASK_SEGMENT, MASK_REACH = 15, 2
LONGEST_RUN = 20 * SAMPLE_RATE  # Bounds the memory.

_loading = threading.Lock()


@dataclass(frozen=True)
class CamPlusPlusFrontEnd:
    """CAM++'s 192 numbers, in each band. `folder` holds the publisher's checkpoint."""

    folder: str
    bands: ClassVar = Band((0, DIMENSIONS)), Band((DIMENSIONS, 2 * DIMENSIONS))

    def embed(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, 384) float32: of each clip as it is, and as a telephone would pass it."""
        return in_both_bands(self.embed_as_is, speeches)

    def embed_as_is(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, 192) float32. Speech that is unlike what the network knows gives longer vectors."""
        vectors = [embed_in_pieces(speech, self._vector) for speech in speeches]
        return np.array(vectors, np.float32).reshape(-1, DIMENSIONS)

    def embed_windows(self, speech: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """(windows, 192) unit vectors, for (windows, 2) start and end samples, ordered by their starts.

        The frames are worked out once and pooled for each window, so overlap costs next to nothing. The
        vectors are near to those that `embed_as_is` gives for the same stretches, but not the same.
        """
        vectors = np.empty((len(windows), DIMENSIONS), np.float32)
        for run in _runs(windows):
            start, end = windows[run].min(), windows[run].max()
            frames = self._local_frames(speech[start:end])
            # The last window's end lies past the last whole frame, and a deviation takes two frames.
            bounds = ((windows[run] - start) // FRAME).clip(max=(len(frames) - 2, len(frames)))
            vectors[run] = self._network.pool(
                [frames[first : max(last, first + 2)] for first, last in bounds]
            )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _vector(self, speech: np.ndarray) -> np.ndarray:
        banks = levelled_filterbanks(speech)
        return self._network.pool([self._network.frames(banks - banks.mean(axis=0))])[0]

    def _local_frames(self, speech: np.ndarray) -> np.ndarray:
        banks = levelled_filterbanks(speech)
        context = Context.near(-(-len(banks) // STRIDE), MASK_SEGMENT, MASK_REACH)
        return self._network.frames(banks - uniform_filter1d(banks, MEAN_FRAMES, axis=0), context)

    @property
    def _network(self) -> CamPlusPlus:
        with _loading:
            return _load(Path(self.folder, CAMPPLUS_FILE))


def _runs(windows: np.ndarray) -> list[slice]:
    """The windows that go through the network together: those that touch, up to `LONGEST_RUN`."""
    firsts, run_start, run_end = [], 0, -1
    for index, (start, end) in enumerate(windows):
        if start > run_end or end - run_start > LONGEST_RUN:
            firsts.append(index)
            run_start = start
        run_end = max(run_end, end)
    return [slice(*pair) for pair in pairwise([*firsts, len(windows)])]


@lru_cache(maxsize=1)
def _load(path: Path) -> CamPlusPlus:
    try:
        tensors = read_checkpoint(path.read_bytes(), CAMPPLUS_SHA256)
    except (OSError, ValueError) as error:
        raise UserError(
            f"The network {path} is missing or damaged. Get it again with: identity-app models download"
        ) from error
    return CamPlusPlus(tensors)
