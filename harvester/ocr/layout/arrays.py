"""Array types, and the few operations on them that several steps need."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from harvester.records import Box

Pixels = NDArray[np.uint8]
"""A grey image, or a mask that is 255 where it holds."""
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def morph(image: Pixels, operation: int, width: float, height: float) -> Pixels:
    """Apply a `cv2.MORPH_*` operation with a rectangle. Odd sides keep the result in place."""
    kernel = np.ones((int(height) | 1, int(width) | 1), np.uint8)
    return cast(Pixels, cv2.morphologyEx(image, operation, kernel))


def darker_than(image: Pixels, level: float) -> Pixels:
    return cast(Pixels, cv2.threshold(image, level, 255, cv2.THRESH_BINARY_INV)[1])


def shrink(image: Pixels, factor: int) -> Pixels:
    """Average squares of `factor` pixels, dropping the odd rows and columns at the far edges."""
    height, width = image.shape[0] // factor, image.shape[1] // factor
    whole = image[: height * factor, : width * factor]
    return cast(Pixels, cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))


def enlarge(image: Pixels, factor: int) -> Pixels:
    size = (image.shape[1] * factor, image.shape[0] * factor)
    return cast(Pixels, cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))


def outlines(mask: Pixels) -> list[Box]:
    """The boxes around the outermost shapes of a mask."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [(x, y, x + w, y + h) for x, y, w, h in map(cv2.boundingRect, contours)]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`count` consecutive numbers from each start, all in one array."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def weighted_median(values: Floats, weights: Ints | Floats) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(below, below[-1] / 2)]])


def components(count: int, first: Ints, second: Ints) -> Ints:
    """Number the connected parts of the graph whose edges join `first` to `second`."""
    root = np.arange(count)
    while (apart := root[first] != root[second]).any():
        first, second = first[apart], second[apart]
        ends = root[first], root[second]
        root[np.maximum(*ends)] = np.minimum(*ends)
        while ((higher := root[root]) != root).any():
            root = higher
    return (np.cumsum(root == np.arange(count)) - 1)[root]
