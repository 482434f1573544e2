"""Patches of the colour of skin: a cheap cue to where a costly search for faces may pay."""

import cv2
import numpy as np

# Light and dark skin differ in brightness, and little in hue. These are Y, Cr and Cb, widely drawn.
_LOWEST, _HIGHEST = (25, 136, 80), (250, 180, 127)
_FEWEST_PIXELS = 5  # across a patch
_MOST_ASPECT = 2.2  # A face with its neck is no longer than this ...
_LEAST_FILL = 0.4  # ... and fills so much of its box, in spite of eyes, hair and shadows.


def skin_patches(image: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The centre and the side of each patch in an RGB image that has a head's shape, the fullest first."""
    mask = cv2.inRange(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb), np.array(_LOWEST), np.array(_HIGHEST))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, statistics, centres = cv2.connectedComponentsWithStats(mask)
    (short, long), area = np.sort(statistics[1:, 2:4]).T, statistics[1:, 4]
    fill = area / (short * long)
    shaped = np.flatnonzero(
        (short >= _FEWEST_PIXELS) & (long <= _MOST_ASPECT * short) & (fill >= _LEAST_FILL)
    )
    order = shaped[np.argsort(-fill[shaped] * np.sqrt(short[shaped]))]
    return [(centres[1 + each], float(np.sqrt(area[each]))) for each in order]
