"""Holds what a font claims against what OCR reads, where no known outline proves it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from harvester.ocr.glyphs.causes import Cause
from harvester.ocr.glyphs.spelling import is_devanagari
from harvester.ocr.glyphs.typeface import Glyph, Typeface
from harvester.ocr.glyphs.words import Word

if TYPE_CHECKING:
    from harvester.ocr import recogniser

Read = Callable[[Sequence[Word]], "list[recogniser.Word]"]

CONFIRMED, LIKELY = 99, 85
"""The confidence of a word whose glyphs OCR has all read as claimed, and of one that it has not."""
TRIES = 3
"""How many different words are read in search of one that confirms a glyph."""
SURE = 80
HOPELESS_AFTER = 8
"""A font is given up when this many words are read and none as claimed."""
SOUND, IMPECCABLE = 0.6, 0.8
"""Shares of a font's glyphs that are confirmed. Below the first, no claim is believed; above
the second, all are but those that OCR contradicts at every try."""


def check_claims(words: Sequence[Word], read: Read) -> None:
    """Set a confidence or a fault on each word that has unproven glyphs."""
    users: dict[Typeface, dict[Word, set[Glyph]]] = defaultdict(dict)
    for word in words:
        if not word.fault:
            for glyph in word.glyphs:
                if not glyph.proven:
                    users[glyph.typeface].setdefault(word, set()).add(glyph)
    for claims in users.values():
        _check_font(claims, read)


def _check_font(claims: dict[Word, set[Glyph]], read: Read) -> None:
    confirmed, contradictions = _sample(claims, read)
    share = len(confirmed) / len(set().union(*claims.values()))
    for word, glyphs in claims.items():
        open_claims = glyphs - confirmed
        if share >= SOUND and not open_claims:
            word.confidence = min(word.confidence, CONFIRMED)
        elif share >= IMPECCABLE and all(
            contradictions[glyph] < (1 if glyph.text.isdigit() else TRIES) for glyph in open_claims
        ):
            word.confidence = LIKELY
        else:
            word.fault = Cause.FONT_MISMATCH


def _sample(claims: dict[Word, set[Glyph]], read: Read) -> tuple[set[Glyph], Counter[Glyph]]:
    """Read words until each glyph is confirmed or has had its tries."""
    confirmed: set[Glyph] = set()
    tries: Counter[Glyph] = Counter()
    contradictions: Counter[Glyph] = Counter()
    tried: set[tuple[Glyph, ...]] = set()
    for word, glyphs in claims.items():
        wanted = any(tries[glyph] < TRIES for glyph in glyphs - confirmed)
        if not wanted or tuple(word.glyphs) in tried:
            continue
        if len(tried) >= HOPELESS_AFTER and not confirmed:
            break
        tried.add(tuple(word.glyphs))
        tries.update(glyphs)
        reading = read([word])
        claimed, seen = _telling(word.text), _telling("".join(part.text for part in reading))
        sure = bool(reading) and min(part.confidence for part in reading) >= SURE
        if claimed == seen or not (claimed or sure):
            confirmed |= glyphs
        elif sure:
            # A glyph whose letters were read is not to blame for a slip beside it.
            lacking = Counter(claimed) - Counter(seen)
            contradictions.update(g for g in glyphs if not g.text or lacking.keys() & set(g.text))
    return confirmed, contradictions


def _telling(text: str) -> str:
    """Leave out punctuation, which OCR reads less surely than any font states it."""
    return "".join(
        character
        for character in text
        if character.isalnum()
        or character == "₹"
        or (is_devanagari(character) and character not in "।॥ः॰")
    )
