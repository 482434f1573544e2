"""Channel simulation, for what public data lacks: many people before one camera, in one light."""

from dataclasses import dataclass, replace

import numpy as np

from identity_app.plda.evidence import pool, unit_length
from identity_app.plda.gaussian import GaussianPLDA
from identity_app.training.held_out import HeldOut

PEOPLE_PER_CHANNEL = 12  # about a household or an office
MOST_SHARED = 0.6  # of the variation within a person
MOST_KINSHIP = 0.7  # People who meet one camera are often alike too, and a new camera may mimic identity.


@dataclass(frozen=True, eq=False)
class Axes:
    """Coordinates in which the covariance within people is I, and that between them is diagonal."""

    mean: np.ndarray
    projection: np.ndarray
    variances: np.ndarray  # between people, largest first

    @classmethod
    def of(cls, vectors: np.ndarray, labels: np.ndarray) -> "Axes":
        scorer = GaussianPLDA(shrinkage=0.2, max_iter=1).fit(vectors, labels).scorer_
        return cls(scorer.means[0], scorer.projections[0] / np.sqrt(scorer.variances[0]), scorer.variances[0])


def in_shared_channels(held: HeldOut, axes: Axes, normalise: bool, rng: np.random.Generator) -> HeldOut:
    """The same people in small groups, each sample with part of its own deviation swapped for its group's."""
    # Each person through one device, as their samples must be independent.
    devices = np.where(held.person % 2, held.device > 0, held.device == 0)
    held = held[devices]
    _, first, person = np.unique(held.person, return_index=True, return_inverse=True)
    x = (held.vectors - axes.mean) @ axes.projection
    spread = axes.variances / (1 + np.bincount(person)[:, None] * axes.variances)
    # Drawn from the posterior, as the mean alone would leave the deviations of one person correlated.
    identity = (spread * pool(x, person) + np.sqrt(spread) * rng.standard_normal(spread.shape))[person]
    deviation = x - identity

    place = np.argsort(np.lexsort((rng.random(len(first)), held.source[first])))
    _, group = np.unique(held.source * len(first) + place[person] // PEOPLE_PER_CHANNEL, return_inverse=True)
    n_groups = group.max() + 1
    donor = rng.integers(len(x), size=n_groups)
    common = deviation[donor] + rng.uniform(0, MOST_KINSHIP, (n_groups, 1)) * identity[donor]
    shared = rng.uniform(0, MOST_SHARED, (n_groups, 1))[group]
    x = identity + np.sqrt(1 - shared) * deviation + np.sqrt(shared) * common[group]
    vectors = (axes.mean + x @ np.linalg.inv(axes.projection)).astype(np.float32)
    return replace(
        held, vectors=unit_length(vectors) if normalise else vectors, source=group, device=0 * group
    )
