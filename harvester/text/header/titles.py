"""The subject of a question."""

import re

from harvester.text.sheet import LETTER

LONGEST = 4
"""In lines."""

_LETTER = f"[{LETTER}A-Za-z]"
_WORD = re.compile(f"{_LETTER}{{3}}")
_SHORT_WORD = re.compile(rf"[\d{LETTER}A-Za-z][\d{LETTER}A-Za-z.\-]+|\d")
_SYLLABLE = re.compile(rf"[{LETTER}]{{2}}|[A-Z]{{2}}|{_LETTER}[.\-]?[\dA-Z]|\d{_LETTER}")
_PLACE_IN_LIST = re.compile(r"\(?\d\d? ?\S{1,3} (?:स्थान|स्थिति)\)?")
_SUBJECT = re.compile(r"^विषय ?[:ः\-–]+ ?")
_QUOTED = re.compile("[\"“‘']([^\"“”‘’']+)[\"”’']")
_MARKS = " |_।.:-~`"
# The last of several initials, or a word that is commonly cut short.
_ABBREVIATION = re.compile(
    rf"(?:{_LETTER}\.{_LETTER}{{1,7}}|{_LETTER}\. {_LETTER}{{1,3}}"
    r"|(?<!\S)(?:लि|लिमि|प्रा|कं|रु|सं|किमी|[A-Z]|Ltd|Inc|Co|etc))$"
)


def read_title(lines: list[str]) -> str | None:
    lines = [line for line in lines if has_words(line) and not _PLACE_IN_LIST.fullmatch(line)]
    if not 0 < len(lines) <= LONGEST:
        return None
    printed = _SUBJECT.sub("", " ".join(lines)).lstrip(_MARKS)
    title = printed.rstrip(_MARKS)
    if printed.startswith(".", len(title)) and _ABBREVIATION.search(title):
        title += "."
    quoted = _QUOTED.fullmatch(title)
    return (quoted[1].strip() if quoted else title) or None


def has_words(line: str) -> bool:
    """Short words count, as in हर घर जल and 5जी, unless they repeat as misread asterisks do."""
    if _WORD.search(line):
        return True
    words = line.strip("\"“”‘’'").split()
    are_words = all(map(_SHORT_WORD.fullmatch, words)) and len(set(words)) == len(words)
    return are_words and bool(_SYLLABLE.search(line))
