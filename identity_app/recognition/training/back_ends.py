"""Every back-end by name, and fitting one to any front-end's vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from identity_app import plda
from identity_app.errors import UserError
from identity_app.plda.base import PLDA, Estimator, OnIteration
from identity_app.plda.statistics import People
from identity_app.recognition.back_end import BackEnd, Generative, reduced

FEWEST_AXES = 16
AMPLE = 20  # samples per axis
BACK_ENDS: dict[str, type[Estimator]] = {
    "cosine": plda.Cosine,
    "pca": plda.PCACosine,
    "lda": plda.LDACosine,
    "fisher": plda.FisherCosine,
    "prince-elder": plda.PrinceElderPLDA,
    "gaussian": plda.GaussianPLDA,
    "heavy-tailed": plda.HeavyTailedPLDA,
    "mixture": plda.MixturePLDA,
}


@dataclass(frozen=True)
class Recipe:
    back_end: str = "gaussian"
    options: Mapping[str, Any] = field(default_factory=dict)  # for its estimator
    n_components: int = 300  # principal axes kept
    whitening: float = 0.1  # from 0, plain PCA, to 1, equal variance along every axis
    normalise: bool = True  # length normalisation


@dataclass(frozen=True, eq=False)
class Reduction:
    """The part of a back-end that needs no names."""

    mean: np.ndarray
    projection: np.ndarray
    normalise: bool
    length: float

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return reduced(vectors, self.mean, self.projection.astype(np.float32), self.normalise)


def estimator_named(name: str) -> type[Estimator]:
    if name not in BACK_ENDS:
        raise UserError(f"There is no back-end called {name!r}. Choose one of: {', '.join(BACK_ENDS)}.")
    return BACK_ENDS[name]


def affordable_axes(labels: np.ndarray, most: int) -> int:
    """Half the within-person degrees of freedom. With more, PLDA fits the very samples that set the axes."""
    return min(most, max((len(labels) - len(np.unique(labels))) // 2, FEWEST_AXES))


def fit_reduction(vectors: np.ndarray, recipe: Recipe) -> Reduction:
    # On few samples, full whitening would level the very directions in which people differ.
    ample = len(vectors) >= AMPLE * min(recipe.n_components, vectors.shape[1])
    whitening = recipe.whitening if ample else min(recipe.whitening, Recipe.whitening)
    try:
        whitener = plda.Whitener(recipe.n_components, shrinkage=1 - whitening).fit(vectors)
    except ValueError as error:
        raise UserError(str(error)) from error
    # Scaled to suit half precision.
    projection = whitener.projection_ / np.linalg.norm(whitener.projection_[:, -1])
    length = float(np.sqrt(whitener.variances_ @ (projection**2).sum(0)))
    return Reduction(
        whitener.mean_.astype(vectors.dtype), projection.astype(np.float16), recipe.normalise, length
    )


def fit_back_end(
    reduction: Reduction,
    vectors: np.ndarray,
    labels: np.ndarray,
    recipe: Recipe,
    on_iteration: OnIteration = None,
) -> BackEnd:
    """`vectors` are those that `reduction` gave."""
    model = estimator_named(recipe.back_end)(**recipe.options)
    try:
        model.fit(vectors, labels, **({"on_iteration": on_iteration} if isinstance(model, PLDA) else {}))
    except ValueError as error:
        raise UserError(str(error)) from error
    generative = None
    if isinstance(model, plda.PrinceElderPLDA):
        generative = Generative(
            model.identity_basis_, model.session_basis_, model.noise_covariance_, reduction.length
        )
    return BackEnd(
        reduction.mean,
        reduction.projection,
        reduction.normalise,
        model.scorer_,
        _spread(vectors, labels),
        generative,
    )


def _spread(vectors: np.ndarray, labels: np.ndarray) -> float:
    people = People(vectors, np.unique(labels, return_inverse=True)[1])
    return 2 * float(sum(np.vdot(rows, rows) for rows in people.residuals())) / max(people.dof, 1)
