"""The `auto` engine."""

from harvester.ocr.lstm import LstmEngine
from harvester.pdf.document import Pdf
from harvester.records import Page


class AutoEngine:
    def __init__(self) -> None:
        self._lstm = LstmEngine()

    def read(self, pdf: Pdf, number: int) -> Page:
        return self._lstm.read(pdf, number)
