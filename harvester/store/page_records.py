"""How a page's result is stored: as one line of JSON in a gzip member of its own.

So `zcat` shows a journal, each record has a checksum, and damage to one spares the rest.
"""

import mmap
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from harvester.records import Line, Page, PageKind, Reader
from harvester.store.jsonl import FORMAT, Row, check_format, json_line

_GZIP = 31
_MEMBER_START = b"\x1f\x8b\x08"
_CHUNK_BYTES = 8192


class Entry(NamedTuple):
    """What the index knows of a record."""

    md5: str
    engine: str
    revision: int
    page: int
    failure: str | None
    read_at: int
    """In seconds since 1970."""
    size: int
    offset: int = 0


class Record(NamedTuple):
    entry: Entry
    content: bytes


def encode(md5: str, reader: Reader, page: Page) -> Record:
    read_at = int(time.time())
    row = {"format": FORMAT, "md5": md5, **reader._asdict(), "read_at": read_at, "page": page}
    content = zlib.compress(json_line(row), level=4, wbits=_GZIP)
    return Record(Entry(md5, *reader, page.number, page.failure, read_at, len(content)), content)


def decode(content: bytes) -> Page:
    """Raise zlib.error if the record is damaged."""
    page = orjson.loads(zlib.decompress(content, _GZIP))["page"]
    page["kind"] = PageKind(page["kind"])
    page["lines"] = [
        Line(line["text"], tuple(line["box"]), line["confidences"]) for line in page["lines"]
    ]
    return Page(**page)


def scan(journal: Path, start: int = 0) -> Iterator[Entry]:
    """Find every sound record from `start` on."""
    if journal.stat().st_size <= start:
        return
    with journal.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        while (offset := content.find(_MEMBER_START, start)) >= 0:
            try:
                row, start = _read_member(content, offset)
            except (zlib.error, EOFError, orjson.JSONDecodeError):
                start = offset + 1
                continue
            check_format(journal, row)
            key = row["md5"], row["engine"], row["revision"], row["page"]["number"]
            yield Entry(*key, row["page"]["failure"], row["read_at"], start - offset, offset)


def _read_member(content: mmap.mmap, position: int) -> tuple[Row, int]:
    """Give the row that starts here, and where it ends."""
    member = zlib.decompressobj(_GZIP)
    parts = []
    while not member.eof:
        chunk = content[position : position + _CHUNK_BYTES]
        if not chunk:
            raise EOFError
        parts.append(member.decompress(chunk))
        position += len(chunk)
    return orjson.loads(b"".join(parts)), position - len(member.unused_data)
