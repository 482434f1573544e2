"""Build the built-in voice recogniser around its x-vector network. resources/models/ivector.md says how.

Whitening makes the most of a vector where all is as in training, but it magnifies the axes along which a new
room or line moves everyone alike. So the x-vectors get a spherical PLDA, and only the i-vectors a full one.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from campplus_constants import KNEE, spherical
from scipy.linalg import block_diag
from voice_corpus import NEW_TO_IT, kept_back, sounds, training_voices

from identity_app.models import model_file
from identity_app.models.back_end import BackEnd
from identity_app.models.calibration import COHORT_CONDITIONS, Calibration, Curve
from identity_app.models.recogniser import Fallback, Recogniser
from identity_app.models.registry import Recipe
from identity_app.models.samples import TREBLE, measures
from identity_app.plda.evidence import Scorer, unit_length
from identity_app.plda.statistics import People, turns
from identity_app.progress import silent
from identity_app.training.back_ends import reduce_and_fit
from identity_app.training.calibrating import choose_cohort
from identity_app.training.dataset import Dataset
from identity_app.training.fitting import TRAINING_SAMPLES, setting_of
from identity_app.training.views import Views, embed_views
from identity_app.voice.bands import LEAST_TREBLE_DB
from identity_app.voice.channels import EFFECTS, effects_of
from identity_app.voice.front_ends import IVectorFrontEnd
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.training import train_front_end
from identity_app.voice.xvector import XVectorNetwork

ACTORS = {"EmoDB": "voices/emodb", "CREMA-D": "videos/cremad"}

# The constants were chosen on the speakers who are kept back, and on the actors of four studios.
RECIPE = Recipe(options={"shrinkage": (0.3, 0.85)}, whitening=1)  # for the i-vectors
SAME = 0.8  # the usual cosine of one speaker's x-vectors
WIDEST = 4  # The few axes with more variance, such as that of sex, are narrowed to this.
MOODS, DAMPING = 8, 0.3  # the axes along which actors vary most, and how far their variance narrows them


# The conditions. The first is the mean score against the nearest of the cohort, which is low for new kinds.
NEAREST, (DURATION, CLARITY, LENGTH, COUNT) = 0, range(COHORT_CONDITIONS, COHORT_CONDITIONS + 4)
DEVIATIONS = np.array([40, 1, 1, 0.86, 3, 0.6, 0.64])  # so wide that 0.8 to 60 s count, and up to 5 samples
USUAL_DURATION, USUAL_CLARITY, COHORT = np.log(7 * SAMPLE_RATE), 7.3, 240


class Constants(NamedTuple):
    """One band's calibration."""

    rare: float  # the score of two usual samples that 1 in 100 strangers in one room reach
    nats: float  # per unit of score, about there
    scales: dict[int, float]  # what each side adds to that, as a share, per unit of a condition
    offsets: dict[int, float]  # the nats that each side adds, likewise
    setting: tuple[float, float]  # The cosine of two settings costs so many nats a unit beyond so much ...
    spared: float  # ... at the `rare` score, and less from there on, down to nothing at this one.
    doubt: tuple[float, float]  # nats a standard deviation of the minor axes' length, beyond so many


WIDE = Constants(
    23,
    0.0526,
    {DURATION: 0.066, COUNT: -0.05},
    {NEAREST: 0.0145, DURATION: -1.17, COUNT: -0.55},
    (22, 0.38),
    300,
    (1.13, -0.15),
)
NARROW = Constants(
    13,
    0.041,
    {DURATION: 0.1, COUNT: -0.095},
    {NEAREST: 0.011, DURATION: -0.53, CLARITY: -0.15, COUNT: -0.39},
    (19, 0.4),
    260,
    (1.13, -0.6),
)
TAIL = {0.2: -0.3, 0.01: 3.0, 0.001: 4.8}  # the LLR that each share of the strangers in one room reaches


@dataclass(frozen=True)
class Material:
    front_end: IVectorFrontEnd
    views: Views
    person: np.ndarray  # of each view
    actors: dict[str, tuple[np.ndarray, np.ndarray]]  # each collection's vectors, and whose they are
    familiar: tuple[np.ndarray, np.ndarray]  # the vectors and measures of new voices, on known microphones


def embedded(data, network, without):
    corpus, recorded = training_voices(data), sounds(data)
    kept = kept_back(corpus)
    front_end = train_front_end(corpus.only(np.flatnonzero(~kept)), sounds=recorded)
    front_end = replace(front_end, network=network)
    views = embed_views(front_end, corpus, recorded, True, silent)
    views = views[np.array([without.isdisjoint(effects_of(each)) for each in views.device.tolist()])]
    views = views[(~kept & (turns(corpus.person) < TRAINING_SAMPLES))[views.sample]]
    return Material(
        front_end, views, corpus.person[views.sample], actors(front_end, data), familiar(front_end, corpus)
    )


def familiar(front_end, corpus):
    known = [item.collection != NEW_TO_IT for item in corpus.items]
    clips = corpus.only(np.flatnonzero(kept_back(corpus) & known))
    speeches = [clip[: int((2.5, 5, 60)[row % 3] * SAMPLE_RATE)] for row, clip in enumerate(clips)]
    return front_end.embed(speeches), measures("voice", speeches)


def actors(front_end, data):
    clips = {name: Dataset.at("voice", data / folder).loaded(None)[0] for name, folder in ACTORS.items()}
    return {name: (front_end.embed(each), each.person) for name, each in clips.items()}


def projection_of(material, columns):
    """For the x-vectors, the minor axes first. Two who shout are alike, so a mood counts for less."""
    variances, axes = np.linalg.eigh(np.cov(material.views.vectors[:, columns].T))
    narrowed, within = axes * np.minimum(WIDEST / variances, 1) ** 0.5, 0
    for vectors, person in material.actors.values():
        people = People(unit_length(vectors[:, columns] @ narrowed), person)
        within = within + sum(rows.T @ rows for rows in people.residuals()) / people.dof
    variances, axes = np.linalg.eigh(within)
    variances = variances / variances.mean() * (np.arange(len(axes))[::-1] < MOODS)
    return narrowed @ (axes / np.sqrt(1 + DAMPING * variances)) @ axes.T


def back_end_of(material, band):
    vectors, size, (start, end) = material.views.vectors, material.front_end.network.size, band.voice
    full = reduce_and_fit(vectors[:, start + size : end], material.person, RECIPE)
    scorers = spherical(SAME, size), full.scorer
    return BackEnd(
        np.r_[np.zeros(size, np.float32), full.mean],
        block_diag(projection_of(material, slice(start, start + size)), full.projection).astype(np.float16),
        True,
        Scorer(
            np.hstack([each.means for each in scorers]),
            block_diag(*(each.projections[0] for each in scorers))[None].astype(np.float16),
            np.hstack([each.variances for each in scorers]),
        ),
        2 * (1 - SAME) + full.spread,
        columns=band.voice,
        setting=setting_of(vectors, band.setting),
        telling=(0, size // 2),
        joints=(size,),
    )


def curve_of(constants, familiar):
    """`familiar` has the conditions of familiar speech, a row for each sample."""
    duration, length = familiar[:, DURATION] - USUAL_DURATION, familiar[:, LENGTH]
    slope, usual_length = np.polyfit(duration, length, 1)  # Shorter speech has longer x-vectors.
    unit = (length - slope * duration).std()
    (cost, usual_sharing), (doubt, doubted) = constants.setting, constants.doubt
    gain = cost / (constants.spared - constants.rare)
    discount = gain * constants.spared

    def column(usual, per_unit):
        return np.r_[usual, DEVIATIONS * [per_unit.get(each, 0) for each in range(len(DEVIATIONS))]]

    scales = constants.nats * column(0.5, constants.scales)
    offsets = column(TAIL[0.01] / 2, constants.offsets) - constants.rare * scales
    doubts = doubt * column(-doubted, {DURATION: -slope / unit, LENGTH: 1 / unit})
    centre = np.r_[familiar[:, :COHORT_CONDITIONS].mean(0), USUAL_DURATION, USUAL_CLARITY, usual_length, 0]
    weights = np.c_[scales, offsets, doubts].astype(np.float32)
    return Curve(centre, DEVIATIONS, weights, KNEE, discount, gain, usual_sharing)


def recogniser_of(material):
    about = f"I-vectors and x-vectors with PLDA, trained on {len(np.unique(material.person)):,} people"

    def fitted(band, constants):
        back_end = back_end_of(material, band)
        cohort = choose_cohort(back_end.reduce(material.views.vectors), material.person)[:COHORT]
        draft = Recogniser("voice", about, material.front_end, back_end, Calibration(cohort))
        curve = curve_of(constants, draft.templates(draft.embeddings(*material.familiar)).conditions)
        return back_end, Calibration(cohort, curve, tuple(TAIL), tuple(TAIL.values()))

    wide, narrow = map(fitted, material.front_end.bands, (WIDE, NARROW))
    return Recogniser("voice", about, material.front_end, *wide, Fallback(*narrow, TREBLE, LEAST_TREBLE_DB))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("network", type=Path, help="what xvector_training.py wrote")
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--without", nargs="+", choices=EFFECTS, default=(), help="effects to leave out")
    options = parser.parse_args()
    network, _ = model_file.load(options.network, XVectorNetwork)
    recogniser_of(embedded(options.data, network, set(options.without))).save(options.output)


if __name__ == "__main__":
    main()
