"""The operators that paint paths and text."""

import math
from functools import lru_cache

from harvester.ocr.glyphs.canvas import Canvas, Paint, Run, is_rectangle
from harvester.ocr.glyphs.causes import Cause, UndecodableError
from harvester.ocr.glyphs.geometry import (
    IDENTITY,
    Matrix,
    Point,
    around,
    corners,
    intersection,
    multiply,
    union,
)
from harvester.ocr.glyphs.state import State, numbers
from harvester.ocr.glyphs.syntax import pieces
from harvester.ocr.glyphs.typeface import Glyph
from harvester.ocr.layout.boxes import Rectangle

MAX_SLANT = 0.005
FILLED, STROKED, FILLED_AND_STROKED, INVISIBLE = range(4)
"""The modes of text. Higher ones make a stencil of it."""


class Painter:
    def __init__(self, canvas: Canvas, matrix: Matrix) -> None:
        self.canvas = canvas
        self.state = State(matrix, canvas.frame)
        self.layers: list[bool] = []
        """For each open span of marked content, whether a viewer may switch it off."""
        self._path: list[list[Point]] = []
        self._clipping = False
        self._line = IDENTITY
        self._pen = 0.0

    def paint(self, *, stroked: bool = False) -> Paint:
        state = self.state
        plain = state.plain and True not in self.layers
        if stroked:
            return Paint(state.stroke, state.stroke_opacity, state.clip, plain)
        return Paint(state.fill, state.fill_opacity, state.clip, plain)

    def move(self, operands: bytes) -> None:
        self._path.append([])
        self.extend(operands)

    def extend(self, operands: bytes) -> None:
        """Add a line or a curve, which its control points stand in for."""
        a, b, c, d, e, f = self.state.matrix
        values = map(float, operands.split())
        self._path[-1] += [
            (x * a + y * c + e, x * b + y * d + f) for x, y in zip(values, values, strict=True)
        ]

    def close(self, _: bytes = b"") -> None:
        if self._path:
            self._path[-1].append(self._path[-1][0])

    def rectangle(self, operands: bytes) -> None:
        self._path.append(list(_rectangle(operands, self.state.matrix)))

    def clip(self, _: bytes) -> None:
        self._clipping = True

    def finish(self, _: bytes = b"", *, fill: bool = False, stroke: bool = False) -> None:
        state, path = self.state, [part for part in self._path if len(part) > 1]
        if fill and path:
            self.canvas.fill(path, self.paint())
        if stroke and path:
            a, b, c, d, _e, _f = state.matrix
            width = state.line_width * math.sqrt(abs(a * d - b * c))
            self.canvas.stroke(path, width, self.paint(stroked=True))
        if self._clipping and path:
            state.clip, exact = _clipped(state.clip, *map(tuple, path))
            state.plain &= exact
        self._path, self._clipping = [], False

    def begin_text(self, _: bytes) -> None:
        self._line, self._pen = IDENTITY, 0

    def place(self, operands: bytes) -> None:
        a, b, c, d, e, f = map(float, operands.split())
        self._line, self._pen = (a, b, c, d, e, f), 0

    def shift(self, operands: bytes) -> None:
        self._shift(*map(float, operands.split()))

    def shift_and_lead(self, operands: bytes) -> None:
        x, y = map(float, operands.split())
        self.state.leading = -y
        self._shift(x, y)

    def next_line(self, _: bytes) -> None:
        self._shift(0, -self.state.leading)

    def show_on_next_line(self, operands: bytes) -> None:
        string = min(at for at in (operands.find(b"("), operands.find(b"<")) if at >= 0)
        if spacing := numbers(operands[:string]):
            self.state.word_spacing, self.state.letter_spacing = spacing
        self.next_line(b"")
        self.show(operands[string:])

    def _shift(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line
        self._line, self._pen = (a, b, c, d, x * a + y * c + e, x * b + y * d + f), 0

    def show(self, operands: bytes) -> None:
        state = self.state
        typeface, size, spacing = state.typeface, state.size, state.letter_spacing
        if typeface is None or state.mode > INVISIBLE:
            raise UndecodableError("text without a font, or used as a stencil")
        word_spacing = 0 if typeface.composite else state.word_spacing
        glyphs: list[Glyph] = []
        offsets, pen = [], 0.0
        for string, adjustment in pieces(operands):
            for glyph in typeface.glyphs(string):
                glyphs.append(glyph)
                offsets.append(pen)
                pen += glyph.width * size + spacing
                if word_spacing and glyph.code == 32:
                    pen += word_spacing
            if adjustment:
                pen -= float(adjustment) * size / 1000
        if glyphs and size and state.mode != INVISIBLE:
            self._add_run(glyphs, offsets)
        self._pen += pen * state.percent_wide / 100

    def _add_run(self, glyphs: list[Glyph], offsets: list[float]) -> None:
        state = self.state
        size, wide = state.size, state.percent_wide / 100
        a, b, c, d, x, y = multiply(self._line, state.matrix)
        x, y = x + self._pen * a + state.rise * c, y + self._pen * b + state.rise * d
        a, b = a * wide, b * wide
        darker_edge = state.mode == FILLED_AND_STROKED and (state.stroke or 0) < (state.fill or 0)
        paint = self.paint(stroked=state.mode == STROKED or darker_edge)

        # Turn the page until the text runs to the right; it should then stand upright.
        quarters, along, across, up, start, baseline = 0, a, b, -d, x, y
        if abs(b) > abs(a):
            quarters, along, across, up, start, baseline = 1, b, a, c, y, -x
        if along * size < 0:
            quarters, along, up, start, baseline = quarters + 2, -along, -up, -start, -baseline
        if abs(across) > MAX_SLANT * abs(along) or up * size < 0:
            extent = (min(offsets) - abs(size), -size, max(offsets) + 2 * abs(size), 1.5 * size)
            box = around(corners(extent, (a, b, c, d, x, y)))
            self.canvas.figure(box, Cause.SLANTED_TEXT, paint)
            return
        starts = [start + offset * along for offset in offsets]
        layer = len(self.canvas.patches)
        self.canvas.runs.append(
            Run(glyphs, starts, baseline, up * size, along * size, quarters, paint, layer)
        )


# Word clips each run of text to the same few rectangles.
@lru_cache(maxsize=64)
def _rectangle(operands: bytes, matrix: Matrix) -> tuple[Point, ...]:
    x, y, width, height = map(float, operands.split())
    points = corners((x, y, x + width, y + height), matrix)
    return *points, points[0]


@lru_cache(maxsize=64)
def _clipped(clip: Rectangle, *path: tuple[Point, ...]) -> tuple[Rectangle, bool]:
    """The rectangle around what a path leaves of a clip, and whether all of it is left."""
    box = union(map(around, path))
    return intersection(clip, box), len(path) == 1 and is_rectangle(path[0], box)
