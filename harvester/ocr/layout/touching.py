"""Parting lines of print whose letters touch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harvester.ocr.layout.arrays import Flags, Floats, Pixels
from harvester.ocr.layout.ink import Runs, Shapes
from harvester.ocr.layout.lines import is_frame

# Lengths are in text sizes.
TALLEST_WORD = 2.1
BODY = 0.7
NEIGHBOURHOOD = 10
DISPUTED = 0.15
"""Ink this near a cut may belong to either line."""

VALLEY = 0.55
"""Between two lines, a row has less than this share of the ink of a row within them."""
SLIGHTEST_LINE = 0.25
"""Beside its neighbour. The vowel signs of a large heading are as tall as a line, but slighter."""


def part_touching_lines(runs: Runs, blobs: Shapes, mask: Pixels, size: float) -> Flags:
    """Renumber the runs of each blob that joins two lines. Return which runs are in dispute."""
    disputed = np.zeros(len(runs.y), bool)
    is_tall = (
        (blobs.height > TALLEST_WORD * size) & (blobs.width > 0.5 * size) & ~is_frame(blobs, size)
    )
    tall = np.flatnonzero(is_tall)
    if not len(tall):
        return disputed
    members = np.flatnonzero(is_tall[runs.blob])
    members = members[np.argsort(runs.blob[members], kind="stable")]
    starts = np.searchsorted(runs.blob[members], tall[1:])
    count, reach = len(blobs), round(NEIGHBOURHOOD * size)
    for blob, own in zip(tall.tolist(), np.split(members, starts), strict=True):
        top, bottom = blobs.top[blob], blobs.bottom[blob]
        around = mask[top:bottom, max(blobs.left[blob] - reach, 0) : blobs.right[blob] + reach]
        rows = runs.y[own] - top
        profile = np.count_nonzero(around, axis=1) + 2.0 * np.bincount(rows, runs.length[own])
        if cuts := _valleys(profile, size):
            part = np.searchsorted(cuts, rows, "right")
            runs.blob[own] = np.where(part, count + part - 1, blob)
            count += len(cuts)
            before, after = np.searchsorted(cuts, [rows - DISPUTED * size, rows + DISPUTED * size])
            disputed[own] = before < after
    return disputed


def _valleys(profile: Floats, size: float) -> list[int]:
    """The rows that have little ink, with the body of a line both above and below."""
    body, spacing = max(2, round(BODY * size)), round(1.2 * size)
    # Not the mean, by which the headline of a large word would pass for a line of its own.
    bodies = np.sort(sliding_window_view(profile, body))[:, body // 4]
    is_free = profile < VALLEY * bodies.max()
    # The row with least ink is often the neck of a vowel sign, so aim at the valley's middle.
    smooth = np.convolve(profile, np.ones(round(0.5 * size) | 1), "same")
    cuts = []
    for row in (body + np.argsort(smooth[body:-body], kind="stable")).tolist():
        if is_free[row]:
            above = bodies[max(row - 3 * body, 0) : row - body + 1].max()
            slighter, fuller = sorted((above, bodies[row : row + 2 * body].max()))
            if profile[row] < VALLEY * slighter and slighter > SLIGHTEST_LINE * fuller:
                cuts.append(row)
                is_free[max(row - spacing, 0) : row + spacing + 1] = False
    return sorted(cuts)
