"""Embedding a corpus as other cameras, microphones and rooms would have given it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from identity_app.face import augmentation as cameras
from identity_app.models.registry import FrontEnd
from identity_app.models.samples import measures
from identity_app.parallel import batched, parallel
from identity_app.progress import Progress
from identity_app.rows import Rows
from identity_app.training.dataset import Dataset
from identity_app.voice.channels import Sounds, through
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.views import SPEEDS, views

SHORTEST_SECONDS = 1.2
CHANNELS_EACH, PEOPLE_PER_CHANNEL = 3, 8  # Small groups, so that every effect comes at many strengths.
AMPLE_SPEAKERS = 900  # With so many, new ones made by changing the speed gain nothing.


@dataclass(frozen=True, eq=False)
class Views(Rows):
    """What a back-end learns from."""

    vectors: np.ndarray
    sample: np.ndarray  # its place in the corpus
    variant: np.ndarray  # above 0: a new person, made from the sample's own
    device: np.ndarray  # the channel of speech


@dataclass(frozen=True, eq=False)
class Scenes(Rows):
    """What calibration learns from: each sample as it is, and through devices that many people share."""

    vectors: np.ndarray
    quality: np.ndarray
    sample: np.ndarray
    device: np.ndarray  # 0: as it is


def embed_views(
    front_end: FrontEnd, corpus: Dataset, sounds: Sounds, augment: bool, progress: Progress
) -> Views:
    speeds = SPEEDS[: -(-AMPLE_SPEAKERS // len(corpus.people))]

    def views_of(index: int) -> list[tuple[np.ndarray, int, int, int]]:
        rng, sample = np.random.default_rng(index), corpus[index]
        if not augment:
            return [(sample, index, 0, 0)]
        if corpus.kind == "face":
            return [(cameras.random_view(sample, rng), index, 0, 0)]
        return [(view.speech, index, view.voice, view.channel) for view in views(sample, rng, sounds, speeds)]

    def embed(batch: Sequence[int]) -> Views:
        samples, *labels = zip(*(view for index in batch for view in views_of(index)), strict=True)
        return Views(front_end.embed(samples), *map(np.array, labels))

    return Views.joined(parallel(embed, batched(range(len(corpus))), "Embedding", progress))


def shared_channels(
    person: np.ndarray, session: np.ndarray, source: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """The `devices` for speech: an ordinary channel and some marked ones, each shared by a few people.

    People with several sessions are few, and alone show how a voice varies, so they get twice as many.
    """
    first = np.unique(person, return_index=True)[1]
    several = np.bincount(person[np.unique(session, return_index=True)[1]]) > 1
    channels = np.empty((len(first), 2 * CHANNELS_EACH), int)
    for turn, column in enumerate(channels.T):
        order = np.lexsort(
            (np.random.default_rng(turn).random(len(first)), several, source[first], fold[first])
        )
        column[:] = 2 * (1 + turn * len(first) + np.argsort(order) // PEOPLE_PER_CHANNEL) + (turn == 0)
    channels[~several, CHANNELS_EACH:] = 0
    return channels[person]


def embed_scenes(
    front_end: FrontEnd,
    corpus: Dataset,
    devices: np.ndarray,
    sounds: Sounds,
    progress: Progress,
) -> Scenes:
    """`devices` has a row for each sample: the numbers, from 1, of those to take it through, and zeros."""

    def scenes_of(index: int) -> list[tuple[np.ndarray, int, int]]:
        sample, used = corpus[index], np.trim_zeros(devices[index]).tolist()
        scenes = [(sample, index, 0)]
        if corpus.kind == "face":
            return scenes + [(cameras.degrade(sample, np.random.default_rng([1, n])), index, n) for n in used]
        rng = np.random.default_rng([2, index])
        scenes.append((_excerpt(sample, rng), index, 0))
        for device in used:
            speech = _excerpt(sample, rng) if rng.random() < 0.5 else sample
            scenes.append((through(device, speech, sounds), index, device))
        return scenes

    def embed(batch: Sequence[int]) -> Scenes:
        samples, indices, used = zip(*(scene for index in batch for scene in scenes_of(index)), strict=True)
        return Scenes(
            front_end.embed(samples), measures(corpus.kind, samples), np.array(indices), np.array(used)
        )

    batches = batched(np.flatnonzero(devices.any(axis=1)).tolist())
    return Scenes.joined(parallel(embed, batches, "Simulating shared devices", progress))


def _excerpt(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = min(int(SHORTEST_SECONDS * SAMPLE_RATE * 10 ** rng.random()), len(speech))
    start = rng.integers(len(speech) - length + 1)
    return speech[start : start + length]
