"""The engines by name. Nothing heavy is imported until one is built."""

from functools import cache
from typing import TYPE_CHECKING, Protocol

from harvester.errors import UsageError
from harvester.records import ENGINES, Page, Reader
from harvester.store.inventory import TESSERACT_ON_TWINS

if TYPE_CHECKING:
    from harvester.pdf.document import Pdf

DEFAULT_ENGINE = ENGINES[0]
REVISIONS = {"auto": 1, "lstm": 1, "tesseract": 1, TESSERACT_ON_TWINS: 1}
"""Raise one whenever that engine would read a page differently, so that `--refresh` knows."""


class Engine(Protocol):
    def read(self, pdf: "Pdf", number: int) -> Page: ...


def current_reader(engine: str) -> Reader:
    return Reader(engine, REVISIONS[engine])


def check_engine_name(engine: str | None) -> None:
    if engine is not None and engine not in ENGINES:
        raise UsageError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")


@cache
def load_engine(name: str) -> Engine:
    """Raise HarvesterError, with the remedy, if something that it needs is missing."""
    if name == "auto":
        from harvester.ocr.auto import AutoEngine

        return AutoEngine()
    if name == "lstm":
        from harvester.ocr.lstm import LstmEngine

        return LstmEngine()
    from harvester.ocr.tesseract import TesseractEngine

    return TesseractEngine("eng" if name == TESSERACT_ON_TWINS else "hin")
