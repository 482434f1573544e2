"""Kaldi's archives of vectors (ark), and its lists of places in them (scp)."""

import filecmp
import mmap
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import numpy as np

from identity_app.errors import UserError
from identity_app.media.files import open_file
from identity_app.media.tables import read_text

_KEY = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\S+)[ \t]?")
# Floats or doubles; a vector, or a matrix with its rows; then the length. Each size follows its own width, 4.
_BINARY = re.compile(rb"\0B([FD])(?:V |M \x04(.{4}))\x04(.{4})", re.DOTALL)
_TEXT = re.compile(rb"\s*\[([^\]]*)\]|([^\r\n]*)")
_NOT_VECTORS = "It holds matrices, not one vector per sample. Give embeddings, not features."


def read_kaldi(path: Path) -> dict[str, np.ndarray]:
    """Each vector by its name. A file of another kind raises ValueError."""
    vectors: dict[str, np.ndarray] = {}
    for name, vector in _scp(path) if path.suffix.lower() == ".scp" else _ark(path):
        if not np.array_equal(vectors.setdefault(name, vector), vector, equal_nan=True):
            raise UserError(f"Two different vectors are called {name}. Remove or rename one.")
    return vectors


def _mapped(path: Path) -> mmap.mmap:
    with open_file(path) as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _ark(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    with _mapped(path) as ark:
        offset = 0
        while key := _KEY.match(ark, offset):
            vector, offset = _vector(ark, key.end())
            yield key[1].decode(), vector


def _vector(ark: mmap.mmap, offset: int) -> tuple[np.ndarray, int]:
    """The vector that starts at `offset`, and where it ends."""
    if head := _BINARY.match(ark, offset):
        if head[2] and int.from_bytes(head[2], "little") != 1:
            raise UserError(_NOT_VECTORS)
        kind, length = np.dtype("<f4" if head[1] == b"F" else "<f8"), int.from_bytes(head[3], "little")
        end = head.end() + length * kind.itemsize
        return np.frombuffer(ark[head.end() : end], kind, length), end
    if ark[offset : offset + 4] == b"\0BCM":
        raise UserError("Its matrices are compressed. Write them again with copy-feats --compress=false.")
    text = _TEXT.match(ark, offset)
    numbers = text and (text[1] or text[2] or b"").strip()
    if not text or not numbers:
        raise ValueError("no vector")
    if b"\n" in numbers:
        raise UserError(_NOT_VECTORS)
    return np.array(numbers.split(), np.float32), text.end()


def _scp(path: Path) -> list[tuple[str, np.ndarray]]:
    places: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if entry := re.fullmatch(r"\s*(\S+)\s+([^|]+):(\d{1,18})\s*", line):
            places[entry[2]].append((number, entry[1], int(entry[3])))
        elif line.strip():
            raise UserError(
                f"Line {number} is not `name file.ark:offset`. Commands are not run: write an ark first."
            )
    found: dict[int, tuple[str, np.ndarray]] = {}
    for written, entries in places.items():
        with _mapped(_find_ark(written, path, [entry[1:] for entry in entries])) as ark:
            found |= {number: (name, _vector(ark, offset)[0]) for number, name, offset in entries}
    return [found[number] for number in sorted(found)]


def _find_ark(written: str, scp: Path, entries: list[tuple[str, int]]) -> Path:
    """Kaldi's paths hold only where it ran, and a copied ark usually lies beside its scp.

    But every run calls its arks alike, so the one taken must be the only one that holds the scp's names.
    """
    tried = (Path(written), scp.parent / written, scp.parent / PureWindowsPath(written).name)
    there = list(dict.fromkeys(each.resolve() for each in tried if os.path.isfile(each)))
    if not there:
        raise UserError(f"It names {written}, which is not there. Put that file beside it.")
    fitting = [each for each in there if _holds(each, entries)]
    if not fitting:
        if Path(written).is_absolute() and Path(written).resolve() in there:  # An scp may rename vectors.
            return Path(written)
        raise UserError(
            f"It names {written}, but {there[0]} holds other vectors. Write the right ark's full path in it."
        )
    for other in fitting[1:]:
        if not filecmp.cmp(fitting[0], other, shallow=False):
            raise UserError(
                f"It names {written}, which may be {fitting[0]} or {other}, and they differ. "
                "Give the ark itself, or move the wrong one away."
            )
    return fitting[0]


def _holds(path: Path, entries: list[tuple[str, int]]) -> bool:
    """In an ark, a vector's name stands just before it."""
    with _mapped(path) as ark:
        keys = ((f"{name} ".encode(), offset) for name, offset in entries)
        return all(ark[max(offset - len(key), 0) : offset] == key for key, offset in keys)
