"""Rectangles, and their grouping into rows and phrases."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom, with y growing downwards."""

Row = list[int]
"""The indices of the boxes that make one line of output, in reading order."""


MOST_NEIGHBOURS = 16


class Item(NamedTuple):
    """Something that takes up room on the page: a box, a phrase or a whole table."""

    left: float
    top: float
    right: float
    bottom: float
    rows: Sequence[Row] = ()

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2


def enclose(items: Iterable[Item], rows: Sequence[Row] = ()) -> Item:
    lefts, tops, rights, bottoms, _ = zip(*items, strict=True)
    return Item(min(lefts), min(tops), max(rights), max(bottoms), rows)


def one_row(items: Iterable[Item]) -> Row:
    return [index for item in items for row in item.rows for index in row]


def printed_lines(items: Iterable[Item]) -> list[list[Item]]:
    """Group the items that stand side by side, from the top down and from left to right."""
    lines: list[list[Item]] = []
    tallest = Item(0, 0, 0, 0)
    for item in sorted(items, key=lambda item: item.top + item.bottom):
        overlap = min(item.bottom, tallest.bottom) - max(item.top, tallest.top)
        if (
            lines
            and overlap >= 0.5 * min(item.height, tallest.height)
            and not _under_any(item, lines[-1][-MOST_NEIGHBOURS:])
        ):
            lines[-1].append(item)
            tallest = item if item.height > tallest.height else tallest
        else:
            lines.append([item])
            tallest = item
    return [sorted(line) for line in lines]


def phrases(line: Sequence[Item], gap: float) -> list[Item]:
    """Join the neighbours in a printed line that are less than `gap` apart."""
    groups = [[line[0]]]
    for item in line[1:]:
        last = groups[-1][-1]
        if item.left - last.right < gap and len(item.rows) == len(last.rows) == 1:
            groups[-1].append(item)
        else:
            groups.append([item])
    return [enclose(group, [one_row(group)]) if group[1:] else group[0] for group in groups]


def _under_any(item: Item, line: Iterable[Item]) -> bool:
    left, right, middle = item.left + item.height, item.right - item.height, item.y
    return any(
        other.bottom < middle and other.left < right and left < other.right for other in line
    )
