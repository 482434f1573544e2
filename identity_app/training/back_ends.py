"""Every back-end by name, and fitting one to any front-end's vectors."""

from dataclasses import dataclass, replace

import numpy as np

from identity_app import plda
from identity_app.errors import UserError
from identity_app.models.back_end import BackEnd, Generative, reduced
from identity_app.models.registry import Recipe
from identity_app.plda.base import PLDA, Estimator, OnIteration
from identity_app.plda.preprocessing import AMPLE
from identity_app.plda.statistics import People

FEWEST_AXES = 16  # Fewer cannot tell even a handful of people apart.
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


def with_back_end(recipe: Recipe, name: str | None) -> Recipe:
    """A recipe's options are for its own back-end."""
    return recipe if name in (None, recipe.back_end) else replace(recipe, back_end=str(name), options={})


def reduce_and_fit(
    vectors: np.ndarray, labels: np.ndarray, recipe: Recipe, on_iteration: OnIteration = None
) -> BackEnd:
    reduction = fit_reduction(vectors, labels, recipe)
    return fit_back_end(reduction, reduction(vectors), labels, recipe, on_iteration)


def affordable_axes(labels: np.ndarray, most: int) -> int:
    """Half the within-person degrees of freedom. With more, PLDA fits the very samples that set the axes."""
    return min(most, max((len(labels) - len(np.unique(labels))) // 2, FEWEST_AXES))


def affordable_whitening(wanted: float, samples: int, axes: int) -> float:
    """On few samples, whitening would level the very directions in which people differ."""
    return wanted if samples >= AMPLE * axes else wanted * (samples / (AMPLE * axes)) ** 2


def fit_reduction(vectors: np.ndarray, labels: np.ndarray, recipe: Recipe) -> Reduction:
    size = vectors.shape[1]
    axes = size if size <= recipe.n_components else affordable_axes(labels, recipe.n_components)
    whitening = affordable_whitening(recipe.whitening, len(vectors), axes)
    try:
        whitener = plda.Whitener(axes, shrinkage=1 - whitening).fit(vectors)
    except ValueError as error:
        raise UserError(str(error)) from error
    # Scaled to suit half precision.
    projection = whitener.projection_ / whitener.gains_[-1]
    length = float(np.sqrt(whitener.variances_ @ whitener.gains_**2) / whitener.gains_[-1])
    return Reduction(
        whitener.mean_.astype(vectors.dtype), projection.astype(np.float16), recipe.normalise, length
    )


def estimator_for(
    vectors: np.ndarray, labels: np.ndarray, recipe: Recipe, on_iteration: OnIteration = None
) -> Estimator:
    """The recipe's estimator, fitted."""
    model = estimator_named(recipe.back_end)(**recipe.options)
    try:
        return model.fit(
            vectors, labels, **({"on_iteration": on_iteration} if isinstance(model, PLDA) else {})
        )
    except ValueError as error:
        raise UserError(str(error)) from error


def fit_back_end(
    reduction: Reduction,
    vectors: np.ndarray,
    labels: np.ndarray,
    recipe: Recipe,
    on_iteration: OnIteration = None,
) -> BackEnd:
    """`vectors` are those that `reduction` gave."""
    model = estimator_for(vectors, labels, recipe, on_iteration)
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
