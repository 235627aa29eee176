"""The Python interface: one function for each command, imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harvester.commands.adding import add as add
    from harvester.commands.exporting import export as export
    from harvester.commands.filtering import filter as filter
    from harvester.commands.postprocessing import postprocess as postprocess
    from harvester.commands.reading import ocr as ocr
    from harvester.work.selection import Selection as Selection

_HOMES = {
    "Selection": "harvester.work.selection",
    "add": "harvester.commands.adding",
    "export": "harvester.commands.exporting",
    "filter": "harvester.commands.filtering",
    "ocr": "harvester.commands.reading",
    "postprocess": "harvester.commands.postprocessing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
