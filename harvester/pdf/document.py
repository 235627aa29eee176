"""An open PDF. PDFium is not thread-safe, so each process uses these from one thread."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from harvester.errors import DocumentError
from harvester.pdf.limits import MAX_FILE_BYTES, MAX_PAGES, POINTS_PER_INCH

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HEADER_SEARCH_BYTES = 1024**2


class Pdf:
    """A PDF that opened. Raises DocumentError for a bad file and OSError for a bad disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.start = _find_header(path)
        """Bytes of junk before `%PDF`."""
        try:
            # PDFium looks for the header in the first kilobyte only.
            source = io.BytesIO(path.read_bytes()[self.start :]) if self.start else path
            self.handle = pdfium.PdfDocument(source)
        except pdfium.PdfiumError as error:
            if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
                raise DocumentError("encrypted: it needs a password") from error
            raise DocumentError("damaged: the PDF is cut short or corrupt") from error
        self.page_count = len(self.handle)
        if self.page_count > MAX_PAGES:
            self.close()
            raise DocumentError(f"too large: {self.page_count:,} pages, over {MAX_PAGES:,}")

    @contextmanager
    def page(self, number: int) -> Iterator[pdfium.PdfPage]:
        """Load a page, counting from 1, and free it afterwards."""
        try:
            page = self.handle[number - 1]
        except pdfium.PdfiumError as error:
            raise DocumentError("damaged: the page cannot be loaded") from error
        try:
            yield page
        finally:
            page.close()

    def close(self) -> None:
        self.handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def render(page: pdfium.PdfPage, dpi: float) -> "NDArray[np.uint8]":
    """Draw the page in grey, as a viewer shows it. Take `dpi` from `capped_dpi`."""
    pixels: NDArray[np.uint8] = page.render(scale=dpi / POINTS_PER_INCH, grayscale=True).to_numpy()
    return pixels.reshape(pixels.shape[:2])


def count_pages(path: Path) -> int:
    with Pdf(path) as pdf:
        return pdf.page_count


def _find_header(path: Path) -> int:
    size = path.stat().st_size
    if size == 0:
        raise DocumentError("empty: the file has no bytes")
    if size > MAX_FILE_BYTES:
        raise DocumentError(f"too large: {size:,} bytes, over {MAX_FILE_BYTES:,}")
    with path.open("rb") as file:
        start = file.read(HEADER_SEARCH_BYTES).find(b"%PDF-")
    if start < 0:
        raise DocumentError("not a PDF: the file has no PDF header")
    return start
