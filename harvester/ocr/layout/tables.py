"""The rows and cells of tables, with rules or without."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from harvester.ocr.layout.boxes import Item, Rectangle, enclose, phrases

# Lengths are in line heights.
SLACK = 0.4
"""Rules this close meet, or are one."""
CELL_GAP = 1.0
NARROWEST_WRAPPED_CELL = 2

MOST_RULES = 300
"""In each direction; a page with more is a drawing, and only its longest lines are heeded."""
MOST_GRIDS = 50
MOST_CELLS = 60


@dataclass
class Grid:
    """Rules that meet. `across` is sorted from the top down, and `down` from left to right."""

    frame: Item
    across: list[Item]
    down: list[Item]
    slack: float

    def holds(self, item: Item) -> bool:
        frame = self.frame
        return frame.top < item.y < frame.bottom and frame.left < item.x < frame.right

    def divides(self, items: list[Item]) -> bool:
        """Whether a rule has text on both sides, which a mere frame does not."""
        middles = sorted(item.x for item in items)
        return bool(items) and any(middles[0] < rule.x < middles[-1] for rule in self.down)

    def rows(self, items: list[Item]) -> list[list[list[Item]]]:
        """Sort items into rows of cells. A cell that spans rows belongs to the first of them."""
        ys, xs = [rule.y for rule in self.across], [rule.x for rule in self.down]
        cells = defaultdict(list)
        for item in items:
            x, y = item.x, item.y
            above = reversed(self.across[: bisect_left(ys, y)])
            before = reversed(self.down[: bisect_left(xs, x)])
            top = next((rule.y for rule in above if rule.left < x < rule.right), self.frame.top)
            left = next((rule.x for rule in before if rule.top < y < rule.bottom), self.frame.left)
            cells[top, left].append(item)
        rows = []
        for corners in _clusters(cells, self.slack):
            by_left = _clusters([(left, top) for top, left in corners], self.slack)
            rows.append([[i for left, top in cell for i in cells[top, left]] for cell in by_left])
        return rows


def merge_rules(rules: Sequence[Rectangle], height: float) -> tuple[list[Item], list[Item]]:
    """Join the pieces of each rule. Return the rules across the page, and those down it."""
    pieces = [Item(*rule) for rule in rules]
    across = _join_across([rule for rule in pieces if rule.width > rule.height], height)
    down = _join_across([_transposed(rule) for rule in pieces if rule.width <= rule.height], height)
    return across, [_transposed(rule) for rule in down]


def find_grids(across: list[Item], down: list[Item], height: float) -> list[Grid]:
    """Group the rules that meet, the smallest group first, so that inner tables come first."""
    slack = SLACK * height
    groups: list[tuple[set[int], list[Item]]] = []
    for upright in down:
        left, right = upright.left - slack, upright.right + slack
        top, bottom = upright.top - slack, upright.bottom + slack
        met = {
            index
            for index, rule in enumerate(across)
            if rule.top < bottom and rule.bottom > top and rule.left < right and rule.right > left
        }
        joined = [group for group in groups if group[0] & met]
        groups = [group for group in groups if not group[0] & met]
        uprights = [upright, *(rule for _, rules in joined for rule in rules)]
        groups.append((met.union(*(indices for indices, _ in joined)), uprights))
    grids = []
    for met, uprights in groups:
        if met:
            rules = sorted((across[index] for index in met), key=lambda rule: rule.y)
            uprights.sort(key=lambda rule: rule.x)
            grids.append(Grid(enclose(rules + uprights), rules, uprights, slack))
    return sorted(grids, key=lambda grid: grid.frame.width * grid.frame.height)[-MOST_GRIDS:]


def join_wrapped_cells(
    lines: list[list[Item]], across: list[Item], height: float
) -> Iterator[list[Item]]:
    """Yield the printed lines, but a row of an unruled table together with its run-over lines."""
    cells: list[list[Item]] = []
    for line in lines:
        parts = phrases(line, CELL_GAP * height)
        if homes := _cells_continued(cells, parts, across, height):
            for home, part in zip(homes, parts, strict=True):
                cells[home].append(part)
            continue
        if cells:
            yield [part for cell in cells for part in cell]
        cells = [[part] for part in parts]
    if cells:
        yield [part for cell in cells for part in cell]


def _cells_continued(
    cells: list[list[Item]], parts: list[Item], across: list[Item], height: float
) -> list[int]:
    """The cell that each part continues, or nothing if the parts begin a new row."""
    if not 3 <= len(cells) <= MOST_CELLS or len(parts) >= len(cells):
        return []
    homes = []
    for part in parts:
        over = [
            index
            for index, cell in enumerate(cells)
            if cell[0].left < part.right and part.left < cell[0].right
        ]
        if len(over) != 1 or not _runs_over(cells[over[0]][-1], part, across, height):
            return []
        homes.append(over[0])
    has_first, has_last = homes[0] == 0, homes[-1] == len(cells) - 1
    if has_first:
        is_run_over = len(parts) == 1 and parts[0].width < cells[0][-1].width
    elif has_last:
        last = cells[-1][0]
        is_labelled_paragraph = last.width > 2 * (last.left - cells[0][0].left)
        is_run_over = 2 * len(parts) <= len(cells) and not is_labelled_paragraph
    else:
        is_run_over = True
    return homes if is_run_over else []


def _runs_over(upper: Item, lower: Item, across: list[Item], height: float) -> bool:
    return (
        upper.width >= NARROWEST_WRAPPED_CELL * height
        and lower.top - upper.bottom < 1.2 * height
        and len(upper.rows) == len(lower.rows) == 1
        and not any(upper.y < r.y < lower.y and r.left < lower.x < r.right for r in across)
    )


def _join_across(pieces: list[Item], height: float) -> list[Item]:
    rules = []
    for level in _clusters([(piece.y, i) for i, piece in enumerate(pieces)], SLACK * height / 2):
        joined: list[Item] = []
        for piece in sorted(pieces[int(index)] for _, index in level):
            if joined and piece.left - joined[-1].right < height:
                joined[-1] = enclose([joined[-1], piece])
            else:
                joined.append(piece)
        rules += [rule for rule in joined if rule.width >= height]
    return heapq.nlargest(MOST_RULES, rules, key=lambda rule: rule.width)


def _clusters(
    pairs: Iterable[tuple[float, float]], slack: float
) -> list[list[tuple[float, float]]]:
    """Sort pairs, and part them wherever their first members are more than `slack` apart."""
    clusters: list[list[tuple[float, float]]] = []
    for pair in sorted(pairs):
        if clusters and pair[0] - clusters[-1][-1][0] <= slack:
            clusters[-1].append(pair)
        else:
            clusters.append([pair])
    return clusters


def _transposed(item: Item) -> Item:
    return Item(item.top, item.left, item.bottom, item.right)
