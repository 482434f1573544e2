"""Labelled vectors whose truth is known."""

import numpy as np
import soundfile

from identity_app.media.recordings import read_sound
from identity_app.media.rttm import Segment, write_rttm
from identity_app.recognition.demo import PEOPLE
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


def conversation(folder):
    """A folder with two of the demo's people taking turns, and its RTTM file."""
    turns = [(name, f"speech-{n}.opus") for n in (1, 2) for name in ("Synthetic Coral", "Synthetic Slate")]
    sounds = [read_sound(PEOPLE / name / file) for name, file in turns]
    edges = np.cumsum([0, *map(len, sounds)]) / 16_000
    folder.mkdir()
    soundfile.write(folder / "talk.wav", np.concatenate(sounds), 16_000)
    write_rttm(folder / "talk.rttm", [Segment("talk", *edges[n : n + 2], turns[n][0]) for n in range(4)])
    return folder


def saved(data, path):
    np.savez(
        path, vectors=data.vectors, labels=[i.person for i in data.items], ids=[i.name for i in data.items]
    )
    return path
