"""Tables whose named columns are arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np


class Rows:
    """A base for dataclasses of which every field has one entry per row: an array, more rows, or None."""

    def __len__(self) -> int:
        return len(self._columns()[0])

    def __getitem__(self, rows: slice | np.ndarray | Sequence[int]) -> Self:
        return type(self)(*(None if column is None else column[rows] for column in self._columns()))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(_joined, zip(*(part._columns() for part in parts), strict=True)))

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]  # type: ignore[arg-type]


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], Rows):
        return parts[0].joined(parts)
    return None if parts[0] is None else np.concatenate(parts)


def owners_of(parts: Iterable[Any]) -> np.ndarray:
    """For each row of the parts, once they are joined: the index of the part that it came from."""
    sizes = [len(part) for part in parts]
    return np.repeat(np.arange(len(sizes)), sizes)
