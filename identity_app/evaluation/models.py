"""What can be compared: a front-end with a back-end to train, or a recogniser, as it is or adapted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.features import Extraction, Extractor
from identity_app.gallery import Kind
from identity_app.models.embeddings import Embeddings
from identity_app.models.installed import front_end_of, load, usable
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FRONT_ENDS, Recipe, type_named, type_of, types_of
from identity_app.plda.base import OnIteration
from identity_app.plda.evidence import CosineScorer, Scorer, pool
from identity_app.training.adapting import adapt
from identity_app.training.back_ends import BACK_ENDS, Reduction, fit_reduction, reduce_and_fit, with_back_end
from identity_app.training.dataset import Dataset

OWN = "vectors"  # stands for the front-end of vectors made elsewhere
OWN_RECIPE = Recipe(n_components=512, whitening=0)
USUAL_BACK_ENDS = ("cosine", "fisher", "gaussian")
BASELINES = ("cosine", "pca", "lda", "fisher")
TITLES = {
    **{name: each.title for name, each in FRONT_ENDS.items()},
    OWN: "Vectors",
    "cosine": "Cosine",
    "pca": "PCA",
    "lda": "LDA",
    "fisher": "Fisher",
    "prince-elder": "Prince–Elder PLDA",
    "gaussian": "Gaussian PLDA",
    "heavy-tailed": "Heavy-tailed PLDA",
    "mixture": "Mixture PLDA",
}


@dataclass(frozen=True, eq=False)
class Material:
    """What one fold may learn from. Its principal axes are found once, for all back-ends."""

    features: Extraction
    rows: np.ndarray
    labels: np.ndarray  # of `rows`
    n_components: int

    @cached_property
    def principal(self) -> tuple[Reduction, np.ndarray, float]:
        """The projection, the rows after it, and the seconds that it took."""
        start, vectors = perf_counter(), self.features.vectors[self.rows]
        reduction = fit_reduction(
            vectors, self.labels, Recipe(n_components=self.n_components, whitening=0, normalise=False)
        )
        return reduction, reduction(vectors), perf_counter() - start


@dataclass(frozen=True, eq=False)
class Scoring:
    """A trained back-end."""

    reduce: Callable[[np.ndarray], np.ndarray]
    scorer: Scorer | CosineScorer
    seconds: float  # of training

    def embeddings(self, features: Extraction) -> Any:
        return self.reduce(features.vectors)

    def scores(self, enrolled: np.ndarray, groups: np.ndarray, probes: np.ndarray) -> np.ndarray:
        return self.scorer.against(pool(self.scorer.evidence(enrolled), groups))(self.scorer.evidence(probes))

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
        return replace(self, scorer=scorer)


@dataclass(frozen=True, eq=False)
class Recognising:
    """A whole recogniser, in the same shape. Its scores are calibrated already."""

    recogniser: Recogniser
    seconds: float

    def embeddings(self, features: Extraction) -> Any:
        return self.recogniser.embeddings(features.vectors, features.quality)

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
    trains = True

    @property
    def name(self) -> str:
        variant = "" if self.normalise else ", no length norm"
        return f"{TITLES[self.front_end]} + {TITLES[self.back_end]}{variant}"

    @property
    def key(self) -> str:
        return repr(self)

    @property
    def recipe(self) -> Recipe:
        """The front-end's own. The baselines go without its whitening, as in the textbooks."""
        usual = OWN_RECIPE if self.front_end == OWN else FRONT_ENDS[self.front_end].recipe
        return replace(
            with_back_end(usual, self.back_end),
            whitening=0 if self.back_end in BASELINES else usual.whitening,
            normalise=self.normalise and self.back_end != "pca",
        )

    def extractor(self, kind: Kind) -> Extractor:
        return Extractor(kind, None if self.front_end == OWN else front_end_of(FRONT_ENDS[self.front_end]))

    def fit(self, material: Material, on_iteration: OnIteration = None) -> Scoring:
        if self.back_end == "cosine":
            start, mean = perf_counter(), material.features.vectors[material.rows].mean(0)
            return Scoring(np.asarray, CosineScorer(mean), perf_counter() - start)
        first, vectors, shared = material.principal
        start = perf_counter()
        back_end = reduce_and_fit(vectors, material.labels, self.recipe, on_iteration)
        return Scoring(lambda X: back_end.reduce(first(X)), back_end.scorer, shared + perf_counter() - start)


@dataclass(frozen=True, eq=False)
class Whole:
    """A recogniser as it is, or if it `trains`, adapted to each fold's training people."""

    name: str
    load: Callable[[], Recogniser]
    trains: bool = False

    @staticmethod
    def installed(name: str, *, adapted: bool = False) -> "Whole":
        return Whole(f"{name} ({'adapted' if adapted else 'installed'})", lambda: load(name), adapted)

    @property
    def key(self) -> str:
        return f"{self.load().fingerprint} {self.trains}"

    def extractor(self, kind: Kind) -> Extractor:
        recogniser = self.load()
        if recogniser.kind != kind:
            raise UserError(f"It recognises {recogniser.kind}s, not {kind}s.")
        type_of(recogniser.front_end).require()
        return Extractor(kind, recogniser.front_end)

    def fit(self, material: Material, on_iteration: OnIteration = None) -> Recognising:
        if not self.trains:
            return Recognising(self.load(), np.nan)
        start, own = perf_counter(), material.features[material.rows]
        adapted = adapt(self.load(), own.vectors, own.quality, material.labels, on_iteration=on_iteration)
        return Recognising(adapted, perf_counter() - start)


Model = Pairing | Whole
Fitted = Scoring | Recognising


def usual_front_ends(kind: Kind) -> list[str]:
    return [name for name, each in types_of(kind).items() if not each.files]


def recognisers_of(kind: Kind) -> list[str]:
    return [name for name, each in usable().items() if each.kind == kind]


def choose(
    data: Dataset,
    front_ends: Sequence[str] = (),
    back_ends: Sequence[str] = (),
    normalise: Sequence[bool] = (True,),
    installed: Sequence[str] = (),
    adapted: Sequence[str] = (),
) -> list[Model]:
    """Name the models to compare. Any list may say "all". With no list at all, a usual set is chosen.

    Parameters
    ----------
    data : Dataset
    front_ends, back_ends : sequence of str
        Each front-end is paired with each back-end.
    normalise : sequence of bool
        With length normalisation, without, or both.
    installed, adapted : sequence of str
        Recognisers as they are, and adapted to each fold's training people.

    Returns
    -------
    list
        The models, for `compare`.
    """
    kind, own = data.kind, data.vectors is not None
    if own and (front_ends or installed or adapted):
        raise UserError("Vectors made elsewhere have passed their front-end already. Choose only back-ends.")
    if not (front_ends or back_ends or installed or adapted):
        back_ends, installed = (["all"], []) if own else (USUAL_BACK_ENDS, ["all"])
    if front_ends or back_ends:
        front_ends = (
            list(types_of(kind))
            if "all" in front_ends
            else [type_named(kind, name).name for name in front_ends]
        )
        front_ends = [OWN] if own else front_ends or usual_front_ends(kind)
        back_ends = _among(back_ends or USUAL_BACK_ENDS, list(BACK_ENDS), "back-end")
    pairings = [
        # A cosine does not see length.
        Pairing(front_end, back_end, each or back_end in ("cosine", "pca"))
        for front_end in front_ends
        for back_end in back_ends
        for each in normalise
    ]
    return [
        *dict.fromkeys(pairings),
        *(
            Whole.installed(name, adapted=trains)
            for names, trains in ((installed, False), (adapted, True))
            if names
            for name in _among(names, recognisers_of(kind), f"{kind} recogniser ready that is")
        ),
    ]


def _among(names: Sequence[str], known: list[str], what: str) -> list[str]:
    if unknown := [name for name in names if name not in [*known, "all"]]:
        raise UserError(f"There is no {what} called {unknown[0]!r}. Choose from: {', '.join(known)}, all.")
    return known if "all" in names else list(dict.fromkeys(names))
