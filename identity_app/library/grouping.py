"""Sorting tens of thousands of faces into people.

`scanning.grouping.group` compares all with all in every round. Here a cheap cosine first says who is nearest
to whom, and it then judges small blocks of such neighbours. Only groups that have just grown look again.
"""

from collections.abc import Iterator

import numpy as np

from identity_app.library.tables import in_blocks
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.parallel import parallel
from identity_app.plda.evidence import pool, unit_length
from identity_app.progress import Progress
from identity_app.scanning.grouping import group

BLOCK = 256  # groups that are judged together, unless more than that are each other's neighbours
LARGEST_BLOCK = 2048
SAMPLES = 32  # of one group. More would hardly move its template.
TILE = 512, 2048  # cosines at a time, which stay in the processor's cache
STAGE = "Grouping strangers"


def regrouped(
    recogniser: Recogniser,
    embeddings: Embeddings,
    groups: np.ndarray,
    fresh: np.ndarray,
    threshold: float,
    progress: Progress,
) -> np.ndarray:
    """A new number for each sample's group. Only groups with a `fresh` sample start looking for others."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    groups = np.unique(groups, return_inverse=True)[1]
    looking = np.bincount(groups, fresh) > 0
    closest = np.full(len(looking), np.inf)  # each group's cosine with the nearest that it has met
    while looking.any() and (count := len(looking)) > 1:
        centres = unit_length(pool(embeddings.vectors, groups))
        seekers, others = np.flatnonzero(looking), np.flatnonzero(~looking)
        sought, closest[seekers] = _nearest(centres, seekers, np.arange(count), progress)
        # A group that has grown may now be nearer to someone than the one that they were refused by.
        met, cosines = _nearest(centres, others, seekers, progress)
        nearer = cosines > closest[others]
        closest[others[nearer]] = cosines[nearer]
        edges = np.r_[seekers, others[nearer]], np.r_[sought, met[nearer]]
        circles = connected_components(
            coo_array((np.ones(len(edges[0])), edges), (count, count)), directed=False
        )[1]
        leader = _merged(recogniser, embeddings, groups, list(_blocks(circles)), threshold, progress)
        leaders, renumbered = np.unique(leader, return_inverse=True)
        groups, looking, closest = renumbered[groups], np.bincount(renumbered) > 1, closest[leaders]
    return groups


def _nearest(
    centres: np.ndarray, rows: np.ndarray, among: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the rows: the nearest other one `among` those, which ascend, and its cosine."""
    targets = centres[among]

    def search(some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        queries, each = centres[some], np.arange(len(some))
        own = np.searchsorted(among, some).clip(max=len(among) - 1)
        best, cosine = np.zeros(len(some), int), np.full(len(some), -np.inf, np.float32)
        for start in range(0, len(among), TILE[1]):
            cosines = queries @ targets[start : start + TILE[1]].T
            itself = (among[own] == some) & (start <= own) & (own < start + TILE[1])
            cosines[itself, own[itself] - start] = -np.inf
            column = cosines.argmax(1)
            better = cosines[each, column] > cosine
            best[better], cosine[better] = start + column[better], cosines[each, column][better]
        return among[best], cosine

    found = [(np.empty(0, int), np.empty(0)), *parallel(search, in_blocks(rows, TILE[0]), STAGE, progress)]
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])


def _blocks(circles: np.ndarray) -> Iterator[np.ndarray]:
    """Whole circles of neighbours, packed into blocks."""
    order = np.argsort(circles, kind="stable")
    order = order[np.bincount(circles)[circles[order]] > 1]
    block = np.searchsorted(circles[order], circles[order]) // BLOCK
    for some in np.split(order, np.flatnonzero(np.diff(block)) + 1):
        yield from (np.sort(part) for part in in_blocks(some, LARGEST_BLOCK))


def _merged(
    recogniser: Recogniser,
    embeddings: Embeddings,
    groups: np.ndarray,
    blocks: list[np.ndarray],
    threshold: float,
    progress: Progress,
) -> np.ndarray:
    """For each group, the first of those that it is one person with."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts = np.cumsum(sizes) - sizes

    def judge(block: np.ndarray) -> np.ndarray:
        taken = np.minimum(sizes[block], SAMPLES)
        owners = np.repeat(np.arange(len(block)), taken)
        number = np.arange(len(owners)) - (np.cumsum(taken) - taken)[owners]
        rows = order[starts[block][owners] + number * sizes[block][owners] // taken[owners]]
        person = group(recogniser, embeddings[rows], threshold, owners)
        return block[np.unique(person, return_index=True)[1]][person]

    leader = np.arange(len(sizes))
    for block, leaders in zip(blocks, parallel(judge, blocks, STAGE, progress), strict=True):
        leader[block] = leaders
    return leader
