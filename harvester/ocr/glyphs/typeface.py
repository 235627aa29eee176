"""A font as a page uses it: from the codes in its strings to glyphs with their meanings."""

from dataclasses import dataclass
from functools import cached_property
from struct import unpack
from typing import Any

from playa.cmapdb import ToUnicodeMap, parse_tounicode
from playa.document import Document
from playa.encodingdb import name2unicode
from playa.font import CIDFont, SimpleFont, Type3Font
from playa.pdftypes import LIT, ContentStream, dict_value, resolve1

from harvester.ocr.glyphs.causes import Cause, UndecodableError
from harvester.ocr.glyphs.lexicon import Lexicon, Meaning
from harvester.ocr.glyphs.program import Bounds, Program
from harvester.ocr.glyphs.spelling import is_devanagari, plain
from harvester.ocr.glyphs.syntax import string_bytes
from harvester.ocr.glyphs.tables import Tables

SYMBOL_CODES = 0xF000
"""Where a symbolic TrueType font keeps its 256 codes."""
FONT_FILES = ("FontFile2", "FontFile3", "FontFile")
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


class Typeface:
    def __init__(self, document: Document, spec: dict[str, Any], tables: Tables) -> None:
        self._spec = spec
        self.composite = resolve1(spec.get("Subtype")) is LIT("Type0")
        if self.composite and resolve1(spec.get("Encoding")) is not LIT("Identity-H"):
            raise UndecodableError("a composite font whose codes are not glyph ids")
        # The map to Unicode is slow to parse and seldom wanted, so the parser is not shown it.
        font = self._font = document.get_font(spec={**spec, "ToUnicode": LIT("Identity-H")})
        if isinstance(font, Type3Font) or not isinstance(font, CIDFont | SimpleFont):
            raise UndecodableError("a font that draws its glyphs as pages do")
        self._strings: dict[bytes, tuple[Glyph, ...]] = {}
        self._bounds: dict[int, Bounds] = {}
        self._glyphs: dict[int, Glyph] = {}
        self._ids = _data(font.spec.get("CIDToGIDMap")) if isinstance(font, CIDFont) else None
        descriptor = dict_value(spec.get("FontDescriptor") or font.descriptor)
        file = next(filter(None, (_data(descriptor.get(key)) for key in FONT_FILES)), None)
        self._embedded = file is not None
        program = Program(file) if file else None
        self._lexicon = Lexicon(program, tables) if program and program.has_outlines else None

    def glyphs(self, token: bytes) -> tuple[Glyph, ...]:
        """The glyphs of a string, as the content stream writes it."""
        if token in self._strings:
            return self._strings[token]
        data = string_bytes(token)
        codes = unpack(f">{len(data) // 2}H", data) if self.composite else data
        glyphs = tuple([self._glyphs.get(code) or self._glyph(code) for code in codes])
        if len(token) < 16:  # Longer strings seldom come again.
            self._strings[token] = glyphs
        return glyphs

    def bounds(self, glyph: Glyph) -> Bounds:
        """Where the glyph has ink, or may have."""
        if glyph.code not in self._bounds:
            index = self._index(glyph.code)
            bounds = self._lexicon.program.bounds(index) if self._lexicon and index else None
            self._bounds[glyph.code] = bounds or (0, USUAL_DEPTH, glyph.width, USUAL_HEIGHT)
        return self._bounds[glyph.code]

    def _glyph(self, code: int) -> Glyph:
        glyph = Glyph(self, code, self._font.hdisp(code))
        index, lexicon = self._index(code), self._lexicon
        if lexicon and index is not None:
            glyph.blank = lexicon.program.outline(index) is None
            # Glyph 0 is the box that stands for a missing character.
            drawn = index and not glyph.blank
            meaning = lexicon.meaning(index) or self._labelled(code) if drawn else None
        else:
            glyph.blank = self._label(code).isspace()
            meaning = self._labelled(code)
        if meaning:
            glyph.text, glyph.proven = meaning
        elif not glyph.blank:
            known = lexicon and lexicon.knows_hindi
            glyph.fault = Cause.UNKNOWN_GLYPH if known else Cause.UNKNOWN_FONT
        self._glyphs[code] = glyph
        return glyph

    def _index(self, code: int) -> int | None:
        """The id of the glyph that a viewer draws for a code."""
        if self._lexicon is None:
            return None
        if self.composite:
            return code if self._ids is None else int.from_bytes(self._ids[2 * code : 2 * code + 2])
        program = self._lexicon.program
        if "Encoding" in self._spec and len(name := self._name(code)) == 1:
            return program.glyph(ord(name)) or program.glyph(SYMBOL_CODES + code)
        roman = ord(bytes([code]).decode("mac_roman"))
        return program.glyph(SYMBOL_CODES + code) or program.glyph(roman)

    def _labelled(self, code: int) -> Meaning | None:
        """What the PDF calls a glyph, which is believed last and never for Hindi."""
        label = self._label(code)
        if not label or is_devanagari(label):
            return None
        # A viewer draws a simple font that is not embedded by the names of its characters.
        return Meaning(plain(label), proven=not self._embedded and bool(self._name(code)))

    def _label(self, code: int) -> str:
        if (name := self._name(code)) or self._to_unicode is None:
            return name
        return "".join(self._to_unicode.decode(code.to_bytes(1 + self.composite)))

    def _name(self, code: int) -> str:
        """The characters that a simple font's encoding gives a code."""
        return "" if self.composite else name2unicode(self._font.encoding.get(code, ""))

    @cached_property
    def _to_unicode(self) -> ToUnicodeMap | None:
        data = _data(self._spec.get("ToUnicode"))
        return parse_tounicode(data) if data else None


def _data(reference: Any) -> bytes | None:
    stream = resolve1(reference)
    return stream.buffer if isinstance(stream, ContentStream) else None
