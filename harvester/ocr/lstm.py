"""The `lstm` engine: render a page, find its lines, and read them with the recogniser."""

from statistics import fmean

from harvester.ocr.layout.arrays import Pixels
from harvester.ocr.layout.page import find_layout
from harvester.ocr.layout.paper import whiten
from harvester.ocr.recogniser import VERSION, Recogniser
from harvester.pdf.document import Pdf, render
from harvester.pdf.limits import capped_dpi
from harvester.records import Line, Page, PageKind

METHOD = "lstm"


class LstmEngine:
    def __init__(self) -> None:
        self.recogniser = Recogniser()

    def read(self, pdf: Pdf, number: int) -> Page:
        with pdf.page(number) as page:
            dpi = capped_dpi(*page.get_size())
            pixels = render(page, dpi)
        return self.read_pixels(pixels, dpi, number)

    def read_pixels(self, pixels: Pixels, dpi: float, number: int) -> Page:
        layout = find_layout(*whiten(pixels, 2), 2)
        lines = []
        for row in layout.rows:
            words = [
                word for crop in self.recogniser.read([c.pixels for c in row]) for word in crop
            ]
            if words:
                lefts, tops, rights, bottoms = zip(*(crop.box for crop in row), strict=True)
                box = min(lefts), min(tops), max(rights), max(bottoms)
                text = " ".join(word.text for word in words)
                lines.append(Line(text, box, [round(word.confidence) for word in words]))
        if not lines:
            inked = layout.rows or layout.picture_ink
            kind = PageKind.INK_WITHOUT_WORDS if inked else PageKind.BLANK
            return Page(number, kind, METHOD, VERSION, dpi=dpi)
        confidence = fmean(value for line in lines for value in line.confidences)
        return Page(number, PageKind.TEXT, METHOD, VERSION, lines, confidence, dpi)
