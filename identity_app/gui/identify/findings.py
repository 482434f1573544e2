"""What the Identify page knows: each face and voice in the files, and who it is. No Qt here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from identity_app.progress import Progress, track
from identity_app.recognition.answers import Answer, Reason
from identity_app.recognition.fusion import pair_among
from identity_app.recognition.identity import Identity
from identity_app.scanning.appearance import Appearance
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


def find(
    identity: Identity, sources: Iterable[Source], progress: Progress, beside: Finding | None = None
) -> list[Finding]:
    """A face and a voice that come with nothing else are also judged together, as they are in a video."""
    singles = [*filter(None, [beside]), *_arranged(identity.identify_each(sources, progress))]
    finding_of, findings = {each.answer: each for each in singles}, []
    by_file = [list(each) for _, each in groupby(finding_of, lambda answer: answer.file)]
    for answers in [list(finding_of)] if pair_among(finding_of) else by_file:
        if pair := pair_among(answers):
            findings.append(Finding(identity.together(pair), tuple(finding_of[each] for each in pair)))
        findings += [finding_of[each] for each in pair or answers]
    return findings


def _arranged(answers: Iterable[Answer]) -> list[Finding]:
    """Within a file: faces before voices, in the order in which they come, and from the left."""

    def place(answer: Answer) -> tuple[object, ...]:
        seen = answer.appearance
        return (seen.kind, seen.spans[:1], seen.box or ()) if seen else ()

    files = groupby(answers, lambda answer: answer.file)
    return [Finding(answer) for _, of_one in files for answer in sorted(of_one, key=place)]


def review(identity: Identity, findings: Sequence[Finding], progress: Progress) -> None:
    """Answer again, for the gallery and the settings as they are now."""
    singles = dict.fromkeys(single for each in findings for single in each.singles)
    for single in track(singles, "Identifying", progress):
        if seen := single.appearance:
            single.answer = identity.answer(seen, single.answer.file, progress)
            if single.added:
                single.added = list(identity.gallery.data(single.added))
    for each in findings:
        if each.parts:
            each.answer = identity.together([part.answer for part in each.parts])
