"""The options that describe a job to the scheduler."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from typing import cast

from harvester.cluster.site import GB_PER_PROCESS, SCHEDULERS, Site, SiteChoices

OPTIONS = {
    "jobs": ("N", f"in the array (default: {Site.jobs})"),
    "queue": ("NAME", "or Slurm's partition"),
    "account": ("NAME", "to be charged"),
    "cores": ("N", f"for each job (default: {Site.cores})"),
    "memory": ("SIZE", f"for each job (default: {GB_PER_PROCESS}gb, and as much for each core)"),
    "walltime": ("TIME", f"for each job, such as 90m (default: {Site.walltime})"),
    "throttle": ("N", "the most jobs that may run at once"),
    "extra": ("WORDS", "more arguments for qsub or sbatch, as in --extra='-P nlp -m abe'"),
    "scheduler": ("NAME", f"{', '.join(SCHEDULERS)} (default: the one on PATH)"),
}


def add_site(parser: ArgumentParser, leave_out: Collection[str] = ()) -> None:
    group = parser.add_argument_group(
        "the site's choices", "These are remembered in harvester.toml; an empty value forgets one."
    )
    for name, (metavar, help) in OPTIONS.items():
        if name not in leave_out:
            action = "append" if name == "extra" else "store"
            group.add_argument(f"--{name}", action=action, metavar=metavar, help=help)


def site_choices(arguments: Namespace) -> SiteChoices:
    choices = {name: getattr(arguments, name, None) for name in OPTIONS}
    return cast(SiteChoices, choices | {"extra": arguments.extra and " ".join(arguments.extra)})
