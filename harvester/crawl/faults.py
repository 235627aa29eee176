"""The ways in which a request fails."""

from http import HTTPStatus

from harvester.errors import HarvesterError

RESTRICTED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
MISSING = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class TransientError(Exception):
    """One attempt failed, and the next may not."""


class StalledError(TransientError):
    """The reply took too long."""


class SiteError(HarvesterError):
    """A request has failed for good."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class RefusedError(SiteError):
    """The server's answer is a definite no, or a redirect that may not be followed."""

    def __init__(self, url: str, status: int, cause: str) -> None:
        address = url.partition("?")[0]
        super().__init__(f"{address} was refused ({cause}); check the site's address", cause)
        self.status = status


class GaveUpError(SiteError):
    """Every attempt failed."""

    def __init__(self, host: str, last: TransientError) -> None:
        super().__init__(
            f"{host} is down or out of reach ({last}); nothing is lost:"
            " check the address and the network, and run the same command again to resume",
            str(last),
        )
        self.last = last
