"""What a recogniser makes of samples, and of people."""

from dataclasses import dataclass

import numpy as np

from identity_app.rows import Rows


@dataclass(frozen=True, eq=False)
class Embeddings(Rows):
    """One row per sample: all that comparing it needs."""

    vectors: np.ndarray  # as the back-end reduces them
    cohort: np.ndarray  # how each scores against the calibration's cohort
    quality: np.ndarray  # its `samples.measures`

    def packed(self) -> list[bytes]:
        """Each row as a gallery caches it. `Recogniser.unpacked` reads them back."""
        return [row.tobytes() for row in np.hstack(self._columns(), dtype="<f4")]


@dataclass(frozen=True, eq=False)
class Templates(Rows):
    """One row per person, pooled from one or more samples."""

    evidence: np.ndarray
    cohort: np.ndarray
    quality: np.ndarray
    count: np.ndarray  # of samples, less near-copies

    @property
    def conditions(self) -> np.ndarray:
        """What the calibration's curve depends on, besides the score."""
        return np.c_[self.cohort, self.quality, np.log(self.count)]
