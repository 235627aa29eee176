"""Reading a header as a whole.

Its lines come in a known order: the offices, type and number, date, title, members, and the
formula that opens the question. Any of them may be misread or missing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from harvester.text.header import numbering, sitting
from harvester.text.header.names import Members, find_first_member, read_members
from harvester.text.header.offices import ministry_asked, read_offices
from harvester.text.header.phrases import bare, find_phrase
from harvester.text.header.titles import has_words, read_title
from harvester.text.normalise import normalise

TOP_LINES = 14
"""The type and number stand within these."""
HEADER_LINES = 90
"""Dozens of members may share a question."""
LONGEST_LINE = 300

_FORMULA = "यहबतानेकीकृपाकरे"
# The question may begin on the last member's line.
_LINE = re.compile(rf".{{1,{LONGEST_LINE}}}?[:ः](?= ?क्या )|.+")
_ASKING = re.compile("क्?या?")
_FIRST_PART = re.compile(r"\W?\(क\) |क[.)] ")
_NUMBER_WORD = re.compile(r"^सं(?:ख्या)?")


@dataclass(slots=True)
class Header:
    house: str | None = None
    ministry: str | None = None
    department: str | None = None
    question_type: str | None = None
    numbers: list[int] = field(default_factory=list)
    """The question's number, as read at each place where it is printed; the likelier first."""
    date: str | None = None
    title: str | None = None
    questioners: list[str] = field(default_factory=list)
    end: int = 0
    """Where the question begins in the text."""


class _Lines(NamedTuple):
    texts: list[str]
    letters: list[str]
    starts: list[int]
    """In the text; one more than there are lines."""


def parse_header(text: str) -> Header | None:
    """Give None unless the text begins as a question does."""
    lines = _first_lines(text)
    _join_type_to_number(lines)
    opening = _find_opening(lines.letters)
    end = _find_first_part(lines.texts) if opening is None else opening
    heading = lines.texts[:end]
    kind = _find_type_line(heading[:TOP_LINES])
    if opening is None and kind is None:
        return None
    offices = read_offices(heading[: TOP_LINES if kind is None else kind + 1])
    header = Header(offices.house, offices.ministry, offices.department)
    used = _read_particulars(header, heading, offices.end, kind, is_bounded=end is not None)
    header.end = lines.starts[used if end is None else end]
    if opening is None:
        return header if header.ministry else None
    if kind is None and not offices.end and not header.questioners:
        return None
    header.ministry = header.ministry or ministry_asked(" ".join(lines.texts[opening:][:2]))
    return header


def _first_lines(text: str) -> _Lines:
    lines = _Lines([], [], [])
    end = 0
    for match in _LINE.finditer(text):
        line = " ".join(normalise(match[0][:LONGEST_LINE]).split())
        if letters := bare(line):
            lines.texts.append(line)
            lines.letters.append(letters)
            lines.starts.append(match.start())
            end = match.end()
        if _FORMULA in letters or len(lines.texts) == HEADER_LINES:
            break
    lines.starts.append(end)
    return lines


def _join_type_to_number(lines: _Lines) -> None:
    """Make one line of the two, where the type is printed apart from the number."""
    top = lines.texts[:TOP_LINES]
    number = next((at for at, line in enumerate(top) if numbering.is_number_alone(line)), None)
    if number is None:
        return
    kind = next((at for at, line in enumerate(top) if numbering.is_type_alone(line)), None)
    if kind is not None:
        lines.texts[number] = f"{lines.letters[kind]} प्रश्न {top[number]}"
        for column in lines:
            del column[kind]


def _find_opening(lines: list[str]) -> int | None:
    """Find `क्या … मंत्री यह बताने की कृपा करेंगे कि:`, which may wrap at any word."""
    at = find_phrase(_FORMULA, lines)
    if at is None:
        at = find_phrase(_FORMULA, [line + following for line, following in pairwise(lines)])
        if at is None:
            return None
        at += "यह" not in lines[at] and not _ASKING.match(lines[at])
    earlier = range(at, max(-1, at - 3), -1)
    return next((each for each in earlier if _ASKING.match(lines[each])), at)


def _find_type_line(lines: list[str]) -> int | None:
    return next((at for at, line in enumerate(lines) if numbering.is_type_line(line)), None)


def _find_first_part(lines: list[str]) -> int | None:
    return next((at for at, line in enumerate(lines) if _FIRST_PART.match(line)), None)


def _read_particulars(
    header: Header, heading: list[str], top: int, kind: int | None, *, is_bounded: bool
) -> int:
    """Read the type, number, date, title and members. Give the line after them."""
    start = top if kind is None else kind + 1
    type_line = "" if kind is None else heading[kind]
    printed = numbering.first_number(type_line)
    following = _NUMBER_WORD.sub("", "".join(heading[start : start + 1]))
    if type_line and not printed and not has_words(following):
        printed = numbering.first_number(following)  # It was wrapped, or set to the right.
        start += bool(printed)

    found = find_first_member(heading[start:], printed)
    first = start + found if found is not None else len(heading) if is_bounded else start + 1
    members = Members()
    if found is not None:
        members = read_members(heading[first:], are_all_members=is_bounded)
    header.questioners = list(members.names)
    header.numbers = numbering.likely_numbers(printed, members.number)
    header.question_type = numbering.likely_type(
        type_line, header.numbers, has_star=members.has_star
    )

    dated = _date_lines(heading[:first])
    header.date = sitting.sitting_date(" ".join(heading[at] for at in dated))
    if found is not None or is_bounded:
        below, above = (
            [heading[at] for at in places if at not in dated]
            for places in (range(start, first), range(top, kind or 0))
        )
        header.title = read_title(below) or read_title(above)
    return min(first + members.lines, len(heading))


def _date_lines(lines: Sequence[str]) -> list[int]:
    """A date in the title comes after the sitting's, and has other words around it."""
    found: list[int] = []
    is_dated = False
    for at, line in enumerate(lines):
        if sitting.is_all_about_dates(line) or (not is_dated and sitting.is_date_line(line)):
            found.append(at)
            is_dated = is_dated or sitting.has_date(line)
    return found
