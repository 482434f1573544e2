"""Other cameras, other light and other people, simulated."""

import cv2
import numpy as np

from identity_app.face.portrait import CENTRE, INNER


def random_view(portrait: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`portrait` itself or, as often, degraded.

    Train on one view of each photo. Two views of one photo are far more alike than two photos of one
    person, and teach PLDA too small a spread within a person.
    """
    return degrade(portrait, rng) if rng.random() < 0.5 else portrait


def spoil(portrait: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`portrait` as it is or, now and then, smeared by a movement or partly hidden by a cap, mask or hand."""
    chance = rng.random()
    if chance < 0.12:
        reach = np.round(rng.normal(0, 4, 2).clip(-8, 8)).astype(int)
        streak = cv2.line(np.zeros((17, 17), np.float32), (8 - reach).tolist(), (8 + reach).tolist(), (1,))
        return cv2.filter2D(portrait, -1, streak / streak.sum())
    if chance < 0.24:
        centre, size = CENTRE + rng.normal(0, (15, 40)), rng.uniform((50, 25), (150, 80))
        thing = centre.tolist(), size.tolist(), rng.normal(0, 15)
        colour = rng.uniform(0, 255) * rng.uniform(0.8, 1, 3)
        return cv2.ellipse(portrait.copy(), thing, colour.tolist(), cv2.FILLED)
    return portrait


def blend(one: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Nobody's portrait: some parts of each of two in a like pose, slightly reshaped."""
    height, width = one.shape[:2]

    def field(knots: int, sign: int = 1) -> np.ndarray:
        """Smooth, random, and the same on both halves of the face."""
        coarse = rng.standard_normal((knots, knots), np.float32)
        return cv2.resize(coarse + sign * coarse[:, ::-1], (width, height), interpolation=cv2.INTER_CUBIC)

    tint = (one[INNER].mean((0, 1)) + 1) / (other[INNER].mean((0, 1)) + 1)
    share = 1 / (1 + np.exp(-2.5 * field(7)))[..., None]
    mixed = (share * one + (1 - share) * tint * other).clip(0, 255).astype(np.uint8)
    y, x = np.indices((height, width), np.float32)
    return cv2.remap(mixed, x + field(8, -1), y + field(8), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def degrade(portrait: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`portrait` as one random camera sees it in one random light. The same seed gives the same camera."""
    height, width = portrait.shape[:2]
    light = _light(width, height, rng) * rng.uniform(0.85, 1.15, 3).astype(np.float32)
    gamma, zoom = np.exp(rng.uniform(-0.4, 0.4)), rng.uniform(0.35, 1)
    blur, sharpening, noise = rng.uniform(0.3, 1), rng.uniform(0, 1), rng.uniform(0, 5)
    quality, monochrome = int(rng.integers(40, 96)), rng.random() < 0.15

    tones = (255 * np.linspace(0, 1, 256) ** gamma).astype(np.float32)
    image = cv2.resize(cv2.LUT(portrait, tones) * light, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    image = cv2.GaussianBlur(image, (0, 0), blur)
    # A camera's noise is as strong in every photo, but never the same.
    grain = np.random.default_rng([int(rng.integers(2**32)), int(portrait.sum())])
    image += noise * grain.standard_normal((*image.shape[:2], 1), np.float32)
    image += sharpening * (image - cv2.GaussianBlur(image, (0, 0), 1.5))
    _, jpeg = cv2.imencode(".jpg", image.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality])
    decoded = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE if monochrome else cv2.IMREAD_COLOR)
    assert decoded is not None
    decoded = cv2.resize(decoded, (width, height))
    return cv2.cvtColor(decoded, cv2.COLOR_GRAY2RGB) if monochrome else decoded


def _light(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """Gains, (height, width, 1): an exposure, and a soft shadow that falls from some direction."""
    direction, depth, edge = rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.45), rng.uniform(2, 8)
    x, y = np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None]
    along = (x * np.cos(direction) + y * np.sin(direction)).astype(np.float32)
    return (rng.uniform(0.6, 1.15) * (1 + depth * np.tanh(edge * along)))[..., None]
