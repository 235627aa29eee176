"""Cleaning rules for stray marks. A mark that may be a misread digit, numeral or danda stays."""

import re

from harvester.text.sheet import LETTER, Sheet, on_lines_with

_BAR = re.compile(r"\|")
_RULING = re.compile("[|_]")
_DEBRIS = re.compile(r"[ .|_\[(]+")
# Words that a Roman numeral follows, so that a bar after them is an I.
_NUMBERED = re.compile(
    r"(?:अनुल\S{2,6}|अनुब\S{2,4}|संलग\S{2,4}|परिशिष्ट|विवरण|चरण|भाग|टियर|श्रेणी|अनुसूची|कक्षा"
    r"|annex\w*|phase|part|tier|class|schedule)[ \-–]*$|[\-–]$",
    re.IGNORECASE,
)
_AFTER_NUMERAL = re.compile(r"[:,)]|(?:में|से|के|की|का|को|पर|और|तक)(?!\S)")
_ROW = re.compile(r"^[ |]*\d{1,3}\.? .*\d *$", re.MULTILINE)
_PADDING = re.compile(
    rf"(?<=[{LETTER}]) ?\.{{2,40}}(?= )"
    rf"|(?<= )[\[(]{{1,2}}(?=[{LETTER}][^\])\[(]*$)"
)
_LAST_WORD = re.compile(
    rf"(?<![{LETTER}])(?:है|हैं|हूं|हूँ|था|थी|थे|थीं|गया|गई|गए|हो|हों|सके|सकें|जाए|जाएं|चाहिए|करें"
    rf"|[{LETTER}]{{0,8}}[एेोूं]ग[ाीे]) ?$"
)
_CLOSING_BAR = re.compile(r" ?\|(?!\S)")
_SPECKS = re.compile(
    r"(?<=[।;?]) (?:[|_~'`‘’\\\[\]!¦.]{1,2}|(?![नव])[ख-ह]|[इउऊऋ])(?: [|_~'`‘’\\¦.])* *$",
    re.MULTILINE,
)
_WORDLESS = re.compile(r"\n(?:[^\w\n]|_)+(?![^\n])")
_CLOSERS = re.compile(r"[।?;:,.)\]”’]{1,2}")
_PRINTED_SIGNS = re.compile(r"[\-–—…. +#*@$%₹•/=×^]+")
_OVERLONG_RULE = re.compile(r"[\-–—=]{5}")


def convert_bars(text: str, _sheet: Sheet) -> str:
    """Typists and OCR both give a bar for a danda."""
    return on_lines_with(_BAR, _bars_to_dandas, text)


def remove_table_rules(text: str, sheet: Sheet) -> str:
    if sheet.is_exact:
        return text
    text = on_lines_with(_RULING, lambda line: _DEBRIS.sub(_without_ruling, line).strip(), text)
    return _ROW.sub(lambda row: _PADDING.sub("", row[0]), text)


def remove_border_noise(text: str, sheet: Sheet) -> str:
    return text if sheet.is_exact else _SPECKS.sub("", text)


def remove_lone_punctuation(text: str, sheet: Sheet) -> str:
    if not _WORDLESS.search(f"\n{text}"):
        return text
    lines = text.split("\n")
    for at, line in enumerate(lines):
        if not _WORDLESS.fullmatch(f"\n{line}"):
            continue
        marks = line.strip()
        if at and _ends_in_hindi(lines[at - 1]) and _closes(marks, lines[at - 1], sheet):
            lines[at - 1] += marks
        elif sheet.is_exact and _is_meant(marks):
            continue
        lines[at] = ""
    return "\n".join(lines)


def _closes(marks: str, previous: str, sheet: Sheet) -> bool:
    """Whether the marks were wrapped off the end of the previous line."""
    if sheet.is_exact:
        return bool(_CLOSERS.fullmatch(marks))
    return marks in ("।", "?") and bool(_LAST_WORD.search(previous[-20:]))


def _is_meant(marks: str) -> bool:
    """A dash is an empty cell, dots are an omission, and a sign points to a footnote."""
    is_sign = _PRINTED_SIGNS.fullmatch(marks) or _CLOSERS.fullmatch(marks)
    return bool(is_sign) and not _OVERLONG_RULE.search(marks)


def _ends_in_hindi(line: str) -> bool:
    return "\u0900" <= line[-1:] <= "\u0963"


def _bars_to_dandas(line: str) -> str:
    is_prose = line.count("|") == 1 and not line[0].isdigit() and line.count(" ") > 2

    def convert(bar: re.Match[str]) -> str:
        before = _preceding(bar)
        ends_prose = is_prose and bar.end() == len(line) and _ends_in_hindi(before)
        is_danda = _LAST_WORD.search(before) or (ends_prose and not _NUMBERED.search(before))
        return "।" if is_danda else bar[0]

    return _CLOSING_BAR.sub(convert, line)


def _without_ruling(run: re.Match[str]) -> str:
    debris = run[0]
    if not _RULING.search(debris):
        return debris
    before, after = _preceding(run), run.string[run.end() : run.end() + 80]
    if _may_be_text(debris, before, after):
        return debris
    full_stop = "." if before and debris[0] == "." and debris[1] != "." else ""
    opens = debris[-1] if _is_opened_by(debris[-1], after) else ""
    return f"{full_stop} {opens}"


def _may_be_text(debris: str, before: str, after: str) -> bool:
    if debris == "_":
        return before[-1:].isalnum() and after[:1].isalnum() and (before[-1] + after[0]).isascii()
    is_digit_one = (debris[0] == "|" and before[-1:].isdigit() and debris.strip(" .") == "|") or (
        debris.strip(" ") in ("|", "||", "|.") and debris[-1] != " " and after[:1].isdigit()
    )
    is_numeral = debris.strip(" .") in ("|", "||", "|||") and (
        _NUMBERED.search(before) or _AFTER_NUMERAL.match(after)
    )
    is_list_item = not before and debris in ("|. ", "||. ", "|||. ")
    is_in_brackets = debris.lstrip().startswith("(|") and ")" in after
    return bool(is_digit_one or is_numeral or is_list_item or is_in_brackets)


def _is_opened_by(mark: str, following: str) -> bool:
    if mark == ".":
        return following[:1].isdigit()
    return mark in "([" and {"(": ")", "[": "]"}[mark] in following


def _preceding(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 20) : match.start()]
