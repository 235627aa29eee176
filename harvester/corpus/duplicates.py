"""Groups of near-duplicates, by MinHash over pairs of words.

A worn reading differs from a clean one a little everywhere. Answers that share boilerplate may
have as much in common, but differ wholly somewhere. So a text is compared part by part as well.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rensa import RMinHash

from harvester.text.sheet import LETTER

HASHES = 96
BAND = 3
"""Texts are compared if they agree in this many hashes running."""
OPENING_WORDS = 30
"""In a question these hold the title, the members and the start of what is asked."""
SAME = 0.9
RELATED = 0.3
"""Jaccard similarities. Unrelated answers of one ministry stay under 0.1."""
EVEN = 0.45
"""The least similarity of any part, as a share of the whole's."""
EXCERPT = 0.6
"""The least share of a shorter copy that is found in the longer."""

# Shorter words are grammar, which all texts share, or what OCR invents in a table's empty cells.
_WORD = re.compile(f"[{LETTER}]{{4,}}|[a-z]{{4,}}")
_STOCK_TEXT = """
भारत सरकार मंत्रालय विभाग राज्य अतारांकित तारांकित लिखित प्रश्न संख्या उत्तर देने तारीख दिनांक श्री श्रीमती
क्या मंत्री बताने कृपा करेंगे नहीं तत्संबंधी ब्यौरा इसके कारण उठता द्वारा किया
"""
_STOCK_WORDS = frozenset(_STOCK_TEXT.split())


class Fingerprint(NamedTuple):
    """Each signature has the lowest byte of each minimum hash."""

    whole: bytes
    opening: bytes
    """Of single words: in so few, one error would spoil too many pairs."""
    thirds: tuple[bytes, ...]
    size: int
    """Distinct pairs of words."""


def fingerprint(text: str) -> Fingerprint | None:
    """Give None for a text too short to be anything but an exact copy."""
    words = [word for word in _WORD.findall(text.lower()) if word not in _STOCK_WORDS]
    pairs = list(map(" ".join, pairwise(words)))
    if len(pairs) < 6:
        return None
    cuts = [len(pairs) * third // 3 for third in range(4)]
    thirds = tuple(_signature(pairs[start:end]) for start, end in pairwise(cuts))
    opening = _signature(words[:OPENING_WORDS])
    return Fingerprint(_signature(pairs), opening, thirds, len(set(pairs)))


def are_near_duplicates(one: Fingerprint, other: Fingerprint) -> bool:
    whole = _similarity(one.whole, other.whole)
    if not RELATED <= whole < SAME:
        return whole >= SAME
    opening = _similarity(one.opening, other.opening)
    if min(opening, *map(_similarity, one.thirds, other.thirds)) >= EVEN * whole:
        return True
    shorter, longer = sorted((one.size, other.size))
    is_cut_short = shorter < 0.8 * longer and opening >= EVEN
    return is_cut_short and whole >= EXCERPT * shorter / longer


class Groups:
    """Texts are numbered as they are added. Later ones can join groups, but never part them."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._first_with_hash: dict[str, int] = {}
        self._fingerprints: dict[int, Fingerprint] = {}

    def add(self, text_hash: str, mark: Fingerprint | None) -> int | None:
        """Give the earlier text of which this is an exact copy, if there is one."""
        number = len(self._parents)
        first = self._first_with_hash.setdefault(text_hash, number)
        self._parents.append(first)
        if first != number:
            return first
        if mark:
            self._fingerprints[number] = mark
        return None

    def earliest_members(self) -> list[int]:
        """For each text, the first of its group."""
        marks = self._fingerprints
        for one, other in self._candidates():
            roots = self._root(one), self._root(other)
            if roots[0] != roots[1] and are_near_duplicates(marks[one], marks[other]):
                self._parents[max(roots)] = min(roots)
        return [self._root(number) for number in range(len(self._parents))]

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """Pair a text with the first and the latest of its bucket, however many that holds."""
        wholes = [mark.whole for mark in self._fingerprints.values()]
        openings = [mark.opening for mark in self._fingerprints.values()]
        for signatures in (wholes, openings):
            for start in range(0, HASHES, BAND):
                first: dict[bytes, int] = {}
                latest: dict[bytes, int] = {}
                for number, signature in zip(self._fingerprints, signatures, strict=True):
                    bucket = signature[start : start + BAND]
                    if (earliest := first.setdefault(bucket, number)) != number:
                        yield earliest, number
                        if bucket in latest:
                            yield latest[bucket], number
                        latest[bucket] = number

    def _root(self, number: int) -> int:
        parents = self._parents
        while (parent := parents[number]) != number:
            parents[number] = parents[parent]
            number = parent
        return number


def _signature(tokens: Sequence[str]) -> bytes:
    minhash = RMinHash(HASHES, 0)
    minhash.update(tokens)
    return bytes([value & 0xFF for value in minhash.digest()])


def _similarity(one: bytes, other: bytes) -> float:
    differences = int.from_bytes(one) ^ int.from_bytes(other)
    return differences.to_bytes(HASHES).count(0) / HASHES
