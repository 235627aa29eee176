"""What must stay in step across the repository."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import REPOSITORY

PAGES = [
    REPOSITORY / "README.md",
    *REPOSITORY.glob("docs/*.md"),
    *REPOSITORY.glob("manifests/*.md"),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_in_the_manual_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_wheel_holds_every_file_of_the_package_and_the_job_scripts(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = [path for name in ("harvester", "pbs") for path in (REPOSITORY / name).rglob("*.*")]
    names = [path.relative_to(REPOSITORY).as_posix() for path in files if path.suffix != ".pyc"]
    expected = {name.replace("pbs/", "harvester/pbs/") for name in names}
    with zipfile.ZipFile(wheel) as archive:
        assert expected <= set(archive.namelist())
