"""Running one model through a protocol, and the figures that come of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from identity_app.evaluation import metrics
from identity_app.evaluation.cache import Arrays
from identity_app.evaluation.features import Extraction
from identity_app.evaluation.models import Fitted, Material, Model, Scoring
from identity_app.evaluation.protocol import Fold, Protocol
from identity_app.rows import owners_of
from identity_app.training.trials import Trials

FIGURES = ("eer", "min_dcf", "cllr", "min_cllr", "accuracy", "rank_1", "open_set")
RESAMPLES = 200
SUBSPACES = 2 ** np.arange(1, 10)
MOST_SWEPT = 20_000  # trials of each kind per fold, for the curve over subspace sizes
ENROLLED_AT_ONCE = 256
FALSE_ALARMS = 0.01


@dataclass(frozen=True, eq=False)
class Result:
    """One model's figures: `result["eer"]` gives one of `FIGURES`, and `interval` its uncertainty."""

    name: str
    place: int  # among the models as they were given; it picks the colour
    scores: np.ndarray  # of each trial; -inf where a face or voice was missed
    llrs: np.ndarray  # the same, calibrated; 0 where one was missed
    ranks: np.ndarray  # of the right person, for each identification probe
    figures: np.ndarray  # (1 + RESAMPLES, FIGURES): of all people, then of each resampling
    subspaces: np.ndarray  # rows of (size, EER)
    seconds: np.ndarray  # training per fold, and scoring all trials
    missed: np.ndarray  # samples in which it found no face or speech

    def __getitem__(self, figure: str) -> float:
        return float(self.figures[0, FIGURES.index(figure)])

    def resampled(self, figure: str) -> np.ndarray:
        return self.figures[1:, FIGURES.index(figure)]

    def interval(self, figure: str) -> tuple[float, float]:
        """The uncertainty of a figure.

        Parameters
        ----------
        figure : str
            One of `FIGURES`.

        Returns
        -------
        low, high : float
            The 95% interval, from resampling people.
        """
        low, high = np.percentile(self.resampled(figure), [2.5, 97.5])
        return float(low), float(high)

    def beats(self, other: "Result") -> bool:
        """Whether its lead in EER is beyond noise. Both are resampled alike, so the test is paired."""
        return bool(np.mean(self.resampled("eer") < other.resampled("eer")) >= 0.975)


def run(
    model: Model,
    features: Extraction,
    materials: Sequence[Material],
    protocol: Protocol,
    tick: Callable[[int], None],
) -> Arrays:
    """The arrays of a `Result`. `tick` hears of the folds done, and may cancel."""
    trials = protocol.trials
    scores = np.empty(len(trials))
    swept: dict[int, list[np.ndarray]] = defaultdict(list)
    swept_same, line_ups, training, scoring, ranks = [], [], [], 0.0, []
    for done, (fold, material) in enumerate(zip(protocol.folds, materials, strict=True)):
        tick(done)
        fitted = model.fit(material, lambda _, done=done: tick(done))  # type: ignore[misc]
        training.append(fitted.seconds)
        own, start = trials[fold.trials], perf_counter()
        rows = np.unique(
            np.concatenate([own.enrolled, own.probes, fold.enrolled, fold.probes, *own.pooled.values()])
        )
        embedded = _Embedded(rows, fitted.embeddings(features[rows]), features.found)
        scores[fold.trials] = embedded.trials(fitted, own)
        scoring += perf_counter() - start
        line_ups.append(
            _identify(
                embedded.matrix(fitted, list(fold.enrolled[:, None]), fold.probes), fold, protocol.person
            )
        )
        if isinstance(fitted, Scoring) and fitted.rank:
            kinds = (np.flatnonzero(own.same == same) for same in (True, False))
            some = own[np.concatenate([each[:: len(each) // MOST_SWEPT + 1] for each in kinds])]
            swept_same.append(some.same)
            ranks.append(fitted.rank)
            for size, each in _sweep(fitted, embedded, some):
                swept[size].append(each)
    if np.isnan(scores).any():
        raise ArithmeticError("Some of its scores are not numbers.")
    llrs = calibrated(scores, protocol) if isinstance(fitted, Scoring) else scores
    llrs = np.where(np.isfinite(scores), llrs, 0)
    line_up = np.hstack(line_ups)
    subspaces = {
        min(size, max(ranks)): metrics.eer(np.concatenate(parts), np.concatenate(swept_same))
        for size, parts in swept.items()
    }
    tested = np.unique(np.r_[trials.enrolled, trials.probes])
    return {
        "scores": scores,
        "llrs": llrs,
        "ranks": line_up[0],
        "figures": _figures(scores, llrs, line_up, protocol),
        "subspaces": np.array(list(subspaces.items())).reshape(-1, 2),
        "seconds": np.array([np.mean(training), scoring]),
        "missed": np.array((~features.found[tested]).sum()),
    }


@dataclass(frozen=True, eq=False)
class _Embedded:
    """The embeddings of some rows of a data set."""

    rows: np.ndarray
    embeddings: Any  # as the model's `embeddings` gives them
    found: np.ndarray  # of all rows

    def matrix(self, fitted: Fitted, enrolled: list[np.ndarray], probes: np.ndarray) -> np.ndarray:
        """Each of `enrolled` is the rows of one template."""
        members, groups = np.concatenate(enrolled), owners_of(enrolled)
        members, groups = members[self.found[members]], groups[self.found[members]]
        scores, seen = np.full((len(enrolled), len(probes)), -np.inf), self.found[probes]
        if len(members) and seen.any():
            left, right = (
                self.embeddings[np.searchsorted(self.rows, rows)] for rows in (members, probes[seen])
            )
            scores[np.ix_(np.unique(groups), seen)] = fitted.scores(left, groups, right)
        return scores

    def trials(self, fitted: Fitted, trials: Trials) -> np.ndarray:
        scores, order = np.empty(len(trials)), np.argsort(trials.enrolled, kind="stable")
        starts = np.unique(trials.enrolled[order], return_index=True)[1]
        for block in np.split(order, starts[ENROLLED_AT_ONCE::ENROLLED_AT_ONCE]) if len(order) else ():
            templates, row = trials[block].templates()
            probes, column = np.unique(trials.probes[block], return_inverse=True)
            scores[block] = self.matrix(fitted, templates, probes)[row, column]
        return scores


def _sweep(fitted: Scoring, embedded: _Embedded, trials: Trials) -> Iterator[tuple[int, np.ndarray]]:
    scores = np.empty(0)
    for size in SUBSPACES.tolist():
        if size == SUBSPACES[0] or size // 2 < fitted.rank:
            scores = embedded.trials(fitted.strongest(size), trials)
        yield size, scores


def _identify(scores: np.ndarray, fold: Fold, person: np.ndarray) -> np.ndarray:
    """Rows: each probe's rank, own score, best other score (its score as a stranger), and person."""
    own = person[fold.enrolled][:, None] == person[fold.probes]
    right, others = scores.T[own.T], np.where(own, -np.inf, scores)
    ranks = np.where(np.isfinite(right), 1 + (others >= right).sum(0), np.inf)
    return np.array([ranks, right, others.max(0), person[fold.probes]])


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


def calibrated(scores: np.ndarray, protocol: Protocol) -> np.ndarray:
    trials, llrs = protocol.trials, np.zeros(len(scores))
    left, right = protocol.part[trials.enrolled], protocol.part[trials.probes]
    for part in np.unique(left):
        others, own = (left != part) & (right != part), (left == part) & np.isfinite(scores)
        slope, offset = linear_calibration(scores[others], trials.same[others])
        llrs[own] = slope * scores[own] + offset
    return llrs


def _figures(scores: np.ndarray, llrs: np.ndarray, line_up: np.ndarray, protocol: Protocol) -> np.ndarray:
    """Trials that share a person err together, so people are drawn, not trials."""
    trials, rng = protocol.trials, np.random.default_rng(protocol.seed)
    people, sides = np.unique(protocol.person[np.r_[trials.enrolled, trials.probes]], return_inverse=True)
    (left, right), same = sides.reshape(2, -1), trials.same
    level, tally = metrics.levels(scores, same), list[list[float]]()
    llr_level = metrics.levels(llrs, same)
    bits, correct = metrics.bits(llrs, same), (llrs > 0) == same
    ranks, own, other, prober = line_up[:, np.argsort(-line_up[2])]
    prober = np.searchsorted(people, prober).clip(max=len(people) - 1)
    drawn = np.ones(len(people))
    while len(tally) <= RESAMPLES:
        targets, strangers, probes = drawn[left] * same, drawn[left] * drawn[right] * ~same, drawn[prober]
        drawn = np.bincount(rng.integers(len(people), size=len(people)), minlength=len(people)).astype(float)
        if not (targets.any() and strangers.any()):
            continue
        counts = metrics.Tally(np.bincount(level, targets), np.bincount(level, strangers)).hull()
        # Of the LLRs, where a miss says nothing, so that it is a true floor under Cllr.
        floor = metrics.Tally(np.bincount(llr_level, targets), np.bincount(llr_level, strangers)).min_cllr()
        balanced = (targets / targets.sum() + strangers / strangers.sum()) / 2
        identified = [0.0, 0.0]
        if probes.any():
            threshold = other[np.argmax(np.cumsum(probes) > FALSE_ALARMS * probes.sum())]
            identified = [
                np.average(hits, weights=probes) for hits in (ranks == 1, (ranks == 1) & (own > threshold))
            ]
        tally.append(
            [
                counts.eer(),
                counts.min_dcf(),
                balanced @ bits,
                floor,
                balanced @ correct,
                *identified,
            ]
        )
    return np.array(tally)
