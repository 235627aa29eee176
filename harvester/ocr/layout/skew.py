"""Measuring and undoing the tilt of a scan."""

import math
from typing import cast

import cv2
import numpy as np

from harvester.ocr.layout.arrays import Floats, Pixels

STEEPEST = 12.0
"""Degrees."""
HARMLESS_DRIFT = 2.5
"""Pixels of the mask, from one end of a line to the other."""
SAMPLES = 3000


def find_skew(mask: Pixels) -> float:
    """The angle at which the upper edges of the ink line up best, or 0 if it is harmless."""
    step = 1 + mask.shape[1] // 300
    columns = mask[:, ::step]
    y, x = np.divmod(np.flatnonzero(columns[1:] > columns[:-1]), columns.shape[1])
    if len(y) < 100:
        return 0.0
    every = 1 + len(y) // SAMPLES
    points = (x[::every] * step).astype(np.float32), y[::every].astype(np.float32)
    coarse = np.arange(-STEEPEST, STEEPEST + 0.1, 0.5)
    rough = coarse[_sharpness(*points, coarse, band=4).argmax()]
    fine = np.append(rough + np.arange(-0.4, 0.41, 0.05), 0)
    sharpness = _sharpness(*points, fine, band=1)
    angle = float(fine[sharpness.argmax()])
    drift = abs(math.tan(math.radians(angle))) * mask.shape[1]
    return angle if drift > HARMLESS_DRIFT and sharpness.max() > 1.05 * sharpness[-1] else 0.0


def straighten(pixels: Pixels, angle: float) -> tuple[Pixels, Floats]:
    """Turn the image on a canvas that keeps its corners. Return it, and the affine map back."""
    height, width = pixels.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    size = np.abs(matrix[:, :2]) @ (width, height)
    matrix[:, 2] += (size - (width, height)) / 2
    canvas = math.ceil(size[0]), math.ceil(size[1])
    straight = cast(Pixels, cv2.warpAffine(pixels, matrix, canvas, borderValue=[255]))
    return straight, np.vstack([cv2.invertAffineTransform(matrix), [0, 0, 1]])


def _sharpness(
    x: "np.typing.NDArray[np.float32]",
    y: "np.typing.NDArray[np.float32]",
    angles: Floats,
    band: int,
) -> Floats:
    slopes = np.tan(np.radians(angles)).astype(np.float32)
    levels = y - slopes[:, None] * x
    bands = ((levels - np.floor(levels.min()) + 0.5) / band).astype(np.int32)
    return np.array([np.square(np.bincount(row)).sum() for row in bands], np.float64)
