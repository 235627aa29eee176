"""An embedded TrueType or OpenType font file."""

import hashlib
from array import array
from functools import cached_property

import uharfbuzz as hb

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top of a glyph's ink, in ems from its origin."""

_PEN = hb.DrawFuncs()
_PEN.set_move_to_func(lambda x, y, points: points.extend((x, y)))
_PEN.set_line_to_func(lambda x, y, points: points.extend((x, y)))
_PEN.set_quadratic_to_func(lambda x, y, _x, _y, points: points.extend((x, y)))
_PEN.set_cubic_to_func(lambda x, y, _x, _y, __x, __y, points: points.extend((x, y)))


class Program:
    """The glyphs of a font file, by id. A subset leaves most of them empty."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._face = hb.Face(data)
        self._font = hb.Font(self._face)
        self._outlines: dict[int, str | None] = {}
        self.glyph_count: int = self._face.glyph_count
        self.tables: set[str] = set(self._face.table_tags)

    @property
    def has_outlines(self) -> bool:
        return self.glyph_count > 0 and not self.tables.isdisjoint({"glyf", "CFF "})

    @property
    def name(self) -> str:
        return self._face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or ""

    @property
    def gsub(self) -> bytes:
        """Empty if the font has none, or a subset has lost it."""
        return bytes(self._face.reference_table("GSUB").data)

    @cached_property
    def characters(self) -> dict[int, str]:
        """What the font's `cmap` calls its glyphs: the lowest character, where there are two."""
        codes = sorted(self._face.unicodes, reverse=True)
        return {glyph: chr(code) for code in codes if code > 32 and (glyph := self.glyph(code))}

    def glyph(self, character: int) -> int | None:
        glyph: int | None = self._font.get_nominal_glyph(character)
        return glyph

    def bounds(self, glyph: int) -> Bounds | None:
        """None for a glyph that the font lacks or that cannot be read."""
        extents = self._font.get_glyph_extents(glyph)
        if extents is None:
            return None
        left, top, width, height = (value / self._face.upem for value in extents)
        return left, top + height, left + width, top

    def outline(self, glyph: int) -> str | None:
        """A hash of the glyph's shape, or None if it has none.

        It is taken from the points drawn, so it survives renumbering and the loss of hints.
        """
        if glyph not in self._outlines:
            points: list[float] = []
            self._font.draw_glyph(glyph, _PEN, points)
            digest = hashlib.blake2b(array("f", points), digest_size=6).hexdigest()
            self._outlines[glyph] = digest if points else None
        return self._outlines[glyph]
