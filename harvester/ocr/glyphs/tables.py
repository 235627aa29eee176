"""What the package knows of common fonts. `tools/glyph_tables.py` writes it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson

SHIPPED = Path(__file__).with_name("tables.json")


@dataclass(slots=True)
class Family:
    """Fonts that number their glyphs alike."""

    names: list[str]
    """For people: no font is recognised by its name."""
    glyph_counts: list[int]
    texts: dict[int, str]


@dataclass(slots=True)
class Tables:
    families: list[Family]
    shapes: dict[str, list[str]]
    """The texts that an outline, given by its hash, is known to stand for."""

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        stored = orjson.loads(path.read_bytes())
        families = [
            Family(
                family["names"],
                family["glyph_counts"],
                {int(glyph): text for glyph, text in family["texts"].items()},
            )
            for family in stored["families"]
        ]
        shapes: dict[str, list[str]] = {}
        for text, hashes in stored["outlines"].items():
            for shape in hashes.split():
                shapes.setdefault(shape, []).append(text)
        return cls(families, shapes)

    def save(self, path: Path = SHIPPED) -> None:
        outlines: dict[str, list[str]] = {}
        for shape, texts in sorted(self.shapes.items()):
            for text in texts:
                outlines.setdefault(text, []).append(shape)
        stored = {
            "families": self.families,
            "outlines": {text: " ".join(hashes) for text, hashes in sorted(outlines.items())},
        }
        path.write_bytes(
            orjson.dumps(
                stored,
                option=orjson.OPT_NON_STR_KEYS | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
            )
        )
