"""Making any page dark ink on white paper. A page that is so already is left untouched."""

from typing import cast

import cv2
import numpy as np

from harvester.ocr.layout.arrays import Pixels, darker_than, enlarge, morph, outlines, shrink

# Lengths are in pixels of the reduced page, at about 150 DPI.
THICKEST_STROKE = 15
THICKEST_DISPLAY_STROKE = 45
SMALLEST_PANEL = 41, 17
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
    sample = np.ascontiguousarray(reduced[::SAMPLE_STEP, ::SAMPLE_STEP])
    if morph(sample, cv2.MORPH_DILATE, 11, 3).min() >= WHITE:
        return pixels, reduced
    pixels = pixels[: reduced.shape[0] * scale, : reduced.shape[1] * scale]
    if _is_negative(sample):
        pixels, reduced = ~pixels, ~reduced
    if (panels := _dark_panels(reduced)) is not None:
        pixels = np.where(enlarge(panels, scale), ~pixels, pixels)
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


def _dark_panels(reduced: Pixels) -> Pixels | None:
    """Mask the dark cells and banners that carry light text, if there are any."""
    dark = darker_than(reduced, 0.65 * float(np.percentile(reduced[::8, ::8], 90)))
    solid = morph(morph(dark, cv2.MORPH_CLOSE, 7, 7), cv2.MORPH_OPEN, *SMALLEST_PANEL)
    panels = np.zeros_like(reduced)
    for left, top, right, bottom in outlines(solid):
        window = np.s_[top:bottom, left:right]
        is_dark = dark[window] > 0
        edges = is_dark[1], is_dark[-2], is_dark[:, 1], is_dark[:, -2]
        # Heavy type is as dark as a panel, but has no four straight edges.
        if is_dark.mean() > 0.6 and min(edge.mean() for edge in edges) > 0.7:
            panels[window] = 255 * (1 - is_dark.mean() > 0.01)
        elif solid[window].mean() > 128 and is_dark[solid[window] > 0].mean() > 0.75:
            panels[window] = solid[window] * (right - left > 8 * (bottom - top))  # tilted
    return panels if panels.any() else None


def _paper(reduced: Pixels) -> Pixels:
    """What the page would look like without its strokes."""
    smooth = cast(Pixels, cv2.blur(reduced, (3, 3)))
    paper = morph(smooth, cv2.MORPH_CLOSE, THICKEST_STROKE, THICKEST_STROKE)
    if paper.min() >= DARKEST_TINT:
        return paper
    wider = morph(paper, cv2.MORPH_CLOSE, THICKEST_DISPLAY_STROKE, THICKEST_DISPLAY_STROKE)
    could_be_ink = morph(darker_than(paper, DARKEST_TINT), cv2.MORPH_DILATE, 5, 5)
    return np.where(could_be_ink, wider, paper)
