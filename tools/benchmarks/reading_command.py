"""What the parts of the reading benchmark share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path


def run_command(pdfs: Path, workdir: Path, *options: str) -> list[str]:
    return [sys.executable, "-m", "harvester", "run", str(pdfs), "-w", str(workdir), *options]


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown."""
    table = [[str(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in table:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)
