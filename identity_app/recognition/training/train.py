"""Training a whole recogniser."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from identity_app.errors import UserError
from identity_app.face.alignment import Aligner
from identity_app.gallery import Kind
from identity_app.media.files import AnyPath, LabelledFile, expand
from identity_app.media.photos import read_photo
from identity_app.plda.base import OnIteration
from identity_app.plda.statistics import turns
from identity_app.progress import Progress, silent, track
from identity_app.recognition import library
from identity_app.recognition.calibration import Calibration
from identity_app.recognition.download import require_networks
from identity_app.recognition.recogniser import FrontEnd, Recogniser
from identity_app.recognition.samples import recordings
from identity_app.recognition.training.back_ends import (
    Recipe,
    Reduction,
    affordable_axes,
    fit_back_end,
    fit_reduction,
)
from identity_app.recognition.training.calibrating import calibrated, choose_cohort
from identity_app.recognition.training.corpus import Corpus, load_corpus
from identity_app.recognition.training.front_ends import FRONT_ENDS, face_front_end, front_end_named
from identity_app.recognition.training.shared_settings import Axes, in_shared_settings
from identity_app.recognition.training.teaching import Lessons, learn, prepare_lessons
from identity_app.recognition.training.trials import HeldOut, Trials, trials
from identity_app.recognition.training.views import Scenes, Views, embed_scenes, embed_views

FOLDS = 3
FEWEST_PEOPLE = 2 * FOLDS
PEOPLE_PER_DEVICE = 60
TEMPLATES, MOST_ROUNDS = 8000, 25  # per fold; each round enrols everyone once
PLENTY_OF_PEOPLE = 1000  # with several files, so that calibration needs none who have only one
TRAINING_SAMPLES = 40  # of one person, so that nobody's own variation passes for everyone's
CALIBRATION_SAMPLES = {"face": 6, "voice": 16}  # of one person


@dataclass(frozen=True, eq=False)
class Trained:
    recogniser: Recogniser
    skipped: list[tuple[LabelledFile, str]]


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


def train(
    kind: Kind,
    files: Sequence[LabelledFile],
    *,
    front_end: str | None = None,
    back_end: str | None = None,
    noises: Sequence[AnyPath] = (),
    sources: Mapping[str, str] | None = None,
    taught: bool = False,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Trained:
    """Train from nothing.

    `noises` are recordings to mix into speech. `sources` says which collection each person comes from:
    strangers from another collection would be too easy to calibrate on. A `taught` face recogniser learns
    its projection from SFace, and does not need it afterwards.
    """
    name = front_end_named(kind, front_end)
    recipe = FRONT_ENDS[name].recipe
    if back_end and back_end != recipe.back_end:
        recipe = replace(recipe, back_end=back_end, options={})
    if taught and name != "descriptor":
        raise UserError("Only the face descriptor can be taught. Choose that front-end, or train untaught.")
    teacher = face_front_end("sface") if taught else None
    sounds = [recordings().read_sound(path) for path in expand(noises)]
    finder = library.finder_for(face_front_end(name)) if kind == "face" else None
    corpus = load_corpus(kind, files, finder, progress)
    embedded = embed(corpus, name, sounds, sources or {}, progress, teacher)
    people = len(np.unique(embedded.person))
    description = (
        f"{FRONT_ENDS[name].title} with the {recipe.back_end} back-end, trained on {people:,} people"
    )
    return Trained(fit(embedded, recipe, description, progress, on_iteration), corpus.skipped)


def embed(
    corpus: Corpus,
    name: str,
    noises: Sequence[np.ndarray],
    sources: Mapping[str, str],
    progress: Progress,
    teacher: FrontEnd | None = None,
) -> Embedded:
    person = corpus.people
    repeated = np.bincount(person, minlength=1) > 1
    if repeated.sum() < FEWEST_PEOPLE:
        raise UserError(
            f"Only {repeated.sum()} people have two usable files or more. "
            f"Training needs {FEWEST_PEOPLE}, and does well from a few hundred."
        )
    source = np.unique([sources.get(file.person, "") for file in corpus.files], return_inverse=True)[1]
    # Dealt like cards, so that every fold has its share of each source and of people with several files.
    first = np.unique(person, return_index=True)[1]
    place = np.argsort(np.lexsort((np.random.default_rng(0).random(len(first)), ~repeated, source[first])))[
        person
    ]
    fold = place % FOLDS
    devices = 1 + place // (PEOPLE_PER_DEVICE * FOLDS) * FOLDS + fold
    devices[turns(person) >= CALIBRATION_SAMPLES[corpus.kind]] = 0
    if repeated.sum() >= PLENTY_OF_PEOPLE:
        devices[~repeated[person]] = 0
    front_end = FRONT_ENDS[name].make(corpus, noises, progress)
    views = embed_views(front_end, corpus, noises, FRONT_ENDS[name].augment, progress)
    scenes = embed_scenes(front_end, corpus, devices, noises, progress)
    lessons = prepare_lessons(front_end, teacher, corpus, fold, progress) if teacher else None
    return Embedded(corpus.kind, front_end, views, scenes, person, corpus.sessions, source, fold, lessons)


def fit(
    data: Embedded,
    recipe: Recipe,
    description: str,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Recogniser:
    """The back-end learns from everyone. Its calibration learns from back-ends that each left a fold out."""
    progress("Finding the projection", 0, 0)
    person = data.person[data.views.sample]
    labels = person * (data.views.variant.max() + 1) + data.views.variant
    recipe = replace(recipe, n_components=affordable_axes(labels, recipe.n_components))
    reduction, vectors, scene_vectors = _reduced(data, recipe)
    kept = (turns(data.person) < TRAINING_SAMPLES)[data.views.sample]
    scenes, of = data.scenes, data.scenes.sample
    held = HeldOut(
        scene_vectors,
        scenes.quality,
        data.person[of],
        of,
        data.session[of],
        data.source[of],
        scenes.device,
    )

    def trained_on(rows: np.ndarray, on_iteration: OnIteration = None) -> Recogniser:
        back_end = fit_back_end(reduction, vectors[rows], labels[rows], recipe, on_iteration)
        return Recogniser(
            data.kind,
            description,
            data.front_end,
            back_end,
            Calibration(choose_cohort(vectors[rows], person[rows])),
        )

    rng = np.random.default_rng(0)

    def trials_among(people: np.ndarray, held: HeldOut) -> Iterator[Trials]:
        rows, unseen = kept & ~people[data.views.sample], held[people[held.sample]]
        recogniser = trained_on(rows)
        # Collections of speech have many people before one microphone. Those of photos have no such thing.
        axes = Axes.of(vectors[rows], labels[rows]) if data.kind == "face" else None
        for _ in range(min(TEMPLATES // len(np.unique(unseen.person)) + 1, MOST_ROUNDS)):
            met = in_shared_settings(unseen, axes, recipe.normalise, rng) if axes else unseen
            yield from trials(recogniser, met, rng)

    progress("Training the back-end", 0, 0)
    whole = trained_on(kept, on_iteration)
    folds = track([data.fold == fold for fold in range(FOLDS)], "Calibrating", progress)
    known = [part for people in folds for part in trials_among(people, held)]
    collections = track(_collections(data), "Leaving each collection out", progress)
    novel = [part for people in collections for part in trials_among(people, held[held.device == 0])]
    front_end = library.with_networks_in(data.front_end, "")
    return replace(whole, front_end=front_end, calibration=calibrated(whole.calibration, known, novel))


def _collections(data: Embedded) -> list[np.ndarray]:
    """The samples of each source that has people to calibrate on, and leaves enough others to train on."""
    repeated = np.bincount(data.person)[data.person] > 1
    return [
        own
        for own in data.source == np.unique(data.source)[:, None]
        if min(len(np.unique(data.person[side & repeated])) for side in (own, ~own)) >= FEWEST_PEOPLE
    ]


def _reduced(data: Embedded, recipe: Recipe) -> tuple[Reduction, np.ndarray, np.ndarray]:
    """The reduction, and the views and scenes as it gives those of people who are new to it."""
    if data.lessons is None:
        reduction = fit_reduction(data.views.vectors, recipe)
        return reduction, reduction(data.views.vectors), reduction(data.scenes.vectors)
    reduction, twins = learn(data.lessons, data.fold, recipe.normalise)

    def unseen(rows: Views | Scenes) -> np.ndarray:
        return np.choose(data.fold[rows.sample, None], [twin(rows.vectors) for twin in twins])

    return reduction, unseen(data.views), unseen(data.scenes)


def train_aligner_on(files: Sequence[LabelledFile], progress: Progress = silent) -> Aligner:
    """The built-in finder's landmark regressor, from landmarks that YuNet labels."""
    from identity_app.face.aligner_training import train_aligner
    from identity_app.face.finders import YuNetFinder
    from identity_app.face.networks import YUNET_FILE

    require_networks()
    photos = [photo for file in files if (photo := read_photo(file.path)) is not None]
    return train_aligner(photos, YuNetFinder(library.networks_folder() / YUNET_FILE), progress=progress)
