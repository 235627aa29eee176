"""Testing, before a crawl, what it would like to assume of the server."""

from dataclasses import dataclass

from harvester.crawl.collection import Collection
from harvester.crawl.hindi import MAY_BE_HINDI, NAMED_HINDI
from harvester.crawl.site import PAGE_SIZE
from harvester.crawl.spans import EVERY_UUID, SPACE, Span
from harvester.errors import HarvesterError

TRIES = 3
_HALVES = Span(0, SPACE // 2 - 1), Span(SPACE // 2, SPACE - 1)


class IndexMissesError(Exception):
    """The file-name index has been caught leaving out a Hindi PDF."""

    def __init__(self, item: str) -> None:
        super().__init__(f"the site's file-name index misses Hindi files, as in item {item}")


class RangesFailError(Exception):
    """A search by UUID range has been caught giving what it cannot."""


@dataclass(frozen=True)
class Findings:
    items: int
    page_size: int
    """The most rows that one reply holds."""
    has_ranges: bool
    narrowed_items: int | None
    """How many may be Hindi; None if the file-name index finds nothing."""


def probe(collection: Collection) -> Findings:
    items = collection.count("")
    if not items:
        return Findings(0, PAGE_SIZE, has_ranges=True, narrowed_items=None)
    page_size, has_ranges = _page_size(collection, items), _has_ranges(collection, items)
    narrowed = EVERY_UUID.within(MAY_BE_HINDI) if has_ranges else MAY_BE_HINDI  # As it is sent.
    has_index = collection.count_if_supported(NAMED_HINDI)
    narrowed_items = collection.count_if_supported(narrowed) if has_index else None
    return Findings(items, page_size, has_ranges, narrowed_items or None)


def _page_size(collection: Collection, items: int) -> int:
    """A low cap cannot be told from hits that fail to load, but too small a size does no harm."""
    most = 0
    for page in range(TRIES):
        rows = collection.search("", size=PAGE_SIZE, page=page if items > 1000 else 0).rows
        if rows >= min(items, PAGE_SIZE):
            return PAGE_SIZE
        most = max(most, rows)
    if not most:
        raise HarvesterError(
            f"the site counts {items:,} items but shows none, as when its index is being rebuilt;"
            " run the same command again later"
        )
    return most


def _has_ranges(collection: Collection, items: int) -> bool:
    """The halves must add up to the whole, which may be changing meanwhile."""
    for _ in range(TRIES):
        added_up = 0
        for half in _HALVES:
            count = collection.count_if_supported(half.within(""))
            if count is None:
                return False
            added_up += count
        if added_up == items:
            return True
        before, items = items, collection.count("")
        if min(before, items) <= added_up <= max(before, items):
            return True
    return False
