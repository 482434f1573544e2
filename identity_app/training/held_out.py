"""Fair trials among people whom a back-end has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from identity_app.models.calibration import sharing
from identity_app.models.recogniser import Recogniser
from identity_app.rows import Rows, owners_of
from identity_app.training.trials import Trials

MOST_ENROLLED = 5  # as users enrol
# For each template, so that people with many samples do not outweigh the rest.
TARGETS_EACH, STRANGERS_EACH = 8, 24
SAME_SITTING_EACH = 4  # People are also met where they enrolled, and a shared setting must not hide them.


@dataclass(frozen=True, eq=False)
class HeldOut(Rows):
    """Reduced vectors, with all that decides which pairs of them make a fair trial."""

    vectors: np.ndarray
    quality: np.ndarray
    person: np.ndarray
    sample: np.ndarray
    session: np.ndarray
    source: np.ndarray  # Only people of one source meet: others would be too easy to tell apart.
    device: np.ndarray
    setting: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Observations(Rows):
    """What calibration learns from: one row for each trial that was scored."""

    scores: np.ndarray
    sharing: np.ndarray  # how alike the two settings are
    enrolled: np.ndarray  # the conditions of each side
    probes: np.ndarray
    same: np.ndarray
    shared: np.ndarray  # whether both sides came through one device
    across_sessions: np.ndarray  # whether the template also meets its own person from another session
    weight: np.ndarray  # so that nothing about a template alone hints at the answer


def observe(
    recogniser: Recogniser, held: HeldOut, rng: np.random.Generator, rounds: int = 1
) -> Iterator[Observations]:
    """Each round enrols everyone once."""
    for source in np.unique(held.source):
        here = held[held.source == source]
        embeddings = recogniser.embeddings_of_reduced(here.vectors, here.quality, here.setting)
        probes = recogniser.templates(embeddings)
        against = recogniser.back_end.scorer.against(probes.evidence, np.float32)
        for _ in range(rounds):
            trials = _fair_trials(here, rng)
            (chosen, left), right, same = trials.templates(), trials.probes, trials.same
            enrolled = recogniser.templates(embeddings[np.concatenate(chosen)], owners_of(chosen))
            shared = here.device[trials.enrolled] == here.device[right]
            another_day = same & (here.session[trials.enrolled] != here.session[right])
            yield Observations(
                against(enrolled.evidence)[right, left],
                sharing(enrolled, probes)[left, right],
                enrolled.conditions[left],
                probes.conditions[right],
                same,
                shared,
                np.bincount(left, another_day)[left] > 0,
                _weights(left, same, shared),
            )


def _fair_trials(held: HeldOut, rng: np.random.Generator) -> Trials:
    """Templates of one to five samples, against the same people in other sessions and against strangers."""
    people = [np.flatnonzero(held.person == person) for person in np.unique(held.person)]
    chosen = [_enrolled(own, held, rng) for own in people]
    opponents = [_opponents(each, own, held, rng) for each, own in zip(chosen, people, strict=True)]
    pooled = {int(rows[0]): rows for rows in chosen}
    enrolled, probes = np.array(list(pooled))[owners_of(opponents)], np.concatenate(opponents)
    return Trials(enrolled, probes, held.person[enrolled] == held.person[probes], None, pooled)


def _weights(template: np.ndarray, same: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Even odds for each template. Trials through its own device weigh as much as those through others."""
    counts, side = np.zeros((template.max() + 1, 2, 2)), same.astype(int)
    np.add.at(counts, (template, side, shared.astype(int)), 1)
    sorts = np.count_nonzero(counts, axis=2)
    return sorts.all(axis=1)[template] / (counts[template, side, shared.astype(int)] * sorts[template, side])


def _enrolled(own: np.ndarray, held: HeldOut, rng: np.random.Generator) -> np.ndarray:
    """Some of a person's samples from one device, leaving a session over to probe with where possible."""
    first, spared = rng.choice(own), rng.choice(held.session[own])
    alike = own[held.device[own] == held.device[first]]
    if (others := alike[held.session[alike] != spared]).size:
        alike = others
    alike = rng.permutation(alike)
    alike = alike[np.sort(np.unique(held.sample[alike], return_index=True)[1])]
    return alike[: 1 if rng.random() < 0.5 else rng.integers(2, MOST_ENROLLED + 1)]


def _opponents(enrolled: np.ndarray, own: np.ndarray, held: HeldOut, rng: np.random.Generator) -> np.ndarray:
    same_device = held.device == held.device[enrolled[0]]
    others = own[~np.isin(held.sample[own], held.sample[enrolled])]
    elsewhere = ~np.isin(held.session[others], held.session[enrolled])
    strangers = held.person != held.person[enrolled[0]]

    def some(rows: np.ndarray, most: int) -> np.ndarray:
        return rng.choice(rows, min(most, len(rows)), replace=False)

    return np.r_[
        some(others[same_device[others] & elsewhere], TARGETS_EACH),
        some(others[same_device[others] & ~elsewhere], 0 if held.setting is None else SAME_SITTING_EACH),
        some(others[~same_device[others]], TARGETS_EACH),
        some(np.flatnonzero(strangers & same_device), STRANGERS_EACH),
        some(np.flatnonzero(strangers & ~same_device), STRANGERS_EACH // 3),
    ]
