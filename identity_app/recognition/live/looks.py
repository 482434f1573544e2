"""What one recogniser makes of one tracked face, as its looks add up."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from identity_app.models.embeddings import Embeddings, Templates
from identity_app.models.recogniser import Recogniser
from identity_app.recognition.answers import Answer
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.naming import SLACK, Naming

FEWEST, MOST = 3, 15  # looks behind an answer
LOOK_SECONDS = 0.2  # between the looks that are kept, once there is an answer
MOST_ODD = 2  # A blur or a passing hand spoils a frame or two, which need not cost the evidence.
SAME_FACE_STRANGERS = 0.1  # per hundred: how often another face may pass for the last frame's


class _Look(NamedTuple):
    time: float
    embedding: Embeddings


class Looks:
    def __init__(self, identity: Identity, recogniser: Recogniser) -> None:
        self._identity, self._recogniser = identity, recogniser
        self._naming = Naming(identity, recogniser)
        self._looks: deque[_Look] = deque(maxlen=MOST)
        self._alone: deque[np.ndarray] = deque(maxlen=MOST)  # each look's own LLRs ...
        self._index: GalleryIndex | None = None  # ... against the gallery as it was then
        self._last: Templates | None = None
        self._odd, self._doubted = 0, False

    @property
    def answer(self) -> Answer | None:
        """A name is withheld while the face in its place is odd, and does not speak for it."""
        return None if self._doubted else self._naming.answer

    def add(self, embedding: Embeddings, time: float) -> None:
        look = self._recogniser.templates(embedding)
        if self._is_odd(look):
            self._odd += 1
            scores = self._naming.scores(look)
            favoured = self._naming.support(scores) >= scores.llr.max(initial=0)
            self._doubted = self._naming.person is not None and not favoured
            if self._odd <= MOST_ODD:
                return
            self._start_again()
        self._last, self._odd, self._doubted = look, 0, False
        if len(self._looks) < FEWEST or time - self._looks[-1].time >= LOOK_SECONDS:
            self._looks.append(_Look(time, embedding))
            self._judge(look)

    def _is_odd(self, look: Templates) -> bool:
        """Whether this may be another face than the last frame's."""
        if self._last is None:
            return False
        same = self._recogniser.llr(self._last, look).item()
        if same >= self._recogniser.threshold(SAME_FACE_STRANGERS):
            return False
        # A covered or poor picture is so discounted that it misses that bar even against itself.
        if same >= self._recogniser.llr(self._last, self._last).item() - SLACK:
            return False
        scores = self._naming.scores(look)
        return bool(self._naming.support(scores) < scores.threshold)

    def _judge(self, look: Templates) -> None:
        recogniser, strictness = self._recogniser, self._identity.settings.strangers_per_hundred
        index = self._identity.index(recogniser)
        looks = Embeddings.joined(each.embedding for each in self._looks)
        if index is not self._index:
            self._index, look = index, recogniser.templates(looks)
            self._alone.clear()
        self._alone.extend(index.scores(look, strictness).llr.T)
        if len(self._looks) < FEWEST:
            return
        pooled = index.scores(recogniser.template(looks), strictness)[0]
        # One sitting shares a camera, a light and a hairstyle, which no number of looks averages out.
        # So together they earn a name only if the typical one would get it as a photo.
        llr = np.minimum(pooled.llr, np.median(self._alone, axis=0) + self._naming.surcharge)
        # A face that changed too gradually to seem odd shows in the latest looks first.
        latest = np.max(list(self._alone)[-FEWEST:], axis=0)
        llr = np.where(latest < 0, np.minimum(llr, latest), llr)
        self._naming.judge(replace(pooled, llr=llr))

    def _start_again(self) -> None:
        self._looks.clear()
        self._alone.clear()
        self._naming.forget()
