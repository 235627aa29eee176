"""The first pass: score one piece, and save the texts that pass, so that it is never read again."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa

from harvester import __version__
from harvester.corpus.dataset.schema import schema_of
from harvester.corpus.political import method
from harvester.corpus.political.piece import Broken, Piece, Text
from harvester.corpus.political.scoring import Scorer
from harvester.corpus.political.vocabulary import Vocabulary
from harvester.store.atomic import whole_files
from harvester.store.jsonl import json_line

BATCH_CHARACTERS = 200_000
"""Small enough for the scorer's arrays to stay in the processor's cache."""
BATCH_TEXTS = 2000
NAMED_BROKEN_ROWS = 100

SCHEMA = schema_of(method.PoliticalText)


@dataclass
class Sifted:
    """What a piece gave. Its candidates may yet turn out to repeat an earlier text."""

    rows: int = 0
    counts: dict[str, int] = field(default_factory=Counter)
    """Texts left after each step, and `broken` rows."""
    broken: list[tuple[int, str]] = field(default_factory=list)
    """The first few, each with its number within the piece."""
    digests: bytearray = field(default_factory=bytearray)
    """Of the candidates, end to end."""
    boilerplate_digests: bytearray = field(default_factory=bytearray)


@dataclass(frozen=True)
class Sift:
    """A task for a worker."""

    piece: Piece
    vocabulary: Vocabulary
    stem: Path
    """Of its two files. It changes with everything that the result depends on."""

    @property
    def candidates(self) -> Path:
        return self.stem.with_suffix(".arrow")

    def saved(self) -> Sifted | None:
        with suppress(FileNotFoundError, zlib.error):
            head, _, digests = zlib.decompress(self._summary.read_bytes()).partition(b"\n")
            rows, counts, broken, size, cut = orjson.loads(head)
            if self.candidates.stat().st_size == size:
                both = bytearray(digests)
                return Sifted(rows, counts, broken, both[:cut], both[cut:])
        return None

    def __call__(self) -> Sifted:
        found = Sifted()
        scorer = Scorer(self.vocabulary)
        with whole_files(self.candidates, self._summary) as (candidates, summary):
            with pa.ipc.new_stream(candidates, SCHEMA) as writer:
                for texts in self._batches(found):
                    if rows := list(_passing(texts, scorer, found)):
                        writer.write_batch(pa.RecordBatch.from_pylist(rows, SCHEMA))
            head = found.rows, found.counts, found.broken, candidates.tell(), len(found.digests)
            content = json_line(head) + found.digests + found.boilerplate_digests
            summary.write(zlib.compress(content, level=0))  # For its checksum.
        return found

    @property
    def _summary(self) -> Path:
        return self.stem.with_suffix(".summary")

    def _batches(self, found: Sifted) -> Iterator[list[Text]]:
        batch: list[Text] = []
        characters = 0
        for row in self.piece.read():
            found.rows += 1
            if isinstance(row, Text):
                batch.append(row)
                characters += len(row.text)
                if characters >= BATCH_CHARACTERS or len(batch) == BATCH_TEXTS:
                    yield batch
                    batch, characters = [], 0
            elif isinstance(row, Broken):
                found.counts["broken"] += 1
                if len(found.broken) < NAMED_BROKEN_ROWS:
                    found.broken.append((found.rows, row.cause))
        if batch:
            yield batch


def fingerprint(*values: object) -> str:
    content = orjson.dumps([__version__, values], default=tuple)
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def _passing(texts: list[Text], scorer: Scorer, found: Sifted) -> Iterator[method.PoliticalText]:
    scores = scorer.score([row.text for row in texts])
    found.counts["read"] += len(texts)
    passes = np.ones(len(texts), bool)
    for step, holds in (
        ("long_enough", scores.n_tokens >= method.MIN_TOKENS),
        ("strong_terms", scores.distinct_strong >= method.MIN_STRONG),
        ("scored", scores.political_score >= method.MIN_SCORE),
    ):
        passes &= holds
        found.counts[step] += int(passes.sum())
    columns = (np.flatnonzero(passes), *(values[passes] for values in scores))
    for number, n_tokens, strong, score in zip(*(each.tolist() for each in columns), strict=True):
        text, source = texts[number]
        digest, is_boilerplate = method.identify(text)
        if is_boilerplate:
            found.boilerplate_digests += digest
            continue
        found.digests += digest
        yield method.PoliticalText(
            text=text,
            source=source,
            n_tokens=n_tokens,
            distinct_strong=strong,
            political_score=score,
            tier=method.tier(strong, score),
            text_md5=digest.hex(),
        )
