"""What a run of `postprocess` did, as saved in `summary.json`."""

from typing import TypedDict

BANDS = ("under 50", "50-60", "60-70", "70-80", "80-90", "90-100")
"""Each includes its lower bound."""


class SavedSettings(TypedDict):
    engine: str | None
    min_confidence: float
    min_bytes: int
    skip_rules: list[str]
    patterns: list[str]
    selection: dict[str, str | int]


class RuleCount(TypedDict):
    meaning: str
    documents: int
    changes: int


class Summary(TypedDict):
    harvester_version: str
    processed_at: str
    settings: SavedSettings
    listed: int
    """The chosen rows: `documents` + `rejected`."""
    documents: int
    rejected: int
    pages: int
    """Like all that follows, counted over `documents.jsonl`."""
    text_bytes: int
    near_duplicates: int
    """Documents whose group is named after an earlier one."""
    flags: dict[str, int]
    """Documents by `quality_flag`; every flag is present."""
    notes: dict[str, int]
    """Documents by kind of note."""
    confidence_bands: dict[str, int]
    """Documents by mean confidence; every band is present."""
    cleaning: dict[str, RuleCount]
    """Every rule that was applied, in order."""
    pages_by_method: dict[str, int]
    fallbacks_by_cause: dict[str, int]
    """Pages that went, wholly or in part, from decoding to OCR."""
    rejected_by_cause: dict[str, int]


def confidence_band(confidence: float) -> str:
    return BANDS[max(0, min(int(confidence) // 10 - 4, len(BANDS) - 1))]
