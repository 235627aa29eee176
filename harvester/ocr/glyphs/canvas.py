"""What a page paints: runs of glyphs, rules, patches of colour and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from harvester.ocr.glyphs.causes import Cause
from harvester.ocr.glyphs.geometry import Point, area, around, grown, intersection, union
from harvester.ocr.glyphs.typeface import Glyph
from harvester.ocr.layout.boxes import Rectangle

# Lengths are in points.
THICKEST_RULE = 3
SLACK = 0.1
MOST_POINTS_OF_A_FRAME = 24
"""A stroked path with more points than this may be lettering."""


class Paint(NamedTuple):
    shade: float | None
    """From black at 0 to white at 1; None for a pattern, an image or an unusual ink."""
    opacity: float
    clip: Rectangle
    plain: bool
    """Not so under a mask, a blend, an optional layer or a clip that is no rectangle."""


@dataclass(slots=True)
class Run:
    """Glyphs on one baseline. Its coordinates are turned so that it runs from left to right."""

    glyphs: list[Glyph]
    starts: list[float]
    baseline: float
    size: float
    stretch: float
    """The width of an em."""
    quarters: int
    """How far it is turned clockwise on the page."""
    paint: Paint
    layer: int
    """The number of patches painted before it."""
    obscured: bool = False


class Patch(NamedTuple):
    """An area that may hide text under it, or be the ground for text over it."""

    box: Rectangle
    shade: float | None
    solid: bool
    """Whether it surely hides all of its box."""


class Figure(NamedTuple):
    """An area that may hold text which is not made of glyphs."""

    box: Rectangle
    cause: Cause


@dataclass(slots=True)
class Canvas:
    frame: Rectangle
    runs: list[Run] = field(default_factory=list)
    rules: list[Rectangle] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def fill(self, path: list[list[Point]], paint: Paint) -> None:
        boxes = [around(part) for part in path]
        broad = []
        for part, box in zip(path, boxes, strict=True):
            short, long = sorted((box[2] - box[0], box[3] - box[1]))
            if short > THICKEST_RULE or (len(part) > 8 and long < 10 * short):
                broad.append((part, box))
            elif paint.shade != 1:
                self._rule(box, paint)
        if not all(is_rectangle(part, box) for part, box in broad):
            self.figure(union(boxes), Cause.DRAWING, paint)
            self._patch(union(boxes), paint, whole=False)
            return
        for _, box in broad:
            self._patch(box, paint, whole=len(broad) == 1)  # Rectangles may cut holes in others.
            if paint.shade is None:
                self.figure(box, Cause.DRAWING, paint)

    def stroke(self, path: list[list[Point]], width: float, paint: Paint) -> None:
        crooked = 0
        for part in path:
            for start, end in pairwise(part):
                straight = min(abs(start[0] - end[0]), abs(start[1] - end[1])) < SLACK
                box = grown(around((start, end)), width / 2)
                crooked += not straight
                if width > THICKEST_RULE:
                    self._patch(box, paint, whole=False)
                elif straight and paint.shade != 1:
                    self._rule(box, paint)
        if crooked > MOST_POINTS_OF_A_FRAME:
            self.figure(union(map(around, path)), Cause.DRAWING, paint)

    def image(
        self, box: Rectangle, paint: Paint, *, whole: bool, cause: Cause = Cause.IMAGE
    ) -> None:
        self.figure(box, cause, paint)
        self._patch(box, paint._replace(shade=None), whole=whole)

    def figure(self, box: Rectangle, cause: Cause, paint: Paint) -> None:
        if paint.opacity and area(box := intersection(box, paint.clip)):
            self.figures.append(Figure(box, cause))

    def _rule(self, box: Rectangle, paint: Paint) -> None:
        left, top, right, bottom = box = intersection(box, paint.clip)
        if left <= right and top <= bottom:
            self.rules.append(box)

    def _patch(self, box: Rectangle, paint: Paint, *, whole: bool) -> None:
        if paint.opacity > 0.5 and area(box := intersection(box, paint.clip)):
            solid = whole and paint.plain and paint.opacity == 1
            self.patches.append(Patch(box, paint.shade, solid))


def is_rectangle(points: Sequence[Point], box: Rectangle) -> bool:
    """Whether an outline fills its box, by the shoelace formula."""
    if not 4 <= len(points) <= 8:
        return False
    doubled = sum(x * v - u * y for (x, y), (u, v) in pairwise([*points, points[0]]))
    return abs(doubled) >= 1.98 * area(box)
