"""Telling columns of running text from the columns of a table."""

from bisect import bisect_left
from collections import Counter, defaultdict

from harvester.ocr.layout.boxes import Item, phrases, printed_lines

# Lengths are in line heights.
NARROWEST_GUTTER = 0.5
WIDEST_GUTTER = 8
NARROWEST_COLUMN = 8
INDENT = 3
HEADER_GAP = 1.0
WIDEST_SPACE = 1.0
CELL_GAP = 2

MOST_EDGES = 6


def split_columns(items: list[Item], across: list[Item], height: float) -> list[list[Item]]:
    """Find a gutter, and return what is above, left of, right of and below it; else nothing."""
    for gutter in _possible_gutters(items, height):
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


def _possible_gutters(items: list[Item], height: float) -> list[float]:
    """Just left of where most long lines start, other than at the left margin."""
    margin = min((item.left for item in items), default=0) + NARROWEST_COLUMN * height
    starts = defaultdict(list)
    for item in items:
        if item.left > margin and _is_long(item, height):
            starts[item.left // height].append(item.left)
    commonest = Counter({step: len(lefts) for step, lefts in starts.items()}).most_common(
        MOST_EDGES
    )
    if sum(count for _, count in commonest) < 2:
        return []
    edges = sorted(min(starts[step]) - NARROWEST_GUTTER / 2 * height for step, _ in commonest)
    # A hanging label may stand to the left of the lines.
    return [edge - indent * height for edge in edges for indent in (0, INDENT / 2, INDENT)]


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
    """Two columns are about equally wide, hold prose, and have no labels in their gutter."""
    sides = [
        [phrases(line, WIDEST_SPACE * height) for line in printed_lines(side)]
        for side in (left, right)
    ]
    reach = WIDEST_GUTTER * height
    long = [[item for line in side for item in line if _is_long(item, height)] for side in sides]
    before = [item for item in long[0] if item.right > gutter - reach]
    after = [item for item in long[1] if item.left < gutter + reach]
    if len(before) < max(3, 0.4 * len(sides[0])) or len(after) < 2:
        return False
    widths = [sorted(item.width for item in side)[len(side) * 3 // 4] for side in (before, after)]
    column_end = sorted(item.right for item in before)[len(before) * 9 // 10]
    return (
        min(widths) > 0.75 * max(widths)
        and not any(line[-1].left > column_end + NARROWEST_GUTTER * height for line in sides[0])
        and all(_is_prose(side, height) for side in sides)
    )


def _is_prose(lines: list[list[Item]], height: float) -> bool:
    items = [item for line in lines for item in line]
    in_long_lines = sum(item.width for item in items if _is_long(item, height))
    ending_in_a_cell = sum(
        line[-1].left - line[-2].right > CELL_GAP * height and line[-1].width < INDENT * height
        for line in lines
        if len(line) > 1
    )
    is_mostly_long = in_long_lines > 0.7 * sum(item.width for item in items)
    return is_mostly_long and ending_in_a_cell < max(2, 0.2 * len(lines))


def _is_long(item: Item, height: float) -> bool:
    return item.width >= NARROWEST_COLUMN * height
