"""Replaces the words that could not be decoded with what OCR reads in their place."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from harvester.ocr.glyphs.causes import Cause
from harvester.ocr.glyphs.check import Read
from harvester.ocr.glyphs.geometry import share_within
from harvester.ocr.glyphs.words import Word, phrases

LEAST_CONFIDENCE_ALONE = 50
"""A lone unknown glyph that reads worse than this is an ornament."""
ROW = 16
"""In points: words are filed by the height of their baseline."""


def mended(words: Sequence[Word], read: Read) -> Iterator[Word]:
    """Faulty neighbours are read together, since the recogniser gains from context."""
    for phrase in phrases(_without_shadowed(words)):
        for faulty, group in groupby(phrase, key=lambda word: word.fault is not None):
            neighbours = list(group)
            yield from _read_again(neighbours, read) if faulty else neighbours


def _without_shadowed(words: Sequence[Word]) -> list[Word]:
    """Where doubtful text lies on sure text, OCR would only read the sure text again."""
    if not any(word.fault is Cause.OBSCURED_TEXT for word in words):
        return list(words)
    rows: dict[int, list[Word]] = {}
    for word in words:
        if word.fault is not Cause.OBSCURED_TEXT:
            rows.setdefault(int(word.baseline // ROW), []).append(word)

    def is_shadowed(word: Word) -> bool:
        row = int(word.baseline // ROW)
        near = (other for step in (-1, 0, 1) for other in rows.get(row + step, ()))
        return sum(share_within(word.box, other.box) for other in near) > 0.5

    return [w for w in words if w.fault is not Cause.OBSCURED_TEXT or not is_shadowed(w)]


def _read_again(words: list[Word], read: Read) -> Iterator[Word]:
    first, reading = words[0], read(words)
    if len(words) == len(first.glyphs) == 1:
        reading = [part for part in reading if part.confidence >= LEAST_CONFIDENCE_ALONE]
    step = (words[-1].right - first.left) / max(1, len(reading))
    for index, part in enumerate(reading):
        left = first.left + index * step
        place = left, left + step, first.baseline, first.size, first.quarters
        yield Word(*place, text=part.text, confidence=round(part.confidence))
