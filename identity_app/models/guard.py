"""A recogniser's guard, which keeps what two samples merely share from counting as identity."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np


class Compared(NamedTuple):
    """Each is (enrolled, probes)."""

    llr: np.ndarray
    in_one_place: np.ndarray  # the LLR if both were taken in one place, as the calibration's strangers were


class Guard(Protocol):
    @property
    def size(self) -> int:
        """The columns of a sample's setting. A template's is the mean of its samples'."""

    def inspect(self, samples: Sequence[np.ndarray], vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The front-end's `vectors` as the back-end should see them, and each sample's setting."""

    def against(
        self, enrolled: np.ndarray, count: np.ndarray
    ) -> Callable[..., tuple[np.ndarray, np.ndarray]]:
        """From the settings and counts of the enrolled: what makes `Compared` of LLRs and the probes' two."""

    def advice(self, setting: np.ndarray) -> list[str]:
        """What is wrong with all of these samples of one person."""
