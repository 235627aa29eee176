"""The top of a header: the government, the ministry, the department and the House."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from harvester.text.header.phrases import bare, closest, locate
from harvester.text.sheet import LETTER

MINISTRY = "मंत्रालय"
DEPARTMENT = "विभाग"

_OFFICES = {bare(MINISTRY): MINISTRY, DEPARTMENT: DEPARTMENT}
_HOUSES = {"लोकसभा": "lok_sabha", "राज्यसभा": "rajya_sabha"}
_OWN_MINISTRIES = {name: name for name in ("परमाणु ऊर्जा विभाग", "अंतरिक्ष विभाग")}
"""Departments that answer in their own name."""
_GOVERNMENT = re.compile(r"^\W*भारत ?सरकार[ ,]*")
_NAME = re.compile(rf"[{LETTER}].*[{LETTER})]")
_ASKED = re.compile(r"\W?क्?या (?:माननीय )?(.{3,90}?) मं?त्री")
# What may be the first line of a name: long, or with a list in it.
_UNFINISHED = re.compile(r"\D{21,}|\D+(?:,\D*| और| एवं| तथा)")


@dataclass(slots=True)
class Offices:
    house: str | None = None
    ministry: str | None = None
    department: str | None = None
    end: int = 0
    """The line after the last that names any of them."""


def read_offices(lines: Sequence[str]) -> Offices:
    offices = Offices()
    wrapped = ""
    for at, line in enumerate(lines):
        words = _GOVERNMENT.sub("", line)
        if house := _house(bare(line)):
            offices.house = offices.house or house
        elif words and offices.house and offices.ministry and at > offices.end:
            break
        elif not _read_office(f"{wrapped} {words}", offices) and not _is_government(line):
            wrapped = words if at == offices.end and _UNFINISHED.fullmatch(words) else ""
            continue
        offices.end, wrapped = at + 1, ""
    if not offices.ministry and offices.department:
        offices.ministry = closest(offices.department, _OWN_MINISTRIES)
    return offices


def ministry_asked(opening: str) -> str | None:
    """Name the ministry after the minister to whom the question is put."""
    asked = _ASKED.match(opening)
    return f"{asked[1]} {MINISTRY}" if asked and asked[1] != "प्रधान" else None


def _is_government(line: str) -> bool:
    return len(line) < 16 and locate("भारतसरकार", bare(line)) is not None


def _house(letters: str) -> str | None:
    for name, house in _HOUSES.items():
        rest = letters.removeprefix(name)
        if rest != letters and (len(rest) < 4 or re.search(r"^\S{0,12}प्र\S+\d", rest)):
            return house
    is_possible = 4 < len(letters) < 11 and not letters.startswith("भा")
    return closest(letters, _HOUSES, 70) if is_possible else None


def _read_office(line: str, offices: Offices) -> bool:
    """Take `… मंत्रालय`, `… विभाग` or both from a line, and tell whether it had either."""
    words = line.split()
    start = 0
    for at, word in enumerate(words):
        name = _NAME.search(" ".join(words[start:at]))
        if not name or len(word) < len(DEPARTMENT):
            continue
        letters = bare(word)
        is_last = not any(len(later) > 2 for later in words[at + 1 :])
        office = closest(letters, _OFFICES, 70) if is_last else _OFFICES.get(letters)
        if office == MINISTRY and not offices.ministry and (is_last or DEPARTMENT in line):
            offices.ministry, start = f"{name[0]} {office}", at + 1
        elif office == DEPARTMENT and not offices.department and is_last:
            offices.department, start = f"{name[0]} {office}", at + 1
    return start > 0
