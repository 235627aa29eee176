"""`harvester.toml`: a site's choices, with one table for each command that has any."""

from collections.abc import Collection, Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from harvester.errors import HarvesterError
from harvester.store.atomic import whole_file
from harvester.store.workdir import Workdir


def read_settings(workdir: Workdir, table: str, known: Collection[str]) -> dict[str, Any]:
    """Give one table, its names in lower case with underscores. An unknown name is an error."""
    document = _parse(workdir)
    values = document.unwrap().get(_spelling(document, table), {})
    if not isinstance(values, dict):
        raise HarvesterError(f"{workdir.settings}: {table} must be a table, headed [{table}]")
    for name in values:
        if _plain(name) not in known:
            raise HarvesterError(
                f"{workdir.settings}: [{table}] has no setting {name!r}; it has {', '.join(known)}"
            )
    return {_plain(name): value for name, value in values.items()}


def save_settings(workdir: Workdir, table: str, values: Mapping[str, Any]) -> None:
    """Change these values, and leave the rest of the file as the user wrote it."""
    document = _parse(workdir)
    saved = document.setdefault(_spelling(document, table), tomlkit.table())
    for name, value in values.items():
        saved[_spelling(saved, name)] = value
    with whole_file(workdir.settings) as file:
        file.write(document.as_string().encode())


def _parse(workdir: Workdir) -> tomlkit.TOMLDocument:
    path = workdir.settings
    try:
        return tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    except (TOMLKitError, UnicodeDecodeError) as error:
        raise HarvesterError(f"{path} is not TOML in UTF-8: {error}") from None


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _spelling(table: Mapping[str, Any], name: str) -> str:
    return next((written for written in table if _plain(written) == name), name)
