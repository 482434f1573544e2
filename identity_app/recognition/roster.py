"""A gallery as one recogniser sees it, prepared for probes."""

from collections.abc import Iterable, Sequence
from time import monotonic

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Gallery
from identity_app.parallel import parallel
from identity_app.progress import Progress, silent
from identity_app.recognition.answers import Scores
from identity_app.recognition.lineup import Lineup
from identity_app.recognition.recogniser import Recogniser, Templates
from identity_app.recognition.samples import unpack

BATCH = 8
SAVE_SECONDS = 1.0


class Roster:
    def __init__(self, gallery: Gallery, recogniser: Recogniser, progress: Progress = silent) -> None:
        self.recogniser, self.revision = recogniser, gallery.revision()
        _, owners, codes = stored_codes(gallery, recogniser, progress=progress)
        self.people = np.unique(owners)
        self._lineup = Lineup(recogniser, codes, owners) if len(codes) else None

    def scores(self, probe: Templates, strangers_per_hundred: float) -> Scores:
        if not self._lineup:
            return Scores(self.people, np.empty(0), self.recogniser.threshold(strangers_per_hundred))
        llr, threshold, lift = self._lineup.meet(probe, strangers_per_hundred)
        return Scores(self.people, llr[:, 0], threshold.item(), lift.item())


def stored_codes(
    gallery: Gallery, recogniser: Recogniser, person: int | None = None, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids, owners and codes of the gallery's samples, or of one person's.

    Those not yet cached for this recogniser are embedded from the stored samples. That is saved as it
    goes, so an interruption loses a second's work at most.
    """
    rows = gallery.vectors(recogniser.kind, recogniser.fingerprint, person)
    size = 4 * recogniser.code_size
    missing = [sample for sample, _, code in rows if not isinstance(code, bytes) or len(code) != size]
    if missing:
        fresh = dict.fromkeys(missing) | _embedded(gallery, recogniser, missing, progress)
        rows = [
            (sample, owner, code) for sample, owner, cached in rows if (code := fresh.get(sample, cached))
        ]
    return (
        np.array([row[0] for row in rows], int),
        np.array([row[1] for row in rows], int),
        np.frombuffer(b"".join([row[2] for row in rows]), "<f4").reshape(-1, size // 4),  # type: ignore[misc]
    )


def code_bytes(code: np.ndarray) -> bytes:
    return code.astype("<f4").tobytes()


def _embedded(
    gallery: Gallery, recogniser: Recogniser, samples: Sequence[int], progress: Progress
) -> dict[int, bytes]:
    def encode(batch: Iterable[int]) -> dict[int, bytes]:
        readable = {}
        for sample, data in gallery.data(batch).items():
            try:
                readable[sample] = unpack(recogniser.kind, data)
            except UserError:  # One damaged sample must not make the whole gallery unusable.
                continue
        if not readable:
            return {}
        return dict(zip(readable, map(code_bytes, recogniser.encode(list(readable.values()))), strict=True))

    def save(codes: dict[int, bytes]) -> None:
        try:
            gallery.cache(recogniser.fingerprint, codes)
        except UserError:  # A read-only gallery still answers; it only has to be embedded each time.
            return

    batches = [samples[start : start + BATCH] for start in range(0, len(samples), BATCH)]
    done: dict[int, bytes] = {}
    unsaved: dict[int, bytes] = {}
    saved_at = monotonic()
    try:
        for codes in parallel(encode, batches, "Preparing the gallery", progress):
            done |= codes
            unsaved |= codes
            if monotonic() - saved_at > SAVE_SECONDS:
                save(unsaved)
                unsaved, saved_at = {}, monotonic()
    finally:
        save(unsaved)
    return done
