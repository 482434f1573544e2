"""Who is present: answers that come and go, as stays, each with an arrival and a departure."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from identity_app.recognition.answers import Answer
from identity_app.words import clock, shown_name

GAP_SECONDS = 10  # Someone who is back sooner than this never left.
# A member is nameless at first, so "unknown" has to last this long, or to the end, to be a stranger.
STRANGER_SECONDS = {"face": 2.0, "voice": 4.0}
GLIMPSE_SECONDS = 0.5  # What is gone sooner is seldom a person.


class Origin(NamedTuple):
    """A device, whose times are Unix times, or a file, whose times are seconds from its start."""

    name: str
    is_file: bool = False

    def shown(self, time: float) -> str:
        return clock(time) if self.is_file else f"{datetime.fromtimestamp(time):%H:%M:%S}"


@dataclass(eq=False)
class Stay:
    """One person's unbroken presence. It holds no picture and no sound."""

    name: str | None  # None for a stranger
    kind: str  # a key of BY
    origin: Origin
    first: float
    last: float
    probability: float | None  # the highest that the best candidate had
    over: bool = False

    @property
    def who(self) -> str:
        return shown_name(self.name) if self.name else "Unknown"


class Event(NamedTuple):
    """An arrival or a departure. Its `time` is when that took place, which is before it could be known."""

    time: float
    event: Literal["arrive", "leave"]
    stay: Stay
    probability: float | None

    def as_json(self) -> dict[str, Any]:
        return {
            "time": round(self.time, 2),
            "event": self.event,
            "kind": self.stay.kind,
            "status": "known" if self.stay.name else "unknown",
            "name": self.stay.name,
            "probability": self.probability,
        }


class Clue(NamedTuple):
    """A face or a voice as it is judged now, and the stretch of time that this covers."""

    answer: Answer | None
    start: float
    end: float


@dataclass
class _Unnamed:
    """A face or a voice, since it began or last had a name."""

    start: float
    end: float
    was_named: bool = False
    answer: Answer | None = None  # the latest "unknown" ...
    judged_at: float = math.inf  # ... and the time of the first
    stay: Stay | None = None


class Roster:
    """The stays of one kind. Nothing is kept of a stranger, so one who follows another shares their stay."""

    def __init__(self, kind: str, origin: Origin) -> None:
        self._kind, self._origin = kind, origin
        self.stays: list[Stay] = []  # those that go on
        self._tracks: dict[Hashable, _Unnamed] = {}
        self._events: list[Event] = []
        self._time = -math.inf

    def note(self, clues: Mapping[Hashable, Clue], time: float) -> list[Event]:
        """Take all who are there at this `time`, each under a key that lasts as long as they are followed."""
        if time < self._time - 1:  # A file was wound back, or the clock was set.
            self._events = self.close()
        self._time = time
        self._leave(time - GAP_SECONDS)
        for key in [key for key in self._tracks if key not in clues]:
            self._lose(self._tracks.pop(key))
        named = {clue.answer.name for clue in clues.values() if clue.answer}
        expected = {stay.name for stay in self.stays} - named
        for key, (answer, start, end) in clues.items():
            track = self._tracks.setdefault(key, _Unnamed(start, end))
            track.end = end
            if answer and answer.name:
                own = next((stay for stay in self.stays if stay.name == answer.name), None)
                self._extend(own, answer, start if track.stay else track.start, end)
                self._tracks[key] = _Unnamed(end, end, was_named=True)
            elif answer and not _is_like(answer, expected):
                track.answer, track.judged_at = answer, min(track.judged_at, time)
                if time - track.judged_at >= STRANGER_SECONDS[self._kind]:
                    self._note_stranger(track)
        return self._told()

    def close(self) -> list[Event]:
        """The stream has ended, and everyone leaves."""
        while self._tracks:
            self._lose(self._tracks.popitem()[1])
        self._leave(math.inf)
        return self._told()

    def _lose(self, track: _Unnamed) -> None:
        if (
            track.answer
            and not (track.was_named or track.stay)
            and track.end - track.start >= GLIMPSE_SECONDS
        ):
            self._note_stranger(track)

    def _note_stranger(self, track: _Unnamed) -> None:
        assert track.answer
        others = [each.stay for each in self._tracks.values() if each is not track]
        free = [stay for stay in self.stays if not stay.name and stay not in others]
        own = track.stay if track.stay in free else next(iter(free), None)
        track.stay = self._extend(own, track.answer, track.start, track.end)

    def _extend(self, stay: Stay | None, answer: Answer, start: float, end: float) -> Stay:
        if stay is None:
            first = min(max(start, self._time - GAP_SECONDS), end)
            stay = Stay(answer.name, self._kind, self._origin, first, end, answer.probability)
            self.stays.append(stay)
            self._events.append(Event(first, "arrive", stay, stay.probability))
        stay.last = max(stay.last, end)
        if answer.probability is not None:
            stay.probability = max(stay.probability or 0, answer.probability)
        return stay

    def _leave(self, before: float) -> None:
        for stay in [stay for stay in self.stays if stay.last <= before]:
            stay.over = True
            self.stays.remove(stay)
            self._events.append(Event(stay.last, "leave", stay, stay.probability))

    def _told(self) -> list[Event]:
        events, self._events = self._events, []
        return events


def _is_like(answer: Answer, names: set[str | None]) -> bool:
    """Someone who was named a moment ago, and now turns away or mumbles, is no stranger."""
    return any(best.name in names and best.llr > 0 for best in answer.candidates[:1])
