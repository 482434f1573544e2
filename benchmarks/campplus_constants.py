"""Write resources/models/campplus.npz. Nothing in it is trained: it is these constants.

They were read off `voice_strangers.py` and the cosines of the training and tuning sets, never of voices/test.
The calibration is stated in cosines, to which the score of a spherical PLDA is proportional for two samples.
"""

from typing import NamedTuple

import numpy as np

from identity_app.models import installed, model_file
from identity_app.models.back_end import BackEnd
from identity_app.models.calibration import COHORT_CONDITIONS, Calibration, Curve
from identity_app.models.recogniser import Fallback, Recogniser
from identity_app.models.samples import TREBLE
from identity_app.plda.evidence import Scorer
from identity_app.voice.bands import LEAST_TREBLE_DB
from identity_app.voice.campplus import CamPlusPlusFrontEnd
from identity_app.voice.campplus_layers import DIMENSIONS
from identity_app.voice.spectrum import SAMPLE_RATE


class Constants(NamedTuple):
    same: float  # the usual cosine of one speaker across sessions, which gives the PLDA's two variances
    rare: float  # the cosine of two 10 s samples that 1 in 100 strangers in one room reach
    nats: float  # per unit of cosine, about there
    length: float  # the usual log length of a 10 s sample's vector


WIDE, NARROW = Constants(0.78, 0.615, 24, 1.82), Constants(0.86, 0.78, 45, 1.89)
# What each side adds to `rare`, per unit of the natural log of these.
PER_LENGTH = 0.37  # Children's speech, and speech that a codec or a filter has changed, give longer vectors.
PER_SECONDS = 0.06  # Shorter speech gives lower cosines, and longer vectors.
PER_COUNT = -0.015  # Of several samples, the PLDA already asks a higher cosine.
SCALE_PER_COUNT = -0.25  # The PLDA's score grows faster with more samples than their evidence does.
# The LLR that each share of the strangers in one room reaches.
TAIL = {0.5: -3.8, 0.2: -1.5, 0.01: 3.0, 0.001: 5.5}
KNEE = -4.0  # Someone who shouts or weeps can be as unlike themselves as any stranger.


def spherical(same, size):
    """The PLDA of unit vectors whose cosine is usually `same` for one speaker."""
    between, within = same / size, (1 - same) / size
    projection = np.eye(size, dtype=np.float32)[None] * np.float32(between**0.5 / within)
    return Scorer(np.zeros((1, size)), projection, np.full((1, size), between / within))


def band(constants, columns):
    scorer = spherical(constants.same, DIMENSIONS)
    one = np.eye(DIMENSIONS)[:1]
    opposite, alike = scorer.against(scorer.evidence(one))(scorer.evidence(np.r_[-one, one]))[0]
    per_cosine = (alike - opposite) / 2
    scale, at_rare = constants.nats / per_cosine, alike - per_cosine * (1 - constants.rare)
    # The conditions are the cohort's, which is empty; log duration, clarity, log length; and log count.
    centre = np.r_[np.zeros(COHORT_CONDITIONS), np.log(5 * SAMPLE_RATE), 0, constants.length + 0.1, 0]
    deviation = np.r_[np.ones(COHORT_CONDITIONS), 0.5, 1, 0.12, 0.6]
    offsets = -constants.nats * np.r_[np.zeros(COHORT_CONDITIONS), PER_SECONDS, 0, PER_LENGTH, PER_COUNT]
    scales = scale * np.r_[np.zeros(len(centre) - 1), SCALE_PER_COUNT]
    usual = np.r_[np.zeros(COHORT_CONDITIONS), np.log(10 * SAMPLE_RATE), 0, constants.length, 0]
    each_side = (TAIL[0.01] - scale * at_rare) / 2 - offsets @ (usual - centre)
    weights = np.vstack([[scale / 2, each_side], np.c_[scales, offsets] * deviation[:, None]])
    curve = Curve(centre, deviation, weights.astype(np.float32), KNEE)
    spread = 2 * (1 - constants.same)
    return (
        BackEnd(
            np.zeros(DIMENSIONS, np.float32), None, True, scorer, spread, columns=columns, heeds_length=True
        ),
        Calibration(np.zeros((0, DIMENSIONS), np.float32), curve, tuple(TAIL), tuple(TAIL.values())),
    )


def recogniser():
    wide, narrow = CamPlusPlusFrontEnd.bands
    return Recogniser(
        "voice",
        "CAM++ network with a spherical PLDA",
        CamPlusPlusFrontEnd(""),
        *band(WIDE, wide.voice),
        Fallback(*band(NARROW, narrow.voice), TREBLE, LEAST_TREBLE_DB),
    )


if __name__ == "__main__":
    model_file.write(recogniser(), installed.SHIPPED / "campplus.npz")
    print("Fingerprint:", recogniser().fingerprint)
