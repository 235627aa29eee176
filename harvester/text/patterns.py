"""The user's own line patterns."""

import re
from pathlib import Path

from harvester.errors import HarvesterError
from harvester.text.files import read_lines
from harvester.text.normalise import normalise


def read_patterns(path: Path) -> list[re.Pattern[str]]:
    """One regular expression a line. Blank lines and those that start with `#` are passed over."""
    patterns = []
    for number, line in enumerate(read_lines(path), 1):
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
