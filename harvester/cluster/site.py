"""What a site needs to be told about each job, remembered in `harvester.toml`."""

import math
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypedDict

from harvester.errors import HarvesterError, UsageError
from harvester.store.settings import read_settings, save_settings
from harvester.store.workdir import Workdir

TABLE = "submit"
SCHEDULERS = ("pbs", "torque", "slurm")
MAX_JOBS = 10_000
GB_PER_PROCESS = 2

_MB_IN = {"m": 1, "g": 1024, "t": 1024**2}
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?) ?"


class SiteChoices(TypedDict, total=False):
    """The fields of `Site`, as keywords. None keeps what is remembered; "" forgets it."""

    jobs: int | str | None
    queue: str | None
    account: str | None
    cores: int | str | None
    memory: str | None
    walltime: str | None
    throttle: int | str | None
    extra: str | Sequence[str] | None
    scheduler: str | None


@dataclass(frozen=True)
class Site:
    jobs: int = 50
    queue: str = ""
    account: str = ""
    cores: int = 1
    memory: str = ""
    """For a whole job, as `4gb` or `1500mb`."""
    walltime: str = "12:00:00"
    throttle: int = 0
    """The most jobs that may run at once; 0 for any number."""
    extra: Sequence[str] = ()
    """Further arguments for `qsub` or `sbatch`."""
    scheduler: str = ""
    """Empty to recognise it."""

    @property
    def job_memory(self) -> str:
        return self.memory or f"{GB_PER_PROCESS * (self.cores + 1)}gb"


def load_site(workdir: Workdir, choices: SiteChoices) -> Site:
    """Lay the choices over what is remembered, and that over the defaults."""
    given = _given(choices)
    saved = read_settings(workdir, TABLE, _PARSERS)
    try:
        remembered = _parsed({name: saved[name] for name in saved if name not in given})
    except ValueError as error:
        raise HarvesterError(f"{workdir.settings}: {error}") from None
    return Site(**{name: value for name, value in (remembered | given).items() if value != ""})


def remember(workdir: Workdir, choices: SiteChoices) -> None:
    if given := _given(choices):
        save_settings(workdir, TABLE, given)


def _given(choices: SiteChoices) -> dict[str, Any]:
    if unknown := choices.keys() - {each.name for each in fields(Site)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    try:
        return _parsed({name: value for name, value in choices.items() if value is not None})
    except ValueError as error:
        raise UsageError(f"--{error}") from None


def _parsed(values: Mapping[str, Any]) -> dict[str, Any]:
    parsed = {}
    for name, value in values.items():
        is_words = name == "extra" and isinstance(value, list | tuple)
        text = shlex.join(map(str, value)) if is_words else str(value).strip()
        try:
            parsed[name] = _PARSERS[name](text) if text else ""
        except ValueError as expected:
            raise ValueError(f"{name} must be {expected}, not {text!r}") from None
    return parsed


def _count(text: str, least: int = 1) -> int:
    if not re.fullmatch(r"\d{1,9}", text) or not least <= int(text) <= MAX_JOBS:
        raise ValueError(f"a whole number from {least} to {MAX_JOBS:,}")
    return int(text)


def _memory(text: str) -> str:
    """A bare number is refused, as PBS reads it as bytes and Slurm as megabytes."""
    match = re.fullmatch(_AMOUNT + r"([mgt])(?:i?b)?", text.lower())
    if not match or not (megabytes := math.ceil(float(match[1]) * _MB_IN[match[2]])):
        raise ValueError("a size with its unit, such as 8gb or 1500mb")
    return f"{megabytes}mb" if megabytes % 1024 else f"{megabytes // 1024}gb"


def _walltime(text: str) -> str:
    """`30` and `1:30` are refused, as schedulers and users read them differently."""
    seconds = 0
    if match := re.fullmatch(r"(?:(\d{1,4})-)?(\d{1,5}):(\d\d?):(\d\d?)", text):
        seconds = sum(
            int(number) * _SECONDS_IN[unit]
            for number, unit in zip(match.groups("0"), "dhms", strict=True)
        )
    elif match := re.fullmatch(_AMOUNT + r"([dhms])", text.lower()):
        seconds = round(float(match[1]) * _SECONDS_IN[match[2]])
    if not seconds:
        raise ValueError("HH:MM:SS, or a time with its unit, such as 12h or 90m")
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise ValueError("arguments with their quotes closed") from None


def _scheduler(text: str) -> str:
    if text.lower() not in SCHEDULERS:
        raise ValueError(f"one of {', '.join(SCHEDULERS)}")
    return text.lower()


_PARSERS: dict[str, Callable[[str], object]] = {
    "jobs": _count,
    "queue": str,
    "account": str,
    "cores": _count,
    "memory": _memory,
    "walltime": _walltime,
    "throttle": partial(_count, least=0),
    "extra": _words,
    "scheduler": _scheduler,
}
