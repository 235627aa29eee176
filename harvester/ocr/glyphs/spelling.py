"""From the order in which Devanagari is drawn to the order in which it is spelt."""

import re
import unicodedata
from functools import lru_cache

REPH = "\ue000"
"""Stands for the hook that a र् at the head of a cluster becomes, drawn after that cluster."""
DOTTED_CIRCLE = "\u25cc"
"""What a shaper draws under a mark that was typed without a letter."""
_DEVANAGARI = re.compile(f"[\u0900-\u097f{REPH}]")

_PIECES = {
    "आ": "अा",
    "ओ": "अाे",
    "औ": "अाै",
    "ऑ": "अाॅ",
    "ऒ": "अाॆ",
    "ॲ": "अॅ",
    "ऄ": "अॆ",
    "ई": "इ" + REPH,
    "ऐ": "एे",
    "ऍ": "एॅ",
    "ऎ": "एॆ",
    "ो": "ाे",
    "ौ": "ाै",
    "ॉ": "ाॅ",
    "ॊ": "ाॆ",
}
"""Vowels that fonts, and some typists, build from parts which look the same."""

_WHOLES = {pieces: whole for whole, pieces in _PIECES.items()}
_SPLIT = str.maketrans(_PIECES)
_IN_PIECES = re.compile("|".join(sorted(_WHOLES, key=len, reverse=True)))
_NO_TEXT = re.compile("[\\s\x00-\x1f\x7f-\x9f\u200b-\u200f\ud800-\uf8ff\ufeff\ufffd]")
_PLAIN = {0xAD: "-"} | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
_LETTER = "[क-हॸ-ॿ]़?"
_CLUSTER = f"(?:{_LETTER}्){{0,6}}{_LETTER}"
_UNDER_REPH = re.compile(f"({_CLUSTER}|[ऋऌॠ])([़ाी-्ॢॣँं]{{0,4}}){REPH}")
_AFTER_SHORT_I = re.compile(f"ि(़?)({REPH}?)([ँं]?)({_CLUSTER})([ँं]?)")
_NUKTA_AFTER_RA = re.compile("\u094dर\u093c(?!\u094d)")
_NASAL_FIRST = re.compile("([ँं])([ाी-ौ])")


def is_devanagari(text: str) -> bool:
    return _DEVANAGARI.search(text) is not None


def plain(characters: str) -> str:
    """Write what a font calls a glyph as the tables do: decomposed, with only what is text."""
    return unicodedata.normalize("NFD", _NO_TEXT.sub("", characters).translate(_PLAIN))


def in_pieces(text: str) -> str:
    return text.translate(_SPLIT)


def joined(*texts: str) -> str:
    """The text of glyphs drawn as one. A subscript र joins the letter, not its halant."""
    return "".join(texts).replace("््र", "्र्").replace("\u094d\u093c", "\u093c\u094d")


@lru_cache(maxsize=50_000)
def spell(drawn: str) -> str | None:
    """Put a word's glyph texts in logical order. None if a reph has no cluster to go with."""
    if drawn.isascii():
        return drawn
    text = _IN_PIECES.sub(lambda pieces: _WHOLES[pieces[0]], in_pieces(joined(drawn)))
    text = _NUKTA_AFTER_RA.sub("\u093c\u094dर", text)
    if REPH in text:
        text = _UNDER_REPH.sub(r"र्\1\2", text)
    text = _AFTER_SHORT_I.sub(_with_short_i, text)
    if REPH in text:
        return None
    text = _NASAL_FIRST.sub(r"\2\1", text.replace(DOTTED_CIRCLE, ""))
    return unicodedata.normalize("NFC", text)


def _with_short_i(match: re.Match[str]) -> str:
    """Some forms of ि include the reph or the dot, which a shaper may draw again by itself."""
    nukta, reph, nasal, cluster, second_nasal = match.groups()
    head = "र्" if reph and not cluster.startswith("र्") else ""
    return f"{head}{cluster}{nukta}ि{second_nasal or nasal}"
