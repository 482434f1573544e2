"""Training a whole recogniser from nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from identity_app.errors import UserError
from identity_app.media.files import AnyPath, expand
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FRONT_ENDS, FrontEnd, FrontEndType, type_named
from identity_app.models.samples import recordings
from identity_app.parallel import batched, parallel
from identity_app.plda.base import OnIteration
from identity_app.plda.statistics import turns
from identity_app.progress import Progress, silent, within
from identity_app.training.back_ends import with_back_end
from identity_app.training.dataset import Dataset
from identity_app.training.fitting import FEWEST_PEOPLE, FOLDS, Embedded, fit
from identity_app.training.guarding import guarded
from identity_app.training.margin import HeldOutModel, thirds, with_margin
from identity_app.training.teaching import prepare_lessons
from identity_app.training.views import embed_scenes, embed_views, shared_channels
from identity_app.voice.channels import Sounds

FEWEST_TO_SPARE = FEWEST_PEOPLE * 3 // 2  # a third of them
MANY = 150  # people, from whom the calibration's own folds are true strangers and need no margin
PEOPLE_PER_DEVICE = 60  # enough for the strangers of every template
PLENTY_OF_PEOPLE = 1000  # with several files, so that calibration needs none who have only one
CALIBRATION_SAMPLES = {"face": 6, "voice": 16}  # of one person


@dataclass(frozen=True, eq=False)
class Trained:
    recogniser: Recogniser
    skipped: list[tuple[str, str]]
    held_out: Callable[[], tuple[Recogniser, Dataset]]  # one like it, and people whom it has not seen


def train(
    data: Dataset,
    *,
    front_end: str | None = None,
    back_end: str | None = None,
    noises: Sequence[AnyPath] = (),
    rooms: Sequence[AnyPath] = (),
    taught: bool = False,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Trained:
    """`noises` are recordings to mix into speech, and `rooms` are impulse responses to play it through.

    A `taught` descriptor learns its projection from SFace.
    """
    entry = type_named(data.kind, front_end)
    recipe = with_back_end(entry.recipe, back_end)
    if taught and entry.name != "descriptor":
        raise UserError("Only the face descriptor can be taught. Choose that front-end, or train untaught.")
    teacher = installed.front_end_of(FRONT_ENDS["sface"]) if taught else None
    sounds = Sounds(*([recordings().read_sound(path) for path in expand(each)] for each in (noises, rooms)))
    finder = installed.finder_for(installed.front_end_of(entry)) if entry.finder else None
    data, skipped = data.loaded(finder, progress)

    def learn_from(some: Dataset, progress: Progress, on_iteration: OnIteration = None) -> Recogniser:
        about = f"{entry.title} with the {recipe.back_end} back-end, trained on {len(some.people):,} people"
        return fit(embed(some, entry, sounds, progress, teacher), recipe, about, progress, on_iteration)

    @cache
    def without(third: int) -> HeldOutModel:
        held, testing = thirds(data.person)[third], within(progress, "Testing")
        model = learn_from(data.only(np.flatnonzero(~held)), testing)
        batches = parallel(lambda rows: model.embed([data[row] for row in rows]), rows, "Embedding", testing)
        return HeldOutModel(model, held, Embeddings.joined(batches))

    def stricter(model: Recogniser, measured_on: Sequence[int]) -> Recogniser:
        models = map(without, measured_on if can_spare else ())
        return guarded(model if len(data.people) >= MANY else with_margin(model, models, data.person))

    def held_out() -> tuple[Recogniser, Dataset]:
        if not can_spare:
            raise UserError(f"That needs {FEWEST_TO_SPARE} people with two usable files each.")
        return stricter(without(0).recogniser, (1, 2)), data.only(np.flatnonzero(without(0).held))

    rows, can_spare = batched(range(len(data))), (np.bincount(data.person) > 1).sum() >= FEWEST_TO_SPARE
    return Trained(stricter(learn_from(data, progress, on_iteration), (0, 1, 2)), skipped, held_out)


def embed(
    corpus: Dataset,
    entry: FrontEndType,
    sounds: Sounds,
    progress: Progress,
    teacher: FrontEnd | None = None,
) -> Embedded:
    person = corpus.person
    repeated = np.bincount(person, minlength=1) > 1
    if repeated.sum() < FEWEST_PEOPLE:
        raise UserError(
            f"Only {repeated.sum()} people have two usable files or more. "
            f"Training needs {FEWEST_PEOPLE}, and does well from a few hundred."
        )
    source = np.unique([item.collection for item in corpus.items], return_inverse=True)[1]
    # Dealt like cards, so that every fold has its share of each source and of people with several files.
    first = np.unique(person, return_index=True)[1]
    place = np.argsort(np.lexsort((np.random.default_rng(0).random(len(first)), ~repeated, source[first])))[
        person
    ]
    fold = place % FOLDS
    cameras = 1 + place // (PEOPLE_PER_DEVICE * FOLDS) * FOLDS + fold
    devices = (
        cameras[:, None] if corpus.kind == "face" else shared_channels(person, corpus.session, source, fold)
    )
    devices[turns(person) >= CALIBRATION_SAMPLES[corpus.kind]] = 0
    if repeated.sum() >= PLENTY_OF_PEOPLE:
        devices[~repeated[person]] = 0
    front_end = (
        entry.train(corpus, sounds=sounds, progress=progress)
        if entry.train
        else installed.front_end_of(entry)
    )
    views = embed_views(front_end, corpus, sounds, entry.augment, progress)
    scenes = embed_scenes(front_end, corpus, devices, sounds, progress)
    lessons = prepare_lessons(front_end, teacher, corpus, fold, progress) if teacher else None
    return Embedded(corpus.kind, front_end, views, scenes, person, corpus.session, source, fold, lessons)
