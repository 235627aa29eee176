"""Progress with rate and time left: one line that is redrawn, or plain lines for a log."""

import sys
import time

from harvester.cli.output import duration
from harvester.progress import Progress

TERMINAL_SECONDS = 0.2
FIRST_LOG_SECONDS = 2
LOG_SECONDS = 30


class Meter(Progress):
    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()

    def start(self, label: str, total: int | None, unit: str) -> None:
        self._label, self._total, self._unit = label, total, unit
        self._done = 0
        self._started = time.monotonic()
        self._due = self._started + (0 if self._is_terminal else FIRST_LOG_SECONDS)

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        if time.monotonic() >= self._due:
            self._draw()
            self._due = time.monotonic() + (TERMINAL_SECONDS if self._is_terminal else LOG_SECONDS)

    def finish(self) -> None:
        if self._done:
            self._draw()
            if self._is_terminal:
                print(file=sys.stderr)

    def _draw(self) -> None:
        rate = self._done / max(time.monotonic() - self._started, 1e-3)
        count = f"{self._done:,}/{self._total:,}" if self._total else f"{self._done:,}"
        line = f"{self._label}: {count} {self._unit}, {rate:,.1f} a second"
        if self._total and rate:
            line += f", {duration(max(self._total - self._done, 0) / rate)} left"
        if self._is_terminal:
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr)
