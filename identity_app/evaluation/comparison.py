"""Several models on the same trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache as memoised

import numpy as np
from threadpoolctl import threadpool_limits

from identity_app.errors import UserError
from identity_app.evaluation import cache, results
from identity_app.evaluation.choosing import choose, options_for
from identity_app.evaluation.conditions import CLEAN, CONDITIONS, conditions_named
from identity_app.evaluation.features import Extraction, Extractor, extract
from identity_app.evaluation.models import Fitted, Material, Model, Pairing, Whole
from identity_app.evaluation.protocol import FOLDS, PRIOR, Protocol, plan
from identity_app.evaluation.provenance import Provenance
from identity_app.evaluation.results import RESAMPLES, Result
from identity_app.evaluation.trial_lists import read_trials
from identity_app.media.files import AnyPath
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.progress import Cancelled, Progress, silent
from identity_app.training.dataset import Dataset
from identity_app.words import counted

SMALL = 2000  # training samples below which a second thread slows the algebra down
FEW = 12  # people; below that, resampling them understates the noise
TRAINED_ON = {
    "face": "The built-in face recognisers were trained on LFW",
    "voice": "The built-in voice recogniser, and with it both voice front-ends, was trained on LibriSpeech "
    "(not test-clean), Speech Commands, speechocean762, AN4 and Arabic Speech Commands",
}


@dataclass(frozen=True, eq=False)
class Contender:
    """A model, and the data as its front-end sees them."""

    model: Model
    extractor: Extractor
    tested: Extraction
    training: Extraction
    degraded: dict[str, Extraction]  # the tested data, by condition

    def material(self, source: Dataset, rows: np.ndarray) -> Material:
        rows = rows[self.training.found[rows]]
        size = self.model.recipe.n_components if isinstance(self.model, Pairing) else 0
        return Material(self.training, rows, source.person[rows], source.session[rows], size)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The `results` of several models on the same trials, lowest EER first, and a `verdict` in words."""

    data: Dataset
    training: Dataset | None
    protocol: Protocol
    results: list[Result]  # lowest EER first
    failures: list[tuple[str, str]]  # each model's name, and what went wrong
    skipped: list[tuple[str, str]]  # each file's name, and why
    entries: dict[str, Contender]  # by model name
    cached: bool  # whether what comes of it may be kept in the cache
    listed: AnyPath | None  # the trial list that it followed
    conditions: dict[str, list[Result]]  # `results` again, in their order, for the probes in each condition
    provenance: Provenance

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    @property
    def title(self) -> str:
        people = counted(len(self.data.people), "person", "people")
        samples = counted(len(self.data) - len(self.skipped), "sample")
        return f"{self.data.kind.capitalize()}s of {self.data.title}: {people}, {samples}"

    @property
    def verdict(self) -> str:
        trials = self.protocol.trials
        tested = len(np.unique(self.protocol.person[np.r_[trials.enrolled, trials.probes]]))
        return self._lead + (f" With only {tested} people, all figures are rough." if tested < FEW else "")

    @property
    def _lead(self) -> str:
        best, *others = self.results
        if not others:
            return f"{best.name} has an equal error rate of {best['eer']:.2%}."
        lead = f"{best.name} has the lowest equal error rate, {best['eer']:.2%}."
        close = [other.name for other in others if not best.beats(other)]
        if not close:
            return f"{lead} Its lead is real."
        named = " and ".join(close) if len(close) < 3 else f"{len(close)} others"
        rest = "; over the rest it is real" if len(close) < len(others) else ""
        return f"{lead} Its lead over {named} is within noise{rest}."

    @property
    def caution(self) -> str:
        """Empty unless a model brings training of its own."""
        whole = any(isinstance(entry.model, Whole) for entry in self.entries.values())
        front_ends = {getattr(entry.model, "front_end", "") for entry in self.entries.values()}
        if not whole and front_ends.isdisjoint(("ivector", "supervector")):
            return ""
        own = ", and yours on what you gave them" if whole else ""
        return (
            f"{TRAINED_ON[self.data.kind]}{own}. On people whom they have seen, their figures are too good."
        )

    @property
    def statement(self) -> list[str]:
        """The protocol, in words."""
        missed = max(int(result.missed) for result in self.results)
        lines = [
            *self.protocol.statement,
            "A sample in which no face or speech is found fails its trials and its probe. "
            + (
                f"That happened to at most {counted(missed, 'sample')} per model."
                if missed
                else "There were none."
            ),
            *self._about_naming,
            *self._about_conditions,
            f"minDCF is at a prior of {self.protocol.prior:g} with unit costs. For Cllr, back-ends are "
            "calibrated linearly on the trials of other people; recognisers keep their own calibration.",
            f"Intervals are 95%, from {RESAMPLES} resamplings of the tested people. "
            "A lead is real if it holds in 97.5% of them.",
        ]
        return [*lines, *filter(None, [self.caution]), *self.provenance.lines]

    @property
    def _about_naming(self) -> list[str]:
        if not any(isinstance(entry.model, Whole) for entry in self.entries.values()):
            return []
        return [
            "Members and strangers named are by the rule that Identify uses, at a strictness of "
            f"{self.protocol.strictness:g} in 100. Each half of those people is the gallery in turn, and the "
            "other half are strangers."
        ]

    @property
    def _about_conditions(self) -> list[str]:
        known = CONDITIONS[self.data.kind]
        each = "; ".join(f"“{name}” is {known[name].about}" for name in self.conditions if name != CLEAN)
        return [f"A condition changes only the probes, after their face or speech is found: {each}."] * bool(
            each
        )


def compare(
    data: Dataset,
    models: Sequence[Model] | None = None,
    *,
    training: Dataset | None = None,
    trials: AnyPath | None = None,
    folds: int = FOLDS,
    seed: int = 0,
    prior: float = PRIOR,
    conditions: Sequence[str] = (),
    strictness: float = USUAL_STRICTNESS,
    use_cache: bool = True,
    progress: Progress = silent,
) -> Comparison:
    """Test models on the same trials. One that fails does not stop the others.

    Parameters
    ----------
    data : Dataset
    models : sequence, optional
        As `choose` gives them. By default, the field's ladder.
    training : Dataset, optional
        What back-ends learn from. By default, the people outside each fold.
    trials : path, optional
        A list to follow instead of trying all pairs.
    folds, seed : int
    prior : float, default 0.01
        The share of same-person trials, for minDCF.
    conditions : sequence of str
        Run the trials again with the probes "blurred", "hidden" or in "noise"; or for voices by "telephone"
        or in "noise". It may say "all".
    strictness : float, default 1
        How many strangers in a hundred the recognisers may name.
    use_cache : bool
        Whether to keep features and scores for the next run.
    progress : callable, optional

    Returns
    -------
    Comparison
    """
    models = choose(data) if models is None else models
    if not len(data):
        raise UserError(f"There are no {data.kind} samples in {data.title}. Add some people first.")
    if training and np.shape(training.vectors)[1:] != np.shape(data.vectors)[1:]:  # type: ignore[arg-type]
        raise UserError(
            "The training data and the test data do not match. Give two folders, or vectors of one length."
        )
    if not 0 < prior < 1 or folds < 2:
        raise UserError("The prior must lie between 0 and 1, and there must be two folds or more.")
    if (conditions := conditions_named(data.kind, conditions)) and data.vectors is not None:
        raise UserError("Vectors made elsewhere cannot be put through a condition. Compare on a folder.")
    listed = read_trials(trials, data) if trials else None
    use_cache = use_cache and not any(each and each.gallery for each in (data, training))
    entries, failures = _entries(data, training, models, conditions, use_cache, progress)
    usable, skipped = _usable(data, [entry.tested for entry in entries.values()])
    trains = any(entry.model.trains for entry in entries.values())
    protocol = plan(data, usable, trains=trains, training=training, listed=listed, folds=folds, seed=seed)
    protocol, source = replace(protocol, prior=prior, strictness=strictness), training or data
    setting = cache.key(
        *(
            cache.code_of("plda", "models", "recognition", "training", "evaluation"),
            data.digests,
            source.digests,
            source.person,
            source.session,
            (seed, prior, strictness),
        ),
        *(
            protocol.person,
            protocol.part,
            protocol.trials.enrolled,
            protocol.trials.probes,
            protocol.trials.same,
        ),
        *protocol.trials.pooled.values(),
        *(rows for fold in protocol.folds for rows in vars(fold).values()),
    )
    finished, materials = [], dict[tuple[str, bool], list[Material]]()
    for place, (name, entry) in enumerate(entries.items()):
        shared = materials.setdefault(
            (entry.extractor.key, isinstance(entry.model, Pairing)),
            [entry.material(source, fold.train) for fold in protocol.folds],
        )

        def tick(place: int = place) -> None:
            progress("Training and scoring", place, len(entries))

        try:
            if not entry.tested.found.any():
                raise UserError(entry.tested.problems[usable[0]])
            with threadpool_limits(1 if len(source) < SMALL else None):
                found = _tested(entry, shared, protocol, setting if use_cache else None, tick)
            finished.append({each: Result(name, entry.model.about, place, **found[each]) for each in found})
        except Cancelled:
            raise
        except Exception as error:
            failures.append((name, str(error) or type(error).__name__))
    if not finished:
        raise _all_failed(failures)
    finished.sort(key=lambda each: (each[CLEAN]["eer"], each[CLEAN]["cllr"]))
    by_condition = {name: [each[name] for each in finished] for name in finished[0]}
    options = options_for(data, models) | {
        "train": training.arguments[0] if training and training.arguments else None,
        "trials": trials,
        "condition": ",".join(conditions) or None,
        "folds": folds,
        "seed": seed,
        "prior": prior,
        "strictness": None if strictness == USUAL_STRICTNESS else strictness,
    }
    made = Provenance.of(data.title, data.digests, [data.kind, *data.arguments], options)
    ranked = by_condition[CLEAN]
    return Comparison(
        data, training, protocol, ranked, failures, skipped, entries, use_cache, trials, by_condition, made
    )


def _tested(
    entry: Contender,
    materials: list[Material],
    protocol: Protocol,
    setting: str | None,
    tick: Callable[[], None],
) -> dict[str, cache.Arrays]:
    """By condition. The model is trained once for all of them. With a `setting`, the cache is used."""

    @memoised
    def fits() -> list[Fitted]:
        return [entry.model.fit(each, lambda _: tick()) for each in materials]

    found = {}
    for name, probes in {CLEAN: entry.tested, **entry.degraded}.items():
        key = cache.key(setting, entry.extractor.key, entry.model.key, name)
        if not (arrays := cache.fetch([key]).get(key) if setting else None):
            tick()
            arrays = results.run(fits(), entry.tested, probes, protocol, tick)
            if setting:
                cache.store({key: arrays})
        found[name] = arrays
    return found


def _entries(
    data: Dataset,
    training: Dataset | None,
    models: Sequence[Model],
    conditions: Sequence[str],
    use_cache: bool,
    progress: Progress,
) -> tuple[dict[str, Contender], list[tuple[str, str]]]:
    extractors, failures = {}, []
    for model in models:
        try:
            extractor = model.extractor(data.kind)
            if extractor.front_end:  # A damaged network must fail here, not amid the other front-ends' work.
                _ = extractor.finder
            extractors[model] = extractor
        except UserError as error:
            failures.append((model.name, str(error)))
    if not extractors:
        raise _all_failed(failures)
    under = {
        (each.key, name): replace(each, condition=name) for each in extractors.values() for name in conditions
    }
    tested = trained = extract(data, [*extractors.values(), *under.values()], progress, use_cache=use_cache)
    if training:
        trained = extract(training, extractors.values(), progress, use_cache=use_cache)
    return {
        model.name: Contender(
            model,
            each,
            model.seen(tested[each.key], each),
            model.seen(trained[each.key], each),
            {name: model.seen(tested[under[each.key, name].key], each) for name in conditions},
        )
        for model, each in extractors.items()
    }, failures


def _usable(data: Dataset, features: list[Extraction]) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """The rows to test, and why the others are left out. A copy of a file would match itself."""
    if not any(each.found.any() for each in features):
        raise UserError(
            f"No {data.kind} can be used in {data.title}. {data.items[0].name}: {features[0].problems[0]}"
        )
    readable = np.any([each.readable for each in features], axis=0)
    _, firsts, copy_of = np.unique(data.digests, return_index=True, return_inverse=True)
    original = firsts[copy_of]
    usable = readable & (original == np.arange(len(data)))
    return np.flatnonzero(usable), [
        (
            data.items[row].name,
            f"It is a copy of {data.items[original[row]].name}."
            if readable[row]
            else features[0].problems[row],
        )
        for row in np.flatnonzero(~usable).tolist()
    ]


def _all_failed(failures: list[tuple[str, str]]) -> UserError:
    reasons = " ".join(dict.fromkeys(reason for _, reason in failures))
    return UserError(f"No model could run. {reasons or 'Choose at least one.'}")
