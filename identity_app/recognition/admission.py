"""Storing what was prepared for enrolment, once it has been screened."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from time import monotonic

from identity_app.gallery import Gallery, Kind
from identity_app.gallery.records import KINDS
from identity_app.recognition.enrolment import Doubt, Enrolment, Pending
from identity_app.recognition.screening import Screen

SAVE_SECONDS = 0.5  # the most work that a kill loses, unless saving itself would then take over a tenth

ScreenOf = Callable[[Kind], Screen]
Stored = dict[int, tuple[Enrolment, Pending]]


def admit(
    gallery: Gallery, enrolments: Iterable[Enrolment], screen_of: ScreenOf, insist: bool = False
) -> Iterator[Enrolment]:
    """Yield each enrolment once it is safe on disk. A person's files go in all together or not at all."""
    done: list[Enrolment] = []
    waiting: list[Enrolment] = []
    stored: Stored = {}

    def save() -> float:
        start = monotonic()
        for kind in {each.kind for enrolment in waiting for each in enrolment.pending}:
            if kind == "voice":
                screen_of(kind).hold_unvouched_voices(waiting)
            if not insist:
                screen_of(kind).hold_other_members(waiting)
                screen_of(kind).hold_mixtures(waiting)
        stored.update(commit(gallery, waiting))
        done.extend(waiting)
        return monotonic() + max(SAVE_SECONDS, 10 * (monotonic() - start))

    due = monotonic() + SAVE_SECONDS
    for _, of_one_person in groupby(enrolments, lambda enrolment: enrolment.name):
        waiting += of_one_person
        if monotonic() > due:
            due = save()
            yield from waiting
            waiting.clear()
    save()
    yield from waiting
    for kind in KINDS:
        _review(
            kind, screen_of, done, {id: each for id, each in stored.items() if each[1].kind == kind}, insist
        )


def commit(gallery: Gallery, enrolments: Sequence[Enrolment]) -> Stored:
    """Store all that is pending. Returns where each new sample came from, by its id."""
    rows = [(one, each, sample) for one in enrolments for each in one.pending for sample in each.samples]
    ids = gallery.add((one.name, sample) for one, _, sample in rows) if rows else []
    # Their data is on disk now, and a folder of thousands would fill the memory with it.
    stored = {
        id: (one, each._replace(samples=[])) for id, (one, each, _) in zip(ids, rows, strict=True) if id
    }
    for id, (one, each) in stored.items():
        one.added[id] = each.kind
    for one in enrolments:
        one.problem = one.problem or (
            one.held[0].message if one.held and not (one.pending or one.added) else None
        )
        one.pending = []
    return stored


def _review(kind: Kind, screen_of: ScreenOf, done: list[Enrolment], stored: Stored, insist: bool) -> None:
    """Now that everyone is in, an odd sample may turn out to be that of someone who came later."""
    mixed = [(one, each.pending) for one in done for each in one.held if each.doubt is Doubt.TWO_PEOPLE]
    mixed = [(one, each) for one, each in mixed if each.kind == kind]
    if not (stored or mixed):
        return
    screen = screen_of(kind)
    gallery = screen.gallery
    people = {name: gallery.find(name) for name in {one.name for one, _ in [*stored.values(), *mixed]}}
    several = (each.id for each in people.values() if each and each.faces + each.voices > 1)
    misfits = {id: stored[id] for person in several for id in screen.misfits(person) if id in stored}
    odd = [*mixed, *misfits.values()]
    own = [person.id if (person := people[one.name]) else None for one, _ in odd]
    owners = screen.owners_of([each.embeddings for _, each in odd], own) if odd else []
    for (one, each), id, owner in zip(odd, [*[0] * len(mixed), *misfits], owners, strict=True):
        if owner and not insist:
            if id:
                each = each._replace(samples=gallery.withdraw(id))
                del one.added[id]
            one.hold(each, Doubt.OTHER_MEMBER, owner)
            one.problem = None if one.added else one.held[-1].message
        elif id:
            one.notes.append(f"This {kind} does not fit the others of {one.name}. Check that it is theirs.")
