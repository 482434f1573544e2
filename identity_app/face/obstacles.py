"""Whatever may come between a face and its picture, simulated by random shapes and random faults.

Nothing here is drawn to look like a real thing, so that what is learnt from it holds for any.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from identity_app.face.portrait import CENTRE, LANDMARKS, PORTRAIT_SIZE

Obstacle = Callable[[np.ndarray], np.ndarray]
"""From a grey portrait to that portrait behind the obstacle."""

Family = Callable[[np.random.Generator], Obstacle]

_SHAPE = PORTRAIT_SIZE, PORTRAIT_SIZE
_Y, _X = np.indices(_SHAPE, np.float32)


def patches(rng: np.random.Generator) -> Obstacle:
    sheet = np.zeros(_SHAPE, np.uint8)
    for _ in range(rng.integers(1, 3)):
        cv2.fillPoly(sheet, [_figure(rng)], (255,), cv2.LINE_AA)
    return _cover(sheet, rng)


def outlines(rng: np.random.Generator) -> Obstacle:
    sheet, width = np.zeros(_SHAPE, np.uint8), int(rng.integers(1, 5))
    for _ in range(rng.integers(1, 4)):
        cv2.polylines(sheet, [_figure(rng)], True, (255,), width, cv2.LINE_AA)
    return _cover(sheet, rng)


def margins(rng: np.random.Generator) -> Obstacle:
    """All that lies beyond a curve: mostly above or below, or all round."""
    x, y = _X - CENTRE[0], _Y - CENTRE[1]
    if rng.random() < 0.2:
        hidden = np.hypot(x / rng.uniform(32, 55), (y - rng.normal(0, 8)) / rng.uniform(35, 70)) > 1
    else:
        angle = rng.choice([0, np.pi]) + rng.normal(0, 0.1 if rng.random() < 0.8 else 1.5)
        along, across = y * np.cos(angle) + x * np.sin(angle), x * np.cos(angle) - y * np.sin(angle)
        hidden = along > rng.uniform(-8, 50) + rng.normal(0, 0.005) * across**2
        hidden &= np.hypot(across / rng.uniform(42, 90), along / rng.uniform(60, 130)) < 1
    return _cover(255 * hidden.astype(np.uint8), rng)


def scribbles(rng: np.random.Generator) -> Obstacle:
    sheet, width, reach = np.zeros(_SHAPE, np.uint8), int(rng.integers(1, 4)), _between(rng, 6, 100)
    strokes = rng.normal(CENTRE, 40, (int(_between(rng, 150, 900) / reach), 1, 2))
    strokes = strokes + rng.normal(0, reach, (len(strokes), 3, 2))
    cv2.polylines(sheet, list(strokes.astype(np.int32)), False, (255,), width, cv2.LINE_AA)
    return _cover(sheet, rng)


def faults(rng: np.random.Generator) -> Obstacle:
    """A picture far poorer than a usual camera's."""
    blur, zoom, quality = rng.uniform(1.5, 5), 1 / rng.uniform(2.5, 8), int(rng.integers(3, 16))
    reach, noise, gain = rng.integers(-10, 11, 2), rng.uniform(8, 45), _between(rng, 1.5, 4)
    streak = cv2.line(np.zeros((21, 21), np.float32), (10 - reach).tolist(), (10 + reach).tolist(), (1,))
    enlarging = int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR]))

    def coarse(image: np.ndarray) -> np.ndarray:
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return cv2.resize(small, _SHAPE, interpolation=enlarging)

    def compressed(image: np.ndarray) -> np.ndarray:
        small = cv2.resize(image, None, fx=3 * zoom, fy=3 * zoom, interpolation=cv2.INTER_AREA)
        decoded = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
        assert decoded is not None
        return cv2.resize(decoded, _SHAPE)

    def noisy(image: np.ndarray) -> np.ndarray:
        grain = np.random.default_rng(int(image.sum())).standard_normal(_SHAPE, np.float32)
        return (image + noise * grain).clip(0, 255).astype(np.uint8)

    choices: list[Obstacle] = [
        lambda image: cv2.GaussianBlur(image, (0, 0), blur),
        lambda image: cv2.filter2D(image, -1, streak / streak.sum()),
        lambda image: cv2.convertScaleAbs(image, alpha=gain),
        coarse,
        compressed,
        noisy,
    ]
    return choices[rng.integers(len(choices))]


FAMILIES = patches, outlines, margins, scribbles, faults


def random_obstacle(
    rng: np.random.Generator, families: Sequence[Family] = FAMILIES
) -> tuple[Obstacle, list[Family]]:
    """One obstacle, or now and then two at once, and the families that it is made of."""
    drawn = [families[each] for each in rng.integers(len(families), size=2)]
    first, second = (family(rng) for family in drawn)
    return (first, drawn[:1]) if rng.random() < 0.75 else (lambda image: second(first(image)), drawn)


def _between(rng: np.random.Generator, least: float, most: float) -> float:
    return float(least * (most / least) ** rng.random())


def _figure(rng: np.random.Generator) -> np.ndarray:
    """The corners of a polygon or an oval, as often about a landmark as anywhere on the face."""
    centre = rng.normal(rng.choice(LANDMARKS), 4) if rng.random() < 0.5 else rng.normal(CENTRE, (20, 35))
    corners = rng.choice([3, 4, 4, 6, 24, 24])
    around = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
    size = _between(rng, 9, 45)
    points = size * (around.real + 1j * _between(rng, 0.35, 1.3) * around.imag) * np.exp(0.3j * rng.normal())
    return (centre + np.c_[points.real, points.imag]).round().astype(np.int32)


def _cover(sheet: np.ndarray, rng: np.random.Generator) -> Obstacle:
    """Some material, where `sheet` is white. What people wear is mostly the same on both sides."""
    if rng.random() < 0.6:
        sheet = np.maximum(sheet, sheet[:, ::-1])
    opacity = cv2.GaussianBlur(sheet, (0, 0), _between(rng, 0.3, 1.5)) / np.float32(255)
    opacity *= min(rng.uniform(0.35, 2.5), 1)
    material = _material(rng)
    return lambda image: (image + opacity * (material - image)).astype(np.uint8)


def _material(rng: np.random.Generator) -> np.ndarray:
    """Plain, grainy or striped, and often dark."""
    across, down = (round(PORTRAIT_SIZE / _between(rng, 1, 40)) for _ in range(2))
    grain = cv2.resize(rng.standard_normal((down, across), np.float32), _SHAPE, interpolation=cv2.INTER_CUBIC)
    angle, period = rng.uniform(0, np.pi), _between(rng, 5, 30)
    stripes = np.sin(2 * np.pi / period * (_X * np.cos(angle) + _Y * np.sin(angle))) > rng.uniform(0, 0.95)
    pattern = (0, grain, 2 * stripes - 1.0)[rng.choice(3, p=(0.45, 0.4, 0.15))]
    tone = 10 + 240 * rng.random() ** 1.5
    return np.clip(tone * (1 + rng.uniform(-0.4, 0.4) * pattern), 0, 255).astype(np.float32)
