"""The embeddings of a gallery's samples, which it caches for each recogniser."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import NamedTuple

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.samples import unpack
from identity_app.parallel import batched, parallel
from identity_app.progress import Progress, silent

SAVE_SECONDS = 1.0  # the most work that an interruption loses


class Stored(NamedTuple):
    embeddings: Embeddings
    owners: np.ndarray
    samples: np.ndarray  # their ids


def stored(
    gallery: Gallery, recogniser: Recogniser, person: int | None = None, progress: Progress = silent
) -> Stored:
    """Of everyone, or of one person. Those that are not yet cached are embedded from their samples."""
    rows, size = gallery.vectors(recogniser.kind, recogniser.fingerprint, person), recogniser.packed_size
    if missing := [sample for sample, _, data in rows if not isinstance(data, bytes) or len(data) != size]:
        fresh = dict.fromkeys(missing) | _embed_and_cache(gallery, recogniser, missing, progress)
        rows = [(sample, owner, data) for sample, owner, old in rows if (data := fresh.get(sample, old))]
    samples, owners = (np.array([row[column] for row in rows], int) for column in (0, 1))
    return Stored(recogniser.unpacked(row[2] or b"" for row in rows), owners, samples)


def embed_stored(gallery: Gallery, recogniser: Recogniser, samples: Iterable[int]) -> dict[int, bytes]:
    """The packed embeddings of these samples. One that is damaged must not make the gallery unusable."""
    readable = {}
    for sample, data in gallery.data(samples).items():
        with suppress(UserError):
            readable[sample] = unpack(recogniser.kind, data)
    packed = recogniser.embed(list(readable.values())).packed() if readable else []
    return dict(zip(readable, packed, strict=True))


def _embed_and_cache(
    gallery: Gallery, recogniser: Recogniser, samples: Sequence[int], progress: Progress
) -> dict[int, bytes]:
    done: dict[int, bytes] = {}
    unsaved: dict[int, bytes] = {}

    def save() -> float:
        with suppress(UserError):  # A read-only gallery still answers; it only has to be embedded each time.
            gallery.cache(recogniser.fingerprint, unsaved)
        unsaved.clear()
        return monotonic()

    saved_at, stage = monotonic(), "Preparing the gallery"
    try:
        for fresh in parallel(partial(embed_stored, gallery, recogniser), batched(samples), stage, progress):
            done |= fresh
            unsaved |= fresh
            if monotonic() - saved_at > SAVE_SECONDS:
                saved_at = save()
    finally:
        save()
    return done
