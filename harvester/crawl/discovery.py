"""Choosing the cheapest way to crawl that the server allows, and falling back when it fails."""

import logging
from dataclasses import dataclass, replace

from harvester.crawl.hindi import MAY_BE_HINDI
from harvester.crawl.paging import PageCrawl
from harvester.crawl.probes import Findings, IndexMissesError, RangesFailError, probe
from harvester.crawl.ranges import RangeCrawl
from harvester.crawl.registrar import Registrar
from harvester.errors import HarvesterError
from harvester.progress import Progress

NO_RANGES = "searching by UUID range does not work on this site; falling back to paging"
NO_INDEX = "the site's file-name index finds no Hindi files"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Method:
    by_ranges: bool
    is_narrowed: bool

    def __str__(self) -> str:
        return f"{'ranges' if self.by_ranges else 'pages'}/{'index' if self.is_narrowed else 'all'}"


def discover(registrar: Registrar, progress: Progress) -> bool:
    """Bring the manifest up to date. Tell whether it is complete, rather than at its limit."""
    listing = registrar.listing
    findings = probe(registrar.collection)
    if listing and not findings.items:
        raise HarvesterError(
            f"the site's search shows an empty collection, so {listing.path} is left as it is;"
            " run the same command again later"
        )
    try:
        is_complete = _crawl(registrar, findings, progress) if findings.items else True
    except (HarvesterError, KeyboardInterrupt):
        listing.save()
        raise
    if is_complete:
        listing.clear_progress()
    else:
        listing.save()
    return is_complete


def _crawl(registrar: Registrar, findings: Findings, progress: Progress) -> bool:
    method = _first_method(findings, registrar.listing.method)
    while True:
        registrar.listing.begin(str(method))
        way = RangeCrawl if method.by_ranges else PageCrawl
        try:
            return way(registrar, findings, MAY_BE_HINDI if method.is_narrowed else "").run(
                progress
            )
        except IndexMissesError as error:
            _announce_all_items(error, findings)
            method = replace(method, is_narrowed=False)
        except RangesFailError:
            log.warning(NO_RANGES)
            method = replace(method, by_ranges=False)
        progress.finish()


def _first_method(findings: Findings, unfinished: str | None) -> Method:
    """A crawl that has had to fall back does not trust again what failed it."""
    way, _, scope = (unfinished or "").partition("/")
    method = Method(
        by_ranges=findings.has_ranges and way != "pages",
        is_narrowed=findings.narrowed_items is not None and scope != "all",
    )
    if not method.by_ranges:
        log.warning(NO_RANGES)
    if not method.is_narrowed:
        cause = "the file-name index failed earlier" if findings.narrowed_items else NO_INDEX
        _announce_all_items(cause, findings)
    return method


def _announce_all_items(cause: object, findings: Findings) -> None:
    log.warning("%s; falling back to all items, %s of them", cause, f"{findings.items:,}")
