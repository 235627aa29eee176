"""Cutting UUID space into ranges that each fit one reply.

A UUID never changes and lies in one range, and one reply is one snapshot of the index. So whatever
the order of hits and whatever is edited meanwhile, no item that stays put can be missed.
"""

import math
from collections.abc import Iterator

from harvester.crawl.collection import Collection
from harvester.crawl.faults import StalledError
from harvester.crawl.probes import TRIES, RangesFailError
from harvester.crawl.replies import Hits
from harvester.crawl.spans import SPACE, Span

FEWEST_HITS = 4


class Walker:
    def __init__(self, collection: Collection, query: str, items: int, page_size: int) -> None:
        self._collection = collection
        self._query = query
        self._page_size = page_size
        # 85 of 100: by chance one range in twenty then overflows, which costs the least overall.
        self._most_hits = max(page_size - 1.5 * math.sqrt(page_size), page_size / 2)
        self.aim = self._most_hits
        """How many hits the next range should hold."""
        self._spacing = SPACE / max(items, 1)

    @property
    def stride(self) -> int:
        return max(int(self.aim * self._spacing), 1)

    def walk(self, whole: Span) -> Iterator[tuple[Span, Hits]]:
        """Give ranges that tile `whole`, in order, each with all its hits."""
        low = whole.low
        while low <= whole.high:
            span, hits = self._first_that_fits(Span(low, min(low + self.stride - 1, whole.high)))
            yield span, hits
            low = span.high + 1

    def _first_that_fits(self, span: Span) -> tuple[Span, Hits]:
        while True:
            try:
                hits = self._search(span)
            except StalledError:
                self.aim = max(self.aim / 2, FEWEST_HITS)
                width = span.width // 2
            else:
                self._learn(span, hits.total)
                if hits.total <= self._page_size:
                    self.aim = min(self.aim + 2, self._most_hits)
                    return span, hits
                if span.width == 1:
                    raise RangesFailError
                width = min(int(span.width * self.aim / hits.total), span.width - 1)
            span = Span(span.low, span.low + max(width, 1) - 1)

    def _search(self, span: Span) -> Hits:
        for _ in range(TRIES):
            hits = self._collection.search_with_files(
                span.within(self._query), may_stall=self.aim > FEWEST_HITS, size=self._page_size
            )
            if not all(span.holds(entry.uuid) for entry in hits.entries):
                raise RangesFailError
            if hits.total > self._page_size or len(hits.entries) + len(hits.bare) >= hits.total:
                break
        return hits

    def _learn(self, span: Span, hits: int) -> None:
        """Random UUIDs are evenly spread, but those of a migrated site need not be."""
        expected = span.width / self._spacing
        if expected < self.aim / 2 and hits <= self._page_size:
            return  # A remnant says little.
        surprise = max(hits / expected, 1 / 8)
        self._spacing /= surprise if not 0.5 < surprise < 1.5 else surprise**0.05
        self._spacing = min(self._spacing, SPACE)
