"""Hindi and English sentences from printed lines, which wrap and run over pages."""

import re
from collections.abc import Iterator

SHORT_AMONG_NEIGHBOURS = 0.7
SHORT_IN_THE_TEXT = 0.6
"""A line did not end by wrapping if, with the next word, it fills less than these shares."""
NEIGHBOURS = 2
NARROWEST_PROSE, WIDEST_HEADING = 28, 55
"""Characters: the bounds of what counts as short in a text, however wide its lines are."""

_ROMAN = r"(?:x{1,3}(?:ix|iv|v?i{0,3})|ix|iv|vi{0,3}|i{1,3})"
_COUNTER = rf"(?:(?i:{_ROMAN})|[a-zA-Z]|[क-ह]़?\.?|ड\.़|\d{{1,2}}|एक|दो|तीन|चार|पांच)"
_BRACKETED = rf"\(\s?{_COUNTER}\s?\)"
_BULLET = r"[•●○◦▪■□◆❖➢➤►✓✔·\ue000-\uf8ff]"
_LABEL = re.compile(
    rf"""(?:
        ['‘]?{_BRACKETED}(?:\s?(?:to|and|&|,|-|–|से|और|एवं|तथा|व)\s?{_BRACKETED}){{0,8}}(?:\s?[:ः.]-?)?
        | (?:{_COUNTER}\s?\)|(?:(?i:{_ROMAN})|[a-z]|[कखगघङ]|\d{{1,2}}(?:\.\d{{1,2}})?)\.)(?=\s|$)
        | {_BULLET} | [-–o*](?=\s)
    )\s*""",
    re.VERBOSE,
)
_DASH = re.compile(r"[-–o*]\s")
_ASKER = re.compile(
    r"[†*+ ]{0,4}\d{1,5} ?\. ?(?=(?:shri|smt|sushri|dr|ms|prof|adv)\b|श्री|सुश्री|डॉ|प्रो\.)",
    re.IGNORECASE,
)
_SIGN_OF_PROSE = re.compile(r"\[URL]|है ?।|हैं ?।")
"""A line that lost a link is shorter than it was printed, and a heading ends no sentence."""
_INLINE_LABEL = re.compile(rf"\S\s{_BRACKETED}")
_CLOSED = re.compile(r"(?:[.।॥?!;:ः]-?[\"'”’)\]]{0,2}|[;:]\s?(?:and|or|और|तथा|एवं|या))$")
_DANGLING = re.compile(r"(?<=[;:])\s?(?:and|or|और|तथा|एवं|या),?$")
_STOP = re.compile(r"(?<![.।॥?!])([.।॥?!]+)[\"'”’)\]]{0,2}\s*")
_LAST_WORD = re.compile(r"[^\s(\[/\"'“‘]*$")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,4}\.)*[A-Za-z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]{1,4}")
_NEXT_WORD = re.compile(r"[\"'“‘]?([^\s,]{0,20})")
_NUMBERED = re.compile(r"(?:annex|annexure|appendix|phase|class|schedule) [A-Z]$", re.IGNORECASE)
_LOOK_BACK = 30


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words(
    "of the a an and or to in for on by with from at as under is are be has have that which"
    " का की के को में से पर ने और या तथा एवं व द्वारा लिए तहत"
)
_REFERS_TO_A_LABEL = _words(
    "part parts para clause section sub-section annexure phase class to भाग पैरा खंड धारा से"
)
_TITLES = _words(
    "shri sh smt sushri kum dr prof adv mr mrs ms st lt col gen maj capt brig hon rs re"
    " viz vs approx i.e e.g w.e.f w.r.t"
)
_SHORTENED = _words(
    "no nos sl sr govt deptt dept ltd pvt co corp inc dist distt sec art vol fig ref para ch cr"
    " sq km kg mt hrs jr retd jan feb mar apr jun jul aug sep sept oct nov dec"
)
_OPENERS = _words(
    "The This These That Those There It Its They In As At For Under During With To An All Some"
    " However Further Furthermore Moreover Also Besides Accordingly Additionally Thereafter"
    " Hence Thus Since So Such Out Details After"
)
_FINAL_VERBS = _words("है हैं था थे थीं गया गई गए हुआ हुई हुए होगा होगी होंगे जाएगा जाएगी चाहिए सके")
_NUMBERED_IN_ROMAN = _words("अनुबंध अनुलग्नक संलग्नक परिशिष्ट चरण")


def split_sentences(text: str) -> list[str]:
    """Give the sentences, headings and list items of a text, without their labels and bullets."""
    lines = [" ".join(words) for line in text.splitlines() if (words := line.split())]
    return [sentence for block in _blocks(lines) for sentence in _sentences(block)]


def _blocks(lines: list[str]) -> Iterator[str]:
    """Undo the wrapping: join the lines of each paragraph, heading or list item."""
    pieces: list[str] = []
    is_enumerating = False
    for line, follows_short in zip(lines, _follow_short_lines(lines), strict=True):
        asker = _ASKER.match(line)
        if pieces and (asker or _starts_block(line, pieces, follows_short, is_enumerating)):
            yield "".join(pieces)
            pieces, is_enumerating = [], False
        if pieces and not _ends_inside_word(pieces[-1]):
            pieces.append(" ")
        pieces.append(line[asker.end() :] if asker else line)
        is_enumerating |= bool(_INLINE_LABEL.search(line, _after_labels(line, 0)))
    if pieces:
        yield "".join(pieces)


def _follow_short_lines(lines: list[str]) -> Iterator[bool]:
    """For each line, whether its first word would easily have fitted on the one before."""
    widths = [len(line) for line in lines]
    full = sorted(widths)[len(widths) * 9 // 10] if lines else 0
    least = max(NARROWEST_PROSE, min(WIDEST_HEADING, SHORT_IN_THE_TEXT * full))
    for number, line in enumerate(lines):
        widest = max(widths[max(0, number - 1 - NEIGHBOURS) : number + NEIGHBOURS])
        filled = widths[number - 1] + len(line.partition(" ")[0])
        yield filled < max(least, SHORT_AMONG_NEIGHBOURS * widest)


def _starts_block(line: str, pieces: list[str], follows_short: bool, is_enumerating: bool) -> bool:
    """`is_enumerating` says that the labels of the block so far stand inside its sentences."""
    before = pieces[-1]
    last_word = before.rpartition(" ")[2]
    is_closed = bool(_CLOSED.search(before[-_LOOK_BACK:]))
    if last_word.lower().removesuffix(".") in _TITLES:
        return False
    if before[_after_labels(before, 0) :] == "[URL]" and len(pieces) == 1:
        return True
    if _DASH.match(line):
        return follows_short or is_closed or bool(_DASH.match(pieces[0]))
    if _LABEL.match(line):
        return follows_short or not (is_enumerating or last_word.lower() in _REFERS_TO_A_LABEL)
    if is_closed:
        return follows_short and not (line[0].islower() and before[-1] == ".")
    runs_on = (
        last_word in _NEVER_LAST
        or before[-1] in ",/&"
        or _SIGN_OF_PROSE.search(before)
        or line[0].islower()
        or line.partition(" ")[0] in _NEVER_LAST
    )
    return follows_short and not runs_on


def _ends_inside_word(line: str) -> bool:
    """These documents are not hyphenated, so a hyphen at a line's end belongs to its word."""
    return line.endswith(("-", "/")) and line[-2:-1] not in " :"


def _sentences(block: str) -> Iterator[str]:
    start = _after_labels(block, 0)
    for stop in _STOP.finditer(block):
        if stop.start() > start and _ends_sentence(block, stop):
            yield block[start : stop.end()].rstrip()
            start = _after_labels(block, stop.end())
    if rest := _DANGLING.sub("", block[start:]):
        yield rest


def _after_labels(block: str, position: int) -> int:
    while label := _LABEL.match(block, position):
        position = label.end()
    return position


def _ends_sentence(block: str, stop: re.Match[str]) -> bool:
    before = block[max(0, stop.start() - _LOOK_BACK) : stop.start()]
    is_spaced = stop[0][-1] == " "
    if stop[1][0] in "।॥":
        # Typists use dandas for the Roman numerals I and II.
        word = before.rstrip().rpartition(" ")[2]
        return not (word.endswith("-") or word in _NUMBERED_IN_ROMAN)
    if not is_spaced:
        return False
    if stop[1][0] != ".":
        return not block[stop.end() : stop.end() + 1].islower()
    word = _LAST_WORD.search(before)[0]  # type: ignore[index]
    following = _NEXT_WORD.match(block, stop.end())[1]  # type: ignore[index]
    if "ऀ" <= word[-1:] <= "ॣ":
        # Hindi ends its sentences with a verb, so any other word before a dot is shortened.
        return word in _FINAL_VERBS
    if word.lower() in _TITLES:
        return False
    if (word.lower() in _SHORTENED or _DOTTED.fullmatch(word)) and not _NUMBERED.search(before):
        return following in _OPENERS
    opens = following[:1].isupper() or following[:1].isdecimal()
    return opens or bool(_LABEL.match(block, stop.end()))
