"""Fitting a back-end and its calibration to an embedded corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from identity_app.gallery import Kind
from identity_app.models.back_end import Setting
from identity_app.models.calibration import Calibration
from identity_app.models.recogniser import Fallback, Recogniser
from identity_app.models.registry import FrontEnd, Recipe
from identity_app.models.samples import TREBLE
from identity_app.plda.base import OnIteration
from identity_app.plda.statistics import turns
from identity_app.progress import Progress, silent, track, within
from identity_app.training.back_ends import Reduction, fit_back_end, fit_reduction
from identity_app.training.calibrating import calibrated, choose_cohort, for_one_room, stricter_of
from identity_app.training.channel_simulation import Axes, in_shared_channels
from identity_app.training.held_out import HeldOut, Observations, observe
from identity_app.training.teaching import Lessons, learn
from identity_app.training.views import Scenes, Views
from identity_app.voice.bands import LEAST_TREBLE_DB, Band
from identity_app.voice.fusion import principal_axes

FOLDS = 3
FEWEST_PEOPLE = 2 * FOLDS  # so that each fold holds a pair of strangers
TEMPLATES, MOST_ROUNDS = 8000, 25  # per fold; each round enrols everyone once
TRAINING_SAMPLES = 40  # of one person, so that nobody's own variation passes for everyone's
# Most speakers have one session, so their room and microphone pass for their voice, and held-out ones favour
# that. From some hundreds on, a between-speaker covariance that is mostly the prior keeps strangers lower.
HUNDREDS, SHRINKAGE = 300, (0.02, 0.85)


@dataclass(frozen=True, eq=False)
class Embedded:
    """A corpus as one front-end sees it. `person`, `session`, `source` and `fold` go by its samples."""

    kind: Kind
    front_end: FrontEnd
    views: Views
    scenes: Scenes
    person: np.ndarray
    session: np.ndarray
    source: np.ndarray
    fold: np.ndarray
    lessons: Lessons | None = None


@dataclass(frozen=True, eq=False)
class _Projected:
    """A reduction, and the views and scenes as it gives those of people who are new to it."""

    reduction: Reduction
    views: np.ndarray
    scenes: np.ndarray
    setting: Setting | None = None


Rotated = TypeVar("Rotated", Views, Scenes)


def fit(
    data: Embedded,
    recipe: Recipe,
    description: str,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Recogniser:
    """A front-end that has `bands` gets a back-end for each. The narrow one is the fallback."""
    wide, *narrow = getattr(data.front_end, "bands", [None])
    if not narrow:
        return _fit_band(data, wide, recipe, description, progress, on_iteration)
    ample = data.person.max() >= HUNDREDS
    if recipe.back_end == "gaussian" and ample:
        recipe = replace(recipe, options={"shrinkage": SHRINKAGE})
    suited = replace(data, scenes=data.scenes[data.scenes.quality[:, TREBLE] >= LEAST_TREBLE_DB])
    # Someone who trains on calls alone has nothing else to calibrate the wide band on.
    enough = len(suited.scenes) > len(data.scenes) / 2
    main = _fit_band(suited if enough else data, wide, recipe, description, progress, on_iteration)
    other = _fit_band(data, narrow[0], recipe, description, within(progress, "Narrow band"))
    calibration = stricter_of(main.calibration, other.calibration)
    return replace(
        main,
        calibration=for_one_room(calibration) if ample else calibration,
        fallback=Fallback(other.back_end, other.calibration, TREBLE, LEAST_TREBLE_DB),
    )


def _fit_band(
    data: Embedded,
    band: Band | None,
    recipe: Recipe,
    description: str,
    progress: Progress,
    on_iteration: OnIteration = None,
) -> Recogniser:
    """The back-end learns from everyone. Its calibration learns from back-ends that each left a fold out."""
    progress("Finding the projection", 0, 0)
    person = data.person[data.views.sample]
    labels = person * (data.views.variant.max() + 1) + data.views.variant
    kept = (turns(data.person) < TRAINING_SAMPLES)[data.views.sample]
    everyone = _projected(data, band, labels, recipe)

    def trained_on(rows: np.ndarray, space: _Projected, on_iteration: OnIteration = None) -> Recogniser:
        back_end = fit_back_end(space.reduction, space.views[rows], labels[rows], recipe, on_iteration)
        return Recogniser(
            data.kind,
            description,
            data.front_end,
            replace(back_end, columns=band.voice if band else None, setting=space.setting),
            Calibration(choose_cohort(space.views[rows], person[rows])),
        )

    rng = np.random.default_rng(0)

    def trials_among(people: np.ndarray, through_devices: bool) -> Iterator[Observations]:
        others = ~people[data.views.sample]
        seen = _split_by(data, band, others) if band and band.setting else data
        space = everyone if seen is data else _projected(seen, band, labels, recipe)
        rows, chosen = (
            kept & others,
            people[seen.scenes.sample] & (through_devices | (seen.scenes.device == 0)),
        )
        recogniser, scenes = trained_on(rows, space), seen.scenes[chosen]
        unseen = HeldOut(
            space.scenes[chosen],
            recogniser.back_end.quality(scenes.vectors, scenes.quality),
            data.person[scenes.sample],
            scenes.sample,
            data.session[scenes.sample],
            data.source[scenes.sample],
            scenes.device,
            space.setting(scenes.vectors) if space.setting else None,
        )
        rounds = min(TEMPLATES // len(np.unique(unseen.person)) + 1, MOST_ROUNDS)
        # Collections of speech have many people before one microphone. Those of photos have no such thing.
        if data.kind == "voice":
            yield from observe(recogniser, unseen, rng, rounds)
            return
        axes = Axes.of(space.views[rows], labels[rows])
        for _ in range(rounds):
            yield from observe(recogniser, in_shared_channels(unseen, axes, recipe.normalise, rng), rng)

    progress("Training the back-end", 0, 0)
    whole = trained_on(kept, everyone, on_iteration)
    folds = track([data.fold == fold for fold in range(FOLDS)], "Calibrating", progress)
    known = [part for people in folds for part in trials_among(people, through_devices=True)]
    collections = track(_collections(data), "Leaving each collection out", progress)
    novel = [part for people in collections for part in trials_among(people, through_devices=False)]
    return replace(whole, calibration=calibrated(whole.calibration, known, novel))


def _split_by(data: Embedded, band: Band, views: np.ndarray) -> Embedded:
    """The corpus as if the fusion had learnt from these views alone.

    Its main axes catch the voices that it has heard, but part of a new voice passes for setting.
    """
    assert band.setting
    columns = slice(band.voice[0], band.setting[1])
    axes = principal_axes(data.views.vectors[views, columns]).astype(np.float32)

    def turned(rows: Rotated) -> Rotated:
        vectors = rows.vectors.copy()
        vectors[:, columns] = vectors[:, columns] @ axes
        return replace(rows, vectors=vectors)

    return replace(data, views=turned(data.views), scenes=turned(data.scenes))


def _collections(data: Embedded) -> list[np.ndarray]:
    """The samples of each source that has people to calibrate on, and leaves enough others to train on."""
    heard = np.isin(np.arange(len(data.person)), data.scenes.sample[data.scenes.device == 0])
    repeated = heard & (np.bincount(data.person, heard)[data.person] > 1)
    return [
        own
        for own in data.source == np.unique(data.source)[:, None]
        if min(len(np.unique(data.person[side & repeated])) for side in (own, ~own)) >= FEWEST_PEOPLE
    ]


def setting_of(vectors: np.ndarray, columns: tuple[int, int]) -> Setting:
    own = vectors[:, slice(*columns)]
    return Setting(columns, own.mean(0), own.std(0) + 1e-6)


def _projected(data: Embedded, band: Band | None, labels: np.ndarray, recipe: Recipe) -> _Projected:
    if data.lessons is None:
        columns = slice(*band.voice) if band else slice(None)
        views, scenes = data.views.vectors[:, columns], data.scenes.vectors[:, columns]
        reduction = fit_reduction(views, labels, recipe)
        setting = setting_of(data.views.vectors, band.setting) if band and band.setting else None
        return _Projected(reduction, reduction(views), reduction(scenes), setting)
    reduction, held_out = learn(data.lessons, data.fold, recipe.normalise)

    def unseen(rows: Views | Scenes) -> np.ndarray:
        return np.choose(data.fold[rows.sample, None], [each(rows.vectors) for each in held_out])

    return _Projected(reduction, unseen(data.views), unseen(data.scenes))
