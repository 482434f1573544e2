"""The safety margin, which keeps strangers out of a recogniser that learnt from one camera or microphone.

Among few people even the principal axes know each one, so calibration meets no true stranger. Models that
were trained without some of the people show how much higher true strangers score.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.recognition.gallery_index import GalleryIndex

TAIL = 0.05  # the share of scores to which an exponential is fitted
MOST_HELD = 100  # people; more would only take them from training
# For too few people to spare any. Models of six to eight people of the training sets needed up to 3.1 for
# faces, doubled here as LFW's share no camera, and 7 to 27 for voices, whose front-end learns from them too.
UNMEASURED = {"face": 7.0, "voice": 30.0}


@dataclass(frozen=True, eq=False)
class HeldOutModel:
    recogniser: Recogniser
    held: np.ndarray  # whether each sample's person was left out of its training
    embeddings: Embeddings  # of all the samples


def thirds(person: np.ndarray) -> list[np.ndarray]:
    """Three masks of samples, each of a third of the people who have several."""
    repeated = np.random.default_rng(0).permutation(np.flatnonzero(np.bincount(person) > 1))
    return [np.isin(person, repeated[start::3][:MOST_HELD]) for start in range(3)]


def with_margin(recogniser: Recogniser, models: Iterable[HeldOutModel], person: np.ndarray) -> Recogniser:
    """Stricter by as much as the held-out models needed, both for one stranger and for a whole gallery."""
    measured = [_excesses(each, person) for each in models]
    sizes = 1, len(np.unique(person))
    needed = [
        tail_quantile(np.concatenate(each), USUAL_STRICTNESS / 100 / size)
        for each, size in zip(zip(*measured, strict=True), sizes, strict=False)
    ]
    # So few people can show that it must be stricter, but not that it may be laxer.
    margin = recogniser.calibration.margin + max(max(needed, default=UNMEASURED[recogniser.kind]), 0)
    return replace(recogniser, calibration=replace(recogniser.calibration, margin=margin))


def _excesses(model: HeldOutModel, person: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far unseen people score above the threshold: against each other, and against those it learnt."""
    recogniser, held, unseen = model.recogniser, model.held, model.embeddings[model.held]
    probes = recogniser.templates(unseen)
    pairs = recogniser.llr(recogniser.templates(unseen, person[held]), probes)
    apart = pairs[np.unique(person[held])[:, None] != person[held]]
    scores = GalleryIndex(recogniser, model.embeddings[~held], person[~held]).scores(probes, USUAL_STRICTNESS)
    return apart - recogniser.threshold(USUAL_STRICTNESS), (scores.llr - scores.threshold).ravel()


def tail_quantile(scores: np.ndarray, rate: float) -> float:
    """What this share of the scores exceeds: too far out to be counted, so from an exponential tail."""
    start = np.quantile(scores, 1 - TAIL)
    return float(start + (scores[scores >= start].mean() - start) * np.log(TAIL / rate))
