"""Two workers against one, and a worker's memory over 300 pages against 3."""

from pathlib import Path

import pypdfium2 as pdfium

from tools.benchmarks.measure import measure, print_table, run_command

RUNS = [(3, 1), (300, 1), (300, 2)]
"""Pages and workers."""


def report(data: Path, scratch: Path) -> None:
    scratch.mkdir()
    longest = max((data / "debates" / "pdfs").glob("*.pdf"), key=lambda path: path.stat().st_size)
    source = pdfium.PdfDocument(longest)
    usages = {}
    for pages, workers in RUNS:
        path = scratch / f"{pages}.pdf"
        copy = pdfium.PdfDocument.new()
        copy.import_pages(
            source, [(len(source) // 2 + page) % len(source) for page in range(pages)]
        )
        copy.save(path)
        options = "--engine", "lstm", "--workers", str(workers)
        usages[pages, workers] = measure(
            run_command(path, scratch / f"{pages}-{workers}", *options)
        )
    gain = usages[300, 1].wall_seconds / usages[300, 2].wall_seconds
    print_table(
        f"scaling: two workers are {gain:.2f}× one (target: 1.8×, and under 400 MB)",
        ["Pages", "Workers", "Wall s", "CPU s", "Peak MB"],
        (
            [*run, f"{usage.wall_seconds:.1f}", f"{usage.cpu_seconds:.1f}", f"{usage.peak_mb:.0f}"]
            for run, usage in usages.items()
        ),
    )
