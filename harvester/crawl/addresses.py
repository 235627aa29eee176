"""Where a DSpace site's API is, and which addresses belong to it."""

import re
from urllib.parse import urlsplit

from harvester.errors import UsageError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PAGE_OF_THE_SITE = re.compile(
    r"/(server|home|search|browse|handle|collections|communities|items|entities)(/.*)?$"
)
_CONTENT = re.compile(r"(.+)/core/bitstreams/[^/]+/content")


def api_url(site: str) -> str:
    """Give the REST root for a site's address, as typed or as copied from a browser."""
    site = site.strip()
    address = site if "://" in site else f"https://{site}"
    if not is_web_address(address):
        raise UsageError(f"--url must be like https://elibrary.sansad.in, not {site!r}")
    parts = urlsplit(address)
    if parts.username or parts.password:
        raise UsageError("--url must hold no password, as it would be written to the manifest")
    root, is_api, _ = f"{parts.path.rstrip('/')}/".partition("/api/")
    path = f"{root}/api" if is_api else f"{_PAGE_OF_THE_SITE.sub('', root[:-1])}/server/api"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def content_url(api: str, bitstream: str) -> str:
    return f"{api}/core/bitstreams/{bitstream}/content"


def api_of(url: str | None) -> str | None:
    """Undo `content_url`."""
    match = _CONTENT.fullmatch(url or "")
    return match[1] if match else None


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in _DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_whole and not re.search(r"[\s\\]", parts.netloc)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def is_same_site(url: str, target: str) -> bool:
    """The same scheme, host and port, or the usual step from http up to https."""
    if not is_web_address(target):
        return False
    here, there = _endpoint(url), _endpoint(target)
    return here == there or (here, there) == (("http", here[1], 80), ("https", here[1], 443))


def _endpoint(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
