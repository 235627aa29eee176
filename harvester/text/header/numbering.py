"""A question's type and number."""

import re

from harvester.text.header.phrases import bare, locate, mend_digits
from harvester.text.header.sitting import has_date, is_all_about_dates
from harvester.text.sheet import LETTER

_NUMBER_WORD = re.compile(rf"(?<![{LETTER}])प्र\S{{1,6}} ?(?:सं|सख|स\.|नं|क्र)")
_NUMBER = re.compile(r"(?<!\d)(?<!\d[./])\d{1,5}(?![./]?\d)")
_STAR = re.compile(r"\* ?\d")
_REMARK = re.compile(r"\([^()]{1,20}\)")
_TYPE_IN_BRACKETS = re.compile(r"\((अ?)तारांकित")
_BEFORE_TYPE = re.compile(r"^(?:लोकसभा|राज्यसभा)?(?:\d+(?:के|का)?)?")


def is_type_line(line: str) -> bool:
    """A sentence that merely mentions a question goes on after the number."""
    if not _NUMBER_WORD.search(line) and not question_type(line):
        return False
    before, *after = _NUMBER.split(mend_digits(line), maxsplit=1)
    rest = _REMARK.sub("", "".join(after))
    ends_there = len(bare(rest)) < 4 or is_all_about_dates(rest) or has_date(rest[:35])
    return len(before) < 50 and ends_there


def question_type(line: str) -> str | None:
    letters = bare(line)
    if not re.search("प्र|सख्", letters):
        return None
    if bracketed := _TYPE_IN_BRACKETS.search(line):
        return "unstarred" if bracketed[1] else "starred"
    if "लिखित" in letters:
        return "unstarred"
    if "मौखिक" in letters:
        return "starred"
    letters = _BEFORE_TYPE.sub("", letters)[:20]
    span = locate("ताराकित", letters, 70) if "त" in letters and "र" in letters else None
    if "अ" in letters[:2] and span:
        return "unstarred"
    if is_starred(line):
        return "starred"
    if span is None:
        return None
    # Whatever stands before तारांकित is the अ, however it was read.
    return "starred" if letters.find("र") <= len("ता") and letters[0] == "त" else "unstarred"


def is_starred(line: str) -> bool:
    return bool(_STAR.search(line))


def first_number(line: str) -> str:
    match = _NUMBER.search(mend_digits(line))
    return match[0] if match else ""


def likely_numbers(printed: str, again: str) -> list[int]:
    """From the type line and from before the first member, with the likelier first.

    A dagger may have become a digit, and OCR drops a digit far more often than it adds one.
    """
    if _has_dagger(printed, again):
        printed = printed[1:]
    if _has_dagger(again, printed):
        again = again[1:]
    readings = [printed, again]
    if len(again) == len(printed) + 1 and not again.endswith(printed):
        readings.reverse()
    return [int(number) for number in readings if number and int(number)]


def _has_dagger(number: str, other: str) -> bool:
    return number[:1] in ("1", "7") and (len(number) > 4 or number[1:] == other != "")
