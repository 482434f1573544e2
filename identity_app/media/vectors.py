"""Embeddings made elsewhere: NumPy's .npz, and Kaldi's ark and scp. Nothing in them is ever run."""

import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from identity_app.errors import UserError
from identity_app.media.kaldi import read_kaldi
from identity_app.media.tables import check_labels, read_rows

ARRAYS = {
    "vectors": ("vectors", "embeddings", "X"),
    "labels": ("labels", "people", "speakers", "y"),
    "sessions": ("sessions",),
    "ids": ("ids", "names"),
}
_MALFORMED = (ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, eq=False)
class LabelledVectors:
    vectors: np.ndarray  # samples × features
    ids: list[str]
    labels: list[str]
    sessions: list[str]  # empty where it is not known


def read_labelled_vectors(path: Path, utt2spk: Path | None = None) -> LabelledVectors:
    """Labels that the file lacks come from `utt2spk`, by default the one beside it."""
    try:
        columns = _npz(path) if zipfile.is_zipfile(path) else _columns(read_kaldi(path))
        vectors = np.asarray(columns["vectors"], np.float32)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except _MALFORMED as error:
        raise UserError(
            f"{path} is not a file of vectors, or is cut short. Give a folder of people, a Kaldi ark or scp, "
            "or an .npz of plain arrays (no Python objects) with vectors of one length."
        ) from error
    if vectors.ndim != 2 or min(vectors.shape) < 2:
        raise UserError(f"{path} holds numbers of shape {vectors.shape}. Give one row per sample.")
    if wrong := [
        name for name, column in columns.items() if name != "vectors" and np.shape(column) != (len(vectors),)
    ]:
        raise UserError(f"{path} has {len(vectors)} vectors, but not as many {wrong[0]}. Give one each.")
    ids = _texts(columns.get("ids", np.arange(len(vectors))))
    if len(broken := np.flatnonzero(~np.isfinite(vectors).all(1))):
        raise UserError(f"{path}: the vector {ids[broken[0]]} holds NaN or infinity. Remove it.")
    if "labels" in columns and not utt2spk:
        labels = _texts(columns["labels"])
        check_labels(labels, path)
    else:
        labels = _speakers(ids, utt2spk or path.with_name("utt2spk"))
    sessions = _texts(columns["sessions"]) if "sessions" in columns else [""] * len(ids)
    return LabelledVectors(vectors, ids, labels, sessions)


def _texts(column: np.ndarray) -> list[str]:
    texts = (
        each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in column.tolist()
    )
    return [unicodedata.normalize("NFC", each).strip() for each in texts]


def _speakers(ids: list[str], utt2spk: Path) -> list[str]:
    if not utt2spk.exists():
        raise UserError(
            f"Nothing says whose the vectors are. Write {utt2spk}: a name and its person on each line."
        )
    wanted, speaker = set(ids), dict[str, str]()
    for line, (name, *rest) in read_rows(utt2spk, [2]):
        if name in wanted and (len(rest) != 1 or speaker.setdefault(name, rest[0]) != rest[0]):
            raise UserError(f"{utt2spk}, line {line}: {name} needs exactly one person. Correct that line.")
    if missing := [name for name in ids if name not in speaker]:
        raise UserError(
            f"{utt2spk} does not say whose {missing[0]} is ({len(missing)} are missing). Add them."
        )
    labels = [speaker[name] for name in ids]
    check_labels(labels, utt2spk)
    return labels


def _columns(named: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {"ids": np.array(list(named)), "vectors": np.stack([np.squeeze(each) for each in named.values()])}


def _npz(path: Path) -> dict[str, np.ndarray]:
    """Arrays called as in `ARRAYS`, or one array per sample."""
    with np.load(path, allow_pickle=False) as file:
        columns = {key: file[name] for key, names in ARRAYS.items() for name in names[::-1] if name in file}
        return columns if "vectors" in columns else _columns(dict(file))
