"""Finding local PDFs, and the English twins among them."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from harvester.errors import HarvesterError, UsageError
from harvester.sources import LOCAL, twin_name
from harvester.store.journal import journal_paths
from harvester.store.workdir import StrPath, Workdir

log = logging.getLogger(__name__)


def find_pdfs(paths: Sequence[StrPath], workdir: Workdir) -> list[Path]:
    """Give every file named outright, and `*.pdf` from each folder, once and in a fixed order."""
    if "" in paths:  # As from an unset variable. `Path` would take it for the current folder.
        raise UsageError("a path is empty; give . for the current folder")
    given = [Path(path).expanduser() for path in paths]
    for path in given:
        if not path.exists():
            raise HarvesterError(f"{path} does not exist")
        if not (path.is_dir() or path.is_file()):
            raise HarvesterError(f"{path} is neither a file nor a folder")
    # Downloads have their rows already, so `add .` must not list them again.
    downloads = {workdir.pdfs.resolve()} if _has_downloads(workdir) else set()
    found: list[Path] = []
    for path in given:
        if path.is_dir():
            found += _walk(path.resolve(), downloads - {path.resolve()})
        else:
            found.append(path.parent.resolve() / path.name)
    return list(dict.fromkeys(found))


def pair_twins(given: list[Path], listed: Iterable[Path]) -> dict[Path, Path]:
    """Map Hindi PDFs to their twins. Those `listed` earlier may gain one that lies beside them."""
    beside = cache(_files_by_name)
    twins = {}
    for path in given:
        if (name := twin_name(path.name)) and name in beside(path.parent):
            twins[path] = beside(path.parent)[name]
    by_place = {(path.parent, path.name.casefold()): path for path in given}
    for path in listed:
        if (name := twin_name(path.name)) and (path.parent, name) in by_place:
            twins[path] = by_place[path.parent, name]

    taken = set(twins.values())
    by_name = defaultdict(list)
    for path in given:
        by_name[path.name.casefold()].append(path)
    for path in given:
        namesakes = by_name.get(twin_name(path.name) or "", [])
        if path not in twins and len(namesakes) == 1 and namesakes[0] not in taken:
            twins[path] = namesakes[0]
    return twins


def _has_downloads(workdir: Workdir) -> bool:
    return any(path != workdir.manifest(LOCAL) for path in journal_paths(workdir.manifests))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Follow links, but enter no folder twice."""
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            if os.access(path, os.R_OK | os.X_OK):
                yield from _walk(path, seen)
            else:
                log.warning("%s may not be read, and was passed over", path)
        elif _is_pdf(path):
            yield path


def _is_pdf(path: Path) -> bool:
    # macOS leaves a `._` file of attributes beside each file that it copies.
    is_named_so = path.name.lower().endswith(".pdf") and not path.name.startswith("._")
    return is_named_so and (path.is_file() or not path.exists())


def _files_by_name(folder: Path) -> dict[str, Path]:
    return {path.name.casefold(): path for path in sorted(folder.iterdir()) if _is_pdf(path)}
