"""Which glyphs a reader sees, judged from colours, clips and the order of painting."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from itertools import groupby

from harvester.ocr.glyphs.canvas import Canvas, Patch, Run
from harvester.ocr.glyphs.geometry import meet, share_within, turned
from harvester.ocr.layout.boxes import Rectangle

SMALLEST_SIZE = 1.5
BODY_HEIGHT = 0.5
"""In ems: a glyph is seen if this much of it, above the baseline, is."""
FAINTEST, CLEAR = 0.03, 0.25
"""Contrasts. Between them, OCR decides."""
DARK = 0.5
"""Text of at most this shade is taken to show on a picture, until the pixels are seen."""
LITTLE, NEARLY_ALL = 0.3, 0.95
"""Shares of a glyph. If the part that is hidden lies between them, OCR decides."""
DOUBLE_STRIKE = 0.08
"""In ems: how near a second drawing of the same glyphs is when it fakes bold type or a shadow."""
BAND = 32
"""In points: patches are filed by the bands of the page that they cross."""


class Seen(Enum):
    CLEARLY = auto()
    PERHAPS = auto()
    NOT = auto()


def visible_runs(canvas: Canvas) -> Iterator[Run]:
    """Leave out what is hidden or drawn twice, and mark what is doubtful as obscured."""
    bands: dict[int, list[tuple[int, Patch]]] = defaultdict(list)
    for layer, patch in enumerate(canvas.patches):
        for band in _bands(patch.box):
            bands[band].append((layer, patch))
    places: dict[tuple[object, ...], list[Run]] = defaultdict(list)
    for run in canvas.runs:
        if run.size < SMALLEST_SIZE:
            continue
        box = _body(run, min(run.starts), max(run.starts) + run.glyphs[-1].width * run.stretch)
        near = []
        if bands:
            filed = {at: patch for band in _bands(box) for at, patch in bands.get(band, ())}
            near = sorted((at, patch) for at, patch in filed.items() if meet(box, patch.box))
        for part in [run] if _is_clear(run, box, near) else _visible_parts(run, near):
            if not _is_double(part, places):
                yield part


def _bands(box: Rectangle) -> range:
    top = max(0, int(box[1] // BAND))
    return range(top, min(int(box[3] // BAND), top + 512) + 1)


def _body(run: Run, left: float, right: float) -> Rectangle:
    box = left, run.baseline - BODY_HEIGHT * run.size, right, run.baseline
    return turned(box, run.quarters) if run.quarters else box


def _is_clear(run: Run, box: Rectangle, near: list[tuple[int, Patch]]) -> bool:
    """The usual case, settled for a whole run at once: dark text on light ground."""
    shade, opacity, clip, plain = run.paint
    return (
        plain
        and shade is not None
        and (1 - shade) * opacity >= CLEAR
        and clip[0] <= box[0] + 1
        and clip[1] <= box[1]
        and box[2] - 1 <= clip[2]
        and box[3] <= clip[3]
        and not any(
            layer >= run.layer or ((patch.shade or 0) - shade) * opacity < CLEAR
            for layer, patch in near
        )
    )


def _visible_parts(run: Run, near: list[tuple[int, Patch]]) -> Iterator[Run]:
    verdicts: list[Seen] = []
    for glyph, start in zip(run.glyphs, run.starts, strict=True):
        width = glyph.width * run.stretch
        if width < 0.1 * run.size:  # A mark shares the fate of the letter before it.
            start, width = start - 0.3 * run.size, 0.2 * run.size
            if verdicts:
                verdicts.append(verdicts[-1])
                continue
        verdicts.append(_seen(run, _body(run, start, start + width), near))
    first = 0
    for verdict, group in groupby(verdicts):
        end = first + len(list(group))
        if verdict is not Seen.NOT:
            glyphs, starts = run.glyphs[first:end], run.starts[first:end]
            yield replace(run, glyphs=glyphs, starts=starts, obscured=verdict is Seen.PERHAPS)
        first = end


def _seen(run: Run, box: Rectangle, near: list[tuple[int, Patch]]) -> Seen:
    shade, opacity, clip, sure = run.paint
    hidden = 1 - share_within(box, clip)
    grounds: set[float | None] = {1}
    for layer, patch in near:
        share = share_within(box, patch.box)
        if layer < run.layer and share > LITTLE:
            grounds = {patch.shade} | (set() if patch.solid and share > 1 - LITTLE else grounds)
        elif layer >= run.layer and patch.solid:
            hidden += share
        elif layer >= run.layer and share > LITTLE:
            sure = False
    if hidden > NEARLY_ALL or not opacity:
        return Seen.NOT
    if shade is None or (None in grounds and shade > DARK):
        return Seen.PERHAPS
    contrasts = [abs((1 if ground is None else ground) - shade) * opacity for ground in grounds]
    if sure and max(contrasts) < FAINTEST:
        return Seen.NOT
    return Seen.CLEARLY if sure and min(contrasts) >= CLEAR and hidden < LITTLE else Seen.PERHAPS


def _is_double(run: Run, places: dict[tuple[object, ...], list[Run]]) -> bool:
    start, reach = run.starts[0], DOUBLE_STRIKE * run.size
    first = run.glyphs[0]
    for row in {(run.baseline - reach) // BAND, (run.baseline + reach) // BAND}:
        for column in {(start - reach) // BAND, (start + reach) // BAND}:
            for other in places.get((first, row, column), ()):
                if (
                    abs(other.starts[0] - start) < reach
                    and abs(other.baseline - run.baseline) < reach
                    and other.glyphs == run.glyphs
                    and other.obscured == run.obscured
                ):
                    return True
    places[first, run.baseline // BAND, start // BAND].append(run)
    return False
