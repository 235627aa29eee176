"""The letters that label the parts of a question and of its answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harvester.text.sheet import LETTER

LABELS = "कखगघङचछजझञटठ"
LATIN_LABELS = "abcdefghijkl"

_MISREAD = {"ड": "ङ", "इ": "ङ", "3": "ङ", "ध": "घ"}
_LETTER = rf"(?:[{LABELS}डइध][़ंः्\u200c\u200d]{{0,2}}[रयउ]?|[a-l]|(?<=\()[A-L])[.:]?"
_LABEL = rf"[(\[{{] ?{_LETTER} ?[)\]}}]"
_JOINT = r" ?(?:से|और|एवं|तथा|व|to|and|[,&\-–])[ ,]{0,2}"
_FORMS = (
    rf"{_LABEL}(?:{_JOINT}(?:{_LABEL}|\(3[.़]?\))| ?{_LABEL}){{0,11}}(?: तक)?",  # (क) से (ग)
    rf"\( ?{_LETTER}(?:{_JOINT}{_LETTER}){{1,11}} ?\)",  # (क से ग)
    # क. से ग.
    rf"{_LETTER}(?:\)|(?<=[.:])(?= ))(?:{_JOINT}\(?{_LETTER}\)?(?![{LETTER}a-z])){{0,11}}",
)
# A label starts a line, unless the line before it refers to a part. Within a line, it follows
# the end of a part, the minister's name, or the कि: that opens the question.
_GROUP = re.compile(
    r"(?:\n(?<! भाग\n)(?<!उपर्युक्त\n)[^\w\n(\[]{0,3}"
    r"|; (?:और )?(?=\()|\? (?=\()|। (?=\()|\) ?[:ः] (?=\()|कि ?[:ः] (?=\())"
    rf"(?P<whole>(?:भाग |उत्तर )?(?P<labels>{'|'.join(_FORMS)}))(?P<colon> ?[:ः])?"
    r"(?P<reference> ?के (?:उत्|संबंध|सम्बन्ध|संदर्भ))?"
)
_LATIN = re.compile(r"\W*[a-l]", re.IGNORECASE)
_TOKEN = re.compile(rf"(?<![{LETTER}a-z])(?:से|to|3|{_LETTER})(?![{LETTER}a-z])|[\-–]")


class Group(NamedTuple):
    """A label, or several that share an answer, such as `(ख) से (घ):`."""

    start: int
    end: int
    places: list[int]
    """In `LABELS`."""
    has_colon: bool = False
    is_latin: bool = False


def label_groups(text: str, start: int, end: int) -> Iterator[Group]:
    offset = start - 1
    for match in _GROUP.finditer(f"\n{text[start:end]}"):
        if not match["reference"] and (places := _places(match["labels"])):
            span = offset + match.start("whole"), offset + match.end()
            yield Group(*span, places, bool(match["colon"]), bool(_LATIN.match(match["labels"])))


def in_one_script(groups: list[Group]) -> list[Group]:
    """Parts are labelled (क) or else (a). The other script, and (i), mark lists within a part."""
    hindi = [group for group in groups if not group.is_latin]
    if (
        not groups
        or not groups[0].is_latin
        or groups[0].places[0]
        or (hindi and hindi[0].places[0])
    ):
        return hindi
    latin = [group for group in groups if group.is_latin]
    roman_one = LATIN_LABELS.index("i")
    reaches_i = any(roman_one - 1 in group.places for group in latin)
    return [group for group in latin if reaches_i or group.places[0] != roman_one]


def _places(labels: str) -> list[int]:
    places: list[int] = []
    is_range = False
    for token in _TOKEN.findall(labels):
        if token in ("से", "to", "-", "–"):
            is_range = bool(places)
            continue
        letter = _MISREAD.get(token[0], token[0].lower())
        place = (LATIN_LABELS if letter.isascii() else LABELS).index(letter)
        places += range(places[-1] + 1, place + 1) if is_range else [place]
        is_range = False
    return places
