"""Finding set phrases and numbers in spite of OCR errors. Only a miss loads the fuzzy matcher."""

import re
from collections.abc import Collection, Sequence

from harvester.text.normalise import ascii_digits

LIKENESS = 80
"""In percent: about one wrong letter in five."""

_MISREAD_ONE = re.compile(r"[\]|।॥!lI](?=\d)|(?<=\d)[\]|।॥!lI](?=[\d./\-])")
_ZERO_FOR_DOT = re.compile(r"0(?<=[\u0900-\u094c]0)(?!\d)")
_NOT_A_LETTER = re.compile("[^0-9A-Za-z\u0904-\u093b\u093e-\u094d\u0966-\u096f]+")


def bare(line: str) -> str:
    """Leave letters and digits, without the dots over and under them, which OCR often loses."""
    return _NOT_A_LETTER.sub("", line)


def mend_digits(line: str) -> str:
    """Give ASCII digits, with a 1 for each stroke that OCR put among them.

    The zero that typists put for the dot of an abbreviation, as in सं०, becomes that dot.
    """
    return _ZERO_FOR_DOT.sub(".", _MISREAD_ONE.sub("1", ascii_digits(line)))


def find_phrase(phrase: str, lines: Sequence[str]) -> int | None:
    """Give the first line that holds the phrase, or else the first that nearly does."""
    exact = next((at for at, line in enumerate(lines) if phrase in line), None)
    if exact is not None:
        return exact
    return next((at for at, line in enumerate(lines) if locate(phrase, line)), None)


def locate(phrase: str, line: str, likeness: int = LIKENESS) -> tuple[int, int] | None:
    """Give the span of `line` that is the phrase, or nearly."""
    if (start := line.find(phrase)) >= 0:
        return start, start + len(phrase)
    if 100 * sum(letter in line for letter in phrase) < likeness * len(phrase):
        return None
    from rapidfuzz.fuzz import partial_ratio_alignment

    found = partial_ratio_alignment(phrase, line.ljust(len(phrase)), score_cutoff=likeness)
    return (found.dest_start, found.dest_end) if found else None


def closest(word: str, choices: Collection[str], likeness: int = LIKENESS) -> str | None:
    """Give the choice that the word is, or most nearly is."""
    if word in choices:
        return word
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    found = extractOne(word, list(choices), scorer=ratio, score_cutoff=likeness)
    return found[0] if found else None
