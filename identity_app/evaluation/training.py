"""Training a model, and scoring it beside the present one on people whom it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.comparison import Comparison, compare
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import OWN, Pairing, Whole, choose
from identity_app.evaluation.results import linear_calibration
from identity_app.gallery import Kind
from identity_app.media.files import AnyPath
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import type_named
from identity_app.plda.base import OnIteration
from identity_app.progress import Progress, silent, within
from identity_app.recognition.settings import Settings
from identity_app.recognition.vector_model import VectorModel
from identity_app.training.adapting import adapt
from identity_app.training.back_ends import estimator_named, reduce_and_fit
from identity_app.training.dataset import Dataset
from identity_app.training.train import train
from identity_app.words import counted

NEW = "New model"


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


@dataclass(frozen=True, eq=False)
class Job:
    """What to train. Making one checks it, so that a mistake does not show after an hour's work."""

    data: Dataset
    front_end: str | None = None
    back_end: str | None = None
    noises: Sequence[AnyPath] = ()
    taught: bool = False
    adapt: str | None = None  # the recogniser to adapt to these people, instead of training from nothing
    check: bool = True
    rooms: Sequence[AnyPath] = ()

    def __post_init__(self) -> None:
        collections = any(item.collection for item in self.data.items)
        designed = self.front_end or self.noises or self.rooms or self.taught or collections
        if self.adapt and (designed or self.back_end):
            raise UserError("Adapting keeps the recogniser's own design. Leave out the training options.")
        if self.data.vectors is not None and (designed or self.adapt):
            raise UserError("Vectors made elsewhere take only a back-end. Leave out the other options.")
        type_named(self.data.kind, self.front_end)
        if self.back_end:
            estimator_named(self.back_end)

    def run(self, progress: Progress = silent, on_iteration: OnIteration = None) -> Outcome:
        way = _on_vectors if self.data.vectors is not None else _adapted if self.adapt else _from_nothing
        return way(self, progress, on_iteration)


def _from_nothing(job: Job, progress: Progress, on_iteration: OnIteration) -> Outcome:
    trained = train(
        job.data,
        front_end=job.front_end,
        back_end=job.back_end,
        noises=job.noises,
        rooms=job.rooms,
        taught=job.taught,
        progress=progress,
        on_iteration=on_iteration,
    )

    def checked() -> tuple[Comparison, str]:
        model, unseen = trained.held_out()
        models = [Whole(NEW, lambda: model), _in_use(unseen.kind)]
        note = f"Measured on {len(unseen.people)} people, with a model that was trained without them."
        return compare(unseen, models, progress=within(progress, "Testing")), note

    return _outcome(trained.recogniser, trained.skipped, checked if job.check else None)


def _adapted(job: Job, progress: Progress, on_iteration: OnIteration) -> Outcome:
    data = job.data
    [start] = choose(data, adapted=[str(job.adapt)])
    assert isinstance(start, Whole)
    [seen] = extract(data, [start.extractor(data.kind)], progress).values()
    rows = np.flatnonzero(seen.found)
    rows = rows[np.unique(data.digests[rows], return_index=True)[1]]
    progress("Adapting", 0, 0)
    model = adapt(
        start.load(), seen.vectors[rows], seen.quality[rows], data.person[rows], on_iteration=on_iteration
    )
    people = counted(len(np.unique(data.person[rows])), "person", "people")

    def checked() -> tuple[Comparison, str]:
        models = [replace(start, name=NEW), _in_use(data.kind)]
        note = "Measured on each third of the people, after adapting to the others."
        return compare(data, models, progress=within(progress, "Testing")), note

    skipped = [(item.name, why) for item, why in zip(data.items, seen.problems, strict=True) if why]
    model = replace(model, description=f"{job.adapt}, adapted to {people}")
    return _outcome(model, skipped, checked if job.check else None)


def _on_vectors(job: Job, progress: Progress, on_iteration: OnIteration) -> Outcome:
    """A back-end for vectors made elsewhere. Its held-out scores calibrate it."""
    data = job.data
    assert data.vectors is not None
    [pairing] = choose(data, back_ends=[job.back_end or "gaussian"])[:1]
    assert isinstance(pairing, Pairing)
    found = compare(data, list(dict.fromkeys([pairing, Pairing(OWN, "cosine")])), progress=progress)
    if pairing.name in dict(found.failures):
        raise UserError(dict(found.failures)[pairing.name])
    progress("Training the back-end", 0, 0)
    fitted = reduce_and_fit(data.vectors, data.person, pairing.recipe, on_iteration)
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
