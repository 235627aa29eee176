"""The objects of an open PDF, which PDFium draws but does not give out."""

import io
import logging
from typing import Any

from playa.document import Document
from playa.page import Page
from playa.pdftypes import dict_value, list_value, rect_value, resolve1
from pypdfium2.raw import FPDF_REMOVE_SECURITY, FPDF_GetSecurityHandlerRevision

from harvester.ocr.glyphs.canvas import Canvas, Paint
from harvester.ocr.glyphs.causes import Cause, UndecodableError
from harvester.ocr.glyphs.content import Interpreter
from harvester.ocr.glyphs.geometry import Matrix, around, corners, intersection, multiply
from harvester.ocr.glyphs.tables import Tables
from harvester.ocr.glyphs.typeface import Typeface
from harvester.ocr.glyphs.visibility import visible_runs
from harvester.ocr.glyphs.words import Word, find_words
from harvester.pdf.document import Pdf

MOST_PAGES_KEPT = 512
"""The parser keeps all that it has read, so it is replaced after this many pages."""
SIZE_TOLERANCE = 0.5
UNENCRYPTED = -1

# What it has to say about odd files is of no use here: such a page goes to OCR.
logging.getLogger("playa").setLevel(logging.CRITICAL)


class Source:
    def __init__(self, pdf: Pdf, tables: Tables) -> None:
        self.pdf = pdf
        self._tables = tables
        self._document: Document | None = None
        self._typefaces: dict[int, tuple[Any, Typeface]] = {}
        self._pages_read = 0

    def read(self, number: int) -> tuple[Canvas, list[Word]]:
        """What a page paints, and its words. Raises UndecodableError if that cannot be told."""
        try:
            canvas = self._paint(self._page(number))
            return canvas, find_words(visible_runs(canvas))
        except (UndecodableError, OSError, MemoryError):
            raise
        except Exception as error:  # The parsers of PDFs and fonts fail in every possible way.
            raise UndecodableError(repr(error)) from error

    def _page(self, number: int) -> Page:
        if self._document is None or self._pages_read >= MOST_PAGES_KEPT:
            self._document, self._typefaces, self._pages_read = self._open(), {}, 0
        self._pages_read += 1
        if len(self._document.pages) != self.pdf.page_count:
            raise UndecodableError("the parsers count different pages")
        return self._document.pages[number - 1]

    def _open(self) -> Document:
        if self.pdf.start or FPDF_GetSecurityHandlerRevision(self.pdf.handle) != UNENCRYPTED:
            plain = io.BytesIO()
            self.pdf.handle.save(plain, flags=FPDF_REMOVE_SECURITY)
            return Document(plain.getvalue())
        with self.pdf.path.open("rb") as file:
            return Document(file)

    def _typeface(self, spec: Any) -> Typeface:
        assert self._document is not None
        if id(spec) not in self._typefaces:  # Keeping `spec` keeps its id from being used again.
            self._typefaces[id(spec)] = spec, Typeface(self._document, spec, self._tables)
        return self._typefaces[id(spec)][1]

    def _paint(self, page: Page) -> Canvas:
        shown = intersection(page.mediabox, page.cropbox)
        left, top, right, bottom = around(corners(shown, page.ctm))
        matrix = multiply(page.ctm, (1, 0, 0, 1, -left, -top))
        canvas = Canvas((0, 0, right - left, bottom - top))
        width, height = self.pdf.handle.get_page_size(page.page_idx)
        if abs(width - canvas.frame[2]) + abs(height - canvas.frame[3]) > SIZE_TOLERANCE:
            raise UndecodableError("the parsers see different pages")
        content = b"\n".join(stream.buffer for stream in page.streams)
        Interpreter(canvas, matrix, self._typeface).run(content, page.resources)
        _add_annotations(page, canvas, matrix)
        return canvas


def _add_annotations(page: Page, canvas: Canvas, matrix: Matrix) -> None:
    """Stamps, signatures and notes are drawn over the page."""
    for reference in list_value(resolve1(page.attrs.get("Annots")) or []):
        annotation = dict_value(resolve1(reference) or {})
        if "AP" in annotation:
            box = around(corners(rect_value(annotation["Rect"]), matrix))
            paint = Paint(None, 1, canvas.frame, plain=False)
            canvas.image(box, paint, whole=False, cause=Cause.DRAWING)
