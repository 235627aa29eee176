"""Files that appear whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends without an error."""
    with whole_files(path) as (file,):
        yield file


@contextmanager
def whole_files(*paths: Path) -> Iterator[list[BinaryIO]]:
    """As `whole_file`, but none is put in place until all are safely on disk."""
    drafts = [path.with_name(f".{path.name}.{os.urandom(6).hex()}.draft") for path in paths]
    files: list[BinaryIO] = []
    try:
        for draft in drafts:
            draft.parent.mkdir(parents=True, exist_ok=True)
            files.append(draft.open("xb"))
        yield files
        for file in files:
            if not file.closed:
                file.flush()
                os.fsync(file.fileno())
                file.close()  # A spent quota may show only here.
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)
    except BaseException as error:
        targets = {str(draft): str(path) for draft, path in zip(drafts, paths, strict=True)}
        if isinstance(error, OSError) and error.filename in targets:
            error.filename = targets[error.filename]  # The user has never heard of the draft.
        for file, draft in zip(files, drafts, strict=False):
            with suppress(OSError):
                draft.unlink()
            with suppress(OSError):
                file.close()
        raise


def remove_abandoned_drafts(folder: Path) -> None:
    """Free the space that killed writers left. A younger draft may still have its writer."""
    for draft in folder.glob(".*.draft"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
