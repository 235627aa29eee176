"""The `harvester` command.

Each subcommand is the module of its name, with `add_arguments(parser)` and
`execute(arguments) -> int`. Only the one that is called gets imported.
"""

import argparse
import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from harvester import __version__
from harvester.cli.output import complain, show_notices
from harvester.errors import HarvesterError, Interrupted, UsageError

COMMANDS = {
    "run": "every stage on this machine, from PDFs or a source to the corpus",
    "add": "put local PDFs in a manifest",
    "crawl": "list a repository's Hindi PDFs in a manifest",
    "download": "fetch and verify what the manifests list",
    "ocr": "read the pages that are unread",
    "submit": "send ocr to the scheduler as an array, then postprocess",
    "postprocess": "rebuild the corpus from the stored pages",
    "align": "mine Hindi–English sentence pairs from the English twins",
    "export": "write Parquet splits and a dataset card to dataset/",
    "filter": "select political text from any Hindi corpus",
    "status": "count what is done and left, and name the next command",
    "doctor": "check the engines, the scheduler and the work folder",
    "scripts": "copy the PBS job scripts into the work folder",
    "report": "write an HTML report on the corpus's quality",
    "show": "print one document's story",
}
EXIT_CODES = (
    "Exit codes: 0 done; 3 finished, but some documents failed or are unread; 1 could not run;"
    " 2 usage; 128 + signal when interrupted. Every command resumes when it is run again."
)
REMEDIES = {
    errno.ENOSPC: "the disk is full; free some space and run the same command again",
    errno.EDQUOT: "the disk is full (the quota is spent); free some space and run it again",
    errno.EFBIG: "a limit on file size is reached; raise it and run the same command again",
    errno.EROFS: "the folder is read-only; copy it, or name a writable one with -w",
    errno.EACCES: "permission denied; mend the permissions, or name another folder with -w",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Compute nodes often have the C locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _interrupt)
    show_notices()
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        return int(arguments.execute(arguments))
    except Interrupted as interruption:
        complain("interrupted; run the same command to go on")
        return interruption.exit_code
    except HarvesterError as error:
        complain(str(error))
        return error.exit_code
    except BrokenPipeError:  # As in `harvester show … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        cause = REMEDIES.get(error.errno or 0, error.strerror or str(error))
        complain(f"{error.filename}: {cause}" if error.filename else cause)
        return 1


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="harvester",
        description="Turn the Hindi PDFs of India's Parliament into a research corpus.",
        epilog=EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"harvester {__version__}")
    _add_workdir(parser, default=".")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        subparser = subparsers.add_parser(name, help=purpose, description=description)
        if name in words:
            module = import_module(f"harvester.cli.{name}")
            _add_workdir(subparser, default=argparse.SUPPRESS)
            module.add_arguments(subparser)
            subparser.set_defaults(execute=module.execute)
    return parser.parse_args(words)


def _add_workdir(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "-w", "--workdir", default=default, metavar="DIR", help="the work folder (default: .)"
    )


def _interrupt(number: int, _: object) -> None:
    # Schedulers may signal twice, and the second must not cut short the tidying up.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Interrupted(number)
