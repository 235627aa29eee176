"""Where documents come from, and how their files are named."""

import re
from typing import NamedTuple

LOCAL = "local"
"""The manifest that `add` writes."""
DEFAULT_SOURCE = "lok_sabha_qa"

_HINDI_NAME = re.compile(r"(.*)_hindi\.pdf", re.IGNORECASE | re.DOTALL)


class Source(NamedTuple):
    """A collection of a DSpace site."""

    site: str
    collection: str
    """Its UUID."""
    title: str


SOURCES = {
    DEFAULT_SOURCE: Source(
        "https://elibrary.sansad.in",
        "75228d43-3a98-4b7d-b90f-ffec6aa9fa11",
        "Part 1(Questions And Answers)",
    ),
}


def twin_name(name: str) -> str | None:
    """Give `au123.pdf` for `AU123_hindi.pdf`, case-folded; None if the name is not a Hindi one."""
    match = _HINDI_NAME.fullmatch(name)
    return f"{match[1]}.pdf".casefold() if match else None
