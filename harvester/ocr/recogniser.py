"""Read cropped lines of print with a small neural network, on ONNX Runtime."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

VERSION = "lstm-1"
MODEL = Path(__file__).with_name("model") / "lines.onnx"

HEIGHT = 36
STRIDE = 3
"""Columns of the prepared line for each frame of the network's output."""
MARGIN = 12
"""Blank columns kept on either side of ink; the middle of a wider gap is cut out."""
MIN_CROP_HEIGHT = 18
"""A lower crop, such as a lone dash, is enlarged only as much as one of this height."""
MIN_CONTRAST = 32
INK = 96
"""The level from which a pixel of a prepared line counts as ink."""
BLANK, SPACE = 0, 1
"""The first two classes of the network; the model file lists the characters of all."""

Grey = NDArray[np.uint8]


class Word(NamedTuple):
    text: str
    confidence: float
    """The estimated chance, in percent, that the whole word is right."""
    left: int
    right: int
    """In the crop's pixels; the first column after the word."""


class PreparedLine(NamedTuple):
    pixels: Grey
    """`HEIGHT` rows, with paper at 0 and ink at 255."""
    columns: NDArray[np.float64]
    """Where each column begins in the crop."""


class Recogniser:
    """Reads each crop by itself, on one thread."""

    def __init__(self, model: Path = MODEL) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # Lines differ in width, so no plan is used twice.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._alphabet: str = self._session.get_modelmeta().custom_metadata_map["alphabet"]

    def read(self, crops: Sequence[Grey]) -> list[list[Word]]:
        """Give the words of each crop: one grey line or cell, dark on light, cut to its ink."""
        return [self._read_line(crop) for crop in crops]

    def _read_line(self, crop: Grey) -> list[Word]:
        line = prepare(crop)
        if line is None:
            return []
        (chances,) = self._session.run(None, {"line": line.pixels[None]})
        spellings = _decode(chances[0], self._alphabet)
        if not spellings:
            return []
        edges = line.columns[_word_edges(line.pixels, spellings)].round().clip(0, crop.shape[1])
        return [
            Word(spelling.text, spelling.confidence, left, max(right, left + 1))
            for spelling, (left, right) in zip(spellings, edges.astype(int).tolist(), strict=True)
        ]


def prepare(crop: Grey) -> PreparedLine | None:
    """Scale a crop, stretch its contrast and narrow its wide gaps. None if it has no ink."""
    if not crop.size:
        return None
    height, width = crop.shape
    scale = (HEIGHT - 2) / max(height, MIN_CROP_HEIGHT)
    rows, columns = max(1, round(height * scale)), max(1, round(width * scale))
    # Averaging over areas is slow at odd ratios, and linear sampling skips no pixel above a half.
    method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    scaled = cv2.resize(crop, (columns, rows), interpolation=method)

    darkest, lightest, _, _ = cv2.minMaxLoc(scaled)
    if height < MIN_CROP_HEIGHT and lightest < 128:  # A tight crop of a dash shows no paper.
        lightest = 255
    if lightest - darkest < MIN_CONTRAST:
        return None
    gain = 255 / (lightest - darkest)
    pixels = np.zeros((HEIGHT, columns + 2 * MARGIN), np.uint8)
    top = (HEIGHT - rows) // 2
    pixels[top : top + rows, MARGIN:-MARGIN] = cv2.convertScaleAbs(
        scaled, alpha=-gain, beta=gain * lightest
    )

    near_ink = cv2.dilate(pixels.max(axis=0)[None], np.ones((1, 2 * MARGIN + 1), np.uint8))
    kept = np.flatnonzero(near_ink >= INK)
    if len(kept) < pixels.shape[1]:
        pixels = pixels.take(kept, axis=1)
    return PreparedLine(pixels, (kept - MARGIN) * (width / columns))


class _Spelling(NamedTuple):
    text: str
    confidence: float
    first: int
    last: int
    """The columns of the prepared line at which its first and last characters were read."""


def _decode(chances: NDArray[np.float32], alphabet: str) -> list[_Spelling]:
    """Take the likeliest class of each frame, merge repeats, drop blanks and split at spaces."""
    frames = np.arange(len(chances))
    best = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    labels = best[starts]

    # A character is as sure as its best frame. A run of blanks is as sure as its worst, but a
    # neighbour that might spill into it would change nothing.
    sureness = chances[frames, best]
    padded = np.concatenate(([BLANK], best, [BLANK]))
    before, after = padded[:-2], padded[2:]
    spill = chances[frames, before] * (before != BLANK) + chances[frames, after] * (after != BLANK)
    runs = np.where(
        labels == BLANK,
        np.minimum.reduceat(np.minimum(sureness + spill, 1), starts),
        np.maximum.reduceat(sureness, starts),
    ).tolist()

    spellings = []
    columns = (starts * STRIDE + STRIDE // 2).tolist()
    blank = alphabet[BLANK]
    path = "".join([alphabet[label] for label in labels.tolist()])
    for word in re.finditer(f"[^ {blank}](?:[^ ]*[^ {blank}])?", path):
        first, end = word.span()
        text = unicodedata.normalize("NFC", word[0].replace(blank, ""))
        chance = min(runs[max(0, first - 1) : end + 1])
        spellings.append(_Spelling(text, 100 * chance, columns[first], columns[end - 1]))
    return spellings


def _word_edges(pixels: Grey, spellings: list[_Spelling]) -> NDArray[np.intp]:
    """Part neighbouring words at the widest gap in the ink between their characters."""
    inked = np.flatnonzero(pixels.max(axis=0) >= INK)
    breaks = np.flatnonzero(np.diff(inked) > 1)
    gap_starts, gap_ends = (inked[breaks] + 1).tolist(), inked[breaks + 1].tolist()
    edges = [inked[0]]
    for word, following in pairwise(spellings):
        between = range(bisect_right(gap_ends, word.last), bisect_left(gap_starts, following.first))
        if between:
            widest = max(between, key=lambda gap: gap_ends[gap] - gap_starts[gap])
            edges += gap_starts[widest], gap_ends[widest]
        else:
            edges += [(word.last + following.first) // 2] * 2
    edges.append(inked[-1] + 1)
    return np.minimum(edges, pixels.shape[1] - 1).reshape(-1, 2)
