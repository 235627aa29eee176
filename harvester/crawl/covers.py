"""Telling a server that adds a cover page to every PDF from one that sends a wrong file."""

import logging
from collections.abc import Iterator

from harvester.crawl.transfer import Arrival
from harvester.crawl.wanted import Wanted

CONVINCING_RUN = 5
MOST_HELD = 16

log = logging.getLogger(__name__)
Verdict = tuple[Wanted, Arrival, bool]


class CoverJudge:
    """For one source. Altered PDFs are held back until they prove to be the rule or the exception.

    `exact` and `altered` count the files that earlier downloads accepted.
    """

    def __init__(self, exact: int, altered: int) -> None:
        self._exact, self._altered = exact, altered
        self.expects_covers = altered > exact
        self._held: list[tuple[Wanted, Arrival]] = []
        self._run = 0
        self._has_said_so = False

    def weigh(self, wanted: Wanted, arrival: Arrival) -> Iterator[Verdict]:
        """Give the files that are now decided, and whether each is accepted."""
        if arrival.is_as_listed:
            self._exact += 1
            self._run = 0
            self.expects_covers &= self._altered > self._exact
            yield wanted, arrival, True
            return
        self._held.append((wanted, arrival))
        self._run += not wanted.is_retry  # Bad files come in a row when they alone are retried.
        self.expects_covers |= self._run >= CONVINCING_RUN
        if self.expects_covers:
            yield from self._release(accept=True)
        elif len(self._held) > MOST_HELD:
            yield *self._held.pop(0), False

    def conclude(self) -> Iterator[Verdict]:
        return self._release(accept=self._altered + len(self._held) > 2 * self._exact)

    def _release(self, accept: bool) -> Iterator[Verdict]:
        while self._held:
            if accept and not self._has_said_so:
                self._has_said_so = True
                log.warning(
                    "the site rewrites its PDFs, most likely to add a cover page, so their listed"
                    " sizes and checksums do not hold; keeping each one that is a whole PDF"
                )
            self._altered += accept
            yield *self._held.pop(0), accept
