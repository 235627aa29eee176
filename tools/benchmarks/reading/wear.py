"""Seeded copies of pages as an office would spoil them. Training shares none of this code."""

import io
from collections.abc import Callable

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter, ImageOps

from harvester.pdf.document import render

WORN_DPI = 200
SCAN_DPI = 300

Spoiler = Callable[[pdfium.PdfPage, int], bytes]
"""Makes a one-page PDF from a page and a seed."""


def worn(page: pdfium.PdfPage, seed: int) -> bytes:
    """Tilt, blur and grain, then JPEG; every other copy is thresholded before that."""
    random = np.random.default_rng(seed)
    image = _image(page, WORN_DPI)
    image = image.rotate(random.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.0)))
    levels = np.asarray(image) + random.normal(0, random.uniform(8, 20), image.size[::-1])
    levels = 255.0 * (levels > random.uniform(140, 180)) if seed % 2 else 30 + 0.8 * levels
    image = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    return as_pdf(image, WORN_DPI, quality=int(random.integers(35, 70)))


def turned(page: pdfium.PdfPage, seed: int) -> bytes:
    """A black-and-white scan, fed in sideways or upside down."""
    image = _image(page, SCAN_DPI).rotate(90 * (1 + seed % 3), expand=True)
    return as_pdf(image.convert("1", dither=Image.Dither.NONE), SCAN_DPI)


def side_by_side(left: pdfium.PdfPage, right: pdfium.PdfPage) -> bytes:
    """Set two pages as the columns of one, with a narrow gutter."""
    margin, gutter, dpi = 150, 50, 200
    first, second = (
        image.crop(ImageOps.invert(image).getbbox())
        for image in (_image(left, dpi), _image(right, dpi))
    )
    width = first.width + gutter + second.width
    sheet = Image.new("L", (width + 2 * margin, max(first.height, second.height) + 2 * margin), 255)
    sheet.paste(first, (margin, margin))
    sheet.paste(second, (margin + first.width + gutter, margin))
    return as_pdf(sheet, SCAN_DPI, quality=90)


def as_pdf(image: Image.Image, dpi: float, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "PDF", resolution=dpi, **options)
    return file.getvalue()


def _image(page: pdfium.PdfPage, dpi: int) -> Image.Image:
    return Image.fromarray(render(page, dpi))
