"""The user's own line patterns."""

import re
from pathlib import Path

from harvester.errors import HarvesterError
from harvester.text.normalise import normalise


def read_patterns(path: Path) -> list[re.Pattern[str]]:
    """One regular expression a line. Blank lines and those that start with `#` are passed over."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise HarvesterError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    patterns = []
    for number, line in enumerate(lines, 1):
        pattern = normalise(line).strip()
        if pattern and not pattern.startswith("#"):
            try:
                patterns.append(re.compile(pattern, re.IGNORECASE))
            except (re.error, OverflowError) as error:
                raise HarvesterError(
                    f"{path}, line {number}: not a regular expression ({error});"
                    " put \\ before a sign that stands for itself"
                ) from None
    return patterns
