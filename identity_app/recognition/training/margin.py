"""Keeping strangers out, for a recogniser that learnt from a few people under one camera or microphone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from identity_app.recognition.recogniser import Recogniser

TAIL = 0.05
MOST_PROBES = 1000


def stranger_excess(
    twin: Recogniser, vectors: np.ndarray, quality: np.ndarray, person: np.ndarray, people: int
) -> np.ndarray:
    """How far each sample scores above the threshold for a gallery of `people`, as each other person.

    `twin` must not have learnt from these samples' people.
    """
    rows = np.random.default_rng(0).permutation(len(person))[:MOST_PROBES]
    codes, person = twin.codes(vectors[rows], quality[rows]), person[rows]
    enrolled, probes = twin.templates(codes, person), twin.templates(codes)
    return twin.llr(enrolled, probes)[np.unique(person)[:, None] != person] - twin.threshold(1, people)


def with_margin(recogniser: Recogniser, excesses: Sequence[np.ndarray], people: int) -> Recogniser:
    """Stricter by as much as its twins needed, to name only 1 stranger in 100."""
    excess = np.concatenate(excesses)
    # That quantile is too far out to be counted, so it comes from an exponential fitted to the tail.
    start = np.quantile(excess, 1 - TAIL)
    needed = start + (excess[excess >= start].mean() - start) * np.log(TAIL * 100 * people)
    # So few people can show that it must be stricter, but not that it may be laxer.
    return replace(recogniser, margin=recogniser.margin + max(float(needed), 0))
