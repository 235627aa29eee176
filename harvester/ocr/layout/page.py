"""From the pixels of an upright page to crops of its lines, in reading order."""

from dataclasses import dataclass, field
from typing import cast

import cv2
import numpy as np

from harvester.ocr.layout.arrays import Ints, Pixels, darker_than, enlarge, morph, shrink
from harvester.ocr.layout.ink import Runs, Shapes
from harvester.ocr.layout.lines import NOWHERE, find_pieces, is_picture, part_touching_lines
from harvester.ocr.layout.order import reading_order
from harvester.ocr.layout.paper import ink_mask
from harvester.ocr.layout.rules import find_rules
from harvester.ocr.layout.skew import find_skew, straighten
from harvester.records import Box

MARGIN = 4
SPECKLED = 0.004
"""Blobs per pixel. The smallest print has less than half as many."""
MOST_PIECES = 20_000

# Lengths are in text sizes.
WIDEST_GAP_IN_A_CROP = 2.5
SMALLEST_DOT = 0.1


@dataclass(slots=True)
class Crop:
    """A line, a cell or a label: what the recogniser reads in one go."""

    pixels: Pixels
    box: Box
    ink: float
    is_dash: bool
    """Cut tight, a lone dash is a black rectangle, so it is known by its shape."""


@dataclass(slots=True)
class Layout:
    rows: list[list[Crop]] = field(default_factory=list)
    picture_ink: float = 0.0
    """Ink that is too large to be print, or too speckled."""

    @property
    def crops(self) -> list[Crop]:
        return [crop for row in self.rows for crop in row]


@dataclass(slots=True)
class _Sheet:
    """The inked part of a page."""

    pixels: Pixels
    mask: Pixels
    """Its ink, reduced by `scale`."""
    scale: int
    left: int
    top: int


def find_layout(pixels: Pixels, reduced: Pixels, scale: int) -> Layout:
    """Lay out a page of dark ink on white paper; `reduced` is that page shrunk by `scale`."""
    sheet = _trim(pixels, ink_mask(reduced), scale)
    if sheet is None:
        return Layout()
    runs = Runs.of(sheet.mask)
    speckle = 0.0
    if runs.blob.max() > max(SPECKLED * sheet.mask.size, 2000):
        speckle = float(runs.length.sum())
        pixels = cast(Pixels, cv2.medianBlur(pixels, 2 * scale + 1))
        sheet = _trim(pixels, darker_than(shrink(pixels, scale), 128), scale)
        if sheet is None:
            return Layout(picture_ink=speckle)
        runs = Runs.of(sheet.mask)
    if angle := find_skew(sheet.mask):
        pixels = straighten(pixels, angle)
        sheet = _trim(pixels, ink_mask(shrink(pixels, scale)), scale) or sheet
        runs = Runs.of(sheet.mask)
    layout = _lay_out(sheet, runs)
    if not layout.rows:
        layout.picture_ink += speckle
    return layout


def _trim(pixels: Pixels, mask: Pixels, scale: int) -> _Sheet | None:
    left, top, width, height = cv2.boundingRect(mask)
    if not width:
        return None
    right, bottom = left + width + MARGIN, top + height + MARGIN
    left, top = max(left - MARGIN, 0), max(top - MARGIN, 0)
    pixels = pixels[top * scale : bottom * scale, left * scale : right * scale]
    return _Sheet(pixels, mask[top:bottom, left:right], scale, left * scale, top * scale)


def _lay_out(sheet: _Sheet, runs: Runs) -> Layout:
    mask = sheet.mask
    blobs = Shapes.of(runs)
    rules, ruled = find_rules(mask, runs, blobs, blobs.text_size())
    if ruled is not None:
        mask = mask & ~ruled
        runs = Runs.of(mask)
        blobs = Shapes.of(runs)
    size = blobs.text_size()
    if part_touching_lines(runs, blobs, mask, size):
        blobs = Shapes.of(runs)
    picture_ink = float(blobs.area[is_picture(blobs, size)].sum())
    piece = find_pieces(blobs, rules, size)
    # Dust is left as it lies, but must not stretch a crop.
    is_dust = blobs.area < (SMALLEST_DOT * size) ** 2
    placed = np.flatnonzero((piece != NOWHERE) & ~is_dust)
    if not len(placed) or piece.max() > MOST_PIECES:
        return Layout(picture_ink=picture_ink + float(blobs.area[placed].sum()))
    pieces = blobs[placed].grouped(piece[placed])

    crop_of_piece, rows = _arrange(pieces, rules, size)
    owner = np.where(piece == NOWHERE, len(pieces), crop_of_piece[piece]) + 1
    owners = runs.paint(mask.shape, owner[runs.blob])
    if ruled is not None:
        owners[ruled > 0] = len(pieces) + 1
    shapes = pieces.grouped(crop_of_piece)
    is_dash = (shapes.height < 0.3 * size) & (shapes.width > 1.5 * shapes.height)
    crops = []
    for index, box in enumerate(shapes.boxes.tolist()):
        pixels, place = _cut(sheet, owners, index + 1, box)
        crops.append(Crop(pixels, place, float(shapes.area[index]), bool(is_dash[index])))
    return Layout([[crops[index] for index in row] for row in rows], picture_ink)


def _arrange(pieces: Shapes, rules: Ints, size: float) -> tuple[Ints, list[list[int]]]:
    """Join neighbouring pieces into crops. Return each piece's crop, and the crops of each row."""
    boxes, ruled = pieces.boxes.tolist(), rules.tolist()
    uprights = [rule for rule in ruled if rule[3] - rule[1] > rule[2] - rule[0]]
    crop_of_piece = np.zeros(len(pieces), np.int64)
    rows = []
    count = 0
    for row in reading_order(boxes, ruled):
        first = count
        for before, index in zip([None, *row], row, strict=False):
            if before is None or not _adjoins(boxes[before], boxes[index], uprights, size):
                count += 1
            crop_of_piece[index] = count - 1
        rows.append(list(range(first, count)))
    return crop_of_piece, rows


def _adjoins(first: Box, second: Box, uprights: list[Box], size: float) -> bool:
    top, bottom = min(first[1], second[1]), max(first[3], second[3])
    taller = max(first[3] - first[1], second[3] - second[1])
    return (
        first[0] <= second[0] < first[2] + WIDEST_GAP_IN_A_CROP * size
        and bottom - top < min(taller + 0.6 * size, max(2.6 * size, 1.1 * taller))
        and not any(
            first[2] - 2 <= rule[0] <= second[0] and rule[1] < (top + bottom) / 2 < rule[3]
            for rule in uprights
        )
    )


def _cut(sheet: _Sheet, owners: np.ndarray, owner: int, box: Box) -> tuple[Pixels, Box]:
    """Cut out a crop at full resolution, without the rules and other lines that reach into it."""
    left, top, right, bottom = box
    scale = sheet.scale
    pixels = sheet.pixels[top * scale : bottom * scale, left * scale : right * scale]
    window = owners[top:bottom, left:right]
    own = window == owner
    if np.count_nonzero(own) < np.count_nonzero(window):
        foreign = morph(((window > 0) & ~own).view(np.uint8), cv2.MORPH_DILATE, 3, 3)
        pixels = pixels | enlarge(foreign * ~own * np.uint8(255), scale)
    x, y = sheet.left + left * scale, sheet.top + top * scale
    return pixels, (x, y, x + pixels.shape[1], y + pixels.shape[0])
