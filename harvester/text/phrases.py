"""Finding set phrases in spite of OCR errors."""

from collections.abc import Iterable, Sequence

LIKENESS = 80
"""In percent: about one wrong letter in five."""


def find_phrase(phrase: str, lines: Sequence[str]) -> int | None:
    """Give the first line that holds the phrase, or else the first that nearly does."""
    exact = next((at for at, line in enumerate(lines) if phrase in line), None)
    if exact is not None:
        return exact
    return next((at for at, line in enumerate(lines) if locate(phrase, line)), None)


def locate(phrase: str, line: str) -> tuple[int, int] | None:
    """Give the span of `line` that is the phrase, or nearly."""
    if (start := line.find(phrase)) >= 0:
        return start, start + len(phrase)
    if len(line) < len(phrase) * LIKENESS // 100:
        return None
    from rapidfuzz.fuzz import partial_ratio_alignment

    found = partial_ratio_alignment(phrase, line, score_cutoff=LIKENESS)
    return (found.dest_start, found.dest_end) if found else None


def closest(word: str, choices: Iterable[str], likeness: int = LIKENESS) -> str | None:
    """Give the choice that the word is, or most nearly is."""
    choices = list(choices)
    if word in choices:
        return word
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    found = extractOne(word, choices, scorer=ratio, score_cutoff=likeness)
    return found[0] if found else None
