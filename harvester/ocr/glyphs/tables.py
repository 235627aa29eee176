"""What the package knows of common fonts. `tools/glyph_tables.py` writes it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson

SHIPPED = Path(__file__).with_name("tables.json")
LARGEST_EMBLEM_BYTES = 100_000


def image_hash(stored: bytes) -> str | None:
    """Of an image's bytes as the PDF holds them. None for one too large to be an emblem."""
    if len(stored) > LARGEST_EMBLEM_BYTES:
        return None
    return hashlib.blake2b(stored, digest_size=12).hexdigest()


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
    emblems: list[str]
    """The hashes of images that are known to hold none of a document's text."""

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
        return cls(families, shapes, stored["emblems"])

    def save(self, path: Path = SHIPPED) -> None:
        outlines: dict[str, list[str]] = {}
        for shape, texts in sorted(self.shapes.items()):
            for text in texts:
                outlines.setdefault(text, []).append(shape)
        stored = {
            "families": self.families,
            "emblems": self.emblems,
            "outlines": {text: " ".join(hashes) for text, hashes in sorted(outlines.items())},
        }
        path.write_bytes(
            orjson.dumps(
                stored,
                option=orjson.OPT_NON_STR_KEYS | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
            )
        )
