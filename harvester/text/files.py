"""Text files that users write themselves."""

from pathlib import Path

from harvester.errors import HarvesterError


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise HarvesterError(f"{path} is not UTF-8 text; save it as UTF-8") from None
