"""Each folder here was written by a release. Every later one must open it whole: never edit it."""

import shutil
from pathlib import Path

import pytest

from harvester.commands import export, ocr, postprocess, report, show, status
from tests.support import corpus, read_rows

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))
LASTING = ("id", "source_pdf", "source_pdf_md5", "num_pages", "ocr_engine", "question_number")


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def workdir(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "work")


def lasting(workdir):
    """Cleaning may improve, so the text is compared by one of its words."""
    records = [[record[name] for name in LASTING] for record in corpus(workdir)]
    assert all("मंत्रालय" in record["text"] for record in corpus(workdir))
    return records, [row["id"] for row in read_rows(workdir / "corpus" / "rejected.jsonl")]


def test_the_corpus_is_rebuilt_without_reading_a_page(workdir):
    before = lasting(workdir)
    assert ocr(workdir).pages_read == 0
    assert [problem.source_pdf for problem in postprocess(workdir).problems] == ["empty.pdf"]
    assert lasting(workdir) == before


def test_every_reading_and_the_progress_of_a_crawl_are_found(workdir):
    found = status(workdir)
    assert (found.documents.read, found.pages.read, found.twin_pages.read) == (5, 6, 2)
    assert found.unfinished_crawls == ["lok_sabha_qa"]
    readings = show("AS12_hindi.pdf", workdir).readings
    assert [reading.reader.engine for reading in readings] == ["auto", "tesseract"]
    assert all(page.lines for reading in readings for page in reading.load())


def test_the_stored_corpus_is_published_as_it_is(workdir):
    assert sum(export(workdir).configurations["default"].values()) == 3
    assert report(workdir).documents == 3
