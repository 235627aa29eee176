"""Looks at the rendered page, for the parts that decoding cannot vouch for."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from harvester.ocr import recogniser
from harvester.ocr.glyphs.causes import Cause
from harvester.ocr.glyphs.geometry import grown, meet, moved, scaled, turned, union
from harvester.ocr.glyphs.words import Word
from harvester.ocr.layout.arrays import Pixels
from harvester.ocr.layout.boxes import Rectangle
from harvester.ocr.lstm import LstmEngine
from harvester.ocr.raster import drawn
from harvester.pdf.document import Pdf
from harvester.pdf.limits import POINTS_PER_INCH
from harvester.records import Line

INK_CONTRAST = 48
PAPER = 255
MARGIN = 0.04
"""In ems, around the ink of a word."""
FIGURE_MARGIN = 6
"""In points."""
LEAST_FIGURE_CONFIDENCE = 60
"""A line in a picture that reads worse than this is a part of the picture."""


class Sight:
    """Rectangles are in points on the page as displayed."""

    def __init__(self, pdf: Pdf, number: int, lstm: LstmEngine) -> None:
        self._lstm = lstm
        self._number = number
        with pdf.page(number) as page:
            self._pixels, self._dpi = drawn(page)
        self._scale = self._dpi / POINTS_PER_INCH

    def separate(
        self, words: list[Word], figures: list[Rectangle]
    ) -> tuple[list[Word], list[Rectangle]]:
        """Keep the words that stand out from the figures, and make figures of the doubtful."""
        if not figures:
            return words, figures
        extent, clear, doubtful = union(figures), [], []
        for word in words:
            if not meet(word.box, extent):
                clear.append(word)
            elif word.fault is Cause.OBSCURED_TEXT:
                doubtful.append(_cover(word))
            elif _has_ink(self._pixels[self._slices(_cover(word))]):
                clear.append(word)
        return clear, figures + doubtful

    def read(self, words: Sequence[Word]) -> list[recogniser.Word]:
        """Read neighbouring words of one line."""
        crop = self._pixels[self._slices(union(map(_cover, words)))]
        if not _has_ink(crop):
            return []
        crop = np.rot90(crop, words[0].quarters)
        ground = int(np.median(np.concatenate((crop[0], crop[-1], crop[:, 0], crop[:, -1]))))
        if ground - int(crop.min()) < int(crop.max()) - ground and ground < 160:
            crop = PAPER - crop
        ink = crop < (int(crop.min()) + int(crop.max())) // 2
        rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
        crop = crop[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return self._lstm.recogniser.read([np.ascontiguousarray(crop)])[0]

    def read_figures(
        self, figures: Sequence[Rectangle], words: Sequence[Word]
    ) -> list[tuple[Rectangle, Line]]:
        """Read what the figures show besides `words`."""
        area = grown(union(figures), FIGURE_MARGIN)
        pixels = np.full_like(self._pixels, PAPER)
        for figure in figures:
            part = self._slices(grown(figure, 1))
            pixels[part] = self._pixels[part]
        for word in words:
            if meet(grown(word.box, word.size), area):
                pixels[self._slices(_cover(word))] = PAPER
        rows, columns = self._slices(area)
        pixels = np.ascontiguousarray(pixels[rows, columns])
        if not _has_ink(pixels):
            return []
        page = self._lstm.read_pixels(pixels, self._dpi, self._number)
        height, width = pixels.shape
        left, top, _, _ = turned((0, 0, width, height), page.turned // 90)
        found = []
        for line in page.lines:
            if fmean(line.confidences) >= LEAST_FIGURE_CONFIDENCE:
                box = turned(moved(line.box, left, top), -page.turned // 90)
                found.append((scaled(moved(box, columns.start, rows.start), 1 / self._scale), line))
        return found

    def _slices(self, box: Rectangle) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, round(edge * self._scale)) for edge in box)
        return slice(top, bottom), slice(left, right)


def _cover(word: Word) -> Rectangle:
    return grown(word.ink, MARGIN * word.size)


def _has_ink(pixels: Pixels) -> bool:
    return pixels.size > 0 and int(pixels.max()) - int(pixels.min()) >= INK_CONTRAST
