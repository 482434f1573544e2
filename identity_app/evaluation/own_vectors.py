"""Embeddings made elsewhere, as the items of a data set."""

from pathlib import Path

import numpy as np

from identity_app.evaluation.dataset import Item
from identity_app.media.vectors import read_labelled_vectors


def read_vectors(path: Path, utt2spk: Path | None) -> tuple[list[Item], np.ndarray]:
    read = read_labelled_vectors(path, utt2spk)
    return list(map(Item, read.labels, read.sessions, read.ids)), read.vectors
