"""Who is trained on, and which pairs are tried: fixed before any model runs, and the same for all."""

from dataclasses import dataclass

import numpy as np

from identity_app.errors import UserError
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.training.dataset import Dataset
from identity_app.training.trials import Trials
from identity_app.words import counted

FOLDS = 3
PRIOR = 0.01  # of a same-person trial, as in NIST's evaluations
FEWEST_TRAINED = 4  # people with two samples or more
MOST_SAME = 200  # trials per person, so that nobody outweighs the rest
MOST_DIFFERENT = 150_000
MOST_ENROLLED, MOST_PROBES = 1000, 5000  # per fold, for identification


@dataclass(frozen=True, eq=False)
class Fold:
    train: np.ndarray  # rows of the training data
    trials: np.ndarray  # places in the protocol's trials
    enrolled: np.ndarray  # for identification: one row per person ...
    probes: np.ndarray  # ... and rows of the same people in other sessions


@dataclass(frozen=True, eq=False)
class Protocol:
    trials: Trials
    folds: list[Fold]
    person: np.ndarray  # of each row
    part: np.ndarray  # of each row. Scores of one part are calibrated on the people of the others.
    seed: int
    statement: list[str]
    prior: float = PRIOR  # for minDCF
    strictness: float = USUAL_STRICTNESS  # at which recognisers name people


def plan(
    data: Dataset,
    usable: np.ndarray,
    *,
    trains: bool = True,
    training: Dataset | None = None,
    listed: Trials | None = None,
    folds: int = FOLDS,
    seed: int = 0,
) -> Protocol:
    """`usable` are rows of `data`. Unless a model `trains` on `data` itself, everyone meets everyone."""
    rng, person = np.random.default_rng(seed), data.person
    if listed is None:
        tested = usable
    else:
        tested = np.flatnonzero(np.isin(person, person[np.r_[listed.enrolled, listed.probes]]))
    session, about_sessions = _sessions(data, tested, 2 * folds)
    repeated = _repeated(person[tested], session[tested])
    others = np.setdiff1d(usable, tested)
    official = listed is not None and listed.fold is not None
    rotate = (
        trains
        and training is None
        and not official
        and len(_repeated(person[others], others)) < FEWEST_TRAINED
    )
    if len(repeated) < (needed := 2 * folds if rotate else 2):
        other_ways = ", give separate training data, or compare only installed recognisers" if rotate else ""
        raise UserError(
            f"{needed} people with two usable {data.kind} samples each are needed, "
            f"but there are only {len(repeated)} in {data.title}. Add some{other_ways}."
        )
    # Dealt like cards, so that each part has its share of the people who give same-person trials.
    order = np.r_[rng.permutation(repeated), rng.permutation(np.setdiff1d(person[tested], repeated))]
    part = np.full(len(data.people), -1)
    part[order] = np.arange(len(order)) % folds
    part = part[person]
    groups = [tested[part[tested] == each] for each in range(folds)] if rotate else [tested]
    statement = []

    if listed is None:
        trials = _joined(
            [_pairs(rows, person, session, MOST_DIFFERENT // len(groups), rng) for rows in groups]
        )
        statement.append(about_sessions)
    else:
        trials = listed[part[listed.enrolled] == part[listed.probes]] if rotate else listed
        if len(trials) < len(listed):
            statement.append(
                f"{len(listed) - len(trials):,} listed trials join people of two folds and are left out. "
                "Give separate training data to use them all."
            )
        if trials.same.all() or not trials.same.any():
            raise UserError("Too few listed trials fall within one fold. Give separate training data.")
    fold = part[trials.enrolled] if rotate else np.zeros(len(trials), int)
    if trials.fold is not None:
        fold = part[trials.enrolled] = part[trials.probes] = trials.fold
        named = [person[np.r_[trials.enrolled[fold == k], trials.probes[fold == k]]] for k in np.unique(fold)]
        groups = [tested[np.isin(person[tested], people)] for people in named]

    def train_rows(test: np.ndarray) -> np.ndarray:
        source = training or data
        rows = np.arange(len(training)) if training else usable
        seen = np.isin(source.people[source.person[rows]], data.people[person[test]])
        return rows[~seen & ~np.isin(source.digests[rows], data.digests[test])]

    made = [
        Fold(
            train_rows(tested if training else rows),
            np.flatnonzero(fold == k),
            *_line_up(np.intersect1d(rows, usable), person, session, rng),
        )
        for k, rows in enumerate(groups)
    ]
    if trains and not all(len(each.train) for each in made):
        raise UserError(
            "Everyone in the training data is also tested. Train on other people, with other names."
        )
    lead = [_about_training(data, training, made, trains, seed), _about_trials(trials, listed is not None)]
    sizes = sorted({min(len(each.enrolled) for each in made), max(len(each.enrolled) for each in made)})
    statement.append(
        f"Identification enrols one sample of each of {' to '.join(map(str, sizes))} people, and probes "
        "with their other sessions. The open-set rate is a best case: the share named rightly at the "
        "threshold, taken from these very scores, at which 1 stranger in 100 gets a name."
    )
    return Protocol(trials, made, person, part, seed, lead + statement)


def _about_training(
    data: Dataset, training: Dataset | None, folds: list[Fold], trains: bool, seed: int
) -> str:
    if not trains:
        return "Nothing is trained here: the recognisers are tested as they are."
    if training:
        left_out = len(training) - len(folds[0].train)
        return f"Back-ends are trained on {counted(len(folds[0].train), 'sample')} of {training.title}" + (
            f"; {left_out:,} more were left out, since their person or file is also tested."
            if left_out
            else ", none of a tested person."
        )
    if len(folds) == 1:
        people = counted(len(np.unique(data.person[folds[0].train])), "person", "people")
        return f"Back-ends are trained on the {people} whom the list does not name."
    return (
        f"The people form {len(folds)} folds (seed {seed}). "
        "Each fold is tested by back-ends trained without its people, whose scores are brought to one median "
        "and spread before they are pooled."
    )


def _about_trials(trials: Trials, listed: bool) -> str:
    return (
        f"Every model gets the same {trials.same.sum():,} same-person and {(~trials.same).sum():,} "
        f"different-person trials{', from the list' if listed else ''}."
    )


def _repeated(person: np.ndarray, session: np.ndarray) -> np.ndarray:
    """The people who have two sessions or more."""
    people, counts = np.unique(person[np.unique(session, return_index=True)[1]], return_counts=True)
    return people[counts > 1]


def _sessions(data: Dataset, rows: np.ndarray, enough: int) -> tuple[np.ndarray, str]:
    session = data.session
    several = _repeated(data.person[rows], session[rows])
    if len(np.unique(session[rows])) == len(rows):
        return (
            session,
            "Each sample counts as a session of its own. Subfolders of a person would mark shared ones.",
        )
    if len(several) >= min(enough, len(np.unique(data.person[rows]))):
        return session, "No same-person trial lies within one recording session."
    return (
        np.where(np.isin(data.person, several), session, len(data) + np.arange(len(data))),
        "Most people have one recording session, so their trials lie within it. That flatters all models.",
    )


def _by_person(rows: np.ndarray, person: np.ndarray) -> list[np.ndarray]:
    rows = rows[np.argsort(person[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(person[rows])) + 1)


def _pairs(
    rows: np.ndarray, person: np.ndarray, session: np.ndarray, most: int, rng: np.random.Generator
) -> Trials:
    def some(rows: np.ndarray, differing: np.ndarray, most: int) -> np.ndarray:
        """Up to `most` pairs, drawn without listing them all."""
        total = len(rows) * (len(rows) - 1) // 2
        index = np.arange(total) if total <= 20 * most else rng.choice(total, 20 * most, replace=False)
        second = ((1 + np.sqrt(1 + 8 * index)) // 2).astype(int)
        pairs = rows[np.c_[index - second * (second - 1) // 2, second]]
        pairs = pairs[differing[pairs[:, 0]] != differing[pairs[:, 1]]]
        return pairs if len(pairs) <= most else pairs[rng.choice(len(pairs), most, replace=False)]

    pairs = np.vstack(
        [*(some(own, session, MOST_SAME) for own in _by_person(rows, person)), some(rows, person, most)]
    )
    return Trials(pairs[:, 0], pairs[:, 1], person[pairs[:, 0]] == person[pairs[:, 1]])


def _joined(parts: list[Trials]) -> Trials:
    enrolled, probes, same = map(
        np.concatenate, zip(*((each.enrolled, each.probes, each.same) for each in parts), strict=True)
    )
    return Trials(enrolled, probes, same)


def _line_up(
    rows: np.ndarray, person: np.ndarray, session: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    if not len(rows):
        return rows, rows
    people = _by_person(rng.permutation(rows), person)
    people = sorted(people, key=lambda own: len(own) < 2)[:MOST_ENROLLED]
    probes = np.concatenate([own[session[own] != session[own[0]]][:20] for own in people])
    return np.array([own[0] for own in people]), rng.permutation(probes)[:MOST_PROBES]
