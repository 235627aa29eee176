"""Temporary files of a worker, kept where its parent can remove them after killing it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harvester.errors import HarvesterError

SCRATCH_VARIABLE = "HARVESTER_SCRATCH"
SPARE_BYTES = 1024**2


def new_scratch_path() -> Path:
    """Name a folder without making it, as most workers need none."""
    parent = Path(os.environ.get("TMPDIR") or "/tmp")
    return (parent if parent.is_dir() else Path("/tmp")) / f"harvester-{os.urandom(8).hex()}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give an empty folder, which `tempfile` uses too while the block lasts.

    Short of space, a program may fail or cut its output short, and the page would be blamed.
    So whatever came of the block counts only if there is still room after it.
    """
    folder = Path(os.environ.get(SCRATCH_VARIABLE) or new_scratch_path())
    usual = tempfile.tempdir
    with _blaming(folder):
        folder.mkdir(mode=0o700)
    try:
        tempfile.tempdir = str(folder)
        yield folder
    finally:
        tempfile.tempdir = usual
        with _blaming(folder):
            (folder / "spare").write_bytes(bytes(SPARE_BYTES))
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise HarvesterError(
            f"temporary files cannot be kept in {folder.parent} ({error.strerror});"
            " free some space, or name another folder in TMPDIR"
        ) from None
