"""Nothing wrong enters a person unasked: what is clearly someone else's is held back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from identity_app.gallery import Gallery
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.parallel import batched
from identity_app.recognition.enrolment import Doubt, Enrolment, Pending
from identity_app.recognition.gallery_index import GalleryIndex
from identity_app.recognition.stored import stored
from identity_app.rows import owners_of
from identity_app.scanning.grouping import group

# The user's word counts for much, so it is overruled only on clear evidence.
CLEARLY_NAMED = 0.1  # as a strictness: the strangers in a hundred who would be held back as a member
CLEARLY_DIFFERENT = -float(np.log(20))
LIKELY = 1.0  # as an LLR. Lower, strangers are linked; higher, a life in photos falls apart (FG-NET).
MISFIT_GAP = 4.0  # A sample is pointed out if its LLR is negative, and this far below the person's usual.
PROBES_AT_ONCE = 256  # It bounds the memory for their scores against a large gallery.

Entry = tuple[Enrolment, Pending]


@dataclass(frozen=True, eq=False)
class Screen:
    """For faces or for voices."""

    gallery: Gallery
    recogniser: Recogniser
    strictness: float

    def hold_unvouched_voices(self, enrolments: Sequence[Enrolment]) -> None:
        """A video's voice must match the person's: those stored, or those of their plain recordings here."""
        for name, entries in self._by_person(enrolments):
            filmed = [entry for entry in entries if entry[0].filmed]
            known = self._own(name, [each.embeddings for owner, each in entries if not owner.filmed])
            for enrolment, each in filmed:
                if not known or self._llr(known, each.embeddings) < self.recogniser.threshold(
                    self.strictness
                ):
                    enrolment.hold(each, Doubt.VIDEO_VOICE)

    def hold_other_members(self, enrolments: Sequence[Enrolment]) -> None:
        """Each sample meets the gallery, and the people who come before its own in `enrolments`."""
        people = self._by_person(enrolments)
        entries = [entry for _, own in people for entry in own]
        if not entries:
            return
        old, old_owners, _ = stored(self.gallery, self.recogniser)
        # Until they are stored, the newcomers stand behind everyone else, under numbers of their own.
        first = old_owners.max(initial=0) + 1
        turn = first + owners_of(own for _, own in people)
        new = [each.embeddings for _, each in entries]
        index = GalleryIndex(
            self.recogniser, Embeddings.joined([old, *new]), np.r_[old_owners, turn[owners_of(new)]]
        )
        for rows in batched(range(len(entries)), PROBES_AT_ONCE):
            some = new[rows[0] : rows[-1] + 1]
            probes = self.recogniser.templates(Embeddings.joined(some), owners_of(some))
            absent = index.people[:, None] >= turn[list(rows)]
            scores = index.scores(probes, max(self.strictness, CLEARLY_NAMED), absent)
            for place in np.flatnonzero(scores.named).tolist():
                (enrolment, each), best = entries[rows[place]], int(scores.best[place])
                other = people[best - first][0] if best >= first else self.gallery.names([best]).get(best)
                if other in (None, enrolment.name):
                    continue
                own = self.gallery.find(enrolment.name)
                unlike_own = (scores[place].llr_of(own and own.id) or 0) < 0
                if unlike_own or index.scores(probes[[place]], CLEARLY_NAMED, absent[:, [place]]).named:
                    enrolment.hold(each, Doubt.OTHER_MEMBER, other)
                else:
                    enrolment.notes.append(
                        f"This {each.kind} could be {other}'s. If they are one, merge them."
                    )

    def hold_mixtures(self, enrolments: Sequence[Enrolment]) -> None:
        """Where a person's files clearly hold several people, only the one who is clearly meant is taken."""
        for name, entries in self._by_person(enrolments):
            if len(entries) < 2:
                continue
            parts = [each.embeddings for _, each in entries]
            embeddings, owners = Embeddings.joined(parts), owners_of(parts)
            person = group(self.recogniser, embeddings, 0, owners)
            groups = self.recogniser.templates(embeddings, person[owners])
            sizes, own = np.bincount(person), self._own(name)
            fits = (
                self.recogniser.llr(self.recogniser.template(own), groups)[0] if own else np.zeros(len(sizes))
            )
            main = int(fits.argmax() if fits.max() > 0 else sizes.argmax())
            against_main = self.recogniser.comparing(groups[[main]])(groups).in_one_place[0]
            others = (against_main < CLEARLY_DIFFERENT) & (fits <= 0)
            if others.any():
                others &= np.bincount(person[owners], self._linked(embeddings, person[owners] == main)) == 0
            meant = fits[main] > 0 or sizes[main] > sizes[others].sum()
            for (enrolment, each), odd in zip(entries, others[person], strict=True):
                if odd or (others.any() and not meant):
                    enrolment.hold(each, Doubt.TWO_PEOPLE)

    def owners_of(self, parts: Sequence[Embeddings], besides: Iterable[int | None]) -> list[str | None]:
        """For each part, the member whom it clearly belongs to, other than the one given."""
        index = GalleryIndex(self.recogniser, *stored(self.gallery, self.recogniser)[:2])
        names = []
        for part, own in zip(parts, besides, strict=True):
            scores = index.scores(
                self.recogniser.template(part), CLEARLY_NAMED, index.people[:, None] == own
            )[0]
            names.append(
                self.gallery.names([int(scores.best)]).get(int(scores.best)) if scores.named else None
            )
        return names

    def misfits(self, person: int) -> list[int]:
        """The ids of the person's samples that look like someone other than the rest of them."""
        embeddings, _, samples = stored(self.gallery, self.recogniser, person)
        if len(samples) < 2:
            return []
        # A tenth is left out at a time: leaving out each sample in turn would cost samples³.
        part, llr = np.arange(len(samples)) % 10, np.empty(len(samples))
        for each in np.unique(part):
            rest, own = self.recogniser.template(embeddings[part != each]), embeddings[part == each]
            llr[part == each] = self.recogniser.llr(rest, self.recogniser.templates(own))[0]
        # The better the rest agree, the less it takes to stand out.
        return samples[llr < np.clip(np.median(llr) - MISFIT_GAP, CLEARLY_DIFFERENT, 0)].tolist()

    def _linked(self, embeddings: Embeddings, start: np.ndarray) -> np.ndarray:
        """The samples that a chain of likely pairs joins to those of `start`, as the years join a life."""
        each, reached, newest = self.recogniser.templates(embeddings), start.copy(), start
        while newest.any() and not reached.all():
            against, newest = self.recogniser.against(each[newest]), np.zeros_like(reached)
            for rows in map(list, batched(np.flatnonzero(~reached).tolist(), PROBES_AT_ONCE)):
                newest[rows] = against(each[rows]).max(0) > LIKELY
            reached |= newest
        return reached

    def _by_person(self, enrolments: Sequence[Enrolment]) -> list[tuple[str, list[Entry]]]:
        entries = [
            (one, each) for one in enrolments for each in one.pending if each.kind == self.recogniser.kind
        ]
        return [(name, list(own)) for name, own in groupby(entries, lambda entry: entry[0].name)]

    def _own(self, name: str, more: Sequence[Embeddings] = ()) -> Embeddings | None:
        person = self.gallery.find(name)
        parts = [stored(self.gallery, self.recogniser, person.id).embeddings, *more] if person else more
        return Embeddings.joined(parts) if parts else None

    def _llr(self, one: Embeddings, other: Embeddings) -> float:
        return self.recogniser.llr(self.recogniser.template(one), self.recogniser.template(other)).item()
