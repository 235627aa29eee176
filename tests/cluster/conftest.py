import os
import shutil

import pytest

from harvester.commands import add
from tests.cluster.stand_in import StandIn
from tests.support import SAMPLES

AWKWARD_NAME = """संसद's "work" 5%j $(touch oops) `id`, a\\b"""


@pytest.fixture(scope="session")
def added(tmp_path_factory):
    folder = tmp_path_factory.mktemp("added")
    add(SAMPLES, folder, workers=1)
    return folder


@pytest.fixture
def workdir(added, tmp_path):
    """Three unread documents of four pages in all, and a twin of two."""
    return shutil.copytree(added, tmp_path / "work")


@pytest.fixture
def awkward_workdir(added, tmp_path):
    return shutil.copytree(added, tmp_path / AWKWARD_NAME)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put the `qsub` and `qstat` of a dialect first on PATH."""

    def install(dialect):
        scheduler = StandIn(tmp_path / "bin", dialect)
        monkeypatch.setenv("PATH", f"{scheduler.folder}:{os.environ['PATH']}")
        return scheduler

    return install


@pytest.fixture
def pbs(stand_in):
    return stand_in("pbs")
