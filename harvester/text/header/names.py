"""The names of members and ministers."""

import re
from collections.abc import Sequence

from harvester.text.header.phrases import mend_digits
from harvester.text.header.sitting import has_date
from harvester.text.sheet import LETTER

HONORIFIC = (
    rf"(?<![{LETTER}])(?:श्रीमत[ीि]|सुश्री|श्री|कुमारी|कु[ंँ]वर|थिरु|थिरू|एडवोकेट|अधिवक्ता|कैप्टन|कर्नल"
    rf"|जनरल|मेजर|सरदार|साध्वी|प्रोफेसर|डॉ|डा|डाॅ|डाँ|प्रो|कु|एड|मो|चौ|इंजी)(?![{LETTER}])"
)
"""A pattern."""
TITLE_LINES = 8
"""The first member stands within these after the type line."""

_STARTS_WITH_HONORIFIC = re.compile(rf"\W{{0,3}}{HONORIFIC}")
# A dagger or a star, perhaps read as a letter, and then the question's number.
_NUMBERED = re.compile(
    rf"[^{LETTER}\d]{{0,4}}(?:[{LETTER}]{{1,2}} ?)?(\d{{1,6}})(?![./\-]?\d)[^{LETTER}A-Za-z]{{0,4}}"
)
_COLON = re.compile(r"[:ः]\W{0,3}$")
_ASKS = re.compile("^क्?या | मंत्री(?:$| यह)")
_SEPARATOR = re.compile(rf"[:;]|ः(?![{LETTER}])|(?:,| और| एवं) (?=श्री|सुश्री|डॉ)")
_NAME = re.compile(rf"[{LETTER}A-Za-z].*[{LETTER}A-Za-z.)]")


def find_first_member(lines: Sequence[str], number: str) -> int | None:
    """Weigh a leading number, an honorific and a colon, since a title may have any one of them."""
    scores = [_member_score(lines, at, number) for at in range(min(len(lines), TITLE_LINES))]
    best = max(scores, default=0)
    if best >= 2:
        return next(at for at, score in enumerate(scores) if score >= min(best, 3))
    after_title = [at for at in range(len(scores)) if not has_date(lines[at])][1:]
    return next((at for at in after_title if scores[at]), None)


def read_members(lines: Sequence[str], *, are_all_members: bool) -> tuple[str, list[str]]:
    """Give the number that stands before them, and their names."""
    numbered = _NUMBERED.match(mend_digits(lines[0]))
    names = split_names(lines[0][numbered.end() if numbered else 0 :])
    for line in lines[1:]:
        is_member = _STARTS_WITH_HONORIFIC.match(line) or _COLON.search(line)
        if _ASKS.search(line) or (names and not is_member and not are_all_members):
            break
        names += split_names(line)
    return numbered[1] if numbered else "", names


def split_names(line: str) -> list[str]:
    return [name for part in _SEPARATOR.split(line) if (name := tidy_name(part))]


def tidy_name(text: str) -> str | None:
    """Drop the marks around a name."""
    match = _NAME.search(" ".join(text.split()).rstrip("ः"))
    if not match or len(match[0]) < 5:
        return None
    name = match[0]
    return name[:-1].rstrip() if name.endswith(")") and "(" not in name else name


def _member_score(lines: Sequence[str], at: int, number: str) -> int:
    line = mend_digits(lines[at])
    numbered = _NUMBERED.match(line)
    name = line[numbered.end() :] if numbered else line
    if not name:  # The number was set apart from the name.
        name = "".join(lines[at + 1 : at + 2])
    has_honorific = bool(_STARTS_WITH_HONORIFIC.match(name))
    if not has_honorific and has_date(line):
        return 0
    has_colon = bool(_COLON.search(name))
    is_repeated = bool(numbered and number and numbered[1].endswith(number))
    signs = has_honorific + has_colon
    return signs + bool(numbered) + (is_repeated and signs > 0)
