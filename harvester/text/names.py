"""The names of members and ministers."""

import re

from harvester.text.sheet import LETTER

HONORIFIC = (
    rf"(?<![{LETTER}])(?:श्रीमत[ीि]|सुश्री|श्री|कुमारी|कु[ंँ]वर|थिरु|थिरू|एडवोकेट|अधिवक्ता|कैप्टन|कर्नल|जनरल"
    rf"|मेजर|चौधरी|सरदार|साध्वी|स्वामी|मोहम्मद|प्रोफेसर|डॉ|डा|डाॅ|डाँ|प्रो|कु|एड|मो|चौ|इंजी)(?![{LETTER}])"
)
"""A pattern."""

_SEPARATOR = re.compile(rf"[:;]|ः(?![{LETTER}])|(?:,| और| एवं) (?=श्री|सुश्री|डॉ)")
_NAME = re.compile(rf"[{LETTER}A-Za-z].*[{LETTER}A-Za-z.)]")


def split_names(line: str) -> list[str]:
    """Give the names that a line lists, without the marks around them."""
    return [name for part in _SEPARATOR.split(line) if (name := tidy_name(part))]


def tidy_name(text: str) -> str | None:
    match = _NAME.search(" ".join(text.split()).rstrip("ः"))
    if not match or len(match[0]) < 5:
        return None
    name = match[0]
    return name[:-1].rstrip() if name.endswith(")") and "(" not in name else name
