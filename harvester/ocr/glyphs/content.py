"""Follows a page's content stream, as a viewer does, to learn what it paints and where."""

from collections.abc import Callable
from functools import partial
from typing import Any

from playa.pdftypes import (
    LIT,
    ContentStream,
    dict_value,
    matrix_value,
    rect_value,
    resolve1,
    stream_value,
)

from harvester.ocr.glyphs.canvas import Canvas, is_rectangle
from harvester.ocr.glyphs.causes import Cause, UndecodableError
from harvester.ocr.glyphs.geometry import IDENTITY, Matrix, around, corners, intersection, multiply
from harvester.ocr.glyphs.painter import Painter
from harvester.ocr.glyphs.state import ORDINARY_SPACES, SETTERS, State
from harvester.ocr.glyphs.syntax import instructions, names
from harvester.ocr.glyphs.typeface import Typeface

MAX_CONTENT_BYTES = 4 * 1024**2
"""For a page, with each form counted as often as it is drawn."""
FORM_OVERHEAD_BYTES = 100
IGNORED = {b"", b"ET", b"J", b"j", b"M", b"d", b"i", b"ri", b"MP", b"DP", b"BX", b"EX"}
UNIT_SQUARE = (0, 0, 1, 1)


class Interpreter(Painter):
    """Paints one page on a canvas. Raises UndecodableError at what it cannot follow."""

    def __init__(self, canvas: Canvas, matrix: Matrix, typeface: Callable[[Any], Typeface]) -> None:
        super().__init__(canvas, matrix)
        self._typeface = typeface
        self._resources: dict[str, Any] = {}
        self._fonts: dict[bytes, tuple[Typeface, float]] = {}
        self._saved: list[State] = []
        self._budget = MAX_CONTENT_BYTES

    def run(self, content: bytes, resources: dict[str, Any]) -> None:
        self._budget -= len(content) + FORM_OVERHEAD_BYTES
        if self._budget < 0:
            raise UndecodableError("too much content")
        outer = self._resources, self._fonts, self._saved
        self._resources, self._fonts, self._saved = resources, {}, []
        for operands, operator in instructions(content):
            if handler := OPERATORS.get(operator):
                handler(self, operands)
            elif setter := SETTERS.get(operator):
                setter(self.state, operands)
            elif operator.startswith(b"BI"):
                self._image(opaque=False)
            elif operator not in IGNORED and (operands.strip() or not operator.startswith(b"%")):
                raise UndecodableError(f"the operator {operator[:20]!r}")
        self._resources, self._fonts, self._saved = outer

    def _resource(self, kind: str, operands: bytes) -> Any:
        return resolve1(dict_value(self._resources[kind])[names(operands)[0]])

    def save(self, _: bytes) -> None:
        self._saved.append(self.state.copy())

    def restore(self, _: bytes) -> None:
        if self._saved:
            self.state = self._saved.pop()

    def set_parameters(self, operands: bytes) -> None:
        self.state.update(self._resource("ExtGState", operands))

    def set_space(self, operands: bytes, *, stroked: bool) -> None:
        (name,) = names(operands)
        named = name in ORDINARY_SPACES or name == "Pattern"
        space = LIT(name) if named else self._resource("ColorSpace", operands)
        self.state.choose_space(space, stroked=stroked)

    def set_font(self, operands: bytes) -> None:
        if operands not in self._fonts:
            typeface = self._typeface(self._resource("Font", operands))
            self._fonts[operands] = typeface, float(operands.split()[-1])
        self.state.typeface, self.state.size = self._fonts[operands]

    def begin_span(self, operands: bytes) -> None:
        self.layers.append(b"/OC" in operands and names(operands)[0] == "OC")

    def end_span(self, _: bytes) -> None:
        del self.layers[-1:]

    def shade(self, _: bytes) -> None:
        self.canvas.image(self.state.clip, self.paint(), whole=False, cause=Cause.DRAWING)

    def draw_object(self, operands: bytes) -> None:
        drawn = stream_value(self._resource("XObject", operands))
        self.layers.append("OC" in drawn)
        if resolve1(drawn.get("Subtype")) is LIT("Form"):
            self._form(drawn)
        else:
            masks = ("Mask", "SMask", "ImageMask", "SMaskInData")
            self._image(opaque=not any(drawn.get(mask) for mask in masks))
        self.end_span(b"")

    def _image(self, *, opaque: bool) -> None:
        points = corners(UNIT_SQUARE, self.state.matrix)
        box = around(points)
        self.canvas.image(box, self.paint(), whole=opaque and is_rectangle(points, box))

    def _form(self, form: ContentStream) -> None:
        outer, state = self.state, self.state.copy()
        matrix = matrix_value(form["Matrix"]) if "Matrix" in form else IDENTITY
        state.matrix = multiply(matrix, state.matrix)
        frame = around(corners(rect_value(form["BBox"]), state.matrix))
        state.clip = intersection(state.clip, frame)
        state.plain &= state.fill_opacity == 1  # A group fades whatever its content sets.
        self.state = state
        self.run(form.buffer, dict_value(form.get("Resources") or self._resources))
        self.state = outer


def _closing(*, fill: bool) -> Callable[[Interpreter, bytes], None]:
    def close_and_stroke(interpreter: Interpreter, _: bytes) -> None:
        interpreter.close()
        interpreter.finish(fill=fill, stroke=True)

    return close_and_stroke


OPERATORS: dict[bytes, Callable[[Interpreter, bytes], None]] = {
    b"q": Interpreter.save,
    b"Q": Interpreter.restore,
    b"gs": Interpreter.set_parameters,
    b"cs": partial(Interpreter.set_space, stroked=False),
    b"CS": partial(Interpreter.set_space, stroked=True),
    **dict.fromkeys((b"BMC", b"BDC"), Interpreter.begin_span),
    b"EMC": Interpreter.end_span,
    b"Do": Interpreter.draw_object,
    b"sh": Interpreter.shade,
    b"m": Interpreter.move,
    **dict.fromkeys((b"l", b"c", b"v", b"y"), Interpreter.extend),
    b"h": Interpreter.close,
    b"re": Interpreter.rectangle,
    **dict.fromkeys((b"W", b"W*"), Interpreter.clip),
    b"n": Interpreter.finish,
    **dict.fromkeys((b"f", b"F", b"f*"), partial(Interpreter.finish, fill=True)),
    **dict.fromkeys((b"B", b"B*"), partial(Interpreter.finish, fill=True, stroke=True)),
    **dict.fromkeys((b"b", b"b*"), _closing(fill=True)),
    b"S": partial(Interpreter.finish, stroke=True),
    b"s": _closing(fill=False),
    b"BT": Interpreter.begin_text,
    b"Tf": Interpreter.set_font,
    b"Tm": Interpreter.place,
    b"Td": Interpreter.shift,
    b"TD": Interpreter.shift_and_lead,
    b"T*": Interpreter.next_line,
    **dict.fromkeys((b"Tj", b"TJ"), Interpreter.show),
    **dict.fromkeys((b"'", b'"'), Interpreter.show_on_next_line),
}
