"""One spelling for what looks the same."""

import re
import unicodedata

_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")
# Mojibake, C1 controls, ligatures and full-width forms: all that ftfy is asked to mend.
_NEEDS_FTFY = re.compile("[\x80-\x9fÂÃÄÅàâ\ufb00-\ufb06\uff01-\uff5e]")
_ASCII_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")


def normalise(text: str) -> str:
    """Mend the encoding, drop invisible characters and compose (NFC). Every line stays a line."""
    if _NEEDS_FTFY.search(text):
        text = "\n".join(_mend(line) for line in text.split("\n"))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def ascii_digits(text: str) -> str:
    return text.translate(_ASCII_DIGITS)


def _mend(line: str) -> str:
    if not _NEEDS_FTFY.search(line):
        return line
    import ftfy

    return ftfy.fix_text(line, unescape_html=False, uncurl_quotes=False, fix_line_breaks=False)
