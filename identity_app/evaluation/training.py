"""Training a model, and scoring it beside the present one on people whom it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.comparison import Comparison, compare
from identity_app.evaluation.dataset import Dataset
from identity_app.evaluation.features import Features, extract
from identity_app.evaluation.models import OWN, Pairing, Whole, choose
from identity_app.evaluation.results import linear_calibration
from identity_app.gallery import Kind
from identity_app.media.files import AnyPath, LabelledFile
from identity_app.plda.base import OnIteration
from identity_app.progress import Progress, silent
from identity_app.recognition import library
from identity_app.recognition.recogniser import Recogniser
from identity_app.recognition.settings import Settings
from identity_app.recognition.training.adapting import adapt
from identity_app.recognition.training.back_ends import affordable_axes, fit_back_end, fit_reduction
from identity_app.recognition.training.margin import stranger_excess, with_margin
from identity_app.recognition.training.train import FEWEST_PEOPLE, train
from identity_app.recognition.vector_model import VectorModel
from identity_app.words import counted

NEW = "New model"
FEWEST_CHECKED, MOST_HELD, MANY = FEWEST_PEOPLE * 3 // 2, 100, 150  # people


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Recogniser | VectorModel
    skipped: list[tuple[str, str]]
    check: Comparison | None  # of `NEW` and what it would replace
    note: str  # how it was checked, or why it was not

    @property
    def gain(self) -> int:
        """1 if it is better beyond noise, -1 if it is worse beyond noise, and otherwise 0."""
        if not self.check or len(self.check.results) < 2:
            return 0
        best, other = self.check.results
        return best.beats(other) * (1 if best.name == NEW else -1)

    @property
    def verdict(self) -> str:
        if not self.check or len(self.check.results) < 2:
            return self.note
        new, old = sorted(self.check.results, key=lambda result: result.name != NEW)
        gap = {1: "a real gain", 0: "within noise", -1: "a real loss"}[self.gain]
        return (
            f"Equal error rate {new['eer']:.2%}, against {old['eer']:.2%} for {old.name}: {gap}. {self.note}"
        )


def train_new(
    kind: Kind,
    folder: Path,
    files: Sequence[LabelledFile],
    *,
    front_end: str | None = None,
    back_end: str | None = None,
    noises: Sequence[AnyPath] = (),
    sources: Mapping[str, str] | None = None,
    taught: bool = False,
    check: bool = True,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Outcome:
    """From nothing, on everyone. The `check` tests a twin, which is trained without some of the people."""
    fit = partial(
        train, kind, front_end=front_end, back_end=back_end, noises=noises, sources=sources, taught=taught
    )
    trained, testing = fit(files, progress=progress, on_iteration=on_iteration), _checking(progress)
    model, skipped = trained.recogniser, [(str(file.path), reason) for file, reason in trained.skipped]
    unusable = {file for file, _ in trained.skipped}
    people, counts = np.unique([file.person for file in files if file not in unusable], return_counts=True)
    repeated = np.random.default_rng(0).permutation(people[counts > 1])
    thirds = [set(repeated[start::3][:MOST_HELD].tolist()) for start in range(3)]

    @cache
    def twin(third: int) -> tuple[Whole, Dataset]:
        if len(repeated) < FEWEST_CHECKED:
            raise UserError(f"That needs {FEWEST_CHECKED} people with two usable files each.")
        recogniser = fit(
            [file for file in files if file.person not in thirds[third]], progress=testing
        ).recogniser
        held = [file for file in files if file.person in thirds[third]]
        return Whole(NEW, lambda: recogniser), Dataset.of_files(kind, folder, held)

    def checked() -> tuple[Comparison, str]:
        new, data = twin(0)
        stricter = with_margin(new.load(), excesses[1:], len(people)) if excesses else new.load()
        note = f"Measured on {len(data.people)} people, with a twin that was trained without them."
        return compare(data, [Whole(NEW, lambda: stricter), _in_use(kind)], progress=testing), note

    # Among so few, even the principal axes know each person, so that the calibration met no true stranger.
    few = len(repeated) >= FEWEST_CHECKED and len(people) < MANY
    excesses = [_excess(*twin(third), len(people), testing) for third in range(3)] if few else []
    if few:
        model = with_margin(model, excesses, len(people))
    return _outcome(model, skipped, checked if check else None)


def train_adapted(
    data: Dataset,
    base: str | None = None,
    *,
    check: bool = True,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Outcome:
    """Adapt the recogniser `base`, by default the one in use, to these people's camera or microphone."""
    base = base or getattr(Settings.load(), data.kind)
    [start] = choose(data, adapted=[str(base)])
    assert isinstance(start, Whole)
    features, person, skipped = _usable(start, data, progress)
    progress("Adapting", 0, 0)
    adapted = adapt(start.load(), features.vectors, features.quality, person, on_iteration=on_iteration)
    people = counted(len(np.unique(person)), "person", "people")
    front_end = library.with_networks_in(adapted.front_end, "")
    adapted = replace(adapted, description=f"{base}, adapted to {people}", front_end=front_end)

    def checked() -> tuple[Comparison, str]:
        models = [replace(start, name=NEW), _in_use(data.kind)]
        note = "Measured on each third of the people, after adapting to the others."
        return compare(data, models, progress=_checking(progress)), note

    return _outcome(adapted, skipped, checked if check else None)


def train_on_vectors(
    data: Dataset,
    back_end: str | None = None,
    *,
    progress: Progress = silent,
    on_iteration: OnIteration = None,
) -> Outcome:
    """A back-end for vectors made elsewhere. Its held-out scores calibrate it."""
    assert data.vectors is not None
    [pairing] = choose(data, back_ends=[back_end or "gaussian"])[:1]
    assert isinstance(pairing, Pairing)
    found = compare(data, list(dict.fromkeys([pairing, Pairing(OWN, "cosine")])), progress=progress)
    if pairing.name in dict(found.failures):
        raise UserError(dict(found.failures)[pairing.name])
    progress("Training the back-end", 0, 0)
    size = affordable_axes(data.person, pairing.recipe.n_components)
    reduction = fit_reduction(data.vectors, replace(pairing.recipe, n_components=size))
    fitted = fit_back_end(reduction, reduction(data.vectors), data.person, pairing.recipe, on_iteration)
    model = VectorModel(
        f"The {pairing.back_end} back-end, trained on {len(data):,} vectors of {len(data.people):,} people",
        fitted,
        *linear_calibration(found[pairing.name].scores, found.protocol.trials.same),
    )
    renamed = [replace(each, name=NEW) if each.name == pairing.name else each for each in found.results]
    note = "Measured on each third of the people, after training on the others."
    return Outcome(model, found.skipped, replace(found, results=renamed), note)


def _outcome(
    model: Recogniser, skipped: list[tuple[str, str]], checked: Callable[[], tuple[Comparison, str]] | None
) -> Outcome:
    """A model that cannot be tested is still a model."""
    if checked is None:
        return Outcome(model, skipped, None, "It was not tested.")
    try:
        comparison, note = checked()
    except UserError as error:
        return Outcome(model, skipped, None, f"It could not be tested. {error}")
    for name, reason in comparison.failures:
        note = f"{name} could not be tested. {reason}"
    return Outcome(model, skipped, comparison, note)


def _in_use(kind: Kind) -> Whole:
    name = getattr(Settings.load(), kind)
    return replace(Whole.installed(name), name=f"{name} (in use)")


def _excess(twin: Whole, data: Dataset, people: int, progress: Progress) -> np.ndarray:
    features, person, _ = _usable(twin, data, progress)
    return stranger_excess(twin.load(), features.vectors, features.quality, person, people)


def _usable(
    model: Whole, data: Dataset, progress: Progress
) -> tuple[Features, np.ndarray, list[tuple[str, str]]]:
    """The features and people of the distinct usable samples, and what is wrong with the others."""
    [features] = extract(data, [model.extractor(data.kind)], progress).values()
    rows = np.flatnonzero(features.found)
    rows = rows[np.unique(data.digests[rows], return_index=True)[1]]
    skipped = [(item.name, why) for item, why in zip(data.items, features.problems, strict=True) if why]
    return features[rows], data.person[rows], skipped


def _checking(progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"Testing: {stage[0].lower()}{stage[1:]}", done, total)
