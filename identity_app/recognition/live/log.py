"""Who was recognised, and when. It is kept in memory only, until the user exports it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from identity_app.media.tables import write_table
from identity_app.outputs import Output, headed
from identity_app.recognition.answers import BY, Answer

GAP = timedelta(seconds=10)  # Someone who is back sooner than this never left.
COLUMNS = "name", "by", "first", "last", "probability", "source", "seconds_into_file"


@dataclass
class Visit:
    name: str
    kind: str  # a key of BY
    first: datetime
    last: datetime
    probability: float  # the highest
    source: str  # the device or file
    position: float | None  # seconds into the file


class Log:
    def __init__(self) -> None:
        self.visits: list[Visit] = []  # oldest first
        self._latest: dict[tuple[str, str, str], Visit] = {}

    def note(self, answer: Answer | None, when: datetime, source: str, position: float | None = None) -> bool:
        """Note an answer that has a name. Returns whether that began a visit."""
        if not (answer and answer.name):
            return False
        kind, probability = str(answer.kind), answer.candidates[0].probability
        visit = self._latest.get((answer.name, kind, source))
        if visit and when - visit.last < GAP:
            visit.last, visit.probability = when, max(visit.probability, probability)
            return False
        self.visits.append(Visit(answer.name, kind, when, when, probability, source, position))
        self._latest[answer.name, kind, source] = self.visits[-1]
        return True

    def export(self, path: Path) -> None:
        rows = (
            [
                visit.name,
                BY[visit.kind],
                visit.first.isoformat(timespec="seconds"),
                visit.last.isoformat(timespec="seconds"),
                f"{visit.probability:.4f}",
                visit.source,
                "" if visit.position is None else f"{visit.position:.1f}",
            ]
            for visit in self.visits
        )
        with Output("a log", headed(*COLUMNS[:3])).writing(path) as partial:
            write_table(partial, COLUMNS, rows)
