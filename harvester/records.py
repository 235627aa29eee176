"""The values that stages hand to each other through the work folder."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright page at its `dpi`."""


@dataclass(slots=True)
class Line:
    """A line of print, or a row of a table. Words are separated by single spaces."""

    text: str
    box: Box
    confidences: list[int]
    """One for each word, from 0 to 100."""


class PageKind(StrEnum):
    TEXT = "text"
    BLANK = "blank"
    INK_WITHOUT_WORDS = "ink_without_words"
    FAILED = "failed"


@dataclass(slots=True)
class Page:
    """What an engine read on one page, before any cleaning."""

    number: int
    """Counts from 1."""
    kind: PageKind
    method: str
    """`tesseract`, `lstm`, `glyphs`, or `glyphs+lstm` for a decoded page mended by OCR."""
    version: str
    """The method with its version, such as `tesseract-5.3.0`; joined by `+` as the method is."""
    lines: list[Line] = field(default_factory=list)
    """In reading order."""
    confidence: float | None = None
    """From 0 to 100; None for a page without text."""
    dpi: float | None = None
    turned: int = 0
    """Degrees by which the page was turned clockwise to stand upright."""
    unread_ink: float = 0.0
    """The share of the page's ink, rules aside, that gave no words."""
    fallbacks: list[str] = field(default_factory=list)
    """The distinct causes for which the page, or a part of it, went from decoding to OCR."""
    failure: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Reader(NamedTuple):
    """An engine under one set of settings. The revision rises whenever its output would change."""

    engine: str
    revision: int


ENGINES = ("auto", "lstm", "tesseract")
"""Best first: the order in which readings are preferred."""
FLAGS = {
    "incomplete": "A page failed for good",
    "low_text": "The text is shorter than `min_bytes`",
    "not_hindi": "The text has next to no Hindi",
    "duplicate": "An earlier record has the same `text_hash`",
    "low_confidence": "The mean confidence is under `min_confidence`",
    "ok": "None of the above",
}
"""A record's `quality_flag` is the first of these that holds."""


@dataclass(slots=True)
class Twin:
    """The English original of a Hindi PDF."""

    source_pdf: str
    url: str | None = None
    path: str | None = None
    size: int | None = None
    md5: str | None = None
    bitstream_id: str | None = None


@dataclass(slots=True)
class Document:
    """One row of a manifest: a Hindi PDF, and what the catalogue says of it."""

    id: str
    source_pdf: str
    source: str = ""
    """The name of the manifest that lists it."""
    url: str | None = None
    path: str | None = None
    """Where a local file was added from."""
    size: int | None = None
    md5: str | None = None
    item_id: str | None = None
    bitstream_id: str | None = None
    handle: str | None = None
    collection: str | None = None
    title: str | None = None
    date: str | None = None
    """`YYYY-MM-DD`."""
    question_number: int | None = None
    question_type: str | None = None
    """`starred` or `unstarred`."""
    members: list[str] = field(default_factory=list)
    ministry: str | None = None
    lok_sabha: int | None = None
    session: str | None = None
    twin: Twin | None = None
    listed_at: str | None = None
    """When the row was first written. The corpus follows this order, so additions come last."""
    extra: dict[str, Any] = field(default_factory=dict)
    """Every other field of the row: the crawl's progress, and whatever a user has added."""


ListedFile = Document | Twin


def file_key(listed: ListedFile) -> str:
    """Name a listed file by its content where that is known, so that copies are one file."""
    return listed.md5 or listed.url or listed.path or listed.source_pdf


@dataclass(slots=True)
class StoredFile:
    """What `add` or `download` found: a PDF that opens, or the reason why there is none."""

    key: str
    """The `file_key` of the manifest rows that it answers."""
    path: str | None = None
    md5: str | None = None
    """Of the bytes on disk, which differ from the listed ones when a server adds cover pages."""
    size: int | None = None
    pages: int = 0
    failure: str | None = None
    """`cause: detail`, such as `encrypted: it needs a password`."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A document that a command could not finish."""

    id: str
    source_pdf: str
    reason: str


def cause_of(reason: str) -> str:
    """Failures and rejections are worded as `cause: detail`, and counted by cause."""
    return reason.partition(":")[0]
