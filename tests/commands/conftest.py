import shutil

import pytest

from harvester.commands import run
from tests.support import corpus
from tools.typeset import scanned, typeset


def page(document, number):
    return f"लोक सभा में सरकार का उत्तर\nदस्तावेज {document} का भाग {number} इस प्रकार है।"


@pytest.fixture(scope="session")
def _pdfs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdfs")
    (folder / "छोटा उत्तर.pdf").write_bytes(typeset([page(1, 1), page(1, 2)]))
    long = typeset([page(2, number) for number in range(1, 25)])
    (folder / "scan.pdf").write_bytes(scanned(long, dpi=200))
    return folder


@pytest.fixture
def workdir(tmp_path, _pdfs):
    """A work folder with 26 pages in `in/`, not yet added."""
    shutil.copytree(_pdfs, tmp_path / "work" / "in")
    return tmp_path / "work"


@pytest.fixture(scope="session")
def _finished(tmp_path_factory, _pdfs):
    workdir = tmp_path_factory.mktemp("finished")
    run(shutil.copytree(_pdfs, workdir / "in"), workdir, workers=1)
    return workdir


@pytest.fixture
def finished(tmp_path, _finished):
    """The same folder after an unbroken run."""
    return shutil.copytree(_finished, tmp_path / "finished")


@pytest.fixture(scope="session")
def expected(_finished):
    return corpus(_finished)
