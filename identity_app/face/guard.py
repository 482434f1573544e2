"""Keeping what two faces merely share from counting as identity: a cover, a poor picture, or youth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from identity_app.face.inspector import Inspector
from identity_app.face.quality import advice_on_cover

# The columns of a sample's setting.
_DISCOUNTS, _PLACE, _HIDDEN = slice(0, 2), slice(2, 5), 5
# Two backgrounds this far apart in 8-bit Lab are as likely two places as one. Light varies most in one place.
_ANOTHER_PLACE = np.array([45, 14, 14], np.float32)
_FAR = 5  # a squared distance in those units, beyond which the power below would only underflow

Ramp = tuple[float, float]
"""So many nats for each unit beyond so much."""


@dataclass(frozen=True, eq=False)
class FaceGuard:
    """Each face gets a discount for its cover and one for its youth, from the inspector's measures.

    A pair's LLR falls by the geometric mean of each, and so not at all if one face is bare and grown.
    """

    inspector: Inspector
    fades: bool  # The front-end is the descriptor, so its hidden cells can be left out.
    harm: Ramp
    hidden: Ramp
    most: float  # of those two together
    missed: Ramp  # in squared nats. It adds to those as an independent error would, and has no limit.
    youth: Ramp
    lift: float  # the most that weak evidence gains between photos from two places
    lift_slope: float = 0.8  # under 1, so that a higher score stays better
    pooling: float = 0.25  # the power of each side's count by which a discount grows
    regain: float = 1.0  # of a discount, for each nat beyond ...
    fact: float = float(np.log(9))  # ... 90%, which neither that nor the lift helps any pair to reach

    @property
    def size(self) -> int:
        return _HIDDEN + 1

    def inspect(self, samples: Sequence[np.ndarray], vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen = self.inspector.inspect(
            vectors if self.fades else self.inspector.bare.descriptor.embed(samples)
        )
        cover = np.minimum(_ramp(seen.harm, *self.harm) + _ramp(seen.hidden, *self.hidden), self.most)
        cover = np.sqrt(cover**2 + _ramp(seen.missed, *self.missed))
        places = np.reshape([_background(portrait) for portrait in samples], (-1, 3))
        setting = np.c_[cover, _ramp(seen.youth, *self.youth), places, seen.hidden]
        return seen.faded if self.fades else vectors, setting.astype(np.float32)

    def against(
        self, enrolled: np.ndarray, count: np.ndarray
    ) -> Callable[..., tuple[np.ndarray, np.ndarray]]:
        roots, places = np.sqrt(enrolled[:, _DISCOUNTS]), np.ascontiguousarray(enrolled[:, _PLACE])
        lengths = (places**2).sum(1, keepdims=True)

        def correct(llr: np.ndarray, probes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            # Pooling averages away all but what the samples share, so that counts for more.
            pooled = np.outer(count**self.pooling, counts**self.pooling)
            discount = roots @ np.sqrt(probes[:, _DISCOUNTS]).T * pooled
            llr = llr - discount
            # What is shared lifts strangers only so far, so a score far past that earns its discount back.
            llr += np.clip(self.regain * (llr - self.fact), 0, discount)
            # The calibration is for one camera. Across two, a person is far less like themselves, so a
            # middling score says more.
            squared = lengths + (probes[:, _PLACE] ** 2).sum(1) - places @ (2 * probes[:, _PLACE].T)
            apart = 1 - np.exp2(-(np.minimum(squared, _FAR) ** 2))
            return llr + apart * np.clip(self.lift_slope * (self.fact - llr), 0, self.lift), llr

        return correct

    def advice(self, setting: np.ndarray) -> list[str]:
        return advice_on_cover(float(setting[:, _HIDDEN].min()))


def _ramp(values: np.ndarray, slope: float, start: float) -> np.ndarray:
    return slope * np.maximum(values - start, 0)


def _background(portrait: np.ndarray) -> np.ndarray:
    """The median colour beside the head."""
    small = cv2.cvtColor(cv2.resize(portrait, (24, 24), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    return np.median(small[:14, [0, 1, 2, -3, -2, -1]].reshape(-1, 3), axis=0) / _ANOTHER_PLACE
