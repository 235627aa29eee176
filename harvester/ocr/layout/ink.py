"""Ink as horizontal runs, which are far fewer than pixels, and the shapes that they make up."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from harvester.ocr.layout.arrays import Floats, Ints, Pixels, components, ranges, weighted_median

SIZE_PER_DEVIATION = 3.4
"""A solid bar is this many standard deviations high."""
SMALLEST_TEXT = 4.0


@dataclass
class Runs:
    y: Ints
    left: Ints
    length: Ints
    blob: Ints
    """Runs that touch share a number; the numbers count from 0, without gaps."""

    @classmethod
    def of(cls, mask: Pixels) -> Self:
        padded = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=[0])
        flat = padded.ravel()
        changes = np.flatnonzero(flat[1:] != flat[:-1])
        starts, ends = changes[::2], changes[1::2]
        y, left = np.divmod(starts, padded.shape[1])
        return cls.joined(y, left, ends - starts)

    @classmethod
    def joined(cls, y: Ints, left: Ints, length: Ints) -> Self:
        """Find the blobs of runs that are sorted by row and column."""
        pitch = (left + length).max(initial=0) + 2
        starts = y * pitch + left
        ends = starts + length
        first = np.searchsorted(ends, starts + pitch)
        touched = np.searchsorted(starts, ends + pitch, "right") - first
        upper = np.repeat(np.arange(len(y)), touched)
        return cls(y, left, length, components(len(y), upper, ranges(first, touched)))

    def paint(self, shape: tuple[int, ...], values: Ints) -> NDArray[np.uint16]:
        """An image that holds each run's value, and 0 where there is no ink."""
        starts = self.y * shape[1] + self.left
        edges = np.column_stack([starts, starts + self.length]).ravel()
        levels = np.zeros(len(edges) + 1, np.uint16)
        levels[1::2] = values
        return np.repeat(levels, np.diff(edges, prepend=0, append=shape[0] * shape[1])).reshape(
            shape
        )


@dataclass
class Shapes:
    """Measurements of groups of ink, such as blobs or lines: one array element for each."""

    left: Ints
    top: Ints
    right: Ints
    bottom: Ints
    area: Floats
    strokes: Floats
    """The number of runs: a measure of ink in which a blot counts little, and print much."""
    middle: Floats
    """The height of the centre of mass, which marks above and below hardly move."""
    size: Floats
    """About the height of the letters without those marks."""

    @classmethod
    def of(cls, runs: Runs) -> Self:
        y, weights = runs.y + 0.5, runs.length
        area = np.bincount(runs.blob, weights).astype(np.float64)
        middle = np.bincount(runs.blob, weights * y) / area
        variance = np.bincount(runs.blob, weights * (y - middle[runs.blob]) ** 2) / area
        box = bounds(runs.blob, runs.left, runs.y, runs.left + runs.length, runs.y + 1)
        strokes = np.bincount(runs.blob).astype(np.float64)
        return cls(*box, area, strokes, middle, SIZE_PER_DEVIATION * np.sqrt(variance + 1 / 12))

    def __len__(self) -> int:
        return len(self.area)

    def __getitem__(self, chosen: Ints) -> Self:
        return type(self)(*(values[chosen] for values in vars(self).values()))

    @property
    def width(self) -> Ints:
        return self.right - self.left

    @property
    def height(self) -> Ints:
        return self.bottom - self.top

    @property
    def boxes(self) -> Ints:
        return np.column_stack([self.left, self.top, self.right, self.bottom])

    def grouped(self, group: Ints) -> Self:
        """Measure the groups into which `group` puts these shapes."""
        area = np.bincount(group, self.area).astype(np.float64)
        middle = np.bincount(group, self.area * self.middle) / area
        size = np.bincount(group, self.area * self.size) / area
        box = bounds(group, self.left, self.top, self.right, self.bottom)
        strokes = np.bincount(group, self.strokes).astype(np.float64)
        return type(self)(*box, area, strokes, middle, size)

    def is_scattered_over(self, page: Self) -> bool:
        """Noise lies everywhere, unlike the dots of a halftone picture or of dotted lines."""
        extent = [(page.top.min(), page.bottom.max()), (page.left.min(), page.right.max())]
        counts, _, _ = np.histogram2d(self.top, self.left, 6, extent)
        is_in_rows = len(np.unique(self.top)) < 0.4 * min(len(self), np.ptp(extent[0]))
        return bool(np.percentile(counts, 25) > 0.2 * counts.mean() and not is_in_rows)

    def text_size(self) -> float:
        """The size of most of the text. No blob has a large vote, so pictures are outvoted."""
        is_large = self.size >= SMALLEST_TEXT
        # Most letters are cut more than once by some rows, unlike the dots of a halftone.
        for voters in (is_large & (self.strokes > 1.15 * self.height), is_large):
            if voters.any():
                return weighted_median(self.size[voters], np.minimum(self.area[voters], 300))
        return 2 * SMALLEST_TEXT


def bounds(
    group: Ints, left: Ints, top: Ints, right: Ints, bottom: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """The box around each group's boxes."""
    box = np.zeros((4, group.max(initial=-1) + 1), np.int64)
    box[:2] = np.iinfo(np.int64).max
    np.minimum.at(box[0], group, left)
    np.minimum.at(box[1], group, top)
    np.maximum.at(box[2], group, right)
    np.maximum.at(box[3], group, bottom)
    return box[0], box[1], box[2], box[3]
