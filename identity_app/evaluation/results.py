"""Running one model through a protocol, and the figures that come of it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from identity_app.evaluation import metrics
from identity_app.evaluation.cache import Arrays
from identity_app.evaluation.features import Extraction
from identity_app.evaluation.models import Fitted, Recognising, Scoring
from identity_app.evaluation.protocol import Fold, Protocol
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.rows import owners_of
from identity_app.training.recalibrating import linear_calibration
from identity_app.training.trials import Trials

NAMED = (
    "members_named",
    "members_misnamed",
    "strangers_named",
)  # NaN for a bare back-end, which names nobody
FIGURES = ("eer", "min_dcf", "cllr", "min_cllr", "accuracy", "rank_1", "open_set", *NAMED)
RESAMPLES = 200
SURE = 0.975  # of the resamplings, in which a real lead holds
SUBSPACES = 2 ** np.arange(1, 10)
MOST_SWEPT = 20_000  # trials of each kind per fold, for the curve over subspace sizes
ENROLLED_AT_ONCE = 256
FALSE_ALARMS = 0.01
GAUGED = 200  # samples of a fold, on all of whose pairs its scale is taken


@dataclass(frozen=True, eq=False)
class Result:
    """One model's figures: `result["eer"]` gives one of `FIGURES`, and `interval` its uncertainty."""

    name: str
    about: str  # what the model does, in a line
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
        return bool(np.mean(self.resampled("eer") < other.resampled("eer")) >= SURE)


def run(
    fits: Sequence[Fitted],
    enrolled: Extraction,
    probes: Extraction,
    protocol: Protocol,
    tick: Callable[[], None],
) -> Arrays:
    """The arrays of a `Result`, from one fit for each fold. `probes` is `enrolled`, but for a condition."""
    trials, scoring = protocol.trials, 0.0
    whole, line_ups, swept_same = _Pooled(), [], []
    swept: dict[int, _Pooled] = defaultdict(_Pooled)
    for fold, fitted in zip(protocol.folds, fits, strict=True):
        tick()
        own, start = trials[fold.trials], perf_counter()
        rows = np.unique(
            np.concatenate([own.enrolled, own.probes, fold.enrolled, fold.probes, *own.pooled.values()])
        )
        left = _Side(rows, fitted.embeddings(enrolled[rows]), enrolled.found)
        right = left if probes is enrolled else _Side(rows, fitted.embeddings(probes[rows]), probes.found)
        embedded = _Embedded(left, right)
        whole.add(fitted, embedded, own)
        scoring += perf_counter() - start
        matrix = embedded.matrix(fitted, list(fold.enrolled[:, None]), fold.probes)
        line_ups.append(
            np.r_[_identify(matrix, fold, protocol.person), _named(fitted, embedded, fold, protocol)]
        )
        if isinstance(fitted, Scoring) and fitted.rank and probes is enrolled:
            kinds = (np.flatnonzero(own.same == same) for same in (True, False))
            some = own[np.concatenate([each[:: len(each) // MOST_SWEPT + 1] for each in kinds])]
            swept_same.append(some.same)
            for size in _sizes(fits):
                swept[size].add(fitted.strongest(size), embedded, some)
    scores = np.empty(len(trials))
    scores[np.concatenate([fold.trials for fold in protocol.folds])] = np.concatenate(whole.on_one_scale())
    if np.isnan(scores).any():
        raise ArithmeticError("Some of its scores are not numbers.")
    llrs = calibrated(scores, protocol) if isinstance(fits[0], Scoring) else scores
    llrs = np.where(np.isfinite(scores), llrs, 0)
    for each, (slope, offset) in zip(line_ups, whole.changes(), strict=True):
        each[1:3] = slope * each[1:3] + offset
    line_up = np.hstack(line_ups)
    subspaces = [
        (size, metrics.eer(np.concatenate(parts.on_one_scale()), np.concatenate(swept_same)))
        for size, parts in swept.items()
    ]
    sides = (trials.enrolled, enrolled), (trials.probes, probes)
    return {
        "scores": scores,
        "llrs": llrs,
        "ranks": line_up[0],
        "figures": _figures(scores, llrs, line_up, protocol),
        "subspaces": np.array(subspaces).reshape(-1, 2),
        "seconds": np.array([np.mean([each.seconds for each in fits]), scoring]),
        "missed": np.array(len({row for rows, side in sides for row in np.unique(rows[~side.found[rows]])})),
    }


def _sizes(fits: Sequence[Fitted]) -> list[int]:
    rank = max(each.rank for each in fits if isinstance(each, Scoring))
    return np.unique(np.minimum(SUBSPACES, rank)).tolist()


@dataclass(frozen=True, eq=False)
class _Side:
    """The embeddings of some rows of a data set."""

    rows: np.ndarray
    embeddings: Any  # as the model's `embeddings` gives them
    found: np.ndarray  # of all rows

    def __getitem__(self, rows: np.ndarray) -> Any:
        return self.embeddings[np.searchsorted(self.rows, rows)]


@dataclass(frozen=True, eq=False)
class _Embedded:
    enrolled: _Side
    probes: _Side

    def matrix(self, fitted: Fitted, enrolled: list[np.ndarray], probes: np.ndarray) -> np.ndarray:
        """Each of `enrolled` is the rows of one template."""
        members, groups = np.concatenate(enrolled), owners_of(enrolled)
        members, groups = members[self.enrolled.found[members]], groups[self.enrolled.found[members]]
        scores, seen = np.full((len(enrolled), len(probes)), -np.inf), self.probes.found[probes]
        if len(members) and seen.any():
            found = fitted.scores(self.enrolled[members], groups, self.probes[probes[seen]])
            scores[np.ix_(np.unique(groups), seen)] = found
        return scores

    def trials(self, fitted: Fitted, trials: Trials) -> np.ndarray:
        scores, order = np.empty(len(trials)), np.argsort(trials.enrolled, kind="stable")
        starts = np.unique(trials.enrolled[order], return_index=True)[1]
        for block in np.split(order, starts[ENROLLED_AT_ONCE::ENROLLED_AT_ONCE]) if len(order) else ():
            templates, row = trials[block].templates()
            probes, column = np.unique(trials.probes[block], return_inverse=True)
            scores[block] = self.matrix(fitted, templates, probes)[row, column]
        return scores

    def scale(self, fitted: Fitted) -> tuple[float, float]:
        """The median and the quartiles' distance of all pairs' scores. It uses no labels."""
        rows = self.enrolled.rows[:: len(self.enrolled.rows) // GAUGED + 1]
        scores = self.matrix(fitted, list(rows[:, None]), rows)[~np.eye(len(rows), dtype=bool)]
        if not np.isfinite(scores).any():
            return 0, 1
        low, middle, high = np.percentile(scores[np.isfinite(scores)], [25, 50, 75])
        return middle, high - low or 1


class _Pooled:
    """The scores of all folds. Each fold's back-end has a scale of its own; a recogniser is calibrated."""

    def __init__(self) -> None:
        self._scores: list[np.ndarray] = []
        self._scales: list[tuple[float, float]] = []

    def add(self, fitted: Fitted, embedded: _Embedded, trials: Trials) -> None:
        self._scores.append(embedded.trials(fitted, trials))
        self._scales.append(embedded.scale(fitted) if isinstance(fitted, Scoring) else (0, 1))

    def changes(self) -> list[tuple[float, float]]:
        """The slope and the offset that take each fold to the folds' mean scale."""
        centre, unit = np.mean(self._scales, 0)
        return [
            (unit / own_unit, centre - own_centre * unit / own_unit) for own_centre, own_unit in self._scales
        ]

    def on_one_scale(self) -> list[np.ndarray]:
        return [
            slope * each + offset for each, (slope, offset) in zip(self._scores, self.changes(), strict=True)
        ]


def _named(fitted: Fitted, embedded: _Embedded, fold: Fold, protocol: Protocol) -> np.ndarray:
    """`NAMED` for each probe, by the app's own rule. Each half of the people is the gallery in turn."""
    if not isinstance(fitted, Recognising):
        return np.full((len(NAMED), len(fold.probes)), np.nan)
    named, seen = np.zeros((len(NAMED), len(fold.probes))), embedded.probes.found[fold.probes]
    recogniser, person = fitted.recogniser, protocol.person[fold.probes[seen]]
    for half in (fold.enrolled[::2], fold.enrolled[1::2]):
        if seen.any() and len(rows := half[embedded.enrolled.found[half]]):
            index = GalleryIndex(recogniser, embedded.enrolled[rows], protocol.person[rows])
            scores = index.scores(
                recogniser.templates(embedded.probes[fold.probes[seen]]), protocol.strictness
            )
            member, right = np.isin(person, protocol.person[half]), scores.best == person
            named[:, seen] += scores.named & np.array([right, member & ~right, ~member])
    return named


def _identify(scores: np.ndarray, fold: Fold, person: np.ndarray) -> np.ndarray:
    """Rows: each probe's rank, own score, best other score (its score as a stranger), and person."""
    own = person[fold.enrolled][:, None] == person[fold.probes]
    right, others = scores.T[own.T], np.where(own, -np.inf, scores)
    ranks = np.where(np.isfinite(right), 1 + (others >= right).sum(0), np.inf)
    return np.array([ranks, right, others.max(0), person[fold.probes]])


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
    ranks, own, other, prober, *named = line_up[:, np.argsort(-line_up[2])]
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
        identified = [0.0, 0.0, *[np.nan] * len(NAMED)]
        if probes.any():
            threshold = other[np.argmax(np.cumsum(probes) > FALSE_ALARMS * probes.sum())]
            hits = ranks == 1, (ranks == 1) & (own > threshold), *named
            identified = np.average(hits, axis=1, weights=probes).tolist()
        tally.append(
            [
                counts.eer(),
                counts.min_dcf(protocol.prior),
                balanced @ bits,
                floor,
                balanced @ correct,
                *identified,
            ]
        )
    return np.array(tally)
