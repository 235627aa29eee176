"""The calls that a crawl makes to a DSpace 7 site.

Every address is built here. Those in replies may be encoded twice, or name another host.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import orjson

from harvester.crawl import replies
from harvester.crawl.client import FEW_ATTEMPTS, Body, Client, Terms
from harvester.crawl.faults import MISSING, RESTRICTED, GaveUpError, RefusedError, TransientError
from harvester.crawl.replies import Entry, File, Hits

PAGE_SIZE = 100
"""Asked for more, DSpace still sends 100 rows, and silently skips the rest."""
MAX_LIST_PAGES = 1000

PLAIN = Terms()
SEARCH = Terms("search", also_retry=[HTTPStatus.BAD_REQUEST])
"""DSpace answers 400 not only to a bad query, but also while Solr is down."""
SEARCH_WITH_FILES = replace(SEARCH, kind="search with files")
WITH_FILES = {"embed": "bundles/bitstreams", "embed.size": f"bundles/bitstreams={PAGE_SIZE}"}
WITH_BITSTREAMS = {"embed": "bitstreams", "embed.size": f"bitstreams={PAGE_SIZE}"}

Result = TypeVar("Result")
Parameters = Mapping[str, object]


@dataclass(frozen=True)
class Site:
    client: Client
    api: str

    def search(self, parameters: Parameters, terms: Terms = SEARCH) -> Hits:
        return self._get("discover/search/objects", parameters, replies.parse_hits, terms)

    def entry(self, path: str, parameters: Parameters, terms: Terms = PLAIN) -> Entry | None:
        """Give None if there is no such thing, or none that the public may see."""
        try:
            return self._get(path, parameters, replies.parse_entry, terms)
        except RefusedError as error:
            if error.status in (*MISSING, *RESTRICTED, HTTPStatus.NOT_IMPLEMENTED):
                return None
            raise

    def item(self, uuid: str) -> Entry | None:
        """Ask the database rather than the search index. Give None for an item that is gone."""
        item = self.entry(f"core/items/{uuid}", {"embed": "owningCollection"})
        return item if item and item.is_public else None

    def files(self, item: str) -> list[File]:
        files = []
        rows = self._whole_list(f"core/items/{item}/bundles", "bundles", WITH_BITSTREAMS)
        for bundle in replies.original_bundles(rows):
            if bundle.files is None:
                path = f"core/bundles/{bundle.uuid}/bitstreams"
                files += replies.parse_files(self._whole_list(path, "bitstreams", {}))
            else:
                files += bundle.files
        return files

    def check_is_up(self, collection: str) -> None:
        """Tell one bad item or file from a site that fails or refuses everything."""
        terms = Terms(attempts=FEW_ATTEMPTS + 2)
        try:
            self._get(f"core/collections/{quote(collection, '')}", {}, replies.parse_entry, terms)
        except RefusedError as error:
            raise GaveUpError(self.api, TransientError(error.cause)) from None

    def _whole_list(self, path: str, name: str, parameters: Parameters) -> list[Any]:
        rows: list[Any] = []
        for number in count():
            paging = {**parameters, "page": number, "size": PAGE_SIZE}
            page, total = self._get(path, paging, partial(replies.parse_list, name=name), PLAIN)
            rows += page
            if len(rows) >= total:
                break
            if not page or number == MAX_LIST_PAGES:
                raise GaveUpError(self.api, TransientError(f"the list of {name} is cut short"))
        return rows

    def _get(
        self, path: str, parameters: Parameters, parse: Callable[[Any], Result], terms: Terms
    ) -> Result:
        def read(body: Body) -> Result:
            try:
                return parse(orjson.loads(b"".join(body)))
            except orjson.JSONDecodeError:
                raise TransientError("the reply is a web page or cut short, not JSON") from None
            except ValueError as error:
                raise TransientError(f"the reply is not DSpace's: {error}") from None

        query = urlencode(parameters, quote_via=quote)
        return self.client.get(f"{self.api}/{path}{'?' if query else ''}{query}", read, terms)
