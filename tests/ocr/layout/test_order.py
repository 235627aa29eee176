import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.ocr.layout.order import reading_order

HEIGHT, PITCH = 10, 14


def box(left, line, width):
    return left, line * PITCH, left + width, line * PITCH + HEIGHT


def read(named, rules=()):
    """Order named boxes, which are handed over backwards so that their own order is no help."""
    names = list(named)[::-1]
    rows = reading_order([named[name] for name in names], rules)
    return [" ".join(names[index] for index in row) for row in rows]


def grid(xs, lines):
    ys = [line * PITCH - 2 for line in lines]
    return [(xs[0], y, xs[-1], y + 0.5) for y in ys] + [(x, ys[0], x + 0.5, ys[-1]) for x in xs]


def column(name, left, lines, width=200):
    return {f"{name}{line}": box(left, line, width) for line in lines}


def test_words_of_a_line_are_one_row():
    named = {"a": box(0, 0, 30), "b": box(34, 0, 30), "far": box(300, 0, 20), "c": box(0, 1, 30)}
    assert read(named) == ["a b far", "c"]


@pytest.mark.parametrize("gutter", [7, 20, 60])
@pytest.mark.parametrize("drop", [0, 0.5])
def test_columns_are_read_one_after_the_other(gutter, drop):
    right = {f"r{line}": box(200 + gutter, line + drop, 200) for line in range(1, 7)}
    named = {"title": box(100, 0, 250), **column("l", 0, range(1, 7)), **right}
    named["note"] = box(0, 8, 400)
    assert read(named) == list(named)


def test_three_columns():
    named = {}
    for name, left in ("a", 0), ("b", 140), ("c", 280):
        named |= column(name, left, range(6), 120)
    assert read(named) == list(named)


def test_columns_between_a_head_rule_and_a_column_rule():
    named = {"head": box(0, -2, 40), **column("l", 0, range(7)), **column("r", 220, range(7))}
    assert read(named, [(0, -8, 420, -7), (210, -8, 211, 100)]) == list(named)


def test_an_unruled_table_of_long_cells_is_not_two_columns():
    named = column("name", 0, range(6), 120) | column("place", 140, range(6), 120)
    named |= column("sum", 300, range(6), 20)
    assert read(named) == [f"name{row} place{row} sum{row}" for row in range(6)]


def test_a_wrapped_cell_is_whole_before_the_next():
    named = {
        "1": box(5, 0, 8),
        "first": box(45, 0, 80),
        "more": box(45, 1, 40),
        "7": box(150, 0, 20),
        "2": box(5, 2, 8),
        "second": box(45, 2, 60),
        "8": box(150, 2, 20),
    }
    rows = ["1 first more 7", "2 second 8"]
    assert read(named, grid([0, 40, 140, 200], [0, 2, 3])) == rows
    assert read(named) == rows


def test_a_cell_that_spans_rows_goes_with_the_first():
    named = {"both": box(5, 0.6, 30), "upper": box(55, 0, 30), "lower": box(55, 1, 30)}
    rules = [*grid([0, 50, 100], [0, 2]), (50, 12, 100, 12.5)]
    assert read(named, rules) == ["both upper", "lower"]


def test_records_between_upright_rules_alone_keep_their_rows():
    named = column("n", 5, range(8), 10) | column("name", 45, range(8), 60)
    assert read(named, grid([0, 40, 140], [0, 8])) == [f"n{row} name{row}" for row in range(8)]


rectangles = st.tuples(*[st.integers(0, 300)] * 2, st.integers(0, 150), st.integers(0, 60)).map(
    lambda r: (r[0], r[1], r[0] + r[2], r[1] + r[3])
)


@given(st.lists(rectangles, max_size=60), st.lists(rectangles, max_size=20))
def test_every_box_is_in_exactly_one_row(boxes, rules):
    rows = reading_order(boxes, rules)
    assert all(rows)
    assert sorted(index for row in rows for index in row) == list(range(len(boxes)))


def test_a_huge_table_keeps_its_rows():
    boxes = [box(5 + 30 * cell, row, 20) for row in range(250) for cell in range(40)]
    rows = reading_order(boxes, grid(range(0, 1201, 30), range(251)))
    assert rows == [list(range(40 * row, 40 * row + 40)) for row in range(250)]


def test_needs_no_heavy_library():
    code = "import sys, harvester.ocr.layout.order; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
