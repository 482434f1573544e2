"""Maps between images. A map is a 2 × 3 matrix, and points are rows of (x, y)."""

import cv2
import numpy as np


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The shift, turn and zoom that brings the `source` points closest to the `target` points."""
    # As complex numbers the map is z -> az + b, so least squares is one division.
    z, w = source @ (1, 1j), target @ (1, 1j)
    middle = z.sum() / len(z)  # On five points, `mean` would take as long as all the rest.
    centred = z - middle
    a = np.vdot(centred, w) / np.vdot(centred, centred)
    b = w.sum() / len(w) - a * middle
    return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])


def transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def transform_back(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return transform(points, cv2.invertAffineTransform(matrix))


def zoom_of(matrix: np.ndarray) -> float:
    return float(np.hypot(*matrix[0, :2]))


def angle_of(matrix: np.ndarray) -> float:
    """In degrees, anticlockwise."""
    return float(np.degrees(np.arctan2(matrix[0, 1], matrix[0, 0])))


def turned(points: np.ndarray, angle: float, zoom: float = 1) -> np.ndarray:
    """`points` turned by `angle` degrees and zoomed, about their mean."""
    return transform(points, cv2.getRotationMatrix2D(points.mean(axis=0).tolist(), angle, zoom))


def warp(image: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`image` under `matrix`, as (width, height) pixels. Its edge is continued outwards."""
    step = int(1 / zoom_of(matrix) + 0.4)
    if step > 1:
        image, matrix = _averaged(image, matrix, size, step)
    return cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _averaged(
    image: np.ndarray, matrix: np.ndarray, size: tuple[int, int], step: int
) -> tuple[np.ndarray, np.ndarray]:
    """The part in view, averaged over `step` × `step` blocks, and its map: warping alone would alias."""
    corners = transform_back(np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size, matrix)
    start = np.maximum(corners.min(axis=0).astype(int) - step, 0)
    stop = np.minimum(corners.max(axis=0).astype(int) + 2 * step, image.shape[1::-1])
    columns, rows = (stop - start) // step
    if min(columns, rows) < 1:
        return image, matrix
    part = image[start[1] : start[1] + rows * step, start[0] : start[0] + columns * step]
    averaged = cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)
    return averaged, np.column_stack([matrix[:, :2] * step, transform(start + (step - 1) / 2, matrix)])
