"""The groups that a pile of files falls into. No Qt here."""

from collections.abc import Sequence
from dataclasses import dataclass

from identity_app.gallery import Kind
from identity_app.recognition.clustering import Grouping, Member
from identity_app.words import counted


@dataclass(eq=False)
class Pile:
    members: list[Member]
    number: int
    resembles: str | None = None  # someone in the gallery
    name: str = ""  # once it is enrolled
    added: Sequence[int] = ()

    @property
    def kind(self) -> Kind:
        return self.members[0].appearance.kind

    @property
    def title(self) -> str:
        return self.name or (f"{self.resembles}?" if self.resembles else f"Group {self.number}")

    @property
    def size(self) -> str:
        return counted(len(self.members), "face" if self.kind == "face" else "recording")


def piles_of(grouping: Grouping) -> list[Pile]:
    """Largest first."""
    groups = sorted(zip(grouping.groups, grouping.names, strict=True), key=lambda each: -len(each[0]))
    return [Pile(members, number, name) for number, (members, name) in enumerate(groups, 1)]
