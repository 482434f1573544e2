"""What a recogniser makes of samples, and of people."""

from dataclasses import dataclass

import numpy as np

from identity_app.rows import Rows


@dataclass(frozen=True, eq=False)
class Embeddings(Rows):
    """One row per sample: all that comparing it needs."""

    vectors: np.ndarray  # as the back-end reduces them
    cohort: np.ndarray  # how each scores against the calibration's cohort
    quality: np.ndarray  # as `BackEnd.quality` gives it
    setting: np.ndarray | None = None  # as `Setting` or the recogniser's `Guard` describes it
    suited: np.ndarray | None = None  # (samples, 1): 1 if the above may be used, 0 if only ...
    fallback: "Embeddings | None" = None  # ... what the recogniser's `Fallback` makes of it

    def packed(self) -> list[bytes]:
        """Each row as a gallery caches it. `Recogniser.unpacked` reads them back."""
        return [row.tobytes() for row in np.hstack(self._arrays(), dtype="<f4")]

    def _arrays(self) -> list[np.ndarray]:
        own = [column for column in self._columns() if isinstance(column, np.ndarray)]
        return own if self.fallback is None else own + self.fallback._arrays()


@dataclass(frozen=True, eq=False)
class Templates(Rows):
    """One row per person, pooled from one or more samples."""

    evidence: np.ndarray
    cohort: np.ndarray
    quality: np.ndarray
    count: np.ndarray  # of samples, less near-copies
    setting: np.ndarray | None = None
    suited: np.ndarray | None = None  # whether any of the samples is; the above is then of those alone
    fallback: "Templates | None" = None

    @property
    def conditions(self) -> np.ndarray:
        """What the calibration's curve depends on, besides the score."""
        return np.c_[self.cohort, self.quality, np.log(self.count)]
