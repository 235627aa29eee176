"""Which pages are left to read: the input, minus the results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harvester.ocr.engines import DEFAULT_ENGINE, REVISIONS, check_engine_name, current_reader
from harvester.ocr.tasks import ReadPage
from harvester.records import Document, ListedFile, Reader
from harvester.store.inventory import Inventory, Reading, engine_for
from harvester.work.shares import WHOLE, Shard


@dataclass(frozen=True)
class Goal:
    """When a file counts as read."""

    engine: str | None = None
    """None if any engine's reading will do."""
    refresh: bool = False
    retry_failed: bool = False

    def __post_init__(self) -> None:
        check_engine_name(self.engine)

    def reading(self, inventory: Inventory, listed: ListedFile) -> Reading | None:
        """Give the whole reading that meets this goal, failed pages aside."""
        reading = inventory.reading(listed, self.engine)
        if reading is None:
            return None
        by_another = self.engine and reading.reader.engine != engine_for(listed, self.engine)
        return None if by_another or (self.refresh and _is_old(reading)) else reading


@dataclass(slots=True)
class Job:
    """The unread pages of one PDF, however many rows list it."""

    md5: str
    reader: Reader
    blocks: list[list[int]]
    listed: list[ListedFile]

    @property
    def page_count(self) -> int:
        return sum(map(len, self.blocks))

    def batches(self, inventory: Inventory) -> Iterator[list[ReadPage]]:
        paths: dict[Path, None] = {}
        for listed in self.listed:
            paths |= dict.fromkeys(inventory.paths(listed))
        for block in self.blocks:
            yield [ReadPage(tuple(paths), self.md5, number, self.reader) for number in block]


def plan(
    inventory: Inventory, documents: Iterable[Document], goal: Goal, shard: Shard = WHOLE
) -> list[Job]:
    """Give this shard's work on the documents and their twins, as far as their PDFs are stored."""
    jobs: dict[tuple[str, Reader], Job] = {}
    for listed in with_twins(documents):
        stored = inventory.stored(listed)
        if not stored or not stored.md5 or stored.failure:
            continue
        if not (share := shard.blocks(stored.md5, stored.pages)):
            continue
        if not (wanted := _wanted(inventory, listed, goal)):
            continue
        reader, done = wanted
        blocks = [[number for number in block if number not in done] for block in share]
        if any(blocks):
            job = Job(stored.md5, reader, list(filter(None, blocks)), [])
            jobs.setdefault((stored.md5, reader), job).listed.append(listed)
    return list(jobs.values())


def unopened(inventory: Inventory, documents: Iterable[Document], goal: Goal) -> list[ListedFile]:
    """Give the local files that must be opened first: `add` did not write their rows, or failed."""
    return [
        listed
        for listed in with_twins(documents)
        if listed.path
        and ((stored := inventory.stored(listed)) is None or (goal.retry_failed and stored.failure))
    ]


def with_twins(documents: Iterable[Document]) -> Iterator[ListedFile]:
    for document in documents:
        yield document
        if document.twin:
            yield document.twin


def _wanted(inventory: Inventory, listed: ListedFile, goal: Goal) -> tuple[Reader, set[int]] | None:
    """Give the reader that is to read the file, and the pages that it need not."""
    reading = goal.reading(inventory, listed)
    if reading and not (goal.retry_failed and reading.failures):
        return None
    engine = reading.reader.engine if reading else engine_for(listed, goal.engine or DEFAULT_ENGINE)
    reader = current_reader(engine)
    begun = inventory.begun_by(listed, reader)
    if begun is None:
        return reader, set()
    return reader, begun.places.keys() - (begun.failures if goal.retry_failed else ())


def _is_old(reading: Reading) -> bool:
    return reading.reader.revision < REVISIONS[reading.reader.engine]
