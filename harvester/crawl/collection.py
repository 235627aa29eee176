"""Finding a collection, and searching within it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches

from harvester.crawl.client import FEW_ATTEMPTS
from harvester.crawl.faults import GaveUpError, RefusedError, StalledError, TransientError
from harvester.crawl.replies import Entry, Hits, is_uuid
from harvester.crawl.site import PAGE_SIZE, SEARCH, SEARCH_WITH_FILES, WITH_FILES, Parameters, Site
from harvester.errors import HarvesterError

ATTEMPTS_AT_DOUBTFUL_EMBEDS = 2
CANDIDATES_SHOWN = 12
MAX_COLLECTION_PAGES = 200

_UUID_OR_ITS_PAGE = re.compile(r"(?:.*/collections/)?([0-9a-f-]{36})/?", re.IGNORECASE)
_HANDLE = re.compile(r"(?:hdl:|.*/handle/|.*hdl\.handle\.net/)?(\d[\d.]*/[\w.-]+)/?")


@dataclass
class Collection:
    """A query of `""` matches every item."""

    site: Site
    uuid: str
    name: str | None
    _embeds_failed: bool = False

    def count(self, query: str) -> int:
        return self.search(query, size=1).total

    def count_if_supported(self, query: str) -> int | None:
        """Try a query of a new shape. Give None if the server rejects it, but not others."""
        briefly = replace(SEARCH, attempts=FEW_ATTEMPTS)
        for _ in range(2):
            try:
                return self.site.search(self._parameters(query, size=1), briefly).total
            except (GaveUpError, RefusedError):
                self.count("")  # Waits out an outage, or ends the crawl.
        return None

    def search(self, query: str, **paging: object) -> Hits:
        return self.site.search(self._parameters(query, **paging))

    def search_with_files(self, query: str, *, may_stall: bool = False, **paging: object) -> Hits:
        """With `may_stall`, a second stall is raised, so that the caller can ask for less."""
        stalls = set()

        def is_too_slow(error: TransientError) -> bool:
            if isinstance(error, StalledError):
                stalls.add(error)
            return may_stall and len(stalls) > 1

        parameters = self._parameters(query, **paging)
        terms = replace(SEARCH_WITH_FILES, is_final=is_too_slow)
        if self._embeds_failed:
            terms = replace(terms, attempts=ATTEMPTS_AT_DOUBTFUL_EMBEDS)
        try:
            hits = self.site.search({**parameters, **WITH_FILES}, terms)
            self._embeds_failed = False
        except (GaveUpError, RefusedError) as error:
            if isinstance(error, GaveUpError) and is_too_slow(error.last):
                raise StalledError(error.cause) from None
            # The site may take no embeds, or one broken item may fail every reply with its files.
            plain = SEARCH if self._embeds_failed else replace(SEARCH, attempts=FEW_ATTEMPTS)
            hits = self.site.search(parameters, plain)
            self._embeds_failed = True
        return hits

    def _parameters(self, query: str, **paging: object) -> Parameters:
        given = {"scope": self.uuid, "dsoType": "item", "query": query or None, "page": 0, **paging}
        return {name: value for name, value in given.items() if value is not None}


def find_collection(site: Site, wanted: str) -> Collection:
    """Take a UUID, a handle or a name. A search would ignore a wrong scope, not refuse it."""
    wanted = wanted.strip()
    if (match := _UUID_OR_ITS_PAGE.fullmatch(wanted)) and is_uuid(match[1].lower()):
        found = site.entry(f"core/collections/{match[1].lower()}", {})
    elif match := _HANDLE.fullmatch(wanted):
        found = _by_handle(site, match[1])
    else:
        found = _by_name(_all_collections(site), wanted)
    if found is None or found.type not in (None, "collection"):
        raise _unknown(_all_collections(site), wanted)
    return Collection(site, found.uuid, found.name)


def plain_name(name: str | None) -> str:
    return "".join((name or "").casefold().split())


def _by_handle(site: Site, handle: str) -> Entry | None:
    """The resolver redirects to the host that the site believes it has, which may be another."""
    with suppress(RefusedError):
        if found := site.entry("pid/find", {"id": handle}):
            return found
    return next((each for each in _all_collections(site) if each.handle == handle), None)


def _by_name(collections: list[Entry], wanted: str) -> Entry:
    matches = [each for each in collections if plain_name(each.name) == plain_name(wanted)]
    if not matches:
        raise _unknown(collections, wanted)
    if len(matches) > 1:
        raise HarvesterError(
            f"{len(matches)} collections are named {wanted!r}; give --collection the UUID of one:"
            f" {_listed(matches)}"
        )
    return matches[0]


def _all_collections(site: Site) -> list[Entry]:
    """Names are compared here, as Solr would read their brackets as syntax."""
    found: dict[str, Entry] = {}
    size = PAGE_SIZE
    for page in range(MAX_COLLECTION_PAGES):
        try:
            hits = site.search({"dsoType": "collection", "page": page, "size": size})
        except RefusedError as error:
            raise HarvesterError(
                f"there is no open DSpace 7 API at {site.api} ({error.cause}); check --url"
            ) from None
        found |= {entry.uuid: entry for entry in hits.entries}
        if page == 0:
            size = hits.rows  # The server's own cap may be lower.
        if not hits.rows or page * size + hits.rows >= hits.total:
            return list(found.values())
    raise GaveUpError(site.api, TransientError("its list of collections has no end"))


def _unknown(collections: list[Entry], wanted: str) -> HarvesterError:
    plain = plain_name(wanted)
    names = [plain_name(each.name) for each in collections]
    nearest = get_close_matches(plain, names, CANDIDATES_SHOWN, cutoff=0)
    rank = {name: place for place, name in enumerate(dict.fromkeys(nearest))}

    def distance(entry: Entry) -> tuple[bool, int]:
        name = plain_name(entry.name)
        return plain not in name, rank.get(name, len(rank))

    candidates = _listed(sorted(collections, key=distance)) or "(the site lists none)"
    return HarvesterError(
        f"the site has no collection {wanted!r}; give --collection one of: {candidates}"
    )


def _listed(collections: Iterable[Entry]) -> str:
    names = [f'"{each.name}" ({each.uuid})' for each in collections]
    more = len(names[CANDIDATES_SHOWN:])
    return ", ".join(names[:CANDIDATES_SHOWN]) + (f" and {more:,} more" if more else "")
