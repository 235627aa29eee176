"""The graphics state, and the operators that only change it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from playa.pdftypes import LIT, PSLiteral, dict_value, num_value, resolve1

from harvester.ocr.glyphs.causes import UndecodableError
from harvester.ocr.glyphs.geometry import Matrix, multiply
from harvester.ocr.glyphs.typeface import Typeface
from harvester.ocr.layout.boxes import Rectangle

ORDINARY_SPACES = {"DeviceGray", "DeviceRGB", "DeviceCMYK", "CalGray", "CalRGB", "ICCBased"}
PLAIN_BLENDS = (None, LIT("Normal"), LIT("Compatible"))


@dataclass
class State:
    matrix: Matrix
    clip: Rectangle
    fill: float | None = 0
    stroke: float | None = 0
    ordinary_fill: bool = True
    ordinary_stroke: bool = True
    """Whether the colour space is one of grey, RGB or CMYK."""
    fill_opacity: float = 1
    stroke_opacity: float = 1
    plain: bool = True
    line_width: float = 1
    typeface: Typeface | None = None
    size: float = 0
    letter_spacing: float = 0
    word_spacing: float = 0
    percent_wide: float = 100
    leading: float = 0
    rise: float = 0
    mode: float = 0

    def copy(self) -> "State":
        twin = object.__new__(State)
        twin.__dict__ = self.__dict__.copy()
        return twin

    def transform(self, operands: bytes) -> None:
        self.matrix = multiply(numbers(operands), self.matrix)

    def fill_with(self, operands: bytes) -> None:
        self.fill, self.ordinary_fill = _shade(operands), True

    def stroke_with(self, operands: bytes) -> None:
        self.stroke, self.ordinary_stroke = _shade(operands), True

    def fill_in_space(self, operands: bytes) -> None:
        self.fill = _shade(operands) if self.ordinary_fill else None

    def stroke_in_space(self, operands: bytes) -> None:
        self.stroke = _shade(operands) if self.ordinary_stroke else None

    def choose_space(self, space: Any, *, stroked: bool) -> None:
        family = resolve1(space[0]) if isinstance(space, list) else space
        ordinary = isinstance(family, PSLiteral) and family.name in ORDINARY_SPACES
        if stroked:
            self.stroke, self.ordinary_stroke = 0 if ordinary else None, ordinary
        else:
            self.fill, self.ordinary_fill = 0 if ordinary else None, ordinary

    def update(self, parameters: Any) -> None:
        values = {name: resolve1(value) for name, value in dict_value(parameters).items()}
        if "Font" in values:
            raise UndecodableError("a font set by the graphics state")
        self.fill_opacity = num_value(values.get("ca", self.fill_opacity))
        self.stroke_opacity = num_value(values.get("CA", self.stroke_opacity))
        self.line_width = num_value(values.get("LW", self.line_width))
        if values.get("BM") not in PLAIN_BLENDS or isinstance(values.get("SMask"), dict):
            self.plain = False


def numbers(operands: bytes) -> list[float]:
    return list(map(float, operands.split()))


@lru_cache(maxsize=1024)
def _shade(operands: bytes) -> float:
    match numbers(operands):
        case [grey]:
            return grey
        case [red, green, blue]:
            return round(0.3 * red + 0.59 * green + 0.11 * blue, 3)
        case [cyan, magenta, yellow, black]:
            return max(0, 1 - 0.3 * cyan - 0.59 * magenta - 0.11 * yellow - black)
    raise UndecodableError("a colour of an unknown kind")


def _setter(attribute: str) -> Callable[[State, bytes], None]:
    return lambda state, operands: setattr(state, attribute, float(operands))


SETTERS: dict[bytes, Callable[[State, bytes], None]] = {
    b"cm": State.transform,
    **dict.fromkeys((b"g", b"rg", b"k"), State.fill_with),
    **dict.fromkeys((b"G", b"RG", b"K"), State.stroke_with),
    **dict.fromkeys((b"sc", b"scn"), State.fill_in_space),
    **dict.fromkeys((b"SC", b"SCN"), State.stroke_in_space),
    b"w": _setter("line_width"),
    b"Tc": _setter("letter_spacing"),
    b"Tw": _setter("word_spacing"),
    b"Tz": _setter("percent_wide"),
    b"TL": _setter("leading"),
    b"Ts": _setter("rise"),
    b"Tr": _setter("mode"),
}
