"""Serve generated items, a folder of real PDFs, or both, until interrupted. Prints the address."""

import argparse
import signal
from contextlib import suppress
from pathlib import Path

from tools.dspace.server import Server, questions
from tools.dspace.switches import Switches


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.dspace", description=__doc__)
    parser.add_argument("--pdfs", type=Path, help="a folder of PDFs, searched at any depth")
    parser.add_argument("--items", type=int, default=0, help="generated items")
    parser.add_argument("--hindi", type=int, default=0, help="of those, with a blank Hindi PDF")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--failure-rate", type=float, default=0, help="from 0 to 1")
    modes = ("works", "absent", "rejected")
    parser.add_argument("--file-name-index", choices=modes, default="works")
    parser.add_argument("--uuid-ranges", choices=(*modes, "ignored"), default="works")
    parser.add_argument("--cover-pages", action="store_true")
    options = vars(parser.parse_args())

    shelf = questions(options.pop("items"), options.pop("hindi"))
    if folder := options.pop("pdfs"):
        shelf.add_pdfs(sorted(folder.resolve().rglob("*.[pP][dD][fF]")))
    port = options.pop("port")
    with Server(shelf, switches=Switches(**options), port=port) as server:
        print(server.url, flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


if __name__ == "__main__":
    main()
