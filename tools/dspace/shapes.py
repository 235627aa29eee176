"""Replies in the shapes that DSpace gives them."""

from collections.abc import Sequence
from typing import Any

from tools.dspace.catalogue import File, Item, Shelf

Json = dict[str, Any]

BUNDLES = ("ORIGINAL", "TEXT", "THUMBNAIL")
FIRST_BUNDLE_SERIAL = 0xFF0
EMBEDDED_ROWS = 20


def listing(name: str, rows: Sequence[Json], page: int = 0, size: int = EMBEDDED_ROWS) -> Json:
    return {
        "_embedded": {name: rows[page * size : (page + 1) * size]},
        "page": paging(page, size, len(rows)),
    }


def paging(page: int, size: int, total: int) -> Json:
    return {"number": page, "size": size, "totalPages": -(-total // size), "totalElements": total}


def collection(shelf: Shelf) -> Json:
    return _object("collection", shelf.uuid, shelf.name, {"dc.title": [shelf.name]}) | {
        "handle": shelf.handle
    }


def item(api: str, held: Item, tied: int) -> Json:
    metadata = {} if held.is_withdrawn else held.metadata(tied)
    return _object("item", held.uuid, next(iter(metadata.get("dc.title", ())), None), metadata) | {
        "handle": f"123456789/{held.number}",
        "inArchive": not held.is_withdrawn,
        "discoverable": True,
        "withdrawn": held.is_withdrawn,
        "lastModified": "2026-01-01T00:00:00.000+00:00",
        "_links": {"self": {"href": f"{api}/core/items/{held.uuid}"}},
    }


def bundles(api: str, held: Item, embedded_rows: int | None) -> list[Json]:
    rows = []
    for serial, name in enumerate(BUNDLES, FIRST_BUNDLE_SERIAL):
        if files := bitstreams(api, held, name):
            rows.append(_object("bundle", held.part_uuid(serial), name, {"dc.title": [name]}))
            del rows[-1]["id"]
            if embedded_rows:
                embedded = listing("bitstreams", files, size=embedded_rows)
                rows[-1]["_embedded"] = {"bitstreams": embedded}
    return rows


def bitstreams(api: str, held: Item, bundle: str) -> list[Json]:
    return [_bitstream(api, file) for file in held.files if file.bundle == bundle]


def _bitstream(api: str, file: File) -> Json:
    size, md5 = file.size_and_md5
    titles = [file.name] if file.name else []
    return _object("bitstream", file.uuid, file.name, {"dc.title": titles}) | {
        "bundleName": file.bundle,
        "sizeBytes": size,
        "checkSum": {"checkSumAlgorithm": "MD5", "value": md5},
        "sequenceId": int(file.uuid[15:18], 16) + 1,
        "_links": {"content": {"href": f"{api}/core/bitstreams/{file.uuid}/content"}},
    }


def _object(kind: str, uuid: str, name: str | None, metadata: dict[str, list[str]]) -> Json:
    fields = {
        field: [
            {"value": value, "language": None, "authority": None, "confidence": -1, "place": place}
            for place, value in enumerate(values)
        ]
        for field, values in metadata.items()
        if values
    }
    return {
        "id": uuid,
        "uuid": uuid,
        "name": name,
        "handle": None,
        "metadata": fields,
        "type": kind,
    }
