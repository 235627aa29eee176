"""Where the question, the answer and their lettered parts lie in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from harvester.text.names import HONORIFIC, tidy_name
from harvester.text.normalise import bare, normalise
from harvester.text.sheet import ANNEXURE, LETTER

Span = tuple[int, int]

LABELS = "कखगघङचछजझञटठ"
MINISTER_LINES = 7
"""One minister may hold many offices."""

_MISREAD = {"ड": "ङ", "इ": "ङ", "ध": "घ"}
_LETTER = rf"[{LABELS}डइध][़ंः्\u200c\u200d]{{0,2}}[रय]?\.?"
_LABEL = rf"[(\[{{] ?{_LETTER} ?[)\]}}]"
_JOINT = r" ?(?:से|और|एवं|तथा|व|[,&\-–])[ ,]{0,2}"
_GROUP = (
    rf"(?:{_LABEL}(?:(?:{_JOINT}| ?){_LABEL}){{0,11}}(?: तक)?"
    rf"|\( ?{_LETTER}(?:{_JOINT}{_LETTER}){{1,11}} ?\)"
    rf"|{_LETTER}(?:\)|(?<=\.)(?= ))(?:{_JOINT}\(?{_LETTER}\)?(?![{LETTER}])){{0,11}})"
    r"(?P<colon> ?[:ः])?"
)
_GROUPS = re.compile(
    rf"(?:^[^\w\n(]{{0,3}}|(?<=[;?] )|(?<=; और )|(?<=\): )(?=\())(?:भाग )?(?P<group>{_GROUP})"
    r"(?! ?के (?:उत्|संबंध|सम्बन्ध|संदर्भ))",
    re.MULTILINE,
)
_LETTERS = re.compile(rf"(?<![{LETTER}])(?:से|{_LETTER})(?![{LETTER}])|[\-–]")
_GARBLED_LABEL = re.compile(r"(?:;|; ?और|; ?तथा)\n+(\(\S{1,3}\)) ")
_ANSWER_WORD = re.compile(
    r"^[^\w\n]{0,4}[उठड3] ?(?:[तल][्\u200c\u200d ]{0,3}){1,3}[रट](?![ऄ-्])[^\w\n]{0,4}"
    r"(?=$|.{0,80}मंत्)",
    re.MULTILINE,
)
_OFFICE_THEN_NAME = re.compile(
    rf"^.{{0,90}}मंत्री(?: ?\(.{{3,20}}\))?\s{{0,2}}\( ?{HONORIFIC}", re.MULTILINE
)
_IN_BRACKETS = re.compile(
    r"[(\[]((?:[^()\[\]\n]|\([^()\n]{1,25}\)){5,80})(?:[)\]]|$)", re.MULTILINE
)
_NAME_LINE = re.compile(rf"^\W{{0,2}}({HONORIFIC}[^,\n]{{3,60}}),?", re.MULTILINE)
_LINE = re.compile(".+")
_TABLED = re.compile("पटल")


class Part(NamedTuple):
    label: str
    question: Span
    answer: Span | None


@dataclass(slots=True)
class Structure:
    question: Span | None = None
    answer: Span | None = None
    minister: str | None = None
    office: str | None = None
    parts: list[Part] = field(default_factory=list)


class _Group(NamedTuple):
    """A label, or several that share an answer, such as `(ख) से (घ):`."""

    start: int
    end: int
    places: list[int]
    """In `LABELS`."""
    has_colon: bool = False


def find_structure(text: str, start: int) -> Structure:
    """`start` is where the header ends. Without a boundary, nothing is guessed."""
    boundary = _find_boundary(text, start)
    if boundary is None:
        return Structure()
    structure = Structure(question=_trimmed(text, start, boundary[0]))
    answer_start = _read_minister(text, boundary[1], structure)
    structure.answer = _trimmed(text, answer_start, len(text))
    answers = _answers(text, answer_start, _annexures_start(text, answer_start))
    structure.parts = [
        Part(LABELS[place], span, answers.get(place))
        for place, span in _questions(text, start, boundary[0]).items()
    ]
    return structure


def _find_boundary(text: str, start: int) -> Span | None:
    """Find the word उत्तर, which may also be the wrapped half of उत्तर प्रदेश."""
    alone = None
    for word in _ANSWER_WORD.finditer(text, start):
        following = text[word.end() : word.end() + 200].lstrip()
        is_heading = text[word.end() : word.end() + 1] == "\n"
        first_lines = bare("".join(following.split("\n")[:2]))
        if not following.startswith(("प्रदेश", "पूर्व", "दे", "के ")):
            if re.search("मंत्|श्री", first_lines):
                return word.span()
            alone = alone or (word.span() if is_heading else None)
    office = None if alone else _OFFICE_THEN_NAME.search(text, start)
    return (office.start(), office.start()) if office else alone


def _read_minister(text: str, start: int, structure: Structure) -> int:
    """Read the office and the name, in either order. Give the place where they end."""
    label = _GROUPS.search(text, start, start + 1000)
    limit = label.start() if label else start + 1000
    end = start
    office: list[str] = []
    for count, match in enumerate(_LINE.finditer(text, start, limit)):
        line = normalise(match[0]).strip()
        if count == MINISTER_LINES or re.search("है|।.", line) or (structure.minister and office):
            break
        if name := _find_name(line):
            structure.minister = tidy_name(name[1])
            line = line.replace(name[0], " ")
        office += line.strip(" :ः,-|").split()
        if name or re.search("मंत्|प्रभार", line):
            end = match.end()
            structure.office = " ".join(office) or None
    return end


def _find_name(line: str) -> re.Match[str] | None:
    names = (
        name
        for name in _IN_BRACKETS.finditer(line)
        if not re.search("प्रभा[रट]|मंत्र", name[1][:20]) or re.match(HONORIFIC, name[1])
    )
    unbracketed = _NAME_LINE.match(line)
    return unbracketed if unbracketed and line[0] not in "([" else next(names, None)


def _annexures_start(text: str, start: int) -> int:
    """An annexure's heading is a word and a numeral, which no wrapped sentence is."""
    for heading in re.compile(rf"\n(?={ANNEXURE.pattern})(.{{0,25}})$", re.I | re.M).finditer(
        text, start
    ):
        follows_a_sentence = text[heading.start() - 1] in "\n।.]*"
        if follows_a_sentence and not re.search("है|में|पर| के ", heading[1]):
            return heading.start()
    return len(text)


def _groups(text: str, start: int, end: int) -> Iterator[_Group]:
    for match in _GROUPS.finditer(text[start:end]):
        places: list[int] = []
        is_range = False
        for token in _LETTERS.findall(match["group"]):
            if token in ("से", "-", "–"):
                is_range = bool(places)
                continue
            place = LABELS.index(_MISREAD.get(token[0], token[0]))
            places += range(places[-1] + 1, place + 1) if is_range else [place]
            is_range = False
        if places:
            yield _Group(
                start + match.start("group"), start + match.end(), places, bool(match["colon"])
            )


def _questions(text: str, start: int, end: int) -> dict[int, Span]:
    """Labels rise, so any other is a reference. One that OCR spoilt is known by its place."""
    found = list(_groups(text, start, end))
    starts = {group.start for group in found}
    found += [
        _Group(*match.span(1), [])
        for match in _GARBLED_LABEL.finditer(text, start, end)
        if match.start(1) not in starts
    ]
    groups: list[_Group] = []
    for group in sorted(found):
        due = groups[-1].places[0] + 1 if groups else 0
        if not group.places and groups and due < len(LABELS):
            groups.append(group._replace(places=[due]))
        elif len(group.places) == 1 and due <= group.places[0] <= due + 2:
            groups.append(group)
    spans = dict(_spans(text, groups, end))
    # Labels that layout analysis moved away from their parts no longer mark them.
    return spans if len(spans) == len(groups) else {}


def _answers(text: str, start: int, end: int) -> dict[int, Span]:
    """Pass over lists within a part. A statement laid on the Table holds the real answers."""
    groups: list[_Group] = []
    inner = None
    for group in _groups(text, start, end):
        place = group.places[0]
        if groups and place == 0 and _is_tabled(text[groups[-1].end : group.start], groups):
            groups = [group]
            continue
        is_marked = group.has_colon or len(group.places) > 1
        if groups and place in (0, inner) and not is_marked:
            inner = place + 1
        elif not groups or place > groups[-1].places[-1]:
            groups.append(group)
            inner = None
    return dict(_spans(text, groups, end))


def _is_tabled(answer: str, groups: list[_Group]) -> bool:
    return len(groups) == 1 and bool(_TABLED.search(answer, 0, 150))


def _spans(text: str, groups: list[_Group], end: int) -> Iterator[tuple[int, Span]]:
    ends = [*(group.start for group in groups[1:]), end]
    for group, stop in zip(groups, ends, strict=False):
        if text[group.end : stop].strip() and (span := _trimmed(text, group.start, stop)):
            yield from ((place, span) for place in group.places)


def _trimmed(text: str, start: int, end: int) -> Span | None:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return (start, end) if start < end else None
