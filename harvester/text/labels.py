"""The letters that label the parts of a question and of its answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harvester.text.sheet import LETTER

LABELS = "कखगघङचछजझञटठ"

_MISREAD = {"ड": "ङ", "इ": "ङ", "3": "ङ", "ध": "घ"}
_LETTER = rf"[{LABELS}डइध][़ंः्\u200c\u200d]{{0,2}}[रयउ]?[.:]?"
_LABEL = rf"[(\[{{] ?{_LETTER} ?[)\]}}]"
_JOINT = r" ?(?:से|और|एवं|तथा|व|[,&\-–])[ ,]{0,2}"
_FORMS = (
    rf"{_LABEL}(?:{_JOINT}(?:{_LABEL}|\(3[.़]?\))| ?{_LABEL}){{0,11}}(?: तक)?",  # (क) से (ग)
    rf"\( ?{_LETTER}(?:{_JOINT}{_LETTER}){{1,11}} ?\)",  # (क से ग)
    rf"{_LETTER}(?:\)|(?<=[.:])(?= ))(?:{_JOINT}\(?{_LETTER}\)?(?![{LETTER}])){{0,11}}",  # क. से ग.
)
# A label starts a line, unless the line before it refers to a part. Within a line, it follows
# the end of a part, the minister's name, or the कि: that opens the question.
_GROUP = re.compile(
    r"(?:\n(?<! भाग\n)(?<!उपर्युक्त\n)[^\w\n(\[]{0,3}"
    r"|; (?:और )?(?=\()|\? (?=\()|। (?=\()|\) ?[:ः] (?=\()|कि ?[:ः] (?=\())"
    rf"(?P<whole>(?:भाग |उत्तर )?(?P<labels>{'|'.join(_FORMS)}))(?P<colon> ?[:ः])?"
    r"(?P<reference> ?के (?:उत्|संबंध|सम्बन्ध|संदर्भ))?"
)
_TOKEN = re.compile(rf"(?<![{LETTER}])(?:से|3|{_LETTER})(?![{LETTER}])|[\-–]")


class Group(NamedTuple):
    """A label, or several that share an answer, such as `(ख) से (घ):`."""

    start: int
    end: int
    places: list[int]
    """In `LABELS`."""
    has_colon: bool = False


def label_groups(text: str, start: int, end: int) -> Iterator[Group]:
    offset = start - 1
    for match in _GROUP.finditer(f"\n{text[start:end]}"):
        if not match["reference"] and (places := _places(match["labels"])):
            span = offset + match.start("whole"), offset + match.end()
            yield Group(*span, places, bool(match["colon"]))


def _places(labels: str) -> list[int]:
    places: list[int] = []
    is_range = False
    for token in _TOKEN.findall(labels):
        if token in ("से", "-", "–"):
            is_range = bool(places)
            continue
        place = LABELS.index(_MISREAD.get(token[0], token[0]))
        places += range(places[-1] + 1, place + 1) if is_range else [place]
        is_range = False
    return places
