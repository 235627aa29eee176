"""Gathering blobs of ink into pieces of lines: stretches of print without a wide gap or a rule."""

import numpy as np

from harvester.ocr.layout.arrays import Floats, Ints, components, ranges
from harvester.ocr.layout.ink import Runs, Shapes

# Lengths are in text sizes.
SMALLEST_LETTER = 0.55
SMALLEST_SIGN = 0.28
"""A bullet or a dash, in its longer direction. Anything less that stands alone is a speck."""
TALLEST_LETTER = 9
TALLEST_WORD = 2.1
WORD_GAP = 1.1
CORE = 0.25
"""Blobs of one line overlap within this distance of their middles."""
MARK_REACH = 1.15
"""From the middle of a line to the middle of its farthest mark."""

GREATEST_SIZE_RATIO = 2.4
NOWHERE = -1


def part_touching_lines(runs: Runs, blobs: Shapes, mask: np.ndarray, size: float) -> bool:
    """Renumber the runs of each blob that joins two lines, and say whether there was one."""
    count = len(blobs)
    tall = np.flatnonzero(blobs.height > TALLEST_WORD * size)
    for blob in tall.tolist():
        top, bottom, reach = blobs.top[blob], blobs.bottom[blob], round(6 * size)
        around = mask[top:bottom, max(blobs.left[blob] - reach, 0) : blobs.right[blob] + reach]
        first, last = np.searchsorted(runs.y, [top, bottom])
        own = first + np.flatnonzero(runs.blob[first:last] == blob)
        own_profile = np.bincount(runs.y[own] - top, runs.length[own])
        for cut in _valleys(np.count_nonzero(around, axis=1) + 2.0 * own_profile, size):
            runs.blob[own[runs.y[own] >= top + cut]] = count
            count += 1
    return count > len(blobs)


def _valleys(profile: Floats, size: float) -> list[int]:
    """The rows that have little ink, with the body of a line both above and below."""
    body = max(2, round(0.7 * size))
    means = np.convolve(profile, np.ones(body) / body, "valid")
    cuts: list[int] = []
    for row in (body + np.argsort(profile[body:-body], kind="stable")).tolist():
        if all(abs(row - cut) > 1.2 * size for cut in cuts):
            above = means[max(row - 3 * body, 0) : row - body + 1].max()
            if profile[row] < 0.3 * min(above, means[row : row + 2 * body].max()):
                cuts.append(row)
    return sorted(cuts)


def is_picture(blobs: Shapes, size: float) -> np.ndarray:
    is_frame = (blobs.height > 3 * size) & (blobs.area < 0.06 * blobs.width * blobs.height)
    return is_frame | (blobs.size > TALLEST_LETTER * size)


def find_pieces(blobs: Shapes, rules: Ints, size: float) -> Ints:
    """Number the pieces, and return the piece of each blob: NOWHERE for specks and pictures."""
    piece = np.full(len(blobs), NOWHERE)
    usable = ~is_picture(blobs, size)
    letters = np.flatnonzero(usable & (blobs.size >= SMALLEST_LETTER * size))
    if len(letters):
        chain = _chains(blobs[letters], rules, size)
        chains = blobs[letters].grouped(chain)
        # A large mark, such as a comma or a detached vowel sign, has made a chain of its own.
        host = _hosts(chains, chains, rules)
        is_line = host == NOWHERE
        number = np.cumsum(is_line) - 1
        piece[letters] = np.where(is_line, number, NOWHERE)[chain]
        loose = np.flatnonzero(usable & (piece == NOWHERE))
        piece[loose] = _hosts(blobs[loose], chains[np.flatnonzero(is_line)], rules)

    extent = np.maximum(blobs.width, blobs.height)
    is_sign = (extent >= SMALLEST_SIGN * size) & (blobs.area >= 0.03 * size**2)
    signs = np.flatnonzero(usable & (piece == NOWHERE) & is_sign)
    if len(signs):
        piece[signs] = piece.max() + 1 + _chains(blobs[signs], rules, size)
    return piece


def _chains(blobs: Shapes, rules: Ints, size: float) -> Ints:
    """Link each blob to its right-hand neighbour in every row of pixels through its core."""
    uprights = rules[rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]]
    core = CORE * blobs.size
    tops = np.append(np.floor(blobs.middle - core).astype(np.int64), uprights[:, 1])
    bottoms = np.append(np.ceil(blobs.middle + core).astype(np.int64), uprights[:, 3])
    lefts = np.append(blobs.left, uprights[:, 0])
    member = np.repeat(np.arange(len(tops)), bottoms - tops)
    row = ranges(tops, bottoms - tops)
    order = np.argsort(row * (lefts.max() + 1) + lefts[member])
    member, row = member[order], row[order]
    first, second = member[:-1], member[1:]
    neighbours = (row[:-1] == row[1:]) & (first < len(blobs)) & (second < len(blobs))
    first, second = first[neighbours], second[neighbours]
    smaller = np.minimum(blobs.size[first], blobs.size[second])
    larger = np.maximum(blobs.size[first], blobs.size[second])
    gap = blobs.left[second] - blobs.right[first]
    linked = (gap <= WORD_GAP * np.maximum(smaller, size)) & (
        larger < GREATEST_SIZE_RATIO * smaller
    )
    return components(len(blobs), first[linked], second[linked])


def _hosts(marks: Shapes, lines: Shapes, rules: Ints) -> Ints:
    """The nearest line within reach of each mark that is larger than the mark, or NOWHERE."""
    order = np.argsort(marks.middle)
    reach = MARK_REACH * lines.size
    first, last = np.searchsorted(marks.middle[order], [lines.middle - reach, lines.middle + reach])
    line = np.repeat(np.arange(len(lines)), last - first)
    mark = order[ranges(first, last - first)]
    aside = np.maximum(lines.left[line] - marks.right[mark], marks.left[mark] - lines.right[line])
    near = (aside < lines.size[line]) & (marks.size[mark] < 0.75 * lines.size[line])
    line, mark, aside = line[near], mark[near], aside[near]

    size = lines.size[line]
    drop = (marks.middle[mark] - lines.middle[line]) / size
    is_wide = marks.width[mark] > 1.5 * size
    fits = np.where(is_wide, np.abs(drop) < 0.45, marks.area[mark] < lines.area[line])
    fits &= ~_is_parted(marks[mark], lines[line], aside, rules)
    distance = np.abs(drop + 0.05) + np.maximum(aside, 0) / size
    nearest_last = np.flatnonzero(fits)[np.argsort(-distance[fits])]
    host = np.full(len(marks), NOWHERE)
    host[mark[nearest_last]] = line[nearest_last]
    return host


def _is_parted(marks: Shapes, lines: Shapes, aside: Ints, rules: Ints) -> np.ndarray:
    """Whether a rule stands between each mark and the end of the line that it is beside."""
    parted = np.zeros(len(marks), bool)
    beside = np.flatnonzero(aside > 0)
    start = np.minimum(marks.right, lines.right)[beside, None]
    y = lines.middle[beside, None]
    left, top, right, bottom = rules.T
    between = (left >= start - 1) & (right <= start + aside[beside, None] + 1)
    parted[beside] = (between & (top < y) & (y < bottom)).any(axis=1)
    return parted
