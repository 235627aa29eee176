"""Dates as people and catalogues spell them."""

import re
from contextlib import suppress
from datetime import date, datetime

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?: \d.*)?")
_SPELT_OUT = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def iso_date(text: str) -> str:
    """Give `YYYY-MM-DD`. Raise ValueError, with the cause, unless the text names just one day."""
    days = _possible_days(text.strip())
    if not days:
        raise ValueError(f"{text!r} is not a date; write it as YYYY-MM-DD")
    if len(days) > 1:
        raise ValueError(f"{text!r} may be {' or '.join(sorted(days))}; write it as YYYY-MM-DD")
    return days.pop()


def _possible_days(text: str) -> set[str]:
    orders: list[tuple[str, ...]] = []
    if match := _YEAR_FIRST.fullmatch(text):
        orders = [match.groups()]
    elif match := _YEAR_LAST.fullmatch(text):
        orders = [match.group(3, 2, 1), match.group(3, 1, 2)]
    days = set()
    for year, month, day in orders:
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day)).isoformat())
    if not orders:
        words = " ".join(re.findall(r"\w+", re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b", "", text)))
        for spelling in _SPELT_OUT:
            with suppress(ValueError):
                days.add(datetime.strptime(words, spelling).date().isoformat())
    return days
