"""The `[dataset]` table of the settings file: the name and terms under which a dataset goes out."""

from typing import NamedTuple

from harvester.errors import HarvesterError
from harvester.store.settings import read_settings
from harvester.store.workdir import Workdir


class Publication(NamedTuple):
    title: str = "Hindi documents of India's Parliament"
    license: str = "other"
    """As the Hugging Face Hub spells it, such as `cc-by-nc-4.0`."""
    citation: str = ""


def read_publication(workdir: Workdir) -> Publication:
    settings = read_settings(workdir, "dataset", (*Publication._fields, "licence"))
    for name, value in settings.items():
        if not isinstance(value, str):
            raise HarvesterError(f"{workdir.settings}: [dataset] {name} must be text, in quotes")
    given = {name: value.strip() for name, value in settings.items() if value.strip()}
    if licence := given.pop("licence", None) or given.get("license"):
        given["license"] = "-".join(licence.lower().split())
    return Publication(**given)
