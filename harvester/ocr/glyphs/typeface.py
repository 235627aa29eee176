"""A font as a page uses it: from the codes in its strings to glyphs with their meanings."""

from dataclasses import dataclass
from struct import unpack
from typing import Any

from playa.document import Document
from playa.encodingdb import name2unicode
from playa.font import CIDFont, Font, SimpleFont, Type3Font
from playa.pdftypes import LIT, ContentStream, resolve1

from harvester.ocr.glyphs.causes import Cause, UndecodableError
from harvester.ocr.glyphs.lexicon import Lexicon, Meaning
from harvester.ocr.glyphs.program import Bounds, Program
from harvester.ocr.glyphs.spelling import is_devanagari, plain
from harvester.ocr.glyphs.syntax import string_bytes
from harvester.ocr.glyphs.tables import Tables

SYMBOL_CODES = 0xF000
"""Where a symbolic TrueType font keeps its 256 codes."""
USUAL_DEPTH, USUAL_HEIGHT = -0.3, 0.95


@dataclass(slots=True, eq=False)
class Glyph:
    typeface: "Typeface"
    code: int
    width: float
    """In ems."""
    text: str = ""
    blank: bool = False
    proven: bool = True
    """If not, the text is only a claim, for OCR to check."""
    fault: Cause | None = None
    """Why it has no text."""


class Typeface(dict[bytes, tuple[Glyph, ...]]):
    """Maps a string, as the content stream writes it, to its glyphs."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, document: Document, spec: dict[str, Any], tables: Tables) -> None:
        self._font: Font = document.get_font(spec=spec)
        self.composite = isinstance(self._font, CIDFont)
        if self.composite and resolve1(spec.get("Encoding")) is not LIT("Identity-H"):
            raise UndecodableError("a composite font whose codes are not glyph ids")
        if isinstance(self._font, Type3Font) or type(self._font) is Font:
            raise UndecodableError("a font that draws its glyphs as pages do")
        self._glyphs: dict[int, Glyph] = {}
        self._encoded = "Encoding" in spec
        descriptor = resolve1(spec.get("FontDescriptor")) or self._font.descriptor
        files = [resolve1(descriptor.get(f"FontFile{kind}")) for kind in ("2", "3", "")]  # type: ignore[union-attr]
        file = next((file for file in files if isinstance(file, ContentStream)), None)
        self._embedded = file is not None
        program = None if file is None else Program(file.buffer)
        self.lexicon = Lexicon(program, tables) if program and program.has_outlines else None
        ids = (
            resolve1(self._font.spec.get("CIDToGIDMap"))
            if isinstance(self._font, CIDFont)
            else None
        )
        self._ids = ids.buffer if isinstance(ids, ContentStream) else None

    def __missing__(self, token: bytes) -> tuple[Glyph, ...]:
        data = string_bytes(token)
        codes = unpack(f">{len(data) // 2}H", data) if self.composite else data
        glyphs = tuple([self._glyphs.get(code) or self._glyph(code) for code in codes])
        if len(token) < 16:  # Longer strings seldom come again.
            self[token] = glyphs
        return glyphs

    def bounds(self, glyph: Glyph) -> Bounds:
        """Where the glyph has ink, or may have."""
        index = self._index(glyph.code)
        bounds = self.lexicon.program.bounds(index) if self.lexicon and index else None
        return bounds or (0, USUAL_DEPTH, glyph.width, USUAL_HEIGHT)

    def _glyph(self, code: int) -> Glyph:
        glyph = self._glyphs[code] = Glyph(self, code, self._font.hdisp(code))
        index, label = self._index(code), self._label(code)
        if self.lexicon and index is not None:
            glyph.blank = self.lexicon.program.outline(index) is None
            meaning = self.lexicon.meaning(index, label) if index and not glyph.blank else None
        else:
            glyph.blank = label == "" and self._is_space(code)
            # A viewer draws a simple font that is not embedded by the names of its characters.
            named = not self._embedded and not self.composite
            meaning = None if not label or is_devanagari(label) else Meaning(label, named)
        if glyph.blank:
            return glyph
        if meaning and meaning.text is not None:
            glyph.text, glyph.proven = meaning.text, meaning.proven
        elif self.lexicon and self.lexicon.knows_hindi:
            glyph.fault = Cause.UNKNOWN_GLYPH
        else:
            glyph.fault = Cause.UNKNOWN_FONT
        return glyph

    def _index(self, code: int) -> int | None:
        """The id of the glyph that a viewer draws for a code."""
        if self.lexicon is None:
            return None
        if self.composite:
            return code if self._ids is None else int.from_bytes(self._ids[2 * code : 2 * code + 2])
        program = self.lexicon.program
        if self._encoded and len(name := self._name(code)) == 1:
            return program.glyph(ord(name)) or program.glyph(SYMBOL_CODES + code)
        roman = ord(bytes([code]).decode("mac_roman"))
        return program.glyph(SYMBOL_CODES + code) or program.glyph(roman)

    def _name(self, code: int) -> str:
        """The characters that a simple font's encoding gives a code."""
        assert isinstance(self._font, SimpleFont)
        return name2unicode(self._font.encoding.get(code, ""))

    def _raw_label(self, code: int) -> str:
        if not self.composite and (name := self._name(code)):
            return name
        if getattr(self._font, "tounicode", None) is None:
            return ""
        return "".join(text for _, text in self._font.decode(code.to_bytes(1 + self.composite)))

    def _label(self, code: int) -> str | None:
        raw = self._raw_label(code)
        return plain(raw) if raw else None

    def _is_space(self, code: int) -> bool:
        return self._raw_label(code).isspace()
