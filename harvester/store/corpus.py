"""Reading what `postprocess` wrote."""

from collections.abc import Iterator

from harvester.errors import HarvesterError
from harvester.store.jsonl import Row, read_rows
from harvester.store.workdir import Workdir


def read_records(workdir: Workdir) -> Iterator[Row]:
    if not workdir.documents.exists():
        raise HarvesterError(f"{workdir.root} has no corpus yet; run harvester postprocess first")
    return read_rows(workdir.documents)
