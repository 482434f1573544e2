"""Making one person of two, by import or by merging, with an eye on whether their samples agree."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from identity_app.gallery import Gallery, Kind, Undo
from identity_app.gallery.database import check
from identity_app.gallery.records import KINDS, LONGEST_NAME
from identity_app.models.embeddings import Embeddings
from identity_app.progress import Progress, track
from identity_app.recognition.stored import embed_stored, stored
from identity_app.scanning.scanner import RecogniserOf

MOST_COMPARED = 20  # samples of someone in another gallery; more would not change the answer


class Imported(NamedTuple):
    added: list[int]  # the new samples' ids
    kept_apart: dict[str, str]  # the new name of each person who is not our person of their name

    @property
    def remarks(self) -> list[str]:
        return [
            f"Their {old} does not seem to be yours, and is called {new}. If they are one, merge them."
            for old, new in self.kept_apart.items()
        ]


class Merged(NamedTuple):
    undo: Undo
    disagreeing: list[str]  # those whose samples speak against their being that person

    @property
    def remarks(self) -> list[str]:
        return [f"The samples of {name} seem to be of someone else. Check them." for name in self.disagreeing]


def merge(gallery: Gallery, people: Sequence[int], into: int, recogniser_of: RecogniserOf) -> Merged:
    def disagrees(person: int) -> bool:
        kinds = {sample.kind for sample in gallery.samples(person)}
        theirs = {kind: stored(gallery, recogniser_of(kind), person).embeddings for kind in kinds}
        return _disagree(theirs, gallery, into, recogniser_of)

    names = list(gallery.names(filter(disagrees, people)).values())
    return Merged(gallery.merge(people, into), names)


def import_people(gallery: Gallery, path: Path, recogniser_of: RecogniserOf, progress: Progress) -> Imported:
    """Someone joins the first of "Name", "Name (2)", ... who is new, or whom they do not contradict."""
    check(path)
    other, ours = Gallery(path), {person.name: person.id for person in gallery.people()}
    everyone, renamed = other.people(), {}
    taken = {person.name for person in everyone}
    namesakes = [person for person in everyone if person.name in ours]
    for person in track(namesakes, "Comparing people of one name", progress):
        theirs = _embeddings_in(other, person.id, recogniser_of)
        for number in count(1):
            name = person.name if number == 1 else f"{person.name[: LONGEST_NAME - 9]} ({number})"
            if number > 1 and name in taken:
                continue
            if name not in ours or not _disagree(theirs, gallery, ours[name], recogniser_of):
                break
        if number > 1:
            renamed[person] = name
    added = gallery.import_from(path, progress, {person.id: name for person, name in renamed.items()})
    return Imported(added, {person.name: name for person, name in renamed.items()})


def _embeddings_in(other: Gallery, person: int, recogniser_of: RecogniserOf) -> dict[Kind, Embeddings]:
    """Not by `stored`, which would write them to that file."""
    samples = {kind: [each.id for each in other.samples(person) if each.kind == kind] for kind in KINDS}
    return {
        kind: recogniser_of(kind).unpacked(
            embed_stored(other, recogniser_of(kind), ids[:MOST_COMPARED]).values()
        )
        for kind, ids in samples.items()
        if ids
    }


def _disagree(
    theirs: Mapping[Kind, Embeddings], gallery: Gallery, person: int, recogniser_of: RecogniserOf
) -> bool:
    """As in fusion, it is enough that the faces or the voices speak against it."""
    for kind, embeddings in theirs.items():
        recogniser = recogniser_of(kind)
        ours = stored(gallery, recogniser, person).embeddings
        if (
            len(ours)
            and len(embeddings)
            and recogniser.llr(*map(recogniser.template, (ours, embeddings))) < 0
        ):
            return True
    return False
