"""What the Identify page knows: each face and voice in the files, and who it is. No Qt here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from pathlib import Path

from identity_app.errors import UserError
from identity_app.gui.searching import searchable
from identity_app.progress import Progress, track
from identity_app.recognition.answers import Answer, Reason
from identity_app.recognition.corrections import CorrectedLane, Corrections
from identity_app.recognition.fusion import pair_among
from identity_app.recognition.identity import Identity
from identity_app.recognition.lanes import Lane, lanes_of
from identity_app.scanning.appearance import Appearance, Reading, embedded
from identity_app.scanning.scanner import Source
from identity_app.words import shown_name


@dataclass(eq=False)
class Finding:
    answer: Answer
    parts: "tuple[Finding, ...]" = ()  # for a face and a voice judged together: the two
    added: list[int] = field(default_factory=list)  # the samples that it gave the gallery

    @property
    def title(self) -> str:
        if self.disagrees:
            return "No agreement"
        if self.answer.could_be:
            return f"Could be {self.answer.could_be}"
        if self.answer.name:
            return shown_name(self.answer.name)
        return {"unknown": "Unknown", "nothing": "Nobody found"}.get(self.answer.status, "Cannot be used")

    @property
    def appearance(self) -> Appearance | None:
        return (self.parts[0] if self.parts else self).answer.appearance

    @property
    def singles(self) -> "tuple[Finding, ...]":
        return self.parts or (self,)

    @property
    def disagrees(self) -> bool:
        """Whether its face and voice cannot be given one name."""
        return self.answer.reason is Reason.DISAGREE


class FileStanding(Enum):
    """What a batch's files are counted and filtered by. Each value is the wording."""

    NAMED = "Someone named"
    COULD_BE = "Could be"
    UNKNOWN = "Someone unknown"
    NOBODY = "Nobody found"
    SKIPPED = "Skipped"


class FileFindings:
    """Those of one file, or of a photo and a recording that are judged together."""

    def __init__(self, singles: list[Finding], together: Finding | None = None) -> None:
        self.singles, self.together = singles, together
        self.files = list(dict.fromkeys(each.answer.file for each in singles))
        timed = len(self.files) == 1 and any(each.appearance and each.appearance.spans for each in singles)
        self.corrections = Corrections(each.answer for each in singles) if timed else None
        self.sum_up()

    @property
    def findings(self) -> list[Finding]:
        return [*filter(None, [self.together]), *self.singles]

    def lanes(self) -> list[Lane]:
        return self.corrections.for_export() if self.corrections else lanes_of(self._answers())

    def sum_up(self) -> None:
        """After any change. It is kept, because a batch of thousands is filtered as the user types."""
        answers = self._answers()
        people = [(each.name, each.could_be) for each in answers if each.appearance]
        if self.corrections:
            self.corrections.follow(answers)
            lanes = self.corrections.lanes()
            people = [(lane.label if lane.named else None, self.could_be(lane)) for lane in lanes]
        self.names = {name for name, _ in people if name}
        could_be, unknown = [name for _, name in people if name], people.count((None, None))
        holds = self.names, could_be, unknown, answers[0].status == "nothing", answers[0].status == "error"
        self.standings = {each for each, true in zip(FileStanding, holds, strict=True) if true}
        words = [*sorted(map(shown_name, self.names)), *(f"Could be {name}" for name in could_be)]
        words += [f"{unknown} unknown"] * bool(unknown)
        self.summary = ", ".join(words) or self.singles[0].title
        self.words = searchable(f"{self.summary} {self.files[0]}")

    def finding_of(self, lane: CorrectedLane) -> Finding | None:
        """What was recognised of a lane's person. Someone whom the user added has nothing."""
        own = tuple(self.singles[owner] for owner in lane.owners if owner >= 0)
        if self.together and set(own) == set(self.together.parts) and self.together.answer.name:
            return self.together
        if len(own) < 2:
            return next(iter(own), None)
        best = max(own, key=lambda each: (bool(each.answer.name), each.answer.probability or 0))
        return Finding(best.answer, own)

    def could_be(self, lane: CorrectedLane) -> str | None:
        """Once the user has spoken, nothing is suggested."""
        finding = self.finding_of(lane)
        return finding.answer.could_be if finding and not (lane.named or lane.by_user) else None

    def replace_voices(self, voices: Iterable[Answer]) -> None:
        assert self.corrections
        found = _arranged(voices)
        self.singles = [*self.singles, *found]
        self.corrections.replace_voices([each.answer for each in found])

    def _answers(self) -> list[Answer]:
        return [each.answer for each in self.singles]


def find(identity: Identity, sources: Iterable[Source], progress: Progress) -> Iterator[FileFindings]:
    for _, answers in groupby(identity.identify_each(sources, progress), lambda answer: answer.file):
        yield _with_pair(identity, _arranged(answers))


def paired(identity: Identity, files: list[FileFindings]) -> list[FileFindings]:
    """A face and a voice that come with nothing else are judged together, as they are in a video."""
    singles = [single for each in files for single in each.singles]
    if len(files) == 2 and pair_among(each.answer for each in singles):
        return [_with_pair(identity, sorted(singles, key=lambda each: str(each.answer.kind)))]
    return files


def voices_of(identity: Identity, file: str, speakers: int | None, progress: Progress) -> list[Answer]:
    reading = identity.scan(file, progress, speakers=speakers, faces=False)
    if reading.problem:
        raise UserError(f"{Path(file).name}: {reading.problem}")
    return identity.answers(reading, progress)


def review(identity: Identity, files: Sequence[FileFindings], progress: Progress) -> None:
    """Answer again, for the gallery and the settings as they are now."""
    for file in track(files, "Identifying", progress):
        found = {
            single: embedded(seen, identity.recogniser(seen.kind))
            for single in file.singles
            if (seen := single.appearance)
        }
        # The faces are answered as one file's, so that no two in one picture get one name.
        faces = Reading(file.files[0], "face", tuple(seen for seen in found.values() if seen.kind == "face"))
        again = {each.appearance: each for each in identity.answers(faces, progress)}
        for single, seen in found.items():
            single.answer = again.get(seen) or identity.answer(seen, single.answer.file, progress)
            if single.added:
                single.added = list(identity.gallery.data(single.added))
        if file.together:
            file.together.answer = identity.together([part.answer for part in file.together.parts])
        file.sum_up()


def _with_pair(identity: Identity, singles: list[Finding]) -> FileFindings:
    pair = pair_among(each.answer for each in singles)
    return FileFindings(singles, Finding(identity.together(pair), tuple(singles)) if pair else None)


def _arranged(answers: Iterable[Answer]) -> list[Finding]:
    """Faces before voices, in the order in which they come, and from the left."""

    def place(answer: Answer) -> tuple[object, ...]:
        seen = answer.appearance
        return (seen.kind, seen.spans[:1], seen.page, seen.box or ()) if seen else ()

    return [Finding(answer) for answer in sorted(answers, key=place)]
