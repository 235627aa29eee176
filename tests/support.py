"""Helpers that tests of several areas share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import orjson
import pytest

REPOSITORY = Path(__file__).parent.parent
SAMPLES = REPOSITORY / "samples"
HARVESTER = [sys.executable, "-m", "harvester"]


def missing(reason):
    """Skip for lack of something that CI installs, and so fail there."""
    if os.environ.get("HARVESTER_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            missing(f"{program} is not installed")


def harvester(*arguments, **options):
    """Run the real command, and capture what it prints."""
    command = [*HARVESTER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def read_rows(path):
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def corpus(workdir):
    """The records of a work folder, without the one field that differs between runs."""
    return [
        {name: value for name, value in record.items() if name != "processed_at"}
        for record in read_rows(workdir / "corpus" / "documents.jsonl")
    ]
