"""The Python interface: one function for each command, imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harvester.commands.adding import add as add
    from harvester.commands.aligning import align as align
    from harvester.commands.checking import doctor as doctor
    from harvester.commands.copying import scripts as scripts
    from harvester.commands.crawling import crawl as crawl
    from harvester.commands.downloading import download as download
    from harvester.commands.exporting import export as export
    from harvester.commands.filtering import filter as filter
    from harvester.commands.postprocessing import postprocess as postprocess
    from harvester.commands.reading import ocr as ocr
    from harvester.commands.reporting import report as report
    from harvester.commands.running import run as run
    from harvester.commands.showing import show as show
    from harvester.commands.submitting import submit as submit
    from harvester.commands.submitting import submit_align as submit_align
    from harvester.commands.surveying import status as status
    from harvester.work.selection import Selection as Selection

_HOMES = {
    "Selection": "harvester.work.selection",
    "add": "harvester.commands.adding",
    "align": "harvester.commands.aligning",
    "crawl": "harvester.commands.crawling",
    "doctor": "harvester.commands.checking",
    "download": "harvester.commands.downloading",
    "export": "harvester.commands.exporting",
    "filter": "harvester.commands.filtering",
    "ocr": "harvester.commands.reading",
    "postprocess": "harvester.commands.postprocessing",
    "report": "harvester.commands.reporting",
    "run": "harvester.commands.running",
    "scripts": "harvester.commands.copying",
    "show": "harvester.commands.showing",
    "status": "harvester.commands.surveying",
    "submit": "harvester.commands.submitting",
    "submit_align": "harvester.commands.submitting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
