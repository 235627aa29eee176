"""Other ways to read a folder of PDFs: python -m tools.benchmarks.reading.peers NAME FOLDER OUTPUT

Each imports only what it needs, since start-up is timed. The output has the shape of a corpus.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import orjson

DPI = 300
Reader = Callable[[Path], Iterator[str]]


def recipe(path: Path) -> Iterator[str]:
    """As the published corpus was read."""
    import pytesseract
    from pdf2image import convert_from_path

    for image in convert_from_path(path, dpi=DPI, fmt="png"):
        yield pytesseract.image_to_string(image, lang="hin", config="--oem 3 --psm 3")


def tuned(path: Path) -> Iterator[str]:
    """Tesseract at its best: one instance, fed grey pixels, with the digit 1 allowed."""
    api = _tesseract()
    for pixels in _rendered(path):
        _show(api, pixels)
        yield api.GetUTF8Text()


def psm3(path: Path) -> Iterator[str]:
    """Our recogniser on the lines that Tesseract finds, then our engine on the ink they leave."""
    import numpy as np
    from tesserocr import RIL, iterate_level

    from harvester.ocr.layout.paper import ink_mask, whiten
    from harvester.ocr.layout.sheet import SCALE
    from harvester.ocr.layout.skew import find_skew, straighten

    api, engine = _tesseract(), _engine()
    for page in _rendered(path):
        # Cleaned and straightened as our own layout has it.
        pixels, reduced = whiten(page, SCALE)
        angle = find_skew(ink_mask(reduced))
        pixels = straighten(pixels, angle)[0] if angle else np.array(pixels)
        _show(api, pixels)
        found = api.AnalyseLayout()
        lines = iterate_level(found, RIL.TEXTLINE) if found else ()
        boxes = [line.BoundingBox(RIL.TEXTLINE) for line in lines if line.BlockType() in _PRINT]
        crops = [pixels[top:bottom, left:right] for left, top, right, bottom in boxes]
        texts = [" ".join(word.text for word in words) for words in engine.recogniser.read(crops)]
        for crop in crops:
            crop[:] = 255
        yield "\n".join([*texts, engine.read_pixels(pixels, DPI, 1).text])


PEERS: dict[str, Reader] = {"recipe": recipe, "tuned": tuned, "psm3": psm3}
_PRINT = range(1, 9)
"""Tesseract's kinds of block that hold text, as against pictures, rules and noise."""


@cache
def _tesseract() -> Any:
    from tesserocr import PSM, PyTessBaseAPI

    api = PyTessBaseAPI(os.environ["TESSDATA_PREFIX"], "hin", PSM.AUTO)
    api.SetVariable("tessedit_char_blacklist", "")
    return api


@cache
def _engine() -> Any:
    from harvester.ocr.lstm import LstmEngine

    return LstmEngine()


def _rendered(path: Path) -> Iterator[Any]:
    import pypdfium2 as pdfium

    for page in pdfium.PdfDocument(path):
        yield page.render(scale=DPI / 72, grayscale=True).to_numpy()


def _show(api: Any, pixels: Any) -> None:
    height, width = pixels.shape
    api.SetImageBytes(pixels.tobytes(), width, height, 1, width)
    api.SetSourceResolution(DPI)


def main(name: str, folder: str, output: str) -> None:
    with Path(output).open("wb") as file:
        for path in sorted(Path(folder).glob("*.pdf")):
            pages = orjson.dumps([{"text": text} for text in PEERS[name](path)]).decode()
            file.write(orjson.dumps({"source_pdf": path.name, "pages_json": pages}) + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
