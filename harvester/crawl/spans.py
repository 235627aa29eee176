"""UUIDs as 128-bit numbers, and ranges of them."""

from typing import NamedTuple
from uuid import UUID

SPACE = 2**128


class Span(NamedTuple):
    """Both ends are included."""

    low: int
    high: int

    @property
    def width(self) -> int:
        return self.high - self.low + 1

    @property
    def bounds(self) -> tuple[str, str]:
        return spelt(self.low), spelt(self.high)

    def holds(self, uuid: str) -> bool:
        return self.low <= number(uuid) <= self.high

    def within(self, query: str) -> str:
        """Narrow a query to this range."""
        clause = "search.resourceid:[{} TO {}]".format(*self.bounds)
        return f"{query} AND {clause}" if query else clause


EVERY_UUID = Span(0, SPACE - 1)


def number(uuid: str) -> int:
    return int(uuid.replace("-", ""), 16)


def spelt(value: int) -> str:
    return str(UUID(int=value))
