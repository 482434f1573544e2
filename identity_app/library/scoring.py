"""Whom the decision rule takes each appearance for. It needs the embeddings, and no file."""

import hashlib

import numpy as np

from identity_app.gallery import Kind
from identity_app.library.tables import AMONG, Tables, in_blocks, listed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.parallel import parallel
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity

SCORED = np.dtype([("id", "<i8"), ("person", "<i8"), ("llr", "<f4"), ("probability", "<f4"), ("named", "?")])
SCORES_AT_ONCE = 500_000  # They stay in the processor's cache.
MOST_AT_ONCE = 4096  # appearances


def scored(tables: Tables, identity: Identity, kind: Kind, ids: np.ndarray, progress: Progress) -> np.ndarray:
    """A row of `SCORED` for each of the ascending `ids` that has embeddings. Scores are cached."""
    gallery, strictness = identity.gallery, identity.settings.strangers_per_hundred
    revision, samples = gallery.revision(), [each for each in gallery.samples() if each.kind == kind]
    if not (samples and len(ids)):
        return np.empty(0, SCORED)
    recogniser = identity.recogniser(kind)
    # Not the gallery's revision: a new name changes no score, and another gallery may have the same one.
    made_with = f"{recogniser.fingerprint} {strictness} {hashlib.sha256(repr(samples).encode()).hexdigest()}"
    rows = tables.cached(f"names by {kind}", made_with, SCORED)
    rows = rows[np.isin(rows["id"], ids)]
    if not len(new := ids[~np.isin(ids, rows["id"])]):
        return rows
    index = identity.index(recogniser, progress)
    if not len(index.people):
        return rows

    def score(some: np.ndarray) -> np.ndarray:
        found, embeddings, owners = embeddings_of(tables, recogniser, some)
        result = np.zeros(len(found), SCORED)
        if len(found):
            scores = index.scores(
                recogniser.templates(embeddings, owners if len(owners) > len(found) else None), strictness
            )
            result["id"], result["person"], result["named"] = found, scores.best, scores.named
            result["llr"], result["probability"] = scores.llr.max(0), scores.probabilities[:-1].max(0)
        return result

    blocks = in_blocks(new, min(max(SCORES_AT_ONCE // len(index.people), 256), MOST_AT_ONCE))
    rows = np.concatenate([rows, *parallel(score, blocks, "Naming", progress)])
    rows = rows[np.argsort(rows["id"], kind="stable")]
    if gallery.revision() == revision:
        tables.cache(f"names by {kind}", made_with, rows)
    return rows


def embeddings_of(
    tables: Tables, recogniser: Recogniser, ids: np.ndarray
) -> tuple[np.ndarray, Embeddings, np.ndarray]:
    """The ids that have embeddings, ascending; the embeddings; and each one's place among those ids."""
    select = f"SELECT appearance, data FROM embeddings WHERE appearance {AMONG} ORDER BY appearance"
    # In blocks, so that a scan can save in between.
    rows = [
        row for some in in_blocks(np.sort(ids), MOST_AT_ONCE) for row in tables.query(select, listed(some))
    ]
    sizes = np.array([len(data) for _, data in rows], int) // recogniser.packed_size
    owners = np.repeat(np.arange(len(rows)), sizes)
    return np.array([id for id, _ in rows], int), recogniser.unpacked([data for _, data in rows]), owners
