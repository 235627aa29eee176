"""Push distinct PDFs through every stage, with jobs killed on the way, and account for each.

    python -m tools.benchmarks.chain SCRATCH --documents 5000

It needs a Slurm to submit to, such as the one that `.ci/slurm` starts. With `--growth` it instead
times `harvester run` on a tenth of the PDFs and on all of them.
"""

import argparse
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

import pyarrow.dataset

from harvester.commands import status, submit
from harvester.store.jsonl import read_rows
from harvester.store.workdir import Workdir
from tools.benchmarks.measure import HARVESTER, measure, print_table
from tools.dspace.server import Server, questions
from tools.dspace.switches import Switches
from tools.typeset import scanned, typeset

TEXT = Path(__file__).parent.parent / "sample_texts" / "AU102_hindi.txt"
HEADER_LINES = 12
SCANNED_EVERY, BROKEN_EVERY = 10, 500
KILL_CHANCE = 0.15
"""In each second of the first array."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--growth", action="store_true")
    arguments = parser.parse_args()
    paths = write_pdfs(arguments.scratch / "in", arguments.documents)
    if arguments.growth:
        growth(paths, arguments.scratch)
    else:
        chain(paths, Workdir(arguments.scratch / "work"))


def write_pdfs(folder: Path, count: int) -> list[Path]:
    """Short questions that differ in their numbers. A few are scans, and a few are cut short."""
    folder.mkdir(parents=True, exist_ok=True)
    question = "\n".join(TEXT.read_text("utf-8").splitlines()[:HEADER_LINES])
    paths = [folder / f"AU{number}_hindi.pdf" for number in range(1, count + 1)]
    for number, path in enumerate(paths, 1):
        pdf = typeset([question.replace("102", str(number))], centred=6)
        pdf = scanned(pdf) if number % SCANNED_EVERY == 1 else pdf
        path.write_bytes(
            pdf[: len(pdf) // 2] + b"%d" % number if number % BROKEN_EVERY == 0 else pdf
        )
    return paths


def growth(paths: list[Path], scratch: Path) -> None:
    rows = []
    for count in len(paths) // 10, len(paths):
        options = "-w", scratch / f"run-{count}", "--workers", "1"
        cpu, _, peak = measure([*HARVESTER, "run", *paths[:count], *options])
        rows.append([count, f"{cpu:.1f}", f"{peak:.0f}"])
    print_table("harvester run", ["PDFs", "CPU s", "Peak MB"], rows)


def chain(paths: list[Path], workdir: Workdir) -> None:
    def step(*words: str) -> None:
        usage = measure([*HARVESTER, *words, "-w", workdir.root])
        print(f"{words[0]}: {usage.wall_seconds:.0f} s, {usage.peak_mb:.0f} MB", flush=True)

    shelf = questions()
    shelf.add_pdfs(paths)
    with Server(shelf, switches=Switches(failure_rate=0.02)) as server:
        step("crawl", "--url", server.url, "--rate", "1000")
        step("download", "--rate", "1000")
    for kill_chance in KILL_CHANCE, 0:
        started = time.monotonic()
        sent = {request.id for request in submit(workdir, jobs=50).requests}
        killed = _wait_for_jobs(sent, kill_chance)
        left = status(workdir).pages.left
        print(f"array: {time.monotonic() - started:.0f} s, {killed} jobs killed, {left} pages left")
    step("export")
    step("report")
    _account(paths, workdir)


def _wait_for_jobs(sent: set[str | None], kill_chance: float) -> int:
    chance, killed = random.Random(0), set()
    while jobs := _queued(sent):
        running = [job for job, state in jobs if state == "RUNNING" and "_" in job]
        if running and chance.random() < kill_chance:
            killed.add(victim := chance.choice(running))
            subprocess.run(["scancel", "--signal=KILL", "--full", victim], check=False)
        time.sleep(1)
    return len(killed)


def _queued(sent: set[str | None]) -> list[list[str]]:
    listing = subprocess.check_output(["squeue", "--noheader", "--format=%i %T"], text=True)
    return [line.split() for line in listing.splitlines() if line.split()[0].split("_")[0] in sent]


def _account(paths: list[Path], workdir: Workdir) -> None:
    records, rejected = list(read_rows(workdir.documents)), list(read_rows(workdir.rejected))
    names = Counter(row["source_pdf"] for row in records + rejected)
    exported = pyarrow.dataset.dataset(workdir.dataset / "data").count_rows()
    own_text = sum(row["source_pdf"][2:].partition("_")[0] in row["text"] for row in records)
    print(f"{len(records)} records, {own_text} with their own number in their text")
    print(f"{len(rejected)} rejected: {Counter(row['reason'] for row in rejected)}")
    if names != Counter(path.name for path in paths) or exported != len(records):
        raise SystemExit("some document is missing, or is there twice")
    print(f"each of {len(paths)} PDFs is accounted for exactly once")


if __name__ == "__main__":
    main()
