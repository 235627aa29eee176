"""Making any page dark ink on white paper. A page that is so already is left untouched."""

import math
from typing import cast

import cv2
import numpy as np

from harvester.ocr.layout.arrays import Floats, Pixels, darker_than, enlarge, morph, shrink

# Lengths are in pixels of the reduced page, at about 150 DPI.
THICKEST_STROKE = 15
THICKEST_DISPLAY_STROKE = 45
SMALLEST_PANEL = 51, 17
RIM = 5
SAMPLE_STEP = 4

WHITE = 235
DARKEST_TINT = 140
FAINTEST_INK = 40
"""Grey levels below the paper."""
INK_SHARE_OF_CONTRAST = 0.33
"""Under a half, because reducing the page pales its hairlines."""


def whiten(pixels: Pixels, scale: int) -> tuple[Pixels, Pixels]:
    """Undo inversion, tints, shadows and black borders. Return the page and its reduction."""
    reduced = shrink(pixels, scale)
    pixels = pixels[: reduced.shape[0] * scale, : reduced.shape[1] * scale]
    sample = np.ascontiguousarray(reduced[::SAMPLE_STEP, ::SAMPLE_STEP])
    if morph(sample, cv2.MORPH_DILATE, 11, 3).min() >= WHITE:
        return pixels, reduced
    if _is_negative(sample):
        pixels, reduced = ~pixels, ~reduced
    if panels := _dark_panels(reduced):
        pixels = _inverted_within(pixels, panels, scale)
        reduced = shrink(pixels, scale)
    paper = _paper(reduced)
    depth = cv2.subtract(enlarge(paper, scale), pixels)
    gain = enlarge(np.maximum(paper, DARKEST_TINT), scale)
    pixels = ~cast(Pixels, cv2.divide(depth, gain, scale=255))
    return pixels, shrink(pixels, scale)


def ink_mask(reduced: Pixels) -> Pixels:
    counts = cv2.calcHist([reduced[::3]], [0], None, [256], [0, 256]).ravel().cumsum()
    paper = int(np.searchsorted(counts, counts[-1] / 2))
    inked = counts[max(paper - FAINTEST_INK, 0)]
    ink = int(np.searchsorted(counts, inked / 5))
    return darker_than(reduced, paper - max(INK_SHARE_OF_CONTRAST * (paper - ink), FAINTEST_INK))


def _is_negative(sample: Pixels) -> bool:
    """Ink is whatever departs from its surroundings: is most of that lighter than they are?"""
    surroundings = cv2.medianBlur(sample, 15)
    lighter, darker = cv2.subtract(sample, surroundings), cv2.subtract(surroundings, sample)
    return cv2.norm(lighter) > 1.5 * cv2.norm(darker)


def _dark_panels(reduced: Pixels) -> list[Floats]:
    """The corners of the dark cells and banners that carry light text."""
    dark = darker_than(reduced, 0.65 * float(np.percentile(reduced[::8, ::8], 90)))
    solid = morph(morph(dark, cv2.MORPH_CLOSE, 7, 7), cv2.MORPH_OPEN, *SMALLEST_PANEL)
    panels = []
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        rectangle = cv2.minAreaRect(outline)
        # Heavy type is as dark as a panel, but is no rectangle with paper all around.
        if cv2.contourArea(outline) < 0.92 * math.prod(rectangle[1]):
            continue
        left, top, width, height = cv2.boundingRect(outline)
        left, top = max(left - RIM, 0), max(top - RIM, 0)
        window = np.s_[top : top + height + 2 * RIM, left : left + width + 2 * RIM]
        inside = np.zeros_like(dark[window])
        cv2.fillPoly(inside, [outline], [255], offset=(-left, -top))
        rim = morph(inside, cv2.MORPH_DILATE, 2 * RIM, 2 * RIM) & ~inside
        if cv2.countNonZero(rim & dark[window]) > 0.2 * cv2.countNonZero(rim):
            continue
        levels = reduced[window][morph(inside, cv2.MORPH_ERODE, 5, 5) > 0][::3]
        darkest, usual, high, lightest = np.percentile(levels, [0.5, 50, 70, 99.5])
        is_plain = high - usual < FAINTEST_INK / 2
        if is_plain and lightest - usual > max(1.5 * (usual - darkest), FAINTEST_INK):
            panels.append(cv2.boxPoints(rectangle).astype(np.float64))
    return panels


def _inverted_within(pixels: Pixels, panels: list[Floats], scale: int) -> Pixels:
    """Invert each panel, and blank its rim, which is neither quite in nor out."""
    corners = [((panel + 0.5) * scale).astype(np.int32) for panel in panels]
    pixels = pixels ^ cast(Pixels, cv2.fillPoly(np.zeros_like(pixels), corners, [255]))
    return cast(Pixels, cv2.polylines(pixels, corners, True, [255], 4 * scale))


def _paper(reduced: Pixels) -> Pixels:
    """What the page would look like without its strokes."""
    smooth = cast(Pixels, cv2.blur(reduced, (3, 3)))
    paper = morph(smooth, cv2.MORPH_CLOSE, THICKEST_STROKE, THICKEST_STROKE)
    if paper.min() >= DARKEST_TINT:
        return paper
    wider = morph(paper, cv2.MORPH_CLOSE, THICKEST_DISPLAY_STROKE, THICKEST_DISPLAY_STROKE)
    could_be_ink = morph(darker_than(paper, DARKEST_TINT), cv2.MORPH_DILATE, 5, 5)
    return np.where(could_be_ink, wider, paper)
