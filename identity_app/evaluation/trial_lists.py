"""Trials that someone else chose: LFW's pairs.txt, and VoxCeleb- or Kaldi-style lists."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import numpy as np

from identity_app.errors import UserError
from identity_app.media.files import AnyPath
from identity_app.media.tables import read_rows
from identity_app.training.dataset import Dataset
from identity_app.training.trials import Trials

TRUTHS = {
    **dict.fromkeys(["1", "1.0", "target", "tgt", "true", "yes", "y", "same"], True),
    **dict.fromkeys(["0", "0.0", "nontarget", "non-target", "imp", "false", "no", "n", "different"], False),
}
FORMS = "`1 a.wav b.wav` (VoxCeleb), `a b target` (Kaldi), or `name 1 2` and `name 1 other 2` (LFW)"
_MOST_COLUMNS = 12  # Those beyond are not searched for the names and the label.
_SAMPLE_ROWS = 200  # Enough to tell the columns by.

_Trial = tuple[str, str, bool]


def read_trials(path: AnyPath, data: Dataset) -> Trials:
    rows, index = read_rows(path, range(3, 100)), _Index(data)
    lfw = {len(cells) for _, cells in rows if _lfw(cells)} == {3, 4}
    parse = _lfw if lfw else _layout([cells for _, cells in rows[:: len(rows) // _SAMPLE_ROWS + 1]], index)
    # Above the first trial there may be a title, a header, or LFW's counts.
    start = next((place for place, (_, cells) in enumerate(rows) if parse(cells)), None)
    if start is None:
        raise UserError(f"{path} is not a trial list. Write each trial as {FORMS}.")
    if not lfw and _is_header([cells for _, cells in rows[start : start + _SAMPLE_ROWS]], index):
        start += 1
    lines, trials = [], []
    for line, cells in rows[:start]:
        if any(index.find(cell) is not None for cell in cells if not cell.isdigit()):
            raise UserError(f"{path}, line {line} is not a trial. Write each as {FORMS}.")
    for line, cells in rows[start:]:
        if not (trial := parse(cells)):
            raise UserError(
                f"{path}, line {line} is not a trial: {' '.join(cells)[:80]}. Write each as {FORMS}."
            )
        lines.append(line)
        trials.append(trial)

    def located(names: tuple[str, ...]) -> np.ndarray:
        found = {name: index.find(name) for name in set(names)}
        for line, name in zip(lines, names, strict=True):
            if found[name] is None:
                raise UserError(
                    f"{path}, line {line}: {data.title} has no one sample called {name}. "
                    "Check that the list belongs to these data."
                )
        return np.array([found[name] for name in names])

    left, right, truths = zip(*trials, strict=True)
    probes, same = located(right), np.array(truths)
    if same.all() or not same.any():
        raise UserError(
            f"{path} has only one kind of trial. Both same-person and different-person trials are needed."
        )
    if index.find(left[0]) is None and set(left) <= set(data.people):
        enrolled, pooled = _enrolled_people(left, probes, data)
        return Trials(enrolled, probes, same, None, pooled)
    return Trials(
        located(left), probes, same, _folds(rows[start - 1][1], len(same), path) if lfw and start else None
    )


def _layout(sample: list[list[str]], index: "_Index") -> Callable[[list[str]], _Trial | None]:
    """A header may say anything, so columns are told by their cells: two names, and a label true of them."""
    find, person = cache(index.find), cache(index.person)

    def fit(parse: Callable[[list[str]], _Trial | None]) -> tuple[int, int, int]:
        trials = [trial for cells in sample if (trial := parse(cells))]
        known = [(a, b, same) for a, b, same in trials if person(a) is not None and find(b) is not None]
        right = sum((person(a) == person(b)) == same for a, b, same in known)
        return len(known) + right, sum(find(a) is not None for a, _, _ in known), len(trials)

    width = min(max([3, *map(len, sample)]), _MOST_COLUMNS)
    return max((partial(_trial, *columns) for columns in permutations(range(width), 3)), key=fit)


def _trial(left: int, right: int, label: int, cells: list[str]) -> _Trial | None:
    if len(cells) <= max(left, right, label) or (same := TRUTHS.get(cells[label].lower())) is None:
        return None
    return cells[left], cells[right], same


def _is_header(rows: list[list[str]], index: "_Index") -> bool:
    """`enrol test target` reads as a trial. But it names nobody, and is not written like the rows below."""
    first, *below = ([re.sub(r"\d+", "0", cell.lower()) for cell in cells] for cells in rows)
    names = [cell for cell in rows[0] if cell.lower() not in TRUTHS]
    return (
        bool(below and names)
        and all(index.person(name) is None for name in names)
        and not any(re.search(r"[/\\]|\d\d", name) for name in names)
        and first not in below
    )


def _lfw(cells: list[str]) -> _Trial | None:
    both = [*cells[:2], cells[0], cells[2]] if len(cells) == 3 else cells
    if len(both) != 4 or not (both[1].isdecimal() and both[3].isdecimal()):
        return None
    return f"{both[0]}_{int(both[1]):04}", f"{both[2]}_{int(both[3]):04}", len(cells) == 3


def _folds(header: list[str], count: int, path: AnyPath) -> np.ndarray | None:
    numbers = re.fullmatch(r"(\d+) (\d+)", " ".join(header))
    if not numbers or int(numbers[1]) < 2:
        return None
    folds, each = int(numbers[1]), 2 * int(numbers[2])
    if folds * each != count:
        raise UserError(f"{path} announces {folds * each:,} pairs, but holds {count:,}. Get the whole list.")
    return np.arange(count) // each


def _enrolled_people(
    names: tuple[str, ...], probes: np.ndarray, data: Dataset
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Kaldi may enrol a speaker: here, with all their samples that are not probes."""
    spare = np.setdiff1d(np.arange(len(data)), probes)
    own = {name: spare[data.person[spare] == np.searchsorted(data.people, name)] for name in set(names)}
    for name, rows in own.items():
        if not len(rows):
            raise UserError(f"Every sample of {name} is a probe, so none is left to enrol. Add one.")
    return np.array([own[name][0] for name in names]), {int(rows[0]): rows for rows in own.values()}


class _Index:
    """Lists call id1/a/1.m4a by another extension, or id1-a-1, or by its file name alone."""

    def __init__(self, data: Dataset) -> None:
        self._items, self._people = data.items, set(data.people)
        self._rows: dict[str, int] = {}
        spellings = [_spellings(item.name) for item in data.items]
        for names in reversed(list(zip(*spellings, strict=True))):
            counts = Counter(names)
            self._rows |= {name: row for row, name in enumerate(names) if counts[name] == 1}

    def find(self, name: str) -> int | None:
        return next((self._rows[each] for each in _spellings(name)[:3] if each in self._rows), None)

    def person(self, name: str) -> str | None:
        """Whom a sample's or a person's name stands for."""
        if (row := self.find(name)) is not None:
            return self._items[row].person
        return name if name in self._people else None


def _spellings(name: str) -> tuple[str, str, str, str]:
    name = unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
    bare = re.sub(r"\.[A-Za-z]\w{1,4}$", "", name)
    return name, bare, bare.replace("/", "-"), Path(bare).name
