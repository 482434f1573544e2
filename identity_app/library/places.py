"""Where in its file an appearance is, and whether two are in the same place."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from identity_app.gallery import Kind
from identity_app.library.records import Medium
from identity_app.library.tables import AMONG, Tables, listed
from identity_app.scanning.appearance import Box, Detection, Span

# Finders and programs frame a face differently: of the smaller box, the larger need hold only most.
SAME_PLACE = 0.6
MOST_AREA = 9  # times that of the other box. A box around a whole group is nobody's face.


class Located(NamedTuple):
    path: str  # of a copy that is within reach, if there is one
    stamp: str
    place: Detection
    medium: Medium
    models: str


def located(tables: Tables, appearances: np.ndarray) -> dict[int, Located]:
    select = f"""SELECT appearance, path, stamp, medium, models, kind, page, data FROM places
        JOIN appearances ON appearances.id = appearance JOIN files USING (content)
        JOIN contents ON contents.id = files.content
        WHERE appearance {AMONG} ORDER BY presence DESC, files.id DESC"""
    rows = tables.query(select, listed(appearances))
    return {
        id: Located(os.fsdecode(path), stamp, place_from(*place), medium, models)
        for id, path, stamp, medium, models, *place in rows
    }


def stored_place(found: Detection) -> str:
    place = {"box": found.box, "spans": found.spans, "track": found.track, "advice": found.advice}
    return json.dumps(
        {name: value for name, value in place.items() if value}, default=lambda number: number.item()
    )


def place_from(kind: Kind, page: int | None, stored: str) -> Detection:
    place = json.loads(stored)
    return Detection(
        kind,
        (),
        box=tuple(place.get("box", ())) or None,
        spans=tuple(map(tuple, place.get("spans", ()))),
        advice=tuple(place.get("advice", ())),
        page=page or 0,
        track=tuple((time, tuple(box)) for time, box in place.get("track", ())),
    )


def matched(these: Sequence[Detection], those: Sequence[Detection]) -> list[tuple[int, int]]:
    """The pairs that are in the same place, and each other's best match."""
    if not (these and those):
        return []
    fit = np.array([[_agreement(one, other) for other in those] for one in these])
    return [
        (row, best)
        for row, best in enumerate(fit.argmax(1).tolist())
        if fit[row, best] and fit[:, best].argmax() == row
    ]


def shared_length(these: Iterable[Span], those: Iterable[Span]) -> float:
    return sum(max(min(a[1], b[1]) - max(a[0], b[0]), 0) for a, b in product(these, those))


def _agreement(one: Detection, other: Detection) -> float:
    """From 0 to 1. In time, most of each must be in the other: one of them may have been two people."""
    if (one.kind, one.page, bool(one.spans)) != (other.kind, other.page, bool(other.spans)):
        return 0
    in_time = shared_length(one.spans, other.spans) / max(one.seconds, other.seconds) if one.spans else 1
    if in_time < SAME_PLACE:
        return 0
    start = max(one.spans[0][0], other.spans[0][0]) if one.spans else 0
    return in_time * (_overlap(_box_at(one, start), _box_at(other, start)) if one.box and other.box else 1)


def _box_at(face: Detection, time: float) -> Box:
    assert face.box
    return min(face.track, key=lambda each: abs(each[0] - time))[1] if face.track else face.box


def _overlap(one: Box, other: Box) -> float:
    across, down = (
        shared_length([(one[i], one[i] + one[i + 2])], [(other[i], other[i] + other[i + 2])]) for i in (0, 1)
    )
    shared, (smaller, larger) = across * down, sorted(box[2] * box[3] for box in (one, other))
    return (
        shared / (smaller + larger - shared)
        if shared > SAME_PLACE * smaller and larger < MOST_AREA * smaller
        else 0
    )
