"""Training the aligner on the landmarks that a better finder gives, so its labels are model-labelled."""

from collections.abc import Iterable, Iterator
from string import ascii_letters, digits

import cv2
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier

from identity_app.errors import UserError
from identity_app.face.alignment import Aligner, corrected, descend, observe
from identity_app.face.augmentation import degrade
from identity_app.face.finders import CascadeFinder, Finder
from identity_app.face.geometry import transform, turned
from identity_app.face.haar import haar_proposals
from identity_app.face.obstacles import margins, outlines, patches, random_obstacle
from identity_app.face.portrait import LANDMARKS, MIRRORED, cut_face, extent, grey, typical_landmarks
from identity_app.progress import Progress, silent, track

Example = tuple[np.ndarray, np.ndarray]
"""A grey image, and landmarks in it."""

_LOOKS = 3
_STAGES = 4
_STARTS = 3
_RIDGE = 1000.0  # Strong, or the stages learn the teacher's errors by heart.
_CHECK_UNITS = 48
_SECOND_SAY = 0.6  # the second check's share in the verdict
_SCENES = 4  # of things, for each photo


def train_aligner(
    images: Iterable[np.ndarray], teacher: Finder, *, seed: int = 0, progress: Progress = silent
) -> Aligner:
    """Learn from RGB photos of one upright face each. Some 1,500 are enough."""
    images, rng = list(images), np.random.default_rng(seed)
    faces, others = _examples(images, teacher, rng, progress)
    stages = _fit_stages(faces, rng, progress)
    first = Aligner(stages, *_fit_check(stages, faces, others, rng, progress))
    return with_second_check(first, images, seed=seed, progress=progress)


def with_second_check(
    aligner: Aligner, images: Iterable[np.ndarray], *, seed: int = 0, progress: Progress = silent
) -> Aligner:
    """`aligner` with one more judge, who also knows man-made things and faces that are partly hidden.

    It learns from the faces that `aligner` finds. The two are seldom fooled by the same thing.
    """
    rng = np.random.default_rng(seed)
    faces, others = _examples(images, CascadeFinder(aligner), rng, progress, hard=True)
    hidden, output = _fit_check(aligner.stages, faces, others, rng, progress)
    first, second = (1 - _SECOND_SAY) * aligner.check_output, _SECOND_SAY * output
    joined = np.r_[first[:-1], second[:-1], first[-1] + second[-1]]
    return Aligner(aligner.stages, np.hstack([aligner.check_hidden, hidden]), joined)


def _examples(
    images: Iterable[np.ndarray],
    teacher: Finder,
    rng: np.random.Generator,
    progress: Progress,
    hard: bool = False,
) -> tuple[list[Example], list[Example]]:
    """Faces, and what is no face."""
    faces: list[Example] = []
    others: list[Example] = []
    for image in track(images, "Labelling landmarks", progress):
        if found := teacher.locate(image):
            faces += _variants(image, _steadied(image, found[0], teacher, rng), rng)
            others += _non_faces(grey(image), found, rng)
            if hard:
                obstacle, _ = random_obstacle(rng, (patches, outlines, margins))
                faces.append((obstacle(grey(cut_face(image, found[0]).portrait)), LANDMARKS))
                others += _among_things(rng)
    if not faces:
        raise UserError("No face was found in the training photos. Give photos of one upright face each.")
    return faces, others


def _steadied(
    image: np.ndarray, landmarks: np.ndarray, teacher: Finder, rng: np.random.Generator
) -> np.ndarray:
    """The mean of many looks at the face and at its mirror image: a single look is off by pixels."""
    flipped, mirrored = cv2.flip(image, 1), _mirror(landmarks, image)
    looks = [teacher.refine(image, _rough(landmarks, rng, spread=0.6)) for _ in range(_LOOKS)]
    for _ in range(_LOOKS):
        points, confidence = teacher.refine(flipped, _rough(mirrored, rng, spread=0.6))
        looks.append((_mirror(points, image), confidence))
    return np.mean([points for points, confidence in looks if confidence] or [landmarks], axis=0)


def _mirror(landmarks: np.ndarray, image: np.ndarray) -> np.ndarray:
    return landmarks[MIRRORED] * (-1, 1) + (image.shape[1] - 1, 0)


def _variants(image: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> Iterator[Example]:
    """The face and its mirror image: as they are, and cropped at random before another camera."""
    for photo, points in ((image, landmarks), (cv2.flip(image, 1), _mirror(landmarks, image))):
        yield grey(photo), points
        centre, side = extent(points)
        left, top = np.maximum(centre - side * rng.uniform(0.42, 0.9, 2), 0).astype(int)
        right, bottom = (centre + side * rng.uniform(0.42, 0.9, 2)).astype(int)
        yield grey(degrade(photo, rng))[top:bottom, left:right], points - (left, top)


def _non_faces(image: np.ndarray, faces: list[np.ndarray], rng: np.random.Generator) -> Iterator[Example]:
    """What the Haar cascade mistakes for faces, random places, and faces that are not upright."""
    extents = [extent(landmarks) for landmarks in faces]

    def elsewhere(landmarks: np.ndarray) -> bool:
        centre, side = extent(landmarks)
        return all(np.hypot(*centre - at) > 0.6 * size or side < 0.4 * size for at, size in extents)

    size = np.array(image.shape[::-1])
    places = [typical_landmarks(rng.uniform(0, size), rng.uniform(0.12, 0.5) * size.min()) for _ in range(6)]
    yield from ((image, points) for points in places + haar_proposals(image) if elsewhere(points))
    yield from ((image, turned(faces[0], rng.normal(angle, 9))) for angle in (90, 180, 270))
    for scene in (cv2.flip(image, 0), _texture(rng)):
        yield from ((scene, points) for points in haar_proposals(scene))


def _among_things(rng: np.random.Generator) -> Iterator[Example]:
    for scene in (_things(rng) for _ in range(_SCENES)):
        middle = typical_landmarks(rng.normal(80, 10, 2), rng.uniform(40, 150))
        yield from ((scene, points) for points in [middle, *haar_proposals(scene)])


def _texture(rng: np.random.Generator) -> np.ndarray:
    """Random blobs, from soft to hard-edged."""
    blobs = cv2.GaussianBlur(rng.standard_normal((160, 160)), (0, 0), rng.uniform(1.5, 5))
    return (128 + 127 * np.tanh(blobs / blobs.std() * rng.uniform(0.2, 2))).astype(np.uint8)


def _things(rng: np.random.Generator) -> np.ndarray:
    """What people make: boxes, rings, bars and print, often in rows, before a plain or a mottled ground."""
    scene = cv2.addWeighted(_texture(rng), 0.6 * rng.random() ** 3, np.ones((160, 160), np.uint8), 0, 0)
    scene = cv2.add(scene, np.full_like(scene, min(rng.uniform(0, 300), 255)))
    tilt = rng.choice([0, 90]) + rng.normal(0, 20) * (rng.random() < 0.5)
    for reach in np.sort(np.exp(rng.uniform(1.8, 5, rng.integers(2, 9))))[::-1]:
        kind, tone, width = rng.integers(4), (rng.uniform(0, 255),), int(rng.choice([-1, -1, 1, 2, 4]))
        start, size = rng.normal(80, 28, 2), (reach, reach * rng.uniform(0.1, 1.2))
        step = np.roll([rng.uniform(1.1, 3) * reach, 0], rng.integers(2)) * rng.choice([-1, 1])
        for centre in start + step * np.arange(rng.choice([1, 2, 2, 5]))[:, None]:
            shape = centre.tolist(), size, tilt
            if kind == 0:
                cv2.ellipse(scene, shape, tone, width, cv2.LINE_AA)
            elif kind == 1:
                text = "".join(rng.choice(list(ascii_letters + digits), rng.integers(1, 9)))
                place = (centre - (reach, 0)).astype(int).tolist()
                cv2.putText(
                    scene, text, place, int(rng.integers(5)), reach / 50, tone, abs(width), cv2.LINE_AA
                )
            else:
                cv2.drawContours(scene, [cv2.boxPoints(shape).astype(int)], 0, tone, width, cv2.LINE_AA)
    scene = np.ascontiguousarray(np.rot90(scene, int(rng.integers(4))))
    return grey(degrade(cv2.cvtColor(scene, cv2.COLOR_GRAY2RGB), rng)) if rng.random() < 0.6 else scene


def _rough(landmarks: np.ndarray, rng: np.random.Generator, spread: float = 1) -> np.ndarray:
    """A first guess at `landmarks`, as wrong as a Haar box or the previous frame's box may be."""
    centre, side = extent(landmarks)
    guess = typical_landmarks(centre + side * rng.normal(0, 0.06 * spread, 2), side)
    return turned(guess, rng.normal(0, 11.5 * spread), np.exp(rng.normal(0, 0.11 * spread)))


def _fit_stages(faces: list[Example], rng: np.random.Generator, progress: Progress) -> np.ndarray:
    examples = faces * _STARTS
    guesses = [_rough(truth, rng) for _, truth in examples]
    stages = []
    for _ in track(range(_STAGES), "Learning landmarks", progress):
        seen = [observe(image, guess) for (image, _), guess in zip(examples, guesses, strict=True)]
        errors = [
            (transform(truth, matrix) - transform(guess, matrix)).ravel()
            for (_, truth), guess, (_, matrix) in zip(examples, guesses, seen, strict=True)
        ]
        ridge = Ridge(_RIDGE, fit_intercept=False).fit(np.array([row for row, _ in seen]), errors)
        stages.append(ridge.coef_.T.astype(np.float32))
        guesses = [corrected(guess, *look, stages[-1]) for guess, look in zip(guesses, seen, strict=True)]
    return np.array(stages)


def _fit_check(
    stages: np.ndarray,
    faces: list[Example],
    others: list[Example],
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The check sees each candidate after the stages have made it as face-like as they can."""
    starts = [(image, _rough(landmarks, rng, spread=0.7)) for image, landmarks in faces]
    features = [
        observe(image, descend(image, guess, stages))[0]
        for image, guess in track(starts + others, "Learning what is no face", progress)
    ]
    is_face = np.arange(len(features)) < len(faces)
    check = MLPClassifier((_CHECK_UNITS,), alpha=0.03, tol=1e-3, n_iter_no_change=3, random_state=0)
    check.fit(np.array(features), is_face)
    hidden = check.coefs_[0]
    hidden[-1] += check.intercepts_[0]  # The last feature is the constant 1.
    return hidden, np.append(check.coefs_[1], check.intercepts_[1])
