"""Joins glyphs into words, and words into phrases, by where they stand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from harvester.ocr.glyphs.canvas import Run
from harvester.ocr.glyphs.causes import Cause
from harvester.ocr.glyphs.geometry import grown, turned, union
from harvester.ocr.glyphs.spelling import spell
from harvester.ocr.glyphs.typeface import Glyph
from harvester.ocr.layout.boxes import Rectangle

# Lengths are in ems.
WORD_GAP = 0.17
WORD_GAP_AT_SPACE = 0.07
"""A space glyph alone proves nothing: joiners are drawn as spaces that take no room."""
MARK_REACH = 0.6
LONGEST_STEP_BACK = 1.5
BASELINE_DRIFT = 0.55
PHRASE_GAP = 0.6
JUSTIFIED_GAP = 1.3
"""Words stand up to this far apart in a stretched line, and in the narrow cells of a table."""
ASCENT, DESCENT = 0.7, 0.2
INK_MARGIN = 0.04
SUPERSCRIPT = 0.8
"""The largest size of a superscript, as a share of its word's."""

PROVEN = 100


@dataclass(slots=True, eq=False)
class Word:
    """Its coordinates are those of its runs: turned, so that it reads from left to right."""

    left: float
    right: float
    baseline: float
    size: float
    quarters: int
    glyphs: list[Glyph] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)
    text: str = ""
    confidence: int = PROVEN
    fault: Cause | None = None
    """Why OCR must read it."""

    @property
    def box(self) -> Rectangle:
        """Its place in a line of type, on the page as displayed."""
        top, bottom = self.baseline - ASCENT * self.size, self.baseline + DESCENT * self.size
        return turned((self.left, top, self.right, bottom), self.quarters)

    @property
    def ink(self) -> Rectangle:
        """All that it may cover, in its own coordinates."""
        boxes = []
        for glyph, start in zip(self.glyphs, self.starts, strict=True):
            left, bottom, right, top = (edge * self.size for edge in glyph.typeface.bounds(glyph))
            boxes.append((start + left, self.baseline - top, start + right, self.baseline - bottom))
        return grown(union(boxes), INK_MARGIN * self.size)


def find_words(runs: Iterable[Run]) -> list[Word]:
    """Give the words in the order of painting, each with its text or a fault."""
    words: list[Word] = []
    word: Word | None = None
    spaced = False
    for run in runs:
        if word and not _carries_on(word, run):
            word = None
        size, stretch = run.size, run.stretch
        gaps, step_back = (WORD_GAP * size, WORD_GAP_AT_SPACE * size), LONGEST_STEP_BACK * size
        for glyph, start in zip(run.glyphs, run.starts, strict=True):
            if glyph.blank:
                spaced = True
                continue
            # A mark has no width, and may stand well to the right of its letter.
            reach = gaps[spaced] if glyph.width else MARK_REACH * size
            if word is None or not -step_back < start - word.right < reach:
                word = Word(start, start, run.baseline, size, run.quarters)
                words.append(word)
            spaced = False
            word.glyphs.append(glyph)
            word.starts.append(start)
            if glyph.width and (end := start + glyph.width * stretch) > word.right:
                word.right = end
            if glyph.fault or run.obscured:
                word.fault = word.fault or glyph.fault or Cause.OBSCURED_TEXT
    for word in words:
        text = spell("".join([glyph.text for glyph in word.glyphs]))
        if text is None:
            word.fault = word.fault or Cause.UNKNOWN_GLYPH
        word.text = text or ""
    return words


def _carries_on(word: Word, run: Run) -> bool:
    rise = word.baseline - run.baseline
    if run.quarters != word.quarters or abs(rise) > BASELINE_DRIFT * max(word.size, run.size):
        return False
    # The number of a footnote is no part of the word or the number beside it.
    if run.size < SUPERSCRIPT * word.size and rise > DESCENT * word.size:
        return not run.glyphs[0].text.isdigit()
    if word.size < SUPERSCRIPT * run.size and rise < -DESCENT * run.size:
        return not word.glyphs[-1].text.isdigit()
    return True


def phrases(words: Iterable[Word], gap: float = PHRASE_GAP) -> Iterator[list[Word]]:
    """Group the words that follow each other closely on one line."""
    phrase: list[Word] = []
    for word in words:
        if phrase:
            last = phrase[-1]
            if not (
                word.quarters == last.quarters
                and abs(word.baseline - last.baseline) < DESCENT * last.size
                and -DESCENT * last.size < word.left - last.right < gap * last.size
            ):
                yield phrase
                phrase = []
        phrase.append(word)
    if phrase:
        yield phrase
