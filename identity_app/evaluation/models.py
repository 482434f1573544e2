"""What can be compared: a front-end with a back-end to train, or a recogniser, as it is or adapted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.explanations import FRONT_END_GIVES, KNOWN_AS, METHODS, NETWORK_GIVES
from identity_app.evaluation.features import Extraction, Extractor
from identity_app.gallery import Kind
from identity_app.models.embeddings import Embeddings
from identity_app.models.installed import SHIPPED, front_end_of, load, paths
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FRONT_ENDS, FrontEndType, Recipe, type_named, type_of
from identity_app.plda.base import OnIteration
from identity_app.plda.evidence import CosineScorer, Scorer, pool
from identity_app.plda.preprocessing import MOST_KEPT, principal_axes
from identity_app.plda.wide import Split, wide_llr
from identity_app.training.adapting import adapt
from identity_app.training.back_ends import (
    affordable_axes,
    affordable_whitening,
    estimator_for,
    reduce_and_fit,
    with_back_end,
)

OWN = "vectors"  # stands for the front-end of vectors made elsewhere
OWN_RECIPE = Recipe(n_components=MOST_KEPT, whitening=0)
BASELINES = ("cosine", "pca", "lda", "fisher")


@dataclass(frozen=True, eq=False)
class Material:
    """What one fold may learn from. Its principal axes are found once, for all back-ends."""

    features: Extraction
    rows: np.ndarray
    labels: np.ndarray  # of `rows`
    sessions: np.ndarray
    n_components: int

    @cached_property
    def principal(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The mean, the axes, their variances, and the seconds that they took."""
        start = perf_counter()
        try:
            return *principal_axes(
                self.features.vectors[self.rows], self.n_components
            ), perf_counter() - start
        except ValueError as error:
            raise UserError(str(error)) from error


@dataclass(frozen=True, eq=False)
class Scoring:
    """A trained back-end."""

    reduce: Callable[[np.ndarray], np.ndarray]
    scorer: Scorer | CosineScorer
    seconds: float  # of training
    with_rest: bool = False  # whether what a `Split` leaves outside its axes counts

    def embeddings(self, features: Extraction) -> Any:
        return self.reduce(features.vectors)

    def scores(self, enrolled: np.ndarray, groups: np.ndarray, probes: np.ndarray) -> np.ndarray:
        scorer = self.scorer
        if isinstance(scorer, Scorer):
            if self.with_rest:
                return wide_llr(scorer, enrolled, groups, probes)
            enrolled, probes = (each[:, : scorer.means.shape[1]] for each in (enrolled, probes))
        return scorer.against(pool(scorer.evidence(enrolled), groups))(scorer.evidence(probes))

    @property
    def rank(self) -> int:
        """The size of its subspace, or 0 if it has none."""
        if isinstance(self.scorer, Scorer):
            return self.scorer.variances.shape[1]
        return 0 if self.scorer.projection is None else self.scorer.projection.shape[1]

    def strongest(self, size: int) -> "Scoring":
        """With only so many directions of its subspace."""
        scorer = self.scorer
        if isinstance(scorer, Scorer):
            scorer = replace(
                scorer, projections=scorer.projections[..., :size], variances=scorer.variances[:, :size]
            )
        elif scorer.projection is not None:
            scorer = replace(scorer, projection=scorer.projection[:, :size])
        return replace(self, scorer=scorer, with_rest=False)


@dataclass(frozen=True, eq=False)
class Recognising:
    """A whole recogniser, in the same shape. Its scores are calibrated already."""

    recogniser: Recogniser
    seconds: float

    def embeddings(self, features: Extraction) -> Any:
        return features.embedded_by(self.recogniser)

    def scores(self, enrolled: Embeddings, groups: np.ndarray, probes: Embeddings) -> np.ndarray:
        return self.recogniser.llr(
            self.recogniser.templates(enrolled, groups), self.recogniser.templates(probes)
        )


@dataclass(frozen=True)
class Pairing:
    """A front-end, and a back-end that is trained for each fold."""

    front_end: str
    back_end: str
    normalise: bool = True
    storable: bool = False  # whether to fit only what a model file can hold
    trains = True

    @property
    def name(self) -> str:
        known = FRONT_ENDS.get(self.front_end)
        front = "Vectors" if self.front_end == OWN else known.title if known else Path(self.front_end).stem
        parts = f"{front} + {METHODS[self.back_end].title}{'' if self.normalise else ', no length norm'}"
        known_as = KNOWN_AS.get((self.front_end, self.back_end))
        return f"{known_as} ({parts})" if known_as else parts

    @property
    def about(self) -> str:
        length = ", left at its own length" if not self.normalise else ""
        return f"{FRONT_END_GIVES.get(self.front_end, NETWORK_GIVES)}{length}, {METHODS[self.back_end].does}."

    @property
    def key(self) -> str:
        return repr(self)

    @cached_property
    def _entry(self) -> FrontEndType:
        return FRONT_ENDS.get(self.front_end) or type_named("voice", self.front_end)

    @property
    def recipe(self) -> Recipe:
        """The front-end's own. The baselines go without its whitening, as in the textbooks."""
        usual = OWN_RECIPE if self.front_end == OWN else self._entry.recipe
        return replace(
            with_back_end(usual, self.back_end),
            whitening=0 if self.back_end in BASELINES else usual.whitening,
            normalise=self.normalise and self.back_end != "pca",
        )

    def extractor(self, kind: Kind) -> Extractor:
        return Extractor(kind, None if self.front_end == OWN else front_end_of(self._entry))

    def seen(self, features: Extraction, extractor: Extractor) -> Extraction:
        """Of a front-end that gives several bands side by side, the back-end takes the first one's voice."""
        bands = getattr(extractor.front_end, "bands", None)
        return replace(features, vectors=features.vectors[:, slice(*bands[0].voice)]) if bands else features

    def fit(self, material: Material, on_iteration: OnIteration = None) -> Scoring:
        vectors, labels, recipe = material.features.vectors[material.rows], material.labels, self.recipe
        start = perf_counter()
        if self.back_end == "cosine":
            return Scoring(np.asarray, CosineScorer(vectors.mean(0)), perf_counter() - start)
        if vectors.shape[1] <= recipe.n_components:
            back_end = reduce_and_fit(vectors, labels, recipe, on_iteration)
            return Scoring(back_end.reduce, back_end.scorer, perf_counter() - start)
        mean, axes, variances, seconds = material.principal
        start, afforded = perf_counter() - seconds, affordable_axes(labels, recipe.n_components)
        if afforded == recipe.n_components or self.back_end in BASELINES or self.storable:
            kept, mean = axes[:, :afforded], mean.astype(vectors.dtype)
            back_end = reduce_and_fit((vectors - mean) @ kept, labels, recipe, on_iteration)
            return Scoring(
                lambda X: back_end.reduce((X - mean) @ kept), back_end.scorer, perf_counter() - start
            )
        whitening = affordable_whitening(recipe.whitening, len(vectors), len(variances))
        gains = (whitening * variances / variances.mean() + 1 - whitening) ** -0.5
        split = Split(mean, axes, gains.astype(np.float32), recipe.normalise)
        model = estimator_for(split(vectors)[:, : len(gains)], labels, recipe, on_iteration)
        return Scoring(split, model.scorer_, perf_counter() - start, with_rest=True)


@dataclass(frozen=True, eq=False)
class Whole:
    """A recogniser as it is, or if it `trains`, adapted to each fold's training people."""

    name: str
    load: Callable[[], Recogniser]
    trains: bool = False
    installed_as: str = ""

    @staticmethod
    def installed(name: str, *, adapted: bool = False) -> "Whole":
        whose = (
            "Adapted" if adapted else "Built-in" if paths().get(name, SHIPPED).parent == SHIPPED else "Your"
        )
        return Whole(f"{whose} recogniser: {name}", lambda: load(name), adapted, name)

    @property
    def about(self) -> str:
        how = (
            "Adapted here to the training people"
            if self.trains
            else "Trained beforehand, as Identify uses it"
        )
        return f"{how}. {self.load().description}."

    def seen(self, features: Extraction, extractor: Extractor) -> Extraction:
        return features

    @property
    def key(self) -> str:
        return f"{self.load().fingerprint} {self.trains}"

    def extractor(self, kind: Kind) -> Extractor:
        recogniser = self.load()
        if recogniser.kind != kind:
            raise UserError(f"It recognises {recogniser.kind}s, not {kind}s.")
        type_of(recogniser.front_end).require()
        return Extractor(kind, recogniser.front_end, recogniser.guard)

    def fit(self, material: Material, on_iteration: OnIteration = None) -> Recognising:
        if not self.trains:
            return Recognising(self.load(), np.nan)
        start, own = perf_counter(), material.features[material.rows]
        adapted = adapt(
            self.load(),
            own.vectors,
            own.embedded_by,
            material.labels,
            material.sessions,
            on_iteration=on_iteration,
        )
        return Recognising(adapted, perf_counter() - start)


Model = Pairing | Whole
Fitted = Scoring | Recognising
