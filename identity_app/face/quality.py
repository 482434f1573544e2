"""How a face was captured, in numbers and in advice."""

from collections.abc import Sequence

import cv2
import numpy as np

from identity_app.face.portrait import INNER, Face, grey

MEASURES = ("sharpness", "brightness", "contrast", "glare", "yaw", "side_light", "top_light")
"""The columns of `measures`.

- sharpness: the log ratio of fine to coarse detail.
- brightness, glare: the mean grey level, and the share of pixels that are burnt out; both 0 to 1.
- contrast: the spread of the grey levels over their mean.
- yaw: a rough `Face.yaw`, from the portrait alone.
- side_light, top_light: -1 to 1, positive when the right or the upper half is the brighter.
"""

_FEWEST_PIXELS = 48
_PARTLY_HIDDEN = 0.25  # Bare faces seldom reach it, and sunglasses, masks and caps nearly always do.


def measures(portraits: Sequence[np.ndarray]) -> np.ndarray:
    """(portraits, len(MEASURES))."""
    return np.array([_measure(portrait) for portrait in portraits], np.float32).reshape(-1, len(MEASURES))


def advice(face: Face) -> list[str]:
    """What is wrong with a face as a sample, and how to do better. Empty for a good one."""
    value = dict(zip(MEASURES, _measure(face.portrait), strict=True))
    small = max(face.box[2:]) < _FEWEST_PIXELS
    faults = {
        "The face is too small. Move closer, or use a larger photo.": small,
        "The face is blurred. Hold still, and check the focus.": not small and value["sharpness"] < -1.0,
        "The face is too dark. Add light, or face a window.": value["brightness"] < 0.16,
        "The face is over-exposed. Move out of direct light.": value["glare"] > 0.3,
        "The face is turned away. Look straight at the camera.": abs(face.yaw) > 0.5,
    }
    return [sentence for sentence, applies in faults.items() if applies]


def advice_on_cover(hidden: float) -> list[str]:
    """More `advice`, from the share of a face that the inspector finds hidden when the face is embedded."""
    sentence = "The face is partly hidden or unclear. Use a sharp picture with nothing over the face."
    return [sentence] if hidden > _PARTLY_HIDDEN else []


def _measure(portrait: np.ndarray) -> tuple[float, ...]:
    image = grey(portrait).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(image, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2))
    inner = image[INNER]
    mean = inner.mean() + 1
    left, right = np.hsplit(inner, 2)
    upper, lower = np.vsplit(inner, 2)
    return (
        np.log(((fine - middle)[INNER].std() + 1e-3) / ((middle - coarse)[INNER].std() + 1e-2)),
        inner.mean() / 255,
        inner.std() / mean,
        (inner >= 245).mean(),
        _yaw(np.abs(middle - coarse) / (coarse + 20)),
        (right.mean() - left.mean()) / (2 * mean),
        (upper.mean() - lower.mean()) / (2 * mean),
    )


def _yaw(detail: np.ndarray) -> float:
    """A turned head shows smooth cheek on one side, and its outline on the other."""
    left, right = (detail[104:144, start : start + 16].mean() + 2e-3 for start in (52, 124))
    return 0.14 * float(np.log(right / left))
