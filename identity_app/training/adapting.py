"""Adapting a recogniser to one camera or microphone, from a few people.

Its front-end and reduction stay. Its back-end is the prior: it enters EM as imagined people, beside the
user's real ones.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import TypeVar

import numpy as np

from identity_app.errors import UserError
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Fallback, Recogniser
from identity_app.plda.base import OnIteration
from identity_app.plda.evidence import Scorer
from identity_app.plda.gaussian import Factors
from identity_app.plda.statistics import People, SufficientStatistics
from identity_app.training.margin import HeldOutModel, thirds
from identity_app.training.recalibrating import recalibrated

Model = TypeVar("Model", Recogniser, Fallback)

FEWEST_PEOPLE = 4  # so that some third of them holds a pair of strangers
ITERATIONS = 6  # EM starts near its end here.
IMAGINED_COUNT = 4.0  # samples of each imagined person


@dataclass(frozen=True)
class Prior:
    """What the recogniser's own model is worth, against the user's data. Chosen on FG-NET and ASED."""

    within: float = 100  # samples, for how one person varies
    between: float = 200  # people, for how people differ
    mean: float = 1  # people, for the mean


def adapt(
    recogniser: Recogniser,
    vectors: np.ndarray,
    embedded_by: Callable[[Recogniser], Embeddings],
    labels: np.ndarray,
    session: np.ndarray,
    *,
    on_iteration: OnIteration = None,
) -> Recogniser:
    """`vectors` are the front-end's. `embedded_by` gives what a recogniser makes of the same samples."""
    scorer, person = recogniser.back_end.scorer, np.unique(labels, return_inverse=True)[1]
    if not isinstance(scorer, Scorer) or len(scorer.means) > 1:
        raise UserError("Only a recogniser with one PLDA model can be adapted. Start from a built-in one.")
    if (repeated := int((np.bincount(person) > 1).sum())) < FEWEST_PEOPLE:
        raise UserError(
            f"Only {repeated} people have two usable files or more. "
            f"Adapting needs {FEWEST_PEOPLE}, and seldom helps with fewer than 20."
        )

    def adapted_to(rows: np.ndarray, on_iteration: OnIteration = None) -> Recogniser:
        # The prior weighs as much against some of the people as against all, so that scores keep their scale.
        prior = Prior(*(each * np.mean(rows) for each in astuple(Prior())))
        adapted = _moved(recogniser, vectors[rows], person[rows], prior, on_iteration)
        if not recogniser.fallback:
            return adapted
        return replace(adapted, fallback=_moved(recogniser.fallback, vectors[rows], person[rows], prior))

    def without(held: np.ndarray) -> HeldOutModel:
        model = adapted_to(~held)
        return HeldOutModel(model, held, embedded_by(model))

    adapted = adapted_to(np.full(len(person), True), on_iteration)
    return recalibrated(adapted, list(map(without, thirds(person))), person, session)


def _moved(
    model: Model, vectors: np.ndarray, person: np.ndarray, prior: Prior, on_iteration: OnIteration = None
) -> Model:
    back_end, cohort = model.back_end, model.calibration.cohort
    assert isinstance(back_end.scorer, Scorer)
    scorer, shift = adapt_scorer(back_end.scorer, back_end.reduce(vectors), person, prior, on_iteration)
    return replace(
        model,
        back_end=replace(back_end, scorer=scorer, generative=None),
        calibration=replace(model.calibration, cohort=(cohort + shift).astype(cohort.dtype)),
    )


def adapt_scorer(
    scorer: Scorer, reduced: np.ndarray, labels: np.ndarray, prior: Prior, on_iteration: OnIteration = None
) -> tuple[Scorer, np.ndarray]:
    """The new scorer, and how far the mean moved."""
    whitener, basis = _own_space(scorer)
    size = len(basis)
    person = np.unique(labels, return_inverse=True)[1]
    centred = People(reduced.astype(float) - scorer.means[0], person)
    shift = centred.mean * len(centred) / (len(centred) + prior.mean)
    people = People((centred.X - shift) @ whitener, person)
    of_means = basis @ basis.T + np.eye(size) / IMAGINED_COUNT
    statistics = replace(people.statistics(), means=people.means) + SufficientStatistics(
        prior.within * np.eye(size),
        prior.within,
        np.sqrt(size) * np.linalg.cholesky(of_means).T,
        np.full(size, IMAGINED_COUNT),
        np.full(size, prior.between / size),
    )
    factors = Factors.of(basis, np.eye(size))
    for _ in range(ITERATIONS):
        log_likelihood, factors = factors.step(statistics)
        if on_iteration:
            on_iteration(log_likelihood / statistics.n_samples)
    return replace(
        scorer,
        means=scorer.means + shift,
        projections=(whitener @ factors.projection)[None],
        variances=factors.variances[None],
        whiteners=None if scorer.whiteners is None else (whitener @ factors.whitener)[None],
    ), shift


def _own_space(scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """The map to the space in which W = I, and F there."""
    projection, variances = scorer.projections[0].astype(float), scorer.variances[0].astype(float)
    if scorer.whiteners is not None:
        return scorer.whiteners[0], np.linalg.solve(scorer.whiteners[0], projection)
    deviations = np.sqrt(variances[variances > 1e-9])
    return projection[:, : len(deviations)] / deviations, np.diag(deviations)
