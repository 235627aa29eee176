"""The header of a question in Parliament.

The lines come in a known order: government, ministry, department, House, type and number, date,
title, members, and the formula that opens the question. Any of them may be misread or missing.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from harvester.text.names import HONORIFIC, split_names
from harvester.text.normalise import bare, normalise
from harvester.text.phrases import closest, find_phrase, locate
from harvester.text.sheet import LETTER
from harvester.text.sitting import is_date_line, mend_digits, sitting_date

TOP_LINES = 14
"""The type and number stand within these."""
HEADER_LINES = 90
"""Dozens of members may share a question."""
LONGEST_LINE = 300
MINISTRY = "मंत्रालय"
DEPARTMENT = "विभाग"

_HOUSES = {"लोकसभा": "lok_sabha", "राज्यसभा": "rajya_sabha"}
_OWN_MINISTRIES = ("परमाणुऊर्जाविभाग", "अंतरिक्षविभाग")
"""Departments that answer in their own name."""
_GOVERNMENT = re.compile(r"^\W*भारत\s*सरकार[\s,]*")
_NUMBER_WORD = re.compile(rf"(?<![{LETTER}])प्र\S{{1,5}} ?(?:सं|स\.|नं|क्र)")
_NUMBER = re.compile(r"(?<![\d./])\d{1,5}(?![./]?\d)")
_NUMBERED = re.compile(
    rf"[^{LETTER}\d]{{0,4}}(?:[{LETTER}]{{1,2}} ?)?(\d{{1,6}})[\]|।]?(?:\W{{0,4}}|$)"
)
_STARTS_WITH_HONORIFIC = re.compile(rf"\W{{0,3}}{HONORIFIC}")
_FIRST_PART = re.compile(r"\(क\) |क[.)] ")
_LABEL_ALONE = re.compile(r"\W*\S{1,2}\W*")
_ASKED = re.compile(r"क्?या (.{3,90}?) मंत्री")
_WORDS = re.compile(rf"[{LETTER}].*[{LETTER}]")
_DATE_WORDS = re.compile(r"(?:को|उत्तर|देने|दिए|दिये|जाने|के|लिए|लिये|नियत|हेतु|प्रश्न|का|वाले|वाला|पूछे|शक|\d)*")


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


class _Line(NamedTuple):
    text: str
    bare: str
    start: int
    end: int


def parse_header(text: str) -> Header | None:
    """Give None unless the text begins as a question does."""
    lines = _first_lines(text)
    opening = _find_opening(lines)
    kind = _find_type_line(lines[: min(TOP_LINES, len(lines) if opening is None else opening)])
    header = Header()
    after_top = _read_top(lines[: TOP_LINES if kind is None else kind + 1][:opening], header)
    start = after_top if kind is None else kind + 1
    if opening is None:
        first_part = (at for at, line in enumerate(lines) if _FIRST_PART.match(line.text))
        end = next(first_part, None)
    else:
        end = opening
    body = [line.text for line in lines[start : start + TOP_LINES if end is None else end]]
    type_line = "" if kind is None else lines[kind].text
    above = [line.text for line in lines[after_top:kind]] if kind else []
    _read_body(type_line, above + body, header, is_bounded=end is not None)
    if opening is not None and header.ministry is None:
        header.ministry = _ministry_asked(" ".join(line.text for line in lines[opening:][:2]))
    if lines:
        header.end = (
            lines[end].start if end is not None else lines[:start][-1:][0].end if start else 0
        )
    signs = (opening is not None, kind is not None, after_top > 0, bool(header.questioners))
    is_question = sum(signs[1:]) >= 1 if signs[0] else bool(kind is not None and header.ministry)
    return header if is_question else None


def _first_lines(text: str) -> list[_Line]:
    lines = []
    for match in re.finditer(".+", text):
        line = " ".join(normalise(match[0][:LONGEST_LINE]).split())
        if letters := bare(line):
            lines.append(_Line(line, letters, *match.span()))
        if "कृपाकरें" in letters or len(lines) == HEADER_LINES:
            break
    return lines


def _find_opening(lines: list[_Line]) -> int | None:
    """Find `क्या … मंत्री यह बताने की कृपा करेंगे कि:`, which may wrap at any word."""
    pairs = [line.bare + following.bare for line, following in pairwise(lines)]
    at = find_phrase("यहबतानेकीकृपाकरें", [line.bare for line in lines])
    if at is None:
        at = find_phrase("यहबतानेकीकृपाकरें", pairs)
    if at is None:
        return None
    starts = (each for each in range(at, max(-1, at - 3), -1) if _opens(lines[each]))
    return next(starts, at)


def _opens(line: _Line) -> bool:
    return line.bare.startswith(("क्या", "कया", "क्य"))


def _find_type_line(lines: list[_Line]) -> int | None:
    """A sentence that merely mentions a question goes on after the number."""
    for at, line in enumerate(lines):
        if _question_type(line.text) or _NUMBER_WORD.search(line.text):
            before, *after = _NUMBER.split(mend_digits(line.text), maxsplit=1)
            rest = "".join(after)
            if len(before) < 45 and (len(bare(rest)) < 4 or is_date_line(rest[:40])):
                return at
    return None


def _question_type(line: str) -> str | None:
    letters = bare(line)
    if not re.search("प्र|सं", letters):
        return None
    if "लिखित" in letters:
        return "unstarred"
    if "मौखिक" in letters:
        return "starred"
    span = locate("तारांकित", letters[:30]) if "त" in letters and "क" in letters else None
    if span is None:
        return "starred" if re.search(r"\* ?\d", line) and _NUMBER_WORD.search(line) else None
    # Whatever letter stands before it is the अ, however it was read.
    before = letters[: span[0] + 1].removeprefix("लोकसभा").removeprefix("राज्यसभा")
    is_starred = re.search(r"\* ?\d", line) or (before.lstrip("0123456789") in ("त", "ल"))
    return "starred" if is_starred and "अ" not in before else "unstarred"


def _read_top(lines: list[_Line], header: Header) -> int:
    """Read the ministry, department and House. Give the line after the last of them."""
    after = 0
    wrapped = ""
    for at, line in enumerate(lines):
        words = _GOVERNMENT.sub("", line.text)
        if house := _house(line):
            header.house = header.house or house
        elif not words or (not header.ministry and _is_government(line)):
            wrapped = ""
        elif header.house and header.ministry:
            break
        elif not _read_office(f"{wrapped} {words}", header):
            wrapped = words if _is_wrapped(words, after == at) else ""
            continue
        after, wrapped = at + 1, ""
    if not header.ministry and bare(header.department or "") in _OWN_MINISTRIES:
        header.ministry = header.department
    return after


def _is_government(line: _Line) -> bool:
    return (
        len(line.bare) < 14 and MINISTRY not in line.bare and bool(locate("भारतसरकार", line.bare))
    )


def _is_wrapped(words: str, follows_a_known_line: bool) -> bool:
    return follows_a_known_line and len(words) > 15 and not re.search(r"\d", words)


def _house(line: _Line) -> str | None:
    for name, house in _HOUSES.items():
        if line.bare.startswith(name) and (len(line.bare) < len(name) + 4 or "प्र" in line.bare):
            return house
    near = (
        closest(line.bare, _HOUSES, 70)
        if 4 < len(line.bare) < 11 and "भा" in line.bare[2:]
        else None
    )
    return _HOUSES[near] if near else None


def _read_office(line: str, header: Header) -> bool:
    """Take `… मंत्रालय`, `… विभाग` or both from a line, and tell whether it had either."""
    words = re.sub(r"[()]", " ", line).split()
    start = 0
    for at, word in enumerate(words):
        letters = bare(word)
        may_be = at > start and len(letters) > 4 and (at == len(words) - 1 or letters == MINISTRY)
        office = closest(letters, (MINISTRY, DEPARTMENT), 70) if may_be else None
        name = _WORDS.search(" ".join(words[start:at]))
        if office == MINISTRY and name and not header.ministry:
            header.ministry, start = f"{name[0]} {office}", at + 1
        elif office == DEPARTMENT and name and not header.department:
            header.department, start = f"{name[0]} {office}", at + 1
    return start > 0


def _ministry_asked(opening: str) -> str | None:
    asked = _ASKED.match(opening)
    return f"{asked[1]} {MINISTRY}" if asked and asked[1] != "प्रधान" else None


def _read_body(type_line: str, lines: list[str], header: Header, *, is_bounded: bool) -> None:
    """Read the type, number, date, title and members. `lines` end where the question begins."""
    header.question_type = _question_type(type_line)
    printed = _NUMBER.search(mend_digits(type_line))
    if type_line and not printed and lines and not _WORDS.search(lines[0]):
        printed = _NUMBER.search(mend_digits(lines[0]))
        lines = lines[1:] if printed else lines
    first = _find_first_member(lines)
    heading, members = lines[:first], lines[first:] if first is not None else []
    again = _NUMBERED.match(mend_digits(members[0])) if members else None
    header.numbers = _numbers(printed[0] if printed else "", again[1] if again else "")
    if header.question_type is None and again and "*" in again[0]:
        header.question_type = "starred"

    dates, title = _part_dates_from_title([type_line, *heading])
    header.date = sitting_date(" ".join(dates))
    if members or is_bounded:
        header.title = _title(title[1:] if title[:1] == [type_line] else title)
    if again:
        members[0] = members[0][again.end() :]
    header.questioners = _questioners(members, is_bounded)


def _find_first_member(lines: list[str]) -> int | None:
    """Take the line with most of: a number, an honorific and a colon. A title may have any one."""

    def signs(at: int) -> int:
        line = mend_digits(lines[at])
        number = _NUMBERED.match(line)
        name = line[number.end() :] if number else line
        if number and not name:  # The number was set apart from the name.
            name = "".join(lines[at + 1 : at + 2])
        has_honorific = bool(_STARTS_WITH_HONORIFIC.match(name))
        if not has_honorific and is_date_line(line):
            return 0
        return bool(number) + has_honorific + name.endswith((":", "ः"))

    scores = [signs(at) for at in range(min(len(lines), TOP_LINES))]
    sure = next((at for at, score in enumerate(scores) if score >= 2), None)
    if sure is not None:
        return sure
    titled = [at for at in range(len(scores)) if not is_date_line(lines[at])]
    return next((at for at in titled[1:] if scores[at]), None)


def _numbers(printed: str, again: str) -> list[int]:
    """Before a member, the dagger may have become a digit; at either place a 1 may be lost."""
    if len(again) > 4 or (
        printed and again[1:] == printed and len(printed) > 2 and again[0] in "17"
    ):
        again = again[1:]
    readings = [number for number in (printed, again) if number and 0 < int(number) < 100_000]
    if len(again) == len(printed) + 1 and again[0] == printed[:1]:
        readings.reverse()
    return list(map(int, readings))


def _part_dates_from_title(lines: list[str]) -> tuple[list[str], list[str]]:
    """A date in the title comes after the sitting's."""
    dates: list[str] = []
    title = []
    for line in lines:
        is_dated = bool(dates) and sitting_date(" ".join(dates)) is not None
        is_more = "शक" in re.findall(f"[{LETTER}]+", line) or _DATE_WORDS.fullmatch(bare(line))
        if line and ((dates and is_more) or (not is_dated and is_date_line(line))):
            dates.append(line)
        elif not _LABEL_ALONE.fullmatch(line):
            title.append(line)
    return dates, title


def _title(lines: list[str]) -> str | None:
    title = re.sub(r"^विषय ?[:ः\-]+ ?", "", " ".join(lines)).strip(" |_।.:-~`")
    if title[:1] in "\"“‘'" and title[-1:] in "\"”’'" and not re.search("[\"“”‘’']", title[1:-1]):
        title = title[1:-1].strip()
    return title if title and len(lines) <= 4 else None


def _questioners(lines: list[str], is_bounded: bool) -> list[str]:
    names: list[str] = []
    for line in lines:
        is_member = _STARTS_WITH_HONORIFIC.match(line) or line.endswith((":", "ः"))
        if names and not is_member and not is_bounded:
            break
        if "मंत्री यह" in line or "कृपा कर" in line:
            break
        names += split_names(line)
    return names
