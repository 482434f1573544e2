"""Training the inspector on bare faces, and the same faces behind random obstacles. It needs no labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.utils.extmath import randomized_svd

from identity_app.face.augmentation import random_view
from identity_app.face.descriptor import DescriptorFrontEnd
from identity_app.face.inspector import BareFaces, Inspector, Perceptron, harm_terms
from identity_app.face.obstacles import FAMILIES, Family, random_obstacle
from identity_app.face.portrait import grey
from identity_app.face.youth import younger
from identity_app.progress import Progress, silent, track

Score = Callable[[np.ndarray], np.ndarray]
"""From some descriptors to the LLRs among them."""

_AXES, _UNITS, _EPOCHS = 128, 256, 20
_COVERED_VIEWS = 2  # of each portrait
_GROUP = 8  # strangers behind one obstacle
_PORTRAITS_PER_GROUP, _PORTRAITS_PER_CHILD = 10, 16
_CHANGED = 0.45  # A cell is hidden if an obstacle moves it by this share of its variance among bare faces.
_LEAST_DEVIATION = 0.02  # for the cells outside the head
_TAIL = 2  # standard deviations above their mean: where the strangers score who would get a name


@dataclass(frozen=True, eq=False)
class Behind:
    """Descriptors of faces behind obstacles, (obstacles, faces, bins)."""

    vectors: np.ndarray
    faces: np.ndarray  # (obstacles, faces): the places of their portraits
    families: np.ndarray  # (obstacles, len(FAMILIES)): which each is made of

    def without(self, family: Family) -> "Behind":
        kept = ~self.families[:, FAMILIES.index(family)]
        return Behind(self.vectors[kept], self.faces[kept], self.families[kept])


@dataclass(frozen=True, eq=False)
class Examples:
    bare: np.ndarray
    alone: Behind
    together: Behind
    younger: np.ndarray  # the mean step from a face's descriptor to its younger self's

    def without(self, family: Family) -> "Examples":
        return replace(self, alone=self.alone.without(family), together=self.together.without(family))


def simulate(
    descriptor: DescriptorFrontEnd,
    portraits: Sequence[np.ndarray],
    person: np.ndarray,
    progress: Progress = silent,
) -> Examples:
    """Some 10,000 portraits are enough."""
    rng, count = np.random.default_rng(0), len(portraits)
    views = [
        grey(random_view(portrait, rng)) for portrait in track(portraits, "Simulating cameras", progress)
    ]

    def behind(groups: np.ndarray) -> Behind:
        vectors, families = [], []
        for group in track(groups.tolist(), "Simulating obstacles", progress):
            obstacle, made_of = random_obstacle(rng)
            vectors.append(descriptor.embed([obstacle(views[face]) for face in group]).astype(np.float16))
            families.append([family in made_of for family in FAMILIES])
        return Behind(np.array(vectors), groups, np.array(families))

    bare, one_each = descriptor.embed(views), np.unique(person, return_index=True)[1]
    groups = [rng.choice(one_each, _GROUP, replace=False) for _ in range(count // _PORTRAITS_PER_GROUP)]
    children = descriptor.embed([younger(view) for view in views[::_PORTRAITS_PER_CHILD]])
    return Examples(
        bare,
        behind(np.arange(count).repeat(_COVERED_VIEWS)[:, None]),
        behind(np.array(groups)),
        (children - bare[::_PORTRAITS_PER_CHILD]).mean(0),
    )


def fit_inspector(descriptor: DescriptorFrontEnd, examples: Examples, score: Score) -> Inspector:
    variance = descriptor.in_cells(examples.bare.var(0)[None])
    # The floor is for the cells outside the head, which hardly vary.
    mean, unit = examples.bare.mean(0), np.sqrt(descriptor.in_bins(variance + 0.1 * variance.mean())[0])
    standard = (examples.bare - mean) / unit
    _, lengths, axes = randomized_svd(standard, _AXES, n_iter=2, random_state=0)
    bare = compact(BareFaces(descriptor, mean, unit, axes))
    hidden_cells = _fit_hidden_cells(bare, examples)
    # Fisher's direction, shrunk: the step to youth, less the ways in which grown faces differ anyway.
    step, variances = examples.younger / unit, lengths**2 / len(standard)
    youth = step - (axes @ step * variances / (variances + 1)) @ axes
    harm = _fit_harm(bare, hidden_cells, examples, score)
    left_over = bare.clues(examples.bare)[:, : variance.size]
    usual = np.stack([left_over.mean(0), left_over.std(0) + _LEAST_DEVIATION])
    return Inspector(bare, hidden_cells, harm, youth / (standard @ youth).std(), usual)


def compact(bare: BareFaces) -> BareFaces:
    """Every face recogniser holds a copy. So its axes take a byte a number, and its aligner has no check."""
    axes = np.round(127 * (bare.axes / np.abs(bare.axes).max(1, keepdims=True))).astype(np.int8)
    aligner = bare.descriptor.aligner
    aligner = replace(aligner, check_hidden=aligner.check_hidden[:, :0], check_output=np.zeros(1))
    return replace(bare, descriptor=replace(bare.descriptor, aligner=aligner), axes=axes)


def _fit_hidden_cells(bare: BareFaces, examples: Examples) -> Perceptron:
    covered, before = (
        examples.alone.vectors[:, 0].astype(np.float32),
        examples.bare[examples.alone.faces[:, 0]],
    )
    changed = bare.descriptor.in_cells(((covered - before) / bare.unit) ** 2) > _CHANGED
    clues = np.vstack([bare.clues(covered), bare.clues(examples.bare)])
    centre, deviation = clues.mean(0), clues.std(0) + 0.01
    network = MLPClassifier((_UNITS,), alpha=1, batch_size=min(256, len(clues)), random_state=0)
    inputs, truth = (clues - centre) / deviation, np.pad(changed, ((0, len(examples.bare)), (0, 0)))
    for _ in range(_EPOCHS):
        network.partial_fit(inputs, truth, classes=np.arange(truth.shape[1]))
    first = (network.coefs_[0] / deviation[:, None]).astype(np.float16)
    offset = network.intercepts_[0] - centre @ first
    return Perceptron(first, offset, network.coefs_[1].astype(np.float16), network.intercepts_[1])


def _fit_harm(bare: BareFaces, hidden_cells: Perceptron, examples: Examples, score: Score) -> np.ndarray:
    """By how much more the strangers of a group score behind their obstacle, once it is faded, than bare."""

    def high(vectors: np.ndarray) -> float:
        llr = score(vectors)[np.triu_indices(len(vectors), 1)]
        return llr.mean() + _TAIL * llr.std()

    terms, harms = [], []
    for vectors, faces in zip(examples.together.vectors, examples.together.faces, strict=True):
        cells = hidden_cells(bare.clues(vectors))
        terms.append(harm_terms(cells))
        harms.append(high(bare.faded(vectors, cells)) - high(examples.bare[faces]))
    return Ridge(100, fit_intercept=False).fit(np.vstack(terms), np.repeat(harms, _GROUP)).coef_.astype("f4")
