"""Pixels of pages, for tests of layout and reading."""

import io
from collections import Counter
from functools import cache

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from harvester.pdf.document import render
from tools.typeset import typeset

LINES = [
    "सरकार ने गांवों में पीने का पानी पहुंचाने के लिए एक नई योजना बनाई है",
    "इस योजना के अंतर्गत सभी राज्यों को हर वर्ष सहायता दी जाती है",
    "पिछले तीन वर्षों में कुल 4817 गांवों में काम पूरा किया गया है",
    "शेष गांवों में यह काम अगले वर्ष के अंत तक पूरा होने की आशा है",
    "राज्य सरकारों से समय पर अपनी रिपोर्ट भेजने का अनुरोध किया गया है",
    "मंत्रालय के अधिकारी हर महीने काम की प्रगति की समीक्षा करते हैं",
]
PROSE = "\n".join(LINES)
ROWS = [
    ["क्रम", "राज्य", "गांव", "राशि"],
    ["1", "बिहार", "712", "1,250.75"],
    ["2", "उत्तर प्रदेश", "7", "0"],
    ["3", "केरल", "11", "318"],
]
TABLE = "\n".join(map("\t".join, ROWS))


@cache
def _drawn(text, size):
    return render(pdfium.PdfDocument(typeset([text], size=size))[0], 300)


def page_of(text, size=12):
    """The top half of an A4 page."""
    return _drawn(text, size)[:1750].copy()


def blank():
    return np.full((1750, 2480), 255, np.uint8)


def ink_of(text, size=12):
    pixels = _drawn(text, size)
    left, top, width, height = cv2.boundingRect(~pixels)
    return pixels[top : top + height, left : left + width]


def paste(page, ink, left, top):
    page[top : top + ink.shape[0], left : left + ink.shape[1]] &= ink
    return page


def tilted(pixels, degrees):
    image = Image.fromarray(pixels).rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    return np.array(image)


def speckle(share, grain, shape=(1750, 2480)):
    """True where there is a speck."""
    dots = np.random.default_rng(0).random((shape[0] // grain + 1, shape[1] // grain + 1)) < share
    return dots.repeat(grain, 0).repeat(grain, 1)[: shape[0], : shape[1]]


def photograph(height, width):
    """Clouds, with detail at every scale."""
    random = np.random.default_rng(0)
    layers = (random.normal(0, 30, (side, side)) for side in (4, 10, 30, 90))
    levels = 120 + sum(cv2.resize(layer, (width, height)) for layer in layers)
    return levels.clip(0, 255).astype(np.uint8)


def image_pdf(pixels, dpi=300, mode="L"):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, "PDF", resolution=dpi)
    return file.getvalue()


def recall(text, reference):
    wanted = Counter(reference.split())
    return (wanted & Counter(text.split())).total() / wanted.total()
