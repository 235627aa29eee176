"""Each fault ends in a right result or one clear line, and loses nothing that was stored."""

import os
import resource
import shutil
import subprocess

import pytest

from harvester.cli.main import COMMANDS
from harvester.commands import add, ocr, postprocess, run
from tests.support import HARVESTER, SAMPLES, corpus, harvester, require


def error_line(done):
    """The one line with which a command gave up, progress aside."""
    (line,) = [line for line in done.stderr.splitlines() if " a second" not in line]
    assert done.returncode == 1
    return line


def with_room_for(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_write_that_fails_keeps_the_pages_before_it(workdir, expected):
    add(workdir / "in", workdir)
    assert "file size" in error_line(harvester("ocr", "-w", workdir, **with_room_for(3000)))
    assert 0 < run(workdir=workdir).read.pages_read < 26
    assert corpus(workdir) == expected


def test_a_write_that_fails_keeps_the_last_corpus(finished):
    before = {path: path.read_bytes() for path in (finished / "corpus").iterdir()}
    assert "file size" in error_line(harvester("postprocess", "-w", finished, **with_room_for(999)))
    assert {path: path.read_bytes() for path in (finished / "corpus").iterdir()} == before


def test_a_read_only_folder_can_be_read_but_says_why_not_written(finished, expected, tmp_path):
    unprivileged = []
    if os.geteuid() == 0:
        require("setpriv")
        unprivileged = ["setpriv", "--bounding-set=-dac_override"]

    def attempt(*arguments):
        command = [*unprivileged, *HARVESTER, *arguments, "-w", finished]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    subprocess.run(["chmod", "-R", "a-w", finished], check=True)
    assert "permission denied" in error_line(attempt("postprocess"))
    assert "permission denied" in error_line(attempt("ocr", "--engine", "lstm"))
    assert attempt("status").returncode == 0
    assert attempt("postprocess", "--output", tmp_path / "corpus").returncode == 0
    assert corpus(tmp_path) == expected


@pytest.mark.parametrize("cause", ["missing", "changed"])
def test_a_pdf_that_is_not_what_was_added_stays_unread_until_it_is_back(workdir, expected, cause):
    add(workdir / "in", workdir)
    path = workdir / "in" / "छोटा उत्तर.pdf"
    path.rename(workdir / "aside")
    if cause == "changed":
        shutil.copy(SAMPLES / "AS12_hindi.pdf", path)
    (problem,) = run(workdir=workdir).problems
    assert problem.reason.startswith(cause)
    assert corpus(workdir) == expected[:1]

    (workdir / "aside").replace(path)
    assert run(workdir=workdir).problems == []
    assert corpus(workdir) == expected


def test_postprocess_needs_no_pdf(finished, expected):
    shutil.rmtree(finished / "in")
    assert postprocess(finished).problems == ocr(finished).problems == []
    assert corpus(finished) == expected


def test_a_work_folder_can_move_and_go_on_in_the_c_locale(workdir, expected):
    add(workdir / "in", workdir)
    moved = workdir.rename(workdir.with_name("नया स्थान"))
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = harvester("run", moved / "in", "-w", moved, env=os.environ | bare)
    assert done.returncode == 0, done.stderr
    assert corpus(moved) == expected


@pytest.mark.parametrize("journals", ["pages/*.gz", "files/*.jsonl"])
def test_a_garbled_journal_costs_only_a_little_work(finished, expected, journals):
    (journal,) = finished.glob(journals)
    content = journal.read_bytes()
    middle = len(content) // 3
    journal.write_bytes(content[:middle] + bytes(20) + content[middle + 20 :])
    result = run(workdir=finished)
    assert result.problems == []
    assert result.read.pages_read <= 2
    assert corpus(finished) == expected


@pytest.mark.parametrize("command", ["run", "ocr", "download", "postprocess", "export", "report"])
def test_an_empty_work_folder_names_the_command_to_run_first(tmp_path, command):
    assert "run harvester" in error_line(harvester(command, "-w", tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_postprocess_before_ocr_lists_the_documents_as_unread(workdir):
    add(workdir / "in", workdir)
    done = harvester("postprocess", "-w", workdir)
    assert done.returncode == 3
    assert "0 of 24 pages are read; run harvester ocr" in done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_explains_itself_and_refuses_what_it_does_not_know(command):
    assert "--workdir" in harvester(command, "--help").stdout
    refused = harvester(command, "--no-such-option")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (2, 1)
