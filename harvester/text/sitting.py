"""The day of the sitting, as a header prints it."""

import re
from calendar import isleap
from contextlib import suppress
from datetime import date, timedelta

from harvester.text.normalise import ascii_digits
from harvester.text.phrases import closest
from harvester.text.sheet import LETTER

YEARS = range(1947, 2100)
SAKA_EPOCH = 78


def _numbered(names: str) -> dict[str, int]:
    return {
        spelling: number
        for number, name in enumerate(names.split(), 1)
        for spelling in name.split("/")
    }


_MONTHS = _numbered(
    "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर/अक्तूबर नवंबर/नवम्बर दिसंबर/दिसम्बर"
) | _numbered(
    "january february march april may june july august september october november december"
)
_SAKA_MONTHS = _numbered(
    "चैत्र वैशाख/बैसाख ज्येष्ठ आषाढ श्रावण भाद्र/भाद्रपद आश्विन कार्तिक अग्रहायण/मार्गशीर्ष पौष माघ फाल्गुन"
)
_WEEKDAYS = _numbered("सोमवार मंगलवार बुधवार गुरुवार/गुरूवार/बृहस्पतिवार/वीरवार शुक्रवार शनिवार रविवार")

_MISREAD_ONE = re.compile(r"[\]|।॥!lI](?=\d)|(?<=\d)[\]|।॥!lI](?=[\d./\-])")
_IN_DIGITS = re.compile(r"(?<!\d)(\d\d?) ?[./\-–,] ?(\d\d?) ?[./\-–,] ?(\d{4}|\d\d)(?!\d)")
_IN_WORDS = re.compile(
    rf"(?<!\d)(\d\d?)(?:st|nd|rd|th)?[ ,.\-]*([{LETTER}a-z]{{2,12}})[ ,.\-]*(\d{{4}})(?!\d)"
)
_CUE = re.compile(
    r"उत्?त?र (?:देने|दि[एय]|के ल|हेतु|की त)|उत्तरार्थ|तारीख|दिनांक.{0,4}\d|पूछे जाने|लिए नियत|[(/] ?शक"
)


def mend_digits(text: str) -> str:
    """Give ASCII digits, with a 1 for each stroke that OCR put among them."""
    return _MISREAD_ONE.sub("1", ascii_digits(text))


def is_date_line(line: str) -> bool:
    """Tell a line that gives the date, even if the date itself cannot be read."""
    line = _plain(line)
    return bool(_CUE.search(line) or _IN_DIGITS.search(line) or any(_spelt_out(line)))


def sitting_date(text: str) -> str | None:
    """Give `YYYY-MM-DD`. Where the Saka date differs, the weekday decides between the two."""
    text = _plain(text)
    days: list[date] = []
    in_digits = [
        (int(day), int(month), int(year), False) for day, month, year in _IN_DIGITS.findall(text)
    ]
    for day, month, year, is_saka in sorted(in_digits + _spelt_out(text), key=lambda each: each[3]):
        with suppress(ValueError, OverflowError):
            days.append((_from_saka if is_saka else _from_gregorian)(year, month, day))
    days = [day for day in days if day.year in YEARS]
    weekday = next((number for name, number in _WEEKDAYS.items() if name in text), None)
    best = [day for day in days if day.isoweekday() == weekday] or days
    return best[0].isoformat() if best else None


def _plain(text: str) -> str:
    return mend_digits(text).replace("़", "").lower()


def _spelt_out(text: str) -> list[tuple[int, int, int, bool]]:
    """Give day, month, year, and whether they are of the Saka calendar."""
    return [
        (int(day), _MONTHS.get(month) or _SAKA_MONTHS[month], int(year), month in _SAKA_MONTHS)
        for day, word, year in _IN_WORDS.findall(text)
        if (month := closest(word, _MONTHS | _SAKA_MONTHS, 65))
    ]


def _from_gregorian(year: int, month: int, day: int) -> date:
    if year < 100:
        year += 1900 if 1900 + year in YEARS else 2000
    return date(year, month, day)


def _from_saka(year: int, month: int, day: int) -> date:
    """The national calendar starts on 22 March, or a day earlier in a leap year."""
    leap = isleap(year + SAKA_EPOCH)
    lengths = [30 + leap, *[31] * 5, *[30] * 6]
    if not 1 <= day <= lengths[month - 1]:
        raise ValueError("the month has no such day")
    return date(year + SAKA_EPOCH, 3, 22 - leap) + timedelta(sum(lengths[: month - 1]) + day - 1)
