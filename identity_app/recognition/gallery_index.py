"""Enrolled people, prepared for probes, and how alike they are.

Calibration knows how strangers score in the usual setting. A gallery shows how they score in this one: its
members are strangers to each other, and all but the best are strangers to the probe. So each probe gets an
effective gallery size. Twenty members who are nothing like it count as one, and twenty who share its camera
may count as hundreds.
"""

import numpy as np

from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.decision import Scores


class GalleryIndex:
    def __init__(self, recogniser: Recogniser, embeddings: Embeddings, owners: np.ndarray) -> None:
        self.recogniser = recogniser
        self.people, first = np.unique(owners, return_index=True)
        self._against = (
            recogniser.comparing(recogniser.templates(embeddings, owners)) if len(owners) else None
        )
        self._first = embeddings[first]
        self._likeness = np.full(len(first), np.nan)  # of all the others to each member, once it is needed

    def scores(self, probes: Templates, strictness: float, absent: np.ndarray | None = None) -> Scores:
        """`absent`, of shape (people, probes), marks those whom a probe is not to meet."""
        calibration = self.recogniser.calibration
        if not self._against:
            return Scores.of(self.people, np.empty((0, len(probes))), calibration, strictness)
        llr, in_one_place = self._against(probes)
        if absent is not None:
            llr[absent] = in_one_place[absent] = -np.inf
        best = llr.argmax(0)
        # The probe's scores and the best member's are two estimates of one thing.
        size = 1 + (self._summed_likeness(in_one_place, best) + self._likeness_to(best, absent)) / 2
        return Scores.of(self.people, llr, calibration, strictness, size)

    def _likeness_to(self, members: np.ndarray, absent: np.ndarray | None) -> np.ndarray:
        """Of the others to each of these. The absent do not count: one of them may be the probe itself."""

        def among(some: np.ndarray) -> np.ndarray:
            assert self._against
            return self._against(self.recogniser.templates(self._first[some])).in_one_place

        if absent is not None:
            return self._summed_likeness(np.where(absent, -np.inf, among(members)), members)
        if len(new := np.unique(members[np.isnan(self._likeness[members])])):
            self._likeness[new] = self._summed_likeness(among(new), new)
        return self._likeness[members]

    def _summed_likeness(self, llr: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Of all members but one, for each column."""
        each = self.recogniser.calibration.likeness(llr)
        return each.sum(0) - each[own, np.arange(len(own))]
