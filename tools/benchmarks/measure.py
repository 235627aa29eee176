"""Measuring what a command costs, start-up and every child process included."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

HARVESTER = [sys.executable, "-m", "harvester"]
FINISHED = (0, 3)
"""Exit code 3 means that some documents failed, which a benchmark may intend."""


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    """Of the largest single process."""


def measure(
    command: Sequence[str | os.PathLike[str]], environment: Mapping[str, str] | None = None
) -> Usage:
    """Run a command to its end, with its standard output discarded."""
    # A child's peak memory starts from its parent's, so a small process has to be that parent.
    report = subprocess.check_output(
        [sys.executable, "-I", "-S", __file__, *command], env={**os.environ, **(environment or {})}
    )
    return Usage(*map(float, report.split()))


def _run_and_report(command: list[str]) -> None:
    started = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL)
    if status not in FINISHED:
        raise SystemExit(status)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)


def run_command(pdfs: Path, workdir: Path, *options: str) -> list[str]:
    return [*HARVESTER, "run", str(pdfs), "-w", str(workdir), *options]


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown."""
    table = [[str(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in table:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


if __name__ == "__main__":
    _run_and_report(sys.argv[1:])
