"""The MD5 by which the repository, and so the work folder, names a file's content."""

import hashlib
from pathlib import Path


def file_md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
