"""Matrices and rectangles, in points on the page as it is displayed, with y growing downwards."""

from collections.abc import Iterable, Sequence

from harvester.ocr.layout.boxes import Rectangle

Matrix = tuple[float, float, float, float, float, float]
Point = tuple[float, float]

IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


def multiply(first: Sequence[float], then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return (
        a * g + b * i,
        a * h + b * j,
        c * g + d * i,
        c * h + d * j,
        e * g + f * i + k,
        e * h + f * j + m,
    )


def corners(box: Sequence[float], matrix: Matrix) -> list[Point]:
    left, top, right, bottom = box
    a, b, c, d, e, f = matrix
    return [
        (left * a + top * c + e, left * b + top * d + f),
        (right * a + top * c + e, right * b + top * d + f),
        (right * a + bottom * c + e, right * b + bottom * d + f),
        (left * a + bottom * c + e, left * b + bottom * d + f),
    ]


def around(points: Iterable[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def union(boxes: Iterable[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def intersection(one: Rectangle, other: Rectangle) -> Rectangle:
    """Inside out, and so without area, if they do not meet."""
    return (
        max(one[0], other[0]),
        max(one[1], other[1]),
        min(one[2], other[2]),
        min(one[3], other[3]),
    )


def grown(box: Rectangle, margin: float) -> Rectangle:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def moved(box: Rectangle, x: float, y: float) -> Rectangle:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def scaled(box: Rectangle, factor: float) -> Rectangle:
    return box[0] * factor, box[1] * factor, box[2] * factor, box[3] * factor


def area(box: Rectangle) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def meet(one: Rectangle, other: Rectangle) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def share_within(box: Rectangle, frame: Rectangle) -> float:
    return area(intersection(box, frame)) / (area(box) or 1)


def turned(box: Rectangle, quarters: int) -> Rectangle:
    """Turn a rectangle clockwise about the origin."""
    left, top, right, bottom = box
    for _ in range(quarters % 4):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom
