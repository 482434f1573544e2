"""Who was there, from when to when and for how long, and who was absent."""

import math
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from identity_app.media.tables import write_table
from identity_app.outputs import Inputs, Output, headed
from identity_app.recognition.live.log import stamp
from identity_app.recognition.live.stays import Origin, Stay

COLUMNS = "name", "status", "first", "last", "seconds"
SUMMARY = Output("a summary", headed(*COLUMNS))


class Attendance(NamedTuple):
    name: str | None  # None for all strangers together
    first: float = 0
    last: float = 0
    seconds: float = 0  # Being seen and heard at once counts once.
    origin: Origin | None = None  # whose clock the times are on; None for someone absent

    @property
    def status(self) -> str:
        return "absent" if not self.origin else "present" if self.name else "unknown"


def summarise(stays: Iterable[Stay], enrolled: Iterable[str]) -> list[Attendance]:
    """Those who came, in that order; then strangers; then those who did not. `stays` share one clock."""
    found: dict[str | None, Attendance] = {}
    for stay in sorted(stays, key=lambda stay: stay.first):
        so_far = found.get(stay.name, Attendance(stay.name, stay.first, -math.inf, 0, stay.origin))
        more = max(stay.last - max(stay.first, so_far.last), 0)
        found[stay.name] = so_far._replace(last=max(so_far.last, stay.last), seconds=so_far.seconds + more)
    came = sorted(found.values(), key=lambda each: each.name is None)
    return came + [Attendance(name) for name in enrolled if name not in found]


def periods(stays: Iterable[Stay]) -> dict[date | Origin, list[Stay]]:
    """By the day on which each began, or by the file that was played; the latest first."""
    found: dict[date | Origin, list[Stay]] = {}
    for stay in reversed(list(stays)):
        found.setdefault(stay.origin if stay.origin.is_file else date.fromtimestamp(stay.first), []).append(
            stay
        )
    return found


def export_summary(summary: Iterable[Attendance], path: Path, inputs: Inputs = ()) -> None:
    def row(each: Attendance) -> list[object]:
        times = [stamp(time, each.origin) if each.origin else "" for time in (each.first, each.last)]
        return [each.name or "", each.status, *times, round(each.seconds, 1)]

    with SUMMARY.writing(path, inputs) as partial:
        write_table(partial, COLUMNS, map(row, summary))
