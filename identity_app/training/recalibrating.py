"""Setting an adapted recogniser's scores by the strangers of its own camera or microphone.

A built-in recogniser allows for the worst setting that it may meet. Within one known setting that caution
costs many names, and models that were adapted without some of the people show how much of it can go.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from identity_app.models.calibration import Calibration
from identity_app.models.recogniser import Recogniser
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.plda.statistics import turns
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.training.margin import HeldOutModel, tail_quantile

FEWEST_TO_LOOSEN = 12  # people. Fewer can show that it must be stricter, but not that it may be laxer.
STEEPEST = 2.0  # A few people may separate perfectly, and then set no slope.
# People, at whom half of the promised rate is aimed for, as they measure it only roughly. Voices have moods.
DOUBTED = {"face": 30, "voice": 100}
ENROLLED = 3  # samples, as users enrol
ROUNDS = 3  # A threshold rises with the gallery's scores, so the offset is found again after each move.


def recalibrated(
    recogniser: Recogniser, models: Sequence[HeldOutModel], person: np.ndarray, session: np.ndarray
) -> Recogniser:
    """With the slope that held-out pairs ask for, and the offset at which the promise is kept."""
    people = int((np.bincount(person) > 1).sum())
    # Never flatter: regression suits the middle of the scores, and a name is decided in their tail.
    slope = float(np.clip(linear_calibration(*_pairs(models, person, session))[0], 1, STEEPEST))
    slope = slope if people >= FEWEST_TO_LOOSEN else 1.0
    rate, offset = USUAL_STRICTNESS / 100 * people / (people + DOUBTED[recogniser.kind]), 0.0
    for _ in range(ROUNDS):
        moved = [replace(each, recogniser=_rescaled(each.recogniser, slope, offset)) for each in models]
        excesses = zip(*(_excesses(each, person) for each in moved), strict=True)
        offset -= max(tail_quantile(np.concatenate(each), rate) for each in excesses)
        offset = offset if people >= FEWEST_TO_LOOSEN else min(offset, 0)
    # So few people may hold no look-alikes. So it is loosened no further than a usual member's pair needs.
    moved = [replace(each, recogniser=_rescaled(each.recogniser, slope, offset)) for each in models]
    scores, same = _pairs(moved, person, session)
    spare = float(np.median(scores[same])) - recogniser.threshold(USUAL_STRICTNESS) if same.any() else 0
    return _rescaled(recogniser, slope, offset - float(np.clip(spare, 0, max(offset, 0))))


def _pairs(
    models: Sequence[HeldOutModel], person: np.ndarray, session: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The LLRs among unseen people across sessions, and whether each is of one person."""
    scores, same = [], []
    for model in models:
        unseen, apart = model.recogniser.templates(model.embeddings[model.held]), _differ(session[model.held])
        scores.append(model.recogniser.llr(unseen, unseen)[apart])
        same.append(~_differ(person[model.held])[apart])
    return np.concatenate(scores), np.concatenate(same)


def _excesses(model: HeldOutModel, person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far unseen people score above the threshold: in pairs, and at best in a gallery of the others."""
    recogniser, enrolled, own = model.recogniser, turns(person) < ENROLLED, person[model.held]
    unseen = recogniser.templates(model.embeddings[model.held])
    index = GalleryIndex(recogniser, model.embeddings[enrolled], person[enrolled])
    scores = index.scores(unseen, USUAL_STRICTNESS, index.people[:, None] == own)
    pairs = recogniser.llr(unseen, unseen)[_differ(own)]
    return pairs - recogniser.threshold(USUAL_STRICTNESS), scores.llr.max(0) - scores.threshold


def _differ(labels: np.ndarray) -> np.ndarray:
    return labels[:, None] != labels


def _rescaled(recogniser: Recogniser, slope: float, offset: float) -> Recogniser:
    def of(calibration: Calibration) -> Calibration:
        curve = calibration.curve
        assert curve
        weights = curve.weights * slope
        weights[0, 1] += offset / 2  # Each side of a pair adds it.
        steeper = replace(curve, weights=weights, discount=curve.discount * slope, gain=curve.gain * slope)
        return replace(calibration, curve=steeper)

    fallback = recogniser.fallback
    fallback = fallback and replace(fallback, calibration=of(fallback.calibration))
    return replace(recogniser, calibration=of(recogniser.calibration), fallback=fallback)


def linear_calibration(scores: np.ndarray, same: np.ndarray) -> tuple[float, float]:
    """The slope and offset that make LLRs of scores, by logistic regression."""
    from sklearn.linear_model import LogisticRegression

    scores, same = scores[np.isfinite(scores)], same[np.isfinite(scores)]
    if same.all() or not same.any():
        return 0.0, 0.0
    centre, unit = scores.mean(), scores.std() or 1
    fitted = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    fitted.fit(((scores - centre) / unit)[:, None], same)
    slope = float(fitted.coef_[0, 0] / unit)
    return (slope, float(fitted.intercept_[0] - slope * centre)) if slope > 0 else (0.0, 0.0)
