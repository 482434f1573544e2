"""Who is present in a file: glimpses of faces, joined into people as they come."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from identity_app.face.portrait import Box, Face
from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.scanning.appearance import Span, joined

# Strict: strangers in one file share its camera and light, and a wrong merge gives one of them a name.
WITHIN_A_FILE = 0.1
PORTRAITS_PER_FACE = 8  # More from one sitting add next to nothing.
_MOST_PORTRAITS = 600  # in all, which is 66 MB. In a larger crowd, each person keeps fewer.


class Shot(NamedTuple):
    """A look at a face that was worth embedding."""

    merit: float
    face: Face
    embedding: Embeddings


@dataclass(eq=False)
class Presence:
    """What is known to be one person. In a photo, the times are page numbers."""

    shots: list[Shot]  # the best first
    spans: tuple[Span, ...]
    track: list[tuple[float, Box]]
    certainty: float  # the finder's highest

    @property
    def embeddings(self) -> Embeddings:
        return Embeddings.joined(shot.embedding for shot in self.shots)

    def absorb(self, other: "Presence") -> None:
        self.shots = sorted(self.shots + other.shots, key=lambda shot: -shot.merit)[:PORTRAITS_PER_FACE]
        self.spans = joined(sorted(self.spans + other.spans), 1e-6)
        self.track += other.track
        self.certainty = max(self.certainty, other.certainty)

    def meets(self, other: "Presence") -> bool:
        """Whether the two are ever seen at once."""
        mine, theirs = np.array(self.spans), np.array(other.spans)
        following = np.searchsorted(mine[:, 1], theirs[:, 0], side="right")
        return bool((np.append(mine[:, 0], np.inf)[following] < theirs[:, 1]).any())


class Cast:
    """The people of one file. Two who are seen at once are never one, however alike."""

    def __init__(self, recogniser: Recogniser, presences: Iterable[Presence] = ()) -> None:
        self._recogniser = recogniser
        self._people: list[Presence] = []
        self._templates: list[Templates] = []
        for presence in presences:
            self.add(presence)

    def add(self, presence: Presence) -> None:
        template = self._recogniser.template(presence.embeddings)
        place = self._place_of(presence, template)
        if place is None:
            self._people.append(presence)
            self._templates.append(template)
        else:
            self._people[place].absorb(presence)
            self._templates[place] = self._recogniser.template(self._people[place].embeddings)
        if sum(len(person.shots) for person in self._people) > _MOST_PORTRAITS:
            for person in self._people:
                del person.shots[max(_MOST_PORTRAITS // len(self._people), 1) :]

    def people(self) -> list[Presence]:
        """Compared once more, the best known first: a poor first glimpse may have matched nobody."""
        return Cast(self._recogniser, sorted(self._people, key=lambda each: -len(each.shots)))._people

    def _place_of(self, presence: Presence, template: Templates) -> int | None:
        if not self._people:
            return None
        llr = self._recogniser.llr(template, Templates.joined(self._templates))[0]
        alike = np.flatnonzero(llr >= self._recogniser.threshold(WITHIN_A_FILE, len(llr) ** 0.5))
        best_first = alike[np.argsort(-llr[alike])].tolist()
        return next((place for place in best_first if not self._people[place].meets(presence)), None)
