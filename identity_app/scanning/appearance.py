"""What a file holds, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from identity_app.gallery import Kind
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser

Box = tuple[int, int, int, int]
Span = tuple[float, float]
"""A start and an end, in seconds."""


@dataclass(frozen=True, eq=False)
class Detection:
    """One face or one voice."""

    kind: Kind
    samples: tuple[np.ndarray, ...] = field(repr=False)  # a portrait (several from a video), or joined speech
    box: Box | None = None
    spans: tuple[Span, ...] = ()
    advice: tuple[str, ...] = ()
    page: int = 0  # that of its box, among the pages or frames of a photo
    track: tuple[tuple[float, Box], ...] = field(default=(), repr=False)  # a face's box in a video, by time

    @property
    def side(self) -> int:
        return max(self.box[2:]) if self.box else 0

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans)


@dataclass(frozen=True, eq=False, kw_only=True)
class Appearance(Detection):
    """One face or one voice with its embeddings, so that it can be answered without its file.

    Attributes
    ----------
    kind : {"face", "voice"}
    box : tuple of int or None
        A face's (x, y, width, height), in the upright photo or in the first frame that shows it.
    spans : tuple of (float, float)
        When it is heard or seen, in seconds.
    advice : tuple of str
        What would make it a better sample.
    """

    embeddings: Embeddings = field(repr=False)
    model: str  # the fingerprint of the recogniser that made them


D = TypeVar("D", bound=Detection, covariant=True)


@dataclass(frozen=True, eq=False)
class Reading(Generic[D]):
    file: str
    kind: Kind | None  # what the file is mainly for; None if it could not be read
    appearances: tuple[D, ...] = ()  # faces, largest first, then voices
    problem: str | None = None  # why there are none

    def of(self, kind: Kind) -> list[D]:
        return [appearance for appearance in self.appearances if appearance.kind == kind]


def embedded(found: Detection, recogniser: Recogniser) -> Appearance:
    """It is embedded only if this recogniser has not done so already."""
    if isinstance(found, Appearance) and found.model == recogniser.fingerprint:
        return found
    embeddings = recogniser.embed(found.samples)
    advice = tuple(dict.fromkeys([*found.advice, *recogniser.advice(embeddings)]))
    made: dict[str, Any] = {"embeddings": embeddings, "model": recogniser.fingerprint, "advice": advice}
    return Appearance(**vars(found) | made)


def joined(spans: Iterable[Span], gap: float) -> tuple[Span, ...]:
    """Sorted spans, with those less than `gap` apart made one."""
    result: list[Span] = []
    for start, end in spans:
        if result and start - result[-1][1] < gap:
            result[-1] = result[-1][0], max(result[-1][1], end)
        else:
            result.append((start, end))
    return tuple(result)
