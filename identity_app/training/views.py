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
from identity_app.voice import augmentation as microphones
from identity_app.voice.spectrum import SAMPLE_RATE

SHORTEST_SECONDS = 1.2


@dataclass(frozen=True, eq=False)
class Views(Rows):
    """What a back-end learns from."""

    vectors: np.ndarray
    sample: np.ndarray  # its place in the corpus
    variant: np.ndarray  # above 0: a new person, made from the sample's own


@dataclass(frozen=True, eq=False)
class Scenes(Rows):
    """What calibration learns from: each sample as it is, and through a device that many people share."""

    vectors: np.ndarray
    quality: np.ndarray
    sample: np.ndarray
    device: np.ndarray  # 0: as it is


def embed_views(
    front_end: FrontEnd, corpus: Dataset, noises: Sequence[np.ndarray], augment: bool, progress: Progress
) -> Views:
    def views_of(index: int) -> list[tuple[np.ndarray, int, int]]:
        rng, sample = np.random.default_rng(index), corpus[index]
        if not augment:
            return [(sample, index, 0)]
        if corpus.kind == "face":
            return [(cameras.random_view(sample, rng), index, 0)]
        return [(view.speech, index, view.voice) for view in microphones.views(sample, rng, noises)]

    def embed(batch: Sequence[int]) -> Views:
        samples, indices, variants = zip(*(view for index in batch for view in views_of(index)), strict=True)
        return Views(front_end.embed(samples), np.array(indices), np.array(variants))

    return Views.joined(parallel(embed, batched(range(len(corpus))), "Embedding", progress))


def embed_scenes(
    front_end: FrontEnd,
    corpus: Dataset,
    devices: np.ndarray,
    noises: Sequence[np.ndarray],
    progress: Progress,
) -> Scenes:
    """`devices` has a number from 1 for each sample to take, and 0 for the others."""

    def scenes_of(index: int) -> list[tuple[np.ndarray, int, int]]:
        sample, device = corpus[index], int(devices[index])
        same_device = np.random.default_rng([1, device])
        if corpus.kind == "face":
            return [(sample, index, 0), (cameras.degrade(sample, same_device), index, device)]
        rng, heard = np.random.default_rng([2, index]), microphones.degrade(sample, same_device, noises)
        wholes = (sample, 0), (heard, device)
        return [(part, index, used) for whole, used in wholes for part in (whole, _excerpt(whole, rng))]

    def embed(batch: Sequence[int]) -> Scenes:
        samples, indices, used = zip(*(scene for index in batch for scene in scenes_of(index)), strict=True)
        return Scenes(
            front_end.embed(samples), measures(corpus.kind, samples), np.array(indices), np.array(used)
        )

    batches = batched(np.flatnonzero(devices).tolist())
    return Scenes.joined(parallel(embed, batches, "Simulating shared devices", progress))


def _excerpt(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = min(int(SHORTEST_SECONDS * SAMPLE_RATE * 10 ** rng.random()), len(speech))
    start = rng.integers(len(speech) - length + 1)
    return speech[start : start + length]
