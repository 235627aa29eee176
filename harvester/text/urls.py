"""The cleaning rule for links, which OCR without Latin letters turns into a soup of digits."""

import re

from harvester.text.sheet import LETTER, Sheet

PLACEHOLDER = "[URL]"

_LINK = re.compile(
    r"""(?:https?:[ ]?//[ ]? | (?<![a-z0-9])www\.[ ]?) [a-z0-9][!-~]*
    (?: # Its rest on the next line: after a break at punctuation, or up to a file's extension.
        (?: (?<=[/\-_=?&%]) \n (?=[!-~]{9}) (?-i:(?=[a-z0-9][!-~]{0,200}[/_=%]\w))
          | (?<=\.) \n (?=(?:gov|nic|co|org|ac)\.in\b|in/)
          | \n (?=[!-~]{0,200}\.(?:pdf|html?|aspx?|php)\b) )
        (?!https?:|www\.) [!-~]+
    )*""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# An underline hides underscores, so OCR finds spaces in the path of a file.
_GAPPED = re.compile(
    r"https?://[\w.-]+/[!-~]*(?<!\.pdf)(?<![.,;:)])(?: [\w/%-]{1,80}){1,6}\.pdf\b", re.ASCII
)
_SOUP = r"(?=\S*[०-९])(?=\S*[0-9A-Za-z/\]\[#])[^\s]+"
_GARBLED = re.compile(
    rf"(?<!\S)(?P<lead>[{LETTER}]{{4,30}}[:\-–]|[(\[“\"‘']?)"
    rf"(?P<link>\S{{2,12}}// ?(?P<host>\S{{5,}})(?:\s{_SOUP})*)"
)
_HINDI_WORDS = re.compile(rf"[{LETTER}/\-।,]+")
_DATE_OR_FRACTION = re.compile(r"[0-9]{1,4}(?:[./\-]+[0-9]{1,4}){1,3}\W?")
_OPENER_OF = {")": "(", "]": "["}


def replace_urls(text: str, sheet: Sheet) -> str:
    if "//" in text and not sheet.is_exact:
        text = _GAPPED.sub(_close_gaps, text)
    if "//" in text or "www." in text or "WWW." in text:
        text = _LINK.sub(lambda link: _placeholder(link[0]), text)
    if "//" in text and not sheet.is_exact:
        text = _GARBLED.sub(_replace_garbled, text)
    return text


def _close_gaps(link: re.Match[str]) -> str:
    """Only if the piece after the first gap goes on as a path does, and not as prose."""
    is_path = any(mark in link[0].split()[1] for mark in "/.")
    return link[0].replace(" ", "_") if is_path else link[0]


def _replace_garbled(match: re.Match[str]) -> str:
    link = match["link"]
    if _HINDI_WORDS.fullmatch(match["host"]) or _DATE_OR_FRACTION.fullmatch(link):
        return match[0]
    end = len(link.rstrip(".,;:।”\"’'"))
    if _OPENER_OF.get(link[end - 1]) == match["lead"]:
        end -= 1
    return match["lead"] + _in_place_of(link, end)


def _placeholder(link: str) -> str:
    """Leave the sentence its punctuation, and the brackets that the link did not open."""
    unopened = {closer: link.count(closer) - link.count(_OPENER_OF[closer]) for closer in ")]"}
    end = len(link)
    while (last := link[end - 1]) in ".,;:!?|\"'>([" or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        end -= 1
    return _in_place_of(link, end)


def _in_place_of(link: str, end: int) -> str:
    return PLACEHOLDER + link[end:] + "\n" * link.count("\n", 0, end)
