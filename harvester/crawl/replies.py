"""DSpace's JSON, reduced to what a crawl needs. A reply of another shape is a ValueError."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from harvester.store.jsonl import Row

EMBEDDED_BY_DEFAULT = 20

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MD5 = re.compile("[0-9a-f]{32}")


class File(NamedTuple):
    uuid: str
    name: str
    size: int | None
    md5: str | None
    sequence: int


class Bundle(NamedTuple):
    """An ORIGINAL bundle."""

    uuid: str | None
    files: list[File] | None
    """None if the reply left some or all of them out."""


@dataclass(slots=True)
class Entry:
    """An item or a collection."""

    uuid: str
    name: str | None
    handle: str | None
    type: str | None
    metadata: Row
    files: list[File] | None
    """Those of the ORIGINAL bundles; None if the reply left some or all of them out."""
    is_public: bool
    owner: str | None
    """The UUID of the owning collection, if the reply names it."""

    def values(self, field: str) -> list[str]:
        values = self.metadata.get(field)
        texts = (_text(_dig(value, "value")) for value in _list(values))
        return [text for text in texts if text]

    def value(self, field: str) -> str | None:
        return next(iter(self.values(field)), None)


class Hits(NamedTuple):
    total: int
    """On a final page, the server recomputes this from the rows that it could load."""
    entries: list[Entry]
    bare: list[str]
    """The UUIDs of hits that came as a link and nothing else."""
    rows: int


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def parse_hits(reply: object) -> Hits:
    result = _dig(reply, "_embedded", "searchResult")
    total = _count(_dig(result, "page", "totalElements"))
    if total is None:
        raise ValueError("it has no count of hits")
    rows = _list(_dig(result, "_embedded", "objects"))
    entries, bare = [], []
    for row in rows:
        found = _dig(row, "_embedded", "indexableObject")
        link = _text(_dig(row, "_links", "indexableObject", "href")) or ""
        if _uuid(_dig(found, "uuid")):
            entries.append(parse_entry(found))
        elif uuid := _uuid(link.rpartition("/")[2]):
            bare.append(uuid)
    return Hits(total, entries, bare, len(rows))


def parse_entry(reply: Any) -> Entry:
    uuid = _uuid(_dig(reply, "uuid"))
    if uuid is None:
        raise ValueError("it has no UUID")
    metadata = reply.get("metadata")
    return Entry(
        uuid,
        _text(reply.get("name")),
        _text(reply.get("handle")),
        _text(reply.get("type")),
        metadata if isinstance(metadata, dict) else {},
        _embedded_files(_dig(reply, "_embedded", "bundles")),
        reply.get("withdrawn") is not True and reply.get("discoverable") is not False,
        _uuid(_dig(reply, "_embedded", "owningCollection", "uuid")),
    )


def parse_list(reply: object, name: str) -> tuple[list[Any], int]:
    """Give one page of a list, and the length of the whole list."""
    rows = _dig(reply, "_embedded", name)
    total = _count(_dig(reply, "page", "totalElements"))
    if total is None and not isinstance(rows, list):
        raise ValueError(f"it has no list of {name}")
    return _list(rows), len(rows) if total is None else total


def original_bundles(rows: list[Any]) -> list[Bundle]:
    bundles = []
    for row in rows:
        if _dig(row, "name") == "ORIGINAL":
            files = _whole_list(_dig(row, "_embedded", "bitstreams"), "bitstreams")
            bundles.append(
                Bundle(_uuid(row.get("uuid")), None if files is None else parse_files(files))
            )
    return bundles


def parse_files(rows: list[Any]) -> list[File]:
    return [
        File(
            uuid,
            _text(row.get("name")) or "",
            _count(row.get("sizeBytes")),
            _md5(row.get("checkSum")),
            _count(row.get("sequenceId")) or 0,
        )
        for row in rows
        if (uuid := _uuid(_dig(row, "uuid")))
    ]


def _embedded_files(embedded: object) -> list[File] | None:
    rows = _whole_list(embedded, "bundles")
    if rows is None:
        return None
    files = []
    for bundle in original_bundles(rows):
        if bundle.files is None:
            return None
        files += bundle.files
    return files


def _whole_list(embedded: object, name: str) -> list[Any] | None:
    """DSpace cuts embedded lists short, and silently omits those that it may not show."""
    try:
        rows, total = parse_list(embedded, name)
    except ValueError:
        return None
    may_be_cut = _dig(embedded, "page") is None and len(rows) >= EMBEDDED_BY_DEFAULT
    return None if may_be_cut or len(rows) < total else rows


def _dig(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None


def _count(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def _uuid(value: object) -> str | None:
    uuid = (_text(value) or "").lower()
    return uuid if is_uuid(uuid) else None


def _md5(checksum: object) -> str | None:
    digest = (_text(_dig(checksum, "value")) or "").lower()
    algorithm = _text(_dig(checksum, "checkSumAlgorithm")) or "MD5"
    return digest if algorithm.upper() == "MD5" and _MD5.fullmatch(digest) else None
