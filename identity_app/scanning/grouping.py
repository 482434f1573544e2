"""Sorting samples into people, by calibrated evidence."""

from collections.abc import Callable

import numpy as np

from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.plda.inference import cluster


def group(
    recogniser: Recogniser, embeddings: Embeddings, threshold: float, owners: np.ndarray | None = None
) -> np.ndarray:
    """A person number for each sample; or for each of the `owners` 0, 1, ..., whose samples stay together."""
    owner = np.arange(len(embeddings)) if owners is None else owners

    def compare(groups: np.ndarray) -> Callable[[slice], np.ndarray]:
        templates = recogniser.templates(embeddings, groups[owner])
        against = recogniser.comparing(templates)
        # Under a lenient threshold, the lift would join strangers from two scenes of one video.
        return lambda block: against(templates[block]).in_one_place

    return cluster(owner.max(initial=-1) + 1, compare, threshold)
