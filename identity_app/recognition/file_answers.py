"""The answers for one file, taken together: a person is one entry, and is in one place at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from identity_app.models.embeddings import Embeddings
from identity_app.recognition.answers import Answer, Reason
from identity_app.scanning.appearance import Appearance, joined


def reconciled(answers: Sequence[Answer], answer: Callable[[Appearance], Answer]) -> list[Answer]:
    """Of two faces that are seen at once, only the better gets a name. Others of one name are joined."""
    result: list[Answer | None] = list(answers)
    holder: dict[tuple[object, str], int] = {}
    named = [(place, each) for place, each in enumerate(answers) if each.name]
    for place, each in sorted(named, key=lambda item: -item[1].candidates[0].llr):
        first = holder.setdefault((each.kind, str(each.name)), place)
        if first == place:
            continue
        better = result[first]
        assert better and better.appearance and each.appearance
        if _at_once(better.appearance, each.appearance):
            result[place] = replace(each, status="unknown").because(Reason.TAKEN, each.name)
        elif (both := answer(_united(better.appearance, each.appearance))).name == each.name:
            result[first], result[place] = both, None
    return list(filter(None, result))


def _at_once(one: Appearance, other: Appearance) -> bool:
    """A voice may well be heard twice at once: on two tracks, or with its echo."""
    if not one.spans:
        return one.page == other.page
    pairs = product(one.spans, other.spans)
    return one.kind == "face" and any(max(a[0], b[0]) < min(a[1], b[1]) for a, b in pairs)


def _united(*parts: Appearance) -> Appearance:
    first, second = sorted(parts, key=lambda each: (each.spans[:1], each.page))
    return replace(
        first,
        samples=first.samples + second.samples,
        spans=joined(sorted(first.spans + second.spans), 0),
        track=tuple(sorted(first.track + second.track)),
        embeddings=Embeddings.joined([first.embeddings, second.embeddings]),
    )
