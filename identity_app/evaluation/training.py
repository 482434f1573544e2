"""Training a model, and scoring it beside the present one on people whom it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.choosing import choose
from identity_app.evaluation.comparison import Comparison, compare
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import OWN, Pairing, Whole
from identity_app.evaluation.results import Result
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
from identity_app.training.recalibrating import linear_calibration
from identity_app.training.train import train
from identity_app.words import counted

NEW = "New model"
LIKELY = 0.9  # of the resamplings. A change is easily undone, so it needs less proof than a published lead.
LEEWAY = 2  # times the promised rate of strangers, which so few of them cannot measure more closely


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Recogniser | VectorModel
    skipped: list[tuple[str, str]]
    check: Comparison | None  # of `NEW` and what it would replace
    note: str  # how it was checked, or why it was not
    in_use: str = ""  # the recogniser that it would replace

    @property
    def _rivals(self) -> list[Result]:
        """The new model and the other one, if both were tested."""
        results = self.check.results if self.check else []
        return sorted(results, key=lambda result: result.name != NEW) if len(results) == 2 else []

    @property
    def gain(self) -> int:
        """1 if it is better beyond noise, -1 if it is worse, and otherwise 0.

        The better recogniser is the one that keeps the promise about strangers, and names more members.
        """
        if not (self.check and self._rivals):
            return 0
        new, old = self._rivals
        if isinstance(self.model, VectorModel):
            return new.beats(old) - old.beats(new)

        def more(figure: str) -> int:
            lead = new.resampled(figure) - old.resampled(figure)
            return int(np.mean(lead > 0) >= LIKELY) - int(np.mean(lead < 0) >= LIKELY)

        allowed = LEEWAY * self.check.protocol.strictness / 100
        if new["strangers_named"] > max(allowed, old["strangers_named"]):
            return -1
        if old["strangers_named"] > allowed and more("strangers_named") < 0 and new["members_named"] > 0:
            return 1
        return more("members_named")

    @property
    def verdict(self) -> str:
        if not self._rivals:
            return self.note
        new, old = self._rivals
        if isinstance(self.model, VectorModel):
            gap = {1: "a real gain", 0: "within noise", -1: "a real loss"}[self.gain]
            rates = f"Equal error rate {new['eer']:.2%}, against {old['eer']:.2%} for {old.name}"
            return f"{rates}: {gap}. {self.note}"
        advice = {
            1: "Use the new model.",
            0: f"Keep {self.in_use}: the new model is not clearly better.",
            -1: f"Keep {self.in_use}: the new model did worse.",
        }[self.gain]
        return (
            f"{advice} It names {new['members_named']:.0%} of members and {new['strangers_named']:.1%} of "
            f"strangers, against {old['members_named']:.0%} and {old['strangers_named']:.1%} for {old.name}. "
            f"{self.note}"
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
    settings: Settings = field(default_factory=Settings.load)  # for the recogniser in use, and the strictness

    def __post_init__(self) -> None:
        collections = any(item.collection for item in self.data.items)
        designed = self.front_end or self.noises or self.rooms or self.taught or collections
        if self.adapt and (designed or self.back_end):
            raise UserError("Adapting keeps the recogniser's own design. Leave out the training options.")
        if self.data.vectors is not None and (designed or self.adapt):
            raise UserError("Vectors made elsewhere take only a back-end. Leave out the other options.")
        if not len(self.data):
            raise UserError(
                f"There are no {self.data.kind} samples in {self.data.title}. Add some people first."
            )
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
        note = f"Measured on {len(unseen.people)} people, with a model that was trained without them."
        return _beside_the_one_in_use(job, unseen, Whole(NEW, lambda: model), progress), note

    return _outcome(job, trained.recogniser, trained.skipped, checked)


def _adapted(job: Job, progress: Progress, on_iteration: OnIteration) -> Outcome:
    data = job.data
    [start] = choose(data, adapted=[str(job.adapt)])
    assert isinstance(start, Whole)
    [seen] = extract(data, [start.extractor(data.kind)], progress).values()
    rows = np.flatnonzero(seen.found)
    rows = rows[np.unique(data.digests[rows], return_index=True)[1]]
    progress("Adapting", 0, 0)
    own, person, session = seen[rows], data.person[rows], data.session[rows]
    model = adapt(start.load(), own.vectors, own.embedded_by, person, session, on_iteration=on_iteration)
    people = counted(len(np.unique(person)), "person", "people")

    def checked() -> tuple[Comparison, str]:
        note = "Measured on each third of the people, after adapting to the others."
        return _beside_the_one_in_use(job, data, replace(start, name=NEW), progress), note

    skipped = [(item.name, why) for item, why in zip(data.items, seen.problems, strict=True) if why]
    model = replace(model, description=f"{job.adapt}, adapted to {people}")
    return _outcome(job, model, skipped, checked)


def _on_vectors(job: Job, progress: Progress, on_iteration: OnIteration) -> Outcome:
    """A back-end for vectors made elsewhere. Its held-out scores calibrate it."""
    data = job.data
    assert data.vectors is not None
    [pairing] = choose(data, back_ends=[job.back_end or "gaussian"])[:1]
    assert isinstance(pairing, Pairing)
    pairing = replace(pairing, storable=True)
    found = compare(
        data, list(dict.fromkeys([pairing, Pairing(OWN, "cosine", storable=True)])), progress=progress
    )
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
    job: Job, model: Recogniser, skipped: list[tuple[str, str]], checked: Callable[[], tuple[Comparison, str]]
) -> Outcome:
    """A model that cannot be tested is still a model."""
    in_use = getattr(job.settings, model.kind)
    if not job.check:
        return Outcome(model, skipped, None, "It was not tested.", in_use)
    try:
        comparison, note = checked()
    except UserError as error:
        return Outcome(model, skipped, None, f"It could not be tested. {error}", in_use)
    for name, reason in comparison.failures:
        note = f"{name} could not be tested. {reason}"
    return Outcome(model, skipped, comparison, note, in_use)


def _beside_the_one_in_use(job: Job, data: Dataset, new: Whole, progress: Progress) -> Comparison:
    name = getattr(job.settings, data.kind)
    models = [new, replace(Whole.installed(name), name=f"{name} (in use)")]
    return compare(
        data, models, strictness=job.settings.strangers_per_hundred, progress=within(progress, "Testing")
    )
