"""As much of Solr as a crawler meets."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from uuid import UUID

from tools.dspace.catalogue import Item, Shelf
from tools.dspace.switches import Switches

SORTS = ("score", "dc.title", "dc.date.issued", "dc.date.accessioned")

_RANGE = re.compile(r"search\.resourceid:\[([0-9a-f-]{36}) TO ([0-9a-f-]{36})\]")
_NAMES = "original_bundle_filenames:hindi"
_NAMES_OR_LANGUAGE = f"({_NAMES} OR dc.language.iso:(Hindi OR hi))"


class BadQueryError(Exception):
    pass


class Index:
    """Answers with positions in the shelf. Any query but those known here is a syntax error."""

    def __init__(self, shelf: Shelf, switches: Switches) -> None:
        self._shelf = shelf
        self._switches = switches
        self._random = random.Random(0)
        self._state: object = None
        self._matches: dict[tuple[str, bool], list[int]] = {}

    def find(self, query: str) -> list[int]:
        """Give them in order of accession, or of UUID if the query has a range."""
        clauses = query.split(" AND ") if query else []
        bounds = _RANGE.fullmatch(clauses[-1]) if clauses else None
        words = " AND ".join(clauses[:-1] if bounds else clauses)
        ranges = self._switches.uuid_ranges if bounds else "ignored"
        names = self._switches.file_name_index if words else "works"
        if words not in ("", _NAMES, _NAMES_OR_LANGUAGE) or "rejected" in (ranges, names):
            raise BadQueryError
        if ranges == "absent":
            return []
        if bounds is None or ranges == "ignored":
            return self._matching(words, by_uuid=False)
        return self._between(self._matching(words, by_uuid=True), *bounds.groups())

    def position_of(self, uuid: str) -> int | None:
        edited = (at for at, item in self._shelf.edited.items() if item and item.uuid == uuid)
        indexed = self._between(self._matching("", by_uuid=True), uuid, uuid)
        return next(iter(indexed or edited), None)

    def window(self, found: list[int], sort: str, offset: int, rows: int) -> Sequence[int]:
        """With one sort key and no tie-breaker, a tie may fall out differently each time."""
        field, _, direction = sort.partition(",")
        if direction.upper() == "DESC":
            found = found[::-1]
        if field != "dc.date.accessioned":
            return found[offset : offset + rows]
        tied = self._switches.tied
        start = max(offset - tied, 0)
        sign = -1 if direction.upper() == "DESC" else 1
        near = sorted(
            found[start : offset + rows + tied],
            key=lambda at: (sign * (at // tied), self._random.random()),
        )
        return near[offset - start :][:rows]

    def _between(self, by_uuid: list[int], low: str, high: str) -> list[int]:
        start = bisect_left(by_uuid, UUID(low).int, key=self._shelf.key)
        return by_uuid[start : bisect_right(by_uuid, UUID(high).int, key=self._shelf.key)]

    def _matching(self, words: str, by_uuid: bool) -> list[int]:
        shelf = self._shelf
        state = shelf.version, self._switches.file_name_index
        if state != self._state:
            self._state, self._matches = state, {}
        if (words, by_uuid) not in self._matches:
            has_names = self._switches.file_name_index == "works"
            named = shelf.generated_hindi if has_names else ()
            found = [at for at in (named if words else range(len(shelf))) if at not in shelf.edited]
            found += [at for at, item in shelf.edited.items() if _matches(item, words, has_names)]
            self._matches[words, by_uuid] = sorted(found, key=shelf.key if by_uuid else int)
        return self._matches[words, by_uuid]


def _matches(item: Item | None, words: str, has_names: bool) -> bool:
    if item is None or item.is_withdrawn or not item.is_indexed:
        return False
    names = " ".join(file.name or "" for file in item.files if file.bundle == "ORIGINAL")
    by_name = has_names and item.has_names_indexed and "hindi" in re.split("[^a-z]+", names.lower())
    by_language = words == _NAMES_OR_LANGUAGE and item.language in ("hi", "Hindi")
    return not words or by_name or by_language
