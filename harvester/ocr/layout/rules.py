"""Finding table rules and underlines, and telling them from the headline of Devanagari words."""

import cv2
import numpy as np

from harvester.ocr.layout.arrays import Flags, Ints, Pixels, morph
from harvester.ocr.layout.ink import Runs, Shapes

# Lengths are in text sizes.
SHORTEST_ACROSS = 2.5
SHORTEST_DOWN = 1.5
LONGER_THAN_WORDS = 18
TALLER_THAN_LETTERS = 4.5
THICKEST = 0.6

FEWEST_STEMS = 0.1
"""The share of a headline from which strokes hang is greater than this."""


def find_rules(mask: Pixels, runs: Runs, blobs: Shapes, size: float) -> tuple[Ints, Pixels | None]:
    """Return the boxes of the rules, and a mask of them if there are any."""
    long = runs.length >= SHORTEST_ACROSS * size
    across_runs = Runs.joined(runs.y[long], runs.left[long], runs.length[long])
    across = Shapes.of(across_runs)
    stems = _stems(mask, across_runs, across, size)
    is_thin = across.area / across.width <= THICKEST * size
    is_across = is_thin & ((stems < FEWEST_STEMS) | (across.width > LONGER_THAN_WORDS * size))
    if not is_across.any() and blobs.height.max() < TALLER_THAN_LETTERS * size:
        return np.empty((0, 4), np.int64), None

    down_runs = Runs.of(morph(mask, cv2.MORPH_OPEN, 1, SHORTEST_DOWN * size))
    down = Shapes.of(down_runs)
    thickness = down.area / down.height
    is_down = (down.height > TALLER_THAN_LETTERS * size) & (thickness <= THICKEST * size)
    is_down &= down.height > 20 * thickness
    ends = down.top, down.bottom
    is_down |= (thickness <= THICKEST * size) & _spans(down.boxes, ends, across.boxes[is_across])

    ruled = np.zeros_like(mask)
    if is_across.any():
        ruled = _widened(across_runs, is_across, mask.shape)
        # Keep the strokes that pass through, as a vowel sign does through an underline.
        ruled &= ~morph(mask & ~ruled, cv2.MORPH_CLOSE, 1, 7)
    if is_down.any():
        ruled |= _widened(down_runs, is_down, mask.shape)
    boxes = np.concatenate([across.boxes[is_across], down.boxes[is_down]])
    return boxes, ruled if len(boxes) else None


def _stems(mask: Pixels, runs: Runs, bars: Shapes, size: float) -> "np.typing.NDArray[np.float64]":
    """The share of each bar's length from which a stroke goes down."""
    shares = np.zeros(len(bars))
    depth = max(2, round(0.2 * size))
    for index, (left, _, right, bottom) in enumerate(bars.boxes.tolist()):
        under = mask[bottom : bottom + depth + 1, left:right]
        if len(under) > depth:
            shares[index] = np.count_nonzero(under[0] & under[1] & under[depth]) / (right - left)
    return shares


def _spans(uprights: Ints, ends: tuple[Ints, Ints], across: Ints) -> Flags:
    """Which uprights have a rule at both ends."""
    left, top, right, bottom = across.T
    beside = (uprights[:, 2, None] >= left - 3) & (uprights[:, 0, None] <= right + 3)
    upper, lower = (
        (beside & (end[:, None] >= top - 2) & (end[:, None] <= bottom + 2)).any(axis=1)
        for end in ends
    )
    return np.logical_and(upper, lower)


def _widened(runs: Runs, chosen: Flags, shape: tuple[int, ...]) -> Pixels:
    """Mask the chosen blobs with their ragged edges."""
    painted = runs.paint(shape, 255 * chosen[runs.blob]).astype(np.uint8)
    return morph(painted, cv2.MORPH_DILATE, 3, 3)
