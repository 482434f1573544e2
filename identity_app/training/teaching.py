"""Learning a projection from a better front-end, the teacher, instead of from principal axes.

Names teach little where most people have one photo. A teacher says of every photo what in it is identity,
and says so too of any number of faces blended from two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.neighbors import NearestNeighbors

from identity_app import plda
from identity_app.face.alignment import descend
from identity_app.face.augmentation import blend, random_view, spoil
from identity_app.face.portrait import LANDMARKS, grey
from identity_app.models import installed
from identity_app.models.registry import FrontEnd
from identity_app.parallel import parallel
from identity_app.plda.evidence import unit_length
from identity_app.plda.statistics import turns
from identity_app.progress import Progress
from identity_app.training.back_ends import Reduction
from identity_app.training.dataset import Dataset

MOST_PHOTOS = 10  # of one person
BLENDS = 4  # of each photo
PARTNERS = 50  # the photos nearest in pose and expression, from which a blend takes its other face
RIDGE = 0.7  # in samples' worth of the total variance


@dataclass(frozen=True, eq=False)
class Lessons:
    vectors: np.ndarray  # the pupil's
    targets: np.ndarray  # the teacher's
    sample: np.ndarray  # (lessons, 2): the places in the corpus of the two faces, which may be one


def prepare_lessons(
    pupil: FrontEnd, teacher: FrontEnd, corpus: Dataset, fold: np.ndarray, progress: Progress
) -> Lessons:
    """A blend stays within its `fold`, so that the people of a fold can be left out."""
    photos = np.flatnonzero(turns(corpus.person) < MOST_PHOTOS)
    pairs = np.vstack([_pairs(corpus, photos[fold[photos] == each]) for each in np.unique(fold)])

    def lesson(pair: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        (one, other), rng = pair, np.random.default_rng([3, *pair])
        face = corpus[one] if one == other else blend(corpus[one], corpus[other], rng)
        # The teacher always sees the face at its best, so the pupil learns to look past the camera.
        seen = random_view(spoil(face, rng), rng)
        return pupil.embed([seen])[0].astype(np.float16), teacher.embed([face])[0]

    vectors, targets = zip(*parallel(lesson, pairs.tolist(), "Asking the teacher", progress), strict=True)
    return Lessons(np.array(vectors), np.array(targets), pairs)


def learn(lessons: Lessons, fold: np.ndarray, normalise: bool) -> tuple[Reduction, list[Reduction]]:
    """By ridge regression: from all lessons, and from all but each fold's. All land in one space."""
    targets = unit_length(plda.Whitener(shrinkage=0.5).fit_transform(lessons.targets))
    some = lessons.vectors[:: len(targets) // 5000 + 1].astype(np.float32)
    mean, deviation = some.mean(0), some.std(0)
    unit = deviation + 0.3 * deviation.mean()
    folds = np.arange(fold.max() + 1)
    grams, crosses = (np.empty((len(folds), len(mean), len(like)), np.float32) for like in (mean, targets[0]))
    for each in folds:
        rows = fold[lessons.sample[:, 0]] == each
        standard = (lessons.vectors[rows] - mean) / unit
        grams[each], crosses[each] = standard.T @ standard, standard.T @ targets[rows]

    def solved(kept: np.ndarray) -> Reduction:
        gram, cross = (sums.sum(0, where=kept[:, None, None]) for sums in (grams, crosses))
        gram[np.diag_indices(len(mean))] += RIDGE * np.sum((deviation / unit) ** 2)
        projection = linalg.cho_solve(linalg.cho_factor(gram.T, overwrite_a=True), cross) / unit[:, None]
        return Reduction(mean, projection.astype(np.float16), normalise, length=1)

    return solved(folds >= 0), [solved(folds != each) for each in folds]


def _pairs(corpus: Dataset, photos: np.ndarray) -> np.ndarray:
    """Each photo with itself, and with its partners."""
    stages, rng = installed.shipped("aligner").stages, np.random.default_rng(0)
    shapes = [descend(grey(corpus[photo]), LANDMARKS, stages).ravel() for photo in photos]
    near = NearestNeighbors(n_neighbors=min(PARTNERS, len(photos) - 1)).fit(shapes).kneighbors()[1]
    partners = np.c_[photos, photos[rng.permuted(near, axis=1)[:, :BLENDS]]]
    return np.c_[photos.repeat(partners.shape[1]), partners.ravel()]
