"""Labelled vectors whose truth is known."""

import numpy as np

from identity_app.training.dataset import Dataset, Item


def people(count=30, each=6, *, sessions=0, size=16, noise=0.5, seed=0, prefix="p"):
    """Half of the dimensions are mostly noise, which a trained back-end learns to ignore."""
    rng, person = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    spread = np.where(np.arange(size) % 2, noise, 4 * noise)
    vectors = rng.normal(size=(count, size))[person] + spread * rng.normal(size=(len(person), size))
    items = [
        Item(
            f"{prefix}{who}",
            f"s{row % each % sessions}" if sessions else "",
            f"{prefix}{who}/{row % each}.wav",
        )
        for row, who in enumerate(person)
    ]
    return Dataset("voice", "vectors", items, vectors=vectors.astype(np.float32))


def saved(data, path):
    np.savez(
        path, vectors=data.vectors, labels=[i.person for i in data.items], ids=[i.name for i in data.items]
    )
    return path
