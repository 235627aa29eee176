"""The sentences of a benchmark file. Every text field counts, so no column need be named."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import orjson

from harvester.errors import HarvesterError
from harvester.store.jsonl import read_rows

CSV_DELIMITERS = "\t;,"
"""On a tie the first wins, as sentences hold commas more often than tabs."""


def read_fields(path: Path) -> list[str]:
    """The format goes by the name's ending; FLORES's `.devtest` and the like are plain text."""
    if path.is_dir():
        raise HarvesterError(f"the benchmark {path} is a folder; name the files in it")
    if not path.exists():
        raise HarvesterError(f"there is no benchmark file {path}")
    try:
        return list(_strings(_content(path)))
    except UnicodeDecodeError:
        raise HarvesterError(
            f"the benchmark {path} is not UTF-8 text; save it as text, TSV, CSV or JSONL in UTF-8,"
            " or as Parquet"
        ) from None
    except (ValueError, csv.Error) as error:
        raise HarvesterError(f"cannot read the benchmark {path}: {error}") from None


def _content(path: Path) -> object:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        from pyarrow import parquet

        return parquet.ParquetFile(path).read().to_pylist()
    text = path.read_text("utf-8-sig")
    if "\0" in text:
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    if suffix in (".jsonl", ".ndjson", ".json"):
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError:  # `datasets` writes JSON lines to `.json` too.
            return list(read_rows(path))
    lines = text.split("\n")
    return _csv_rows(lines) if suffix == ".csv" else [line.split("\t") for line in lines]


def _csv_rows(lines: list[str]) -> list[list[str]]:
    """Take the delimiter that gives most rows one width. If none does, there is one column."""
    lines = [f"{line}\n" for line in lines if line.strip()]
    best, most_agreeing = [[line] for line in lines], 0.8 * len(lines)
    for delimiter in CSV_DELIMITERS:
        rows = list(csv.reader(lines, delimiter=delimiter))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing = max(widths.values(), default=0) * len(lines) / max(1, len(rows))
        if agreeing > most_agreeing:
            best, most_agreeing = rows, agreeing
    return best


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
