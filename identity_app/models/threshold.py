"""The one decision rule: how much evidence it takes to say who someone is.

`size` is the effective gallery size, N: for how many usual strangers the people who might be mistaken for
someone count. The `strictness` is the number of strangers in a hundred who may get a name.
"""

import numpy as np
from numpy.typing import ArrayLike

from identity_app.models.calibration import Calibration

USUAL_STRICTNESS = 1.0
FACT_ODDS = 9  # At the usual strictness, nothing is stated as fact below 90%.
# The curve's strangers are half as alike as those of the tail, who all share a device.
STRANGERS_PER_MEMBER = 2


def threshold(calibration: Calibration, strictness: float, size: ArrayLike = 1) -> np.ndarray:
    """The LLR that so few strangers reach, and that makes the person as certain as the strictness asks."""
    rare = calibration.tail(strictness / 100 / np.asarray(size))
    return np.maximum(rare, prior_against(calibration, size) + np.log(least_odds(strictness)))


def prior_against(calibration: Calibration, size: ArrayLike = 1) -> np.ndarray:
    """The prior log odds of "someone else" against any one member. They are even in a gallery of one."""
    return np.log(1 + STRANGERS_PER_MEMBER * (np.asarray(size) - 1)) + calibration.margin


def least_odds(strictness: float) -> float:
    """The posterior odds that a name needs. A lenient user may have names down to even odds."""
    return float(np.clip(FACT_ODDS * USUAL_STRICTNESS / strictness, 1, FACT_ODDS))
