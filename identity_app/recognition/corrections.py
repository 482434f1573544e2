"""A user's corrections to who is heard and seen when in one file. They never touch the gallery."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.gallery import Kind, clean_name
from identity_app.recognition.answers import Answer
from identity_app.recognition.lanes import STRANGERS, Lane, labels_of, lanes_of
from identity_app.scanning.appearance import Detection, Span, joined

SHORTEST_SECONDS = 0.1  # A split that leaves less was a slip.
SAME_VOICE = 0.5  # A voice that is found anew keeps a name if each has more than this share of the other.


class Stretch(NamedTuple):
    """A turn of speech, or a face's time in the picture."""

    start: float
    end: float
    kind: Kind
    source: int  # the answer that it was found in, by its place
    owner: int  # the answer whose person it belongs to; from -1 down, someone whom the user added


@dataclass(frozen=True)
class CorrectedLane:
    label: str  # a name, or a stranger's number
    named: bool
    by_user: bool  # whether the user gave, or took away, the name
    stretches: tuple[Stretch, ...]  # by their start

    @property
    def owners(self) -> list[int]:
        return sorted({each.owner for each in self.stretches}, key=_order)

    def spans(self, kind: Kind | None = None) -> tuple[Span, ...]:
        return joined((each[:2] for each in self.stretches if kind in (None, each.kind)), 0)


@dataclass(frozen=True)
class _Version:
    stretches: tuple[Stretch, ...]
    names: Mapping[int, str]  # by owner, those that the user gave; "" is "not the one who was recognised"
    numbers: Mapping[int, str]  # Strangers keep their labels while others are named and merged.


class Corrections:
    """The lanes of one recording or video, as the user has corrected them. Lanes of one label are one."""

    def __init__(self, answers: Iterable[Answer]) -> None:
        self.answers = list(answers)
        labels = enumerate(labels_of(self.answers))
        numbers = {place: label for place, label in labels if not self.answers[place].name}
        self._now = self._exported = _Version(_stretches(self.answers), {}, numbers)
        self._past: list[_Version] = []
        self._future: list[_Version] = []

    def follow(self, answers: Sequence[Answer]) -> None:
        """Take new answers for the same faces and voices, in the same order. The corrections stay."""
        self.answers[: len(answers)] = answers

    def lanes(self) -> list[CorrectedLane]:
        labels, stretches = self._labels(), dict[str, list[Stretch]]()
        for label in labels.values():
            stretches[label] = []
        for each in sorted(self._now.stretches):
            stretches[labels[each.owner]].append(each)
        return [
            CorrectedLane(
                label,
                any(self._name_of(owner) for owner in owners),
                any(owner in self._now.names for owner in owners),
                tuple(own),
            )
            for label, own in stretches.items()
            for owners in [{each.owner for each in own}]
        ]

    def faces_of(self, lane: CorrectedLane) -> list[Detection]:
        """Those that are wholly this person's: the portraits of one that was divided may be of either."""
        shared = {each.source for each in set(self._now.stretches) - set(lane.stretches)}
        own = {each.source for each in lane.stretches if each.kind == "face"} - shared
        return [seen for source in sorted(own) if (seen := self.answers[source].appearance)]

    def for_export(self) -> list[Lane]:
        """What the user had a hand in has no probability."""
        lanes = []
        for lane in self.lanes():
            kinds = {each.kind for each in lane.stretches}
            status = "known" if lane.named else "unknown"
            made = Lane(self.answers[0].file, lane.label, "both", status=status)  # type: ignore[arg-type]
            if not lane.by_user and all(each.source == each.owner for each in lane.stretches):
                made = lanes_of(self.answers[owner] for owner in lane.owners)[0]
            kind = kinds.pop() if len(kinds) == 1 else made.kind
            lanes.append(replace(made, label=lane.label, kind=kind, spans=lane.spans()))
        return lanes

    # Correcting

    def name(self, lane: CorrectedLane, name: str) -> None:
        """An empty name makes them a stranger."""
        given = dict.fromkeys(lane.owners, name and clean_name(name))
        first = lane.owners[0]  # Without a name, nothing else would hold a face and a voice together.
        stretches = self._now.stretches if name else self._given(lane.stretches, first)
        self._change(names={**self._now.names, **given}, stretches=stretches)

    def merge(self, lane: CorrectedLane, into: CorrectedLane) -> None:
        """A name outlives a stranger's number, whichever way round they are given."""
        if lane.named and not into.named:
            lane, into = into, lane
        self._change(stretches=self._given(lane.stretches, into.owners[0]))

    def move(self, stretch: Stretch, to: CorrectedLane | None) -> Stretch:
        """With None, to someone new. Returns the stretch as it then is."""
        owner = to.owners[0] if to else min(0, *self._now.names, *self._now.numbers, *self._labels()) - 1
        self._change(stretches=self._given([stretch], owner))
        return stretch._replace(owner=owner)

    def split(self, stretch: Stretch, time: float) -> Stretch:
        """For a change of speaker that was missed. Returns the later part."""
        if not stretch.start + SHORTEST_SECONDS <= time <= stretch.end - SHORTEST_SECONDS:
            raise UserError("The playhead is not inside this turn. Click where the turn should be split.")
        parts = stretch._replace(end=time), stretch._replace(start=time)
        self._change(stretches=(*(each for each in self._now.stretches if each != stretch), *parts))
        return parts[1]

    def replace_voices(self, voices: Sequence[Answer]) -> None:
        """With those found for another number of speakers. They go on the end of `answers`."""
        first, named = len(self.answers), [lane for lane in self.lanes() if lane.by_user and lane.named]
        self.answers += voices
        found = tuple(each for each in _stretches(self.answers) if each.source >= first)
        faces = tuple(each for each in self._now.stretches if each.kind == "face")
        names = {
            place: lane.label
            for place, voice in enumerate(voices, first)
            for lane in named
            if voice.appearance and _alike(voice.appearance.spans, lane.spans("voice"))
        }
        owners = {each.owner for each in faces}
        numbers = {owner: label for owner, label in self._now.numbers.items() if owner in owners}
        self._change(stretches=faces + found, names={**self._now.names, **names}, numbers=numbers)

    # Taking back

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def unexported(self) -> bool:
        return self.can_undo and self._now is not self._exported

    def mark_exported(self) -> None:
        self._exported = self._now

    def undo(self) -> None:
        if self._past:
            self._future.append(self._now)
            self._now = self._past.pop()

    def redo(self) -> None:
        if self._future:
            self._past.append(self._now)
            self._now = self._future.pop()

    def _change(self, **changes: object) -> None:
        if (changed := replace(self._now, **changes)) != self._now:  # type: ignore[arg-type]
            self._past.append(self._now)
            self._future.clear()
            self._now = changed
            strangers = {owner: label for owner, label in self._labels().items() if not self._name_of(owner)}
            self._now = replace(changed, numbers={**changed.numbers, **strangers})

    def _given(self, stretches: Iterable[Stretch], owner: int) -> tuple[Stretch, ...]:
        these = set(stretches)
        return tuple(each._replace(owner=owner) if each in these else each for each in self._now.stretches)

    def _name_of(self, owner: int) -> str | None:
        return self._now.names.get(owner, self.answers[owner].name if owner >= 0 else None)

    def _labels(self) -> dict[int, str]:
        """By owner, in the order of the lanes."""
        kinds = {each.owner: each.kind for each in self._now.stretches}
        labels = {owner: self._name_of(owner) or self._now.numbers.get(owner, "") for owner in kinds}
        taken = {*labels.values(), *self._now.numbers.values()}
        for owner in sorted(labels, key=_order):
            if not labels[owner]:
                numbered = (f"{STRANGERS[kinds[owner]]} {number}" for number in count(1))
                labels[owner] = next(label for label in numbered if label not in taken)
                taken.add(labels[owner])
        return {owner: labels[owner] for owner in sorted(labels, key=_order)}


def _order(owner: int) -> tuple[bool, int]:
    return owner < 0, abs(owner)


def _stretches(answers: Sequence[Answer]) -> tuple[Stretch, ...]:
    found = [(place, each.appearance) for place, each in enumerate(answers) if each.appearance]
    return tuple(Stretch(*span, seen.kind, place, place) for place, seen in found for span in seen.spans)


def _alike(one: Sequence[Span], other: Sequence[Span]) -> bool:
    first, second, either = (
        sum(end - start for start, end in spans) for spans in (one, other, joined(sorted([*one, *other]), 0))
    )
    return first + second - either > SAME_VOICE * max(first, second)
