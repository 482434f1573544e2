"""Who is in front of a camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from identity_app.face.portrait import Box, Face
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.answers import Answer
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.looks import Looks
from identity_app.scanning.tracking import Tracker


@dataclass(frozen=True, eq=False)
class Sighting:
    track: int  # the same from frame to frame
    box: Box
    answers: tuple[Answer | None, ...]  # one per recogniser; None until it has looked enough


class Watcher:
    """Follows faces from frame to frame, and names them as the evidence adds up.

    Parameters
    ----------
    identity : Identity
    recognisers : sequence of Recogniser, optional
        All see the faces that the first one finds. By default, the one in use.
    """

    def __init__(self, identity: Identity, recognisers: Sequence[Recogniser] = ()) -> None:
        self._identity = identity
        self._recognisers = recognisers or [identity.recogniser("face")]
        self._tracker = Tracker(installed.finder_for(self._recognisers[0].front_end))
        self._looks: dict[int, list[Looks]] = {}
        self._embeddings: dict[Face, list[Embeddings]] = {}

    def see(self, image: np.ndarray, time: float) -> list[Sighting]:
        """Take the next frame.

        Parameters
        ----------
        image : ndarray of shape (height, width, 3)
            RGB, as uint8.
        time : float
            In seconds. It rises.

        Returns
        -------
        list of Sighting
            The faces, largest first, each with its `track`, `box` and `answers`.
        """
        tracks = self._tracker.update(image, time)
        self._looks = {
            track.number: self._looks.get(track.number)
            or [Looks(self._identity, recogniser) for recogniser in self._recognisers]
            for track in tracks
        }
        present = [track for track in tracks if track.seen_at == time]
        # The tracker keeps a face that has not changed.
        self._embeddings = {
            track.face: self._embeddings.get(track.face)
            or [recogniser.embed([track.face.portrait]) for recogniser in self._recognisers]
            for track in present
        }
        for track in present:
            for looks, embedding in zip(self._looks[track.number], self._embeddings[track.face], strict=True):
                looks.add(embedding, time)
        return [
            Sighting(
                track.number,
                track.face.box,
                tuple(looks.answer for looks in self._looks[track.number]),
            )
            for track in tracks
            if track.sightings > 1  # What is found once only is seldom a face.
        ]
