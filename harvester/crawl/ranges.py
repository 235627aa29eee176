"""The crawl by UUID ranges, with its audit and its final count."""

import logging
import random
from dataclasses import dataclass

from harvester.crawl.listing import Mark
from harvester.crawl.probes import Findings, IndexMissesError
from harvester.crawl.registrar import Registrar
from harvester.crawl.replies import Hits, is_uuid
from harvester.crawl.spans import SPACE, Span, number, spelt
from harvester.crawl.walker import Walker
from harvester.progress import Progress

RANGES_PER_AUDIT = 5
FEWEST_AUDITS = 24
AUDITS_AT_THE_START = 2
RECOUNTS = 5

log = logging.getLogger(__name__)


@dataclass
class _Tally:
    span: Span
    items: int
    """Those that the search gave, or is known to count without giving."""


class RangeCrawl:
    """Raises IndexMissesError or RangesFailError as soon as an assumption is seen to be false."""

    def __init__(self, registrar: Registrar, findings: Findings, query: str) -> None:
        self._registrar = registrar
        self._collection = registrar.collection
        self._listing = registrar.listing
        self._query = query
        self._expected = (query and findings.narrowed_items) or findings.items
        self._walker = Walker(self._collection, query, self._expected, findings.page_size)
        self._auditor = Walker(self._collection, "", findings.items, findings.page_size)
        audits = max(SPACE / self._walker.stride / RANGES_PER_AUDIT, FEWEST_AUDITS)
        self._audit_share = min(audits * self._auditor.stride / SPACE, 1)
        self._audit_owed = AUDITS_AT_THE_START * self._auditor.stride
        self._tallies = _tallies(self._listing.marks)

    def run(self, progress: Progress) -> bool:
        """Tell whether the crawl reached its end, rather than its limit."""
        done = sum(tally.items for tally in self._tallies)
        low = self._tallies[-1].span.high + 1 if self._tallies else 0
        progress.start("Listing", self._registrar.items_to_expect(self._expected - done), "items")
        if wanted := self._registrar.rows_wanted:
            self._walker.aim = min(self._walker.aim, 1.5 * wanted + 5)
        for span, hits in self._walker.walk(Span(low, SPACE - 1)):
            tally, given = self._enter(span, hits)
            if self._query:
                self._audit(tally.span, given)
            self._tallies.append(tally)
            done += tally.items
            self._listing.commit(Mark(spelt(tally.span.high), done))
            progress.advance(tally.items)
            if self._registrar.rows_wanted == 0 and tally.span.high < SPACE - 1:
                progress.finish()
                return False
        progress.finish()
        self._check_total()
        return True

    def _enter(self, span: Span, hits: Hits, may_stop: bool = True) -> tuple[_Tally, set[str]]:
        """Give the part of the range that is now listed, and the items that it holds."""
        given, read = set(), 0
        for item in self._registrar.items_in(hits):
            given.add(item.uuid)
            read += self._registrar.enter(item)
            if may_stop and self._registrar.rows_wanted == 0:
                span = Span(span.low, number(item.uuid))
                break
        absent = [uuid for uuid in self._listing.items_between(*span.bounds) if uuid not in given]
        for uuid in self._registrar.look_for(absent):
            self._check_index_has(uuid)
            self._registrar.report_unindexed(uuid)
        return _Tally(span, read), given

    def _audit(self, span: Span, given: set[str]) -> None:
        """Go over a random part of the range without the index, once a request's worth is due."""
        self._audit_owed += int(self._audit_share * span.width)
        stride = self._auditor.stride
        due = self._audit_owed // stride * stride
        width = span.width if self._audit_share == 1 else min(due, span.width)
        if not width:
            return
        self._audit_owed -= width
        low = random.randint(span.low, span.high - width + 1)
        for _, hits in self._auditor.walk(Span(low, low + width - 1)):
            for item in self._registrar.items_in(hits):
                if item.uuid not in given and self._registrar.has_hindi(item):
                    self._registrar.enter(item)
                    self._check_index_has(item.uuid)

    def _check_index_has(self, uuid: str) -> None:
        """An item that has only just been added or removed is no evidence against the index."""
        alone, count = Span(number(uuid), number(uuid)), self._collection.count
        if self._query and count(alone.within("")) and not count(alone.within(self._query)):
            raise IndexMissesError(uuid)

    def _check_total(self) -> None:
        for _ in range(RECOUNTS):
            if not self._mend(self._tallies, self._collection.count(self._query)):
                return
        log.warning("the collection keeps changing; crawl again later for its newest items")

    def _mend(self, tallies: list[_Tally], counted: int) -> bool:
        """Bisect down to the ranges that the server counts otherwise. Tell if there were any."""
        if counted == sum(tally.items for tally in tallies):
            return False
        if len(tallies) == 1:
            self._walk_again(tallies[0])
            return True
        left, right = tallies[: len(tallies) // 2], tallies[len(tallies) // 2 :]
        on_the_left = self._count(Span(left[0].span.low, left[-1].span.high))
        self._mend(left, on_the_left)
        self._mend(right, counted - on_the_left)
        return True

    def _walk_again(self, tally: _Tally) -> None:
        before, found = self._count(tally.span), 0
        for span, hits in self._walker.walk(tally.span):
            found += len(self._enter(span, hits, may_stop=False)[1])
            self._listing.commit()
        hidden = max(min(before, self._count(tally.span)) - found, 0) if found < before else 0
        self._registrar.report_hidden("items {} to {}".format(*tally.span.bounds), hidden)
        tally.items = found + hidden

    def _count(self, span: Span) -> int:
        return self._collection.count(span.within(self._query))


def _tallies(marks: list[Mark]) -> list[_Tally]:
    tallies = []
    low = done = 0
    for place, items in marks:
        if is_uuid(place) and number(place) >= low:
            tallies.append(_Tally(Span(low, number(place)), items - done))
            low, done = number(place) + 1, items
    return tallies
