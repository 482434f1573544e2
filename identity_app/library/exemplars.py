"""The few good, varied samples that go on from the library into the gallery."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from identity_app.gallery import Kind, Person
from identity_app.gallery.records import KINDS
from identity_app.library.places import Located, located, matched
from identity_app.library.scan import models_in_use
from identity_app.library.scoring import embeddings_of
from identity_app.library.sidecars import is_unchanged
from identity_app.library.tables import Tables
from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity
from identity_app.recognition.stored import stored
from identity_app.scanning.appearance import Detection

AT_ONCE: dict[Kind, int] = {"face": 5, "voice": 3}
ENOUGH: dict[Kind, int] = {
    "face": 20,
    "voice": 8,
}  # samples of a person, beyond which their template hardly moves
LOOKED_AT = 200  # appearances, spread over all that were confirmed
FEWEST = 10  # to choose among, if there are as many
AMPLE_SECONDS = 60  # of speech; more adds next to nothing


def exemplars(
    tables: Tables, identity: Identity, person: Person | None, appearances: np.ndarray, progress: Progress
) -> list[tuple[str, Detection]]:
    """The library keeps no samples, so the files of the chosen ones are read again."""
    models_for, some = (
        models_in_use(identity),
        located(tables, appearances[:: len(appearances) // LOOKED_AT + 1]),
    )
    # A file that has changed since the scan may have someone else in that place.
    usable = {
        id: each
        for id, each in some.items()
        if each.models == models_for(each.medium) and is_unchanged(each.path, each.stamp)
    }
    chosen = []
    for kind, has in zip(KINDS, person[2:] if person else (0, 0), strict=True):
        wanted = min(AT_ONCE[kind], ENOUGH[kind] - has)
        if wanted > 0 and len(
            good := _good({id: each for id, each in usable.items() if each.place.kind == kind}, has)
        ):
            recogniser = identity.recogniser(kind)
            ids, embeddings, owners = embeddings_of(tables, recogniser, good)
            own = stored(identity.gallery, recogniser, person.id).embeddings if person else embeddings[:0]
            order = _varied(recogniser, recogniser.templates(embeddings, owners), own) if len(ids) else ()
            chosen += [usable[int(ids[row])] for row in islice(order, wanted)]
    readings = (
        identity.scan_each([each.path for each in chosen], "Choosing samples", progress) if chosen else ()
    )
    return [
        (each.path, reading.appearances[again])
        for each, reading in zip(chosen, readings, strict=True)
        for _, again in matched([each.place], reading.appearances)
    ]


def _good(found: dict[int, Located], has: int) -> np.ndarray:
    """The better half, one to a file. A flawed sample is taken only for someone who has none."""
    flawless = [id for id, each in found.items() if not each.place.advice]
    rising = sorted(flawless or ([] if has else found), key=lambda id: _worth(found[id].place))
    best = sorted({found[id].path: id for id in rising}.values(), key=rising.index)
    return np.array(best[-max(len(best) // 2, FEWEST) :], int)


def _varied(recogniser: Recogniser, each: Templates, own: Embeddings) -> Iterator[int]:
    """Their rows. Each next one is the least like any that the person has by then."""
    alike = recogniser.llr(each, each)
    fit = np.median(alike, 1)
    # The least alike of all would be one that is someone else, so only those that fit the rest are taken.
    left = np.flatnonzero(fit >= min(0, fit.max())).tolist()
    nearest = recogniser.llr(recogniser.templates(own), each).max(0) if len(own) else None
    while left:
        row = int(fit.argmax()) if nearest is None else min(left, key=nearest.__getitem__)
        nearest = alike[row] if nearest is None else np.maximum(nearest, alike[row])
        left.remove(row)
        yield row


def _worth(place: Detection) -> float:
    """A larger face and a longer stretch of speech say more."""
    return place.side or min(place.seconds, AMPLE_SECONDS)
