"""Fitting a calibration to held-out trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from identity_app.errors import UserError
from identity_app.models.calibration import Calibration, Curve, bent, terms
from identity_app.plda.statistics import turns
from identity_app.training.held_out import Observations

COHORT = 1000  # Its best twentieth is then 50, as is usual in adaptive score normalisation.
KNEES = range(-20, -3)  # A higher one would hide that a face and a voice disagree.
WORTHWHILE = 0.01  # A higher knee weakens real evidence too, so it must save this share of the cost.
REAL_SHARE = 0.8  # of the weight, for templates that meet their own person from another session
RAREST_SEEN = 20  # strangers above the highest threshold that is measured
ONE_ROOM_RISE = 0.6  # nats: actors who say the same words in one studio are more alike than any simulation
ONE_ROOM_THINNING = 0.5  # nats in which those strangers become rarer by a factor e, past 1%


def choose_cohort(reduced: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Spread over as many people as there are."""
    order = np.argsort(turns(person) + np.random.default_rng(0).random(len(person)))
    return reduced[order[:COHORT]].astype(np.float16)


def calibrated(
    draft: Calibration, known: Sequence[Observations], novel: Sequence[Observations]
) -> Calibration:
    """`draft` with its curve and thresholds.

    `novel` trials are among people of a collection that the back-end has never met, as a user's own device
    is new to it. Strangers look more alike there, so those count towards the thresholds too.
    """
    parts = [*known, *(replace(part, weight=0 * part.weight) for part in novel)]
    trials = Observations.joined(parts)
    if not trials.weight.any():
        raise UserError(
            "There is too little to calibrate on. Give at least six people, with two sessions each."
        )
    trials = _mostly_real(trials)
    curve, llr = _fit_curve(trials)
    strangers = llr[~trials.same & trials.shared]
    rates = np.geomspace(0.2, min(RAREST_SEEN / len(strangers), 0.1), 12)
    return replace(
        draft, curve=curve, false_rates=tuple(rates), thresholds=tuple(_thresholds(strangers, rates))
    )


def _mostly_real(trials: Observations) -> Observations:
    """People with one session meet themselves only through another device, so that sharing one would pass
    for a sign of a stranger. However few the people with several are, they get most of the weight."""
    real, total = trials.across_sessions, trials.weight.sum()
    share = trials.weight[real].sum() / total
    if not 0 < share < REAL_SHARE:
        return trials
    factor = np.where(real, REAL_SHARE / share, (1 - REAL_SHARE) / (1 - share))
    return replace(trials, weight=trials.weight * factor)


def stricter_of(one: Calibration, other: Calibration) -> Calibration:
    """`one`, with thresholds that hold for the LLRs of both."""
    return replace(one, thresholds=tuple(np.maximum(one.thresholds, other.tail(one.false_rates))))


def for_one_room(calibration: Calibration) -> Calibration:
    """With the tail of real speakers who share a room, as EmoDB, nEMO, ASED and CREMA-D show it.

    The far tail of several collections together is that of the most alike, which the effective gallery size
    counts already.
    """
    further = np.maximum(np.log(0.01 / np.array(calibration.false_rates)), 0)
    steady = np.minimum(calibration.thresholds, calibration.tail(0.01) + ONE_ROOM_THINNING * further)
    return replace(calibration, thresholds=tuple(steady + ONE_ROOM_RISE))


def _thresholds(strangers: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Simulations have fewer look-alikes than life has, so past 1% the tail may thin no faster than before.

    But calibrated ratios never need more than one nat per factor e.
    """
    measured, (tenth, hundredth) = np.quantile(strangers, 1 - rates), np.quantile(strangers, [0.9, 0.99])
    steady = hundredth + min((hundredth - tenth) / np.log(10), 1) * np.log(0.01 / rates)
    return np.where(rates < 0.01, np.maximum(measured, steady), measured)


def _fit_curve(trials: Observations) -> tuple[Curve, np.ndarray]:
    both = np.vstack([trials.enrolled, trials.probes])
    centre, deviation = both.mean(0, dtype=float), both.std(0, dtype=float) + 1e-6
    sides = terms(trials.enrolled, centre, deviation) + terms(trials.probes, centre, deviation)
    unit = float(trials.scores.std())
    unit_sharing = float(trials.sharing.std()) or 1
    scores, sharing = trials.scores[:, None] / unit, trials.sharing[:, None] / unit_sharing
    features = np.hstack([sides * scores, sides, -sharing, sharing * scores], dtype=float)
    fitted = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    [coefficients] = fitted.fit(features, trials.same, trials.weight).coef_
    weights = (coefficients[:-2].reshape(2, -1).T / (unit, 1)).astype(np.float32)
    llr = fitted.decision_function(features)
    knee = _best_knee(llr, trials)
    discount, gain = (coefficients[-2:] / (unit_sharing, unit_sharing * unit)).tolist()
    return Curve(centre, deviation, weights, knee, discount, gain), bent(llr, knee)


def _best_knee(llr: np.ndarray, trials: Observations) -> float:
    """Only a real change of session shows how unlike themselves people can be."""
    real = trials.across_sessions
    against, weight = np.where(trials.same[real], -1, 1), trials.weight[real]
    costs = np.array([weight @ np.logaddexp(0, against * bent(llr[real], knee)) for knee in KNEES])
    return float(KNEES[np.argmax(costs <= (1 + WORTHWHILE) * costs.min())])
