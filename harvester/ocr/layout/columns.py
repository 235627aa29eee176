"""Telling columns of running text from the columns of a table."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from statistics import median

from harvester.ocr.layout.boxes import Item, printed_lines

# Lengths are in line heights.
NARROWEST_COLUMN = 8
WIDEST_GUTTER = 8
INDENT = 3
HEADER_GAP = 1.0


def split_columns(items: list[Item], across: list[Item], height: float) -> list[list[Item]]:
    """Find a gutter, and return what is above, left of, right of and below it; else nothing."""
    for edge in _left_edges(items, height):
        gutter = edge - 0.4 * height
        crossing = sorted(item.y for item in items + across if item.left < gutter < item.right)
        stretches = defaultdict(list)
        for item in items:
            if not item.left < gutter < item.right:
                stretches[bisect_left(crossing, item.y)].append(item)
        for stretch in stretches.values():
            body = _without_margins(stretch, height)
            left = [item for item in body if item.x < gutter]
            right = [item for item in body if item.x >= gutter]
            if _are_columns(left, right, gutter, height):
                taken = set(map(id, body))
                top = min(item.y for item in body)
                rest = [item for item in items if id(item) not in taken]
                above = [item for item in rest if item.y <= top]
                return [above, left, right, [item for item in rest if item.y > top]]
    return []


def _left_edges(items: list[Item], height: float) -> list[float]:
    """Where several long lines start, other than at the left margin."""
    margin = min((item.left for item in items), default=0) + NARROWEST_COLUMN * height
    starts = sorted(item.left for item in items if item.left > margin and _is_long(item, height))
    edges: list[float] = []
    for index, start in enumerate(starts):
        is_shared = bisect_right(starts, start + INDENT * height) - index > 1
        if is_shared and (not edges or start > edges[-1] + 0.5 * height):
            # A hanging label may stand to the left of the lines.
            edges += [start - INDENT * height, start - INDENT * height / 2, start]
    return edges


def _without_margins(items: list[Item], height: float) -> list[Item]:
    """Leave out a running head or foot that happens not to cross the gutter."""
    lines = printed_lines(items)
    if len(lines) > 2 and _gap(lines[0], lines[1]) > HEADER_GAP * height + _gap(*lines[1:3]):
        del lines[0]
    if len(lines) > 2 and _gap(*lines[-2:]) > HEADER_GAP * height + _gap(*lines[-3:-1]):
        del lines[-1]
    return [item for line in lines for item in line]


def _gap(upper: list[Item], lower: list[Item]) -> float:
    return max(0, min(item.top for item in lower) - max(item.bottom for item in upper))


def _are_columns(left: list[Item], right: list[Item], gutter: float, height: float) -> bool:
    reach = WIDEST_GUTTER * height
    before = [item for item in left if _is_long(item, height) and item.right > gutter - reach]
    after = [item for item in right if _is_long(item, height) and item.left < gutter + reach]
    if len(before) < 3 or len(after) < 2:
        return False
    widths = [median(item.width for item in side) for side in (before, after)]
    return (
        min(widths) > 0.6 * max(widths)
        and 2 * len(before) >= len(printed_lines(left))
        and all(_is_prose(side, height) for side in (left, right))
    )


def _is_prose(items: list[Item], height: float) -> bool:
    in_long_lines = sum(item.width for item in items if _is_long(item, height))
    return in_long_lines > 0.7 * sum(item.width for item in items)


def _is_long(item: Item, height: float) -> bool:
    return item.width >= NARROWEST_COLUMN * height
