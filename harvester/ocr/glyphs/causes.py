"""Why a page, or a part of one, goes from decoding to OCR."""

from enum import StrEnum


class Cause(StrEnum):
    IMAGE = "image"
    DRAWING = "drawing"
    SLANTED_TEXT = "slanted_text"
    OBSCURED_TEXT = "obscured_text"
    UNKNOWN_GLYPH = "unknown_glyph"
    UNKNOWN_FONT = "unknown_font"
    FONT_MISMATCH = "font_mismatch"
    UNSUPPORTED_PDF = "unsupported_pdf"


class UndecodableError(Exception):
    """The page uses something whose effect on what is shown cannot be followed."""
