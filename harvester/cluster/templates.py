"""The scripts of `pbs/`, which a wheel holds inside the package and a checkout beside it."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
CHECKOUT = None if (_PACKAGE / "pbs").is_dir() else _PACKAGE.parent

SITE_FILE = "pbs/site.sh"


def templates() -> dict[str, bytes]:
    """Give each file by its path in a work folder. The site file learns where harvester is."""
    paths = sorted((CHECKOUT or _PACKAGE).glob("pbs/*.*"))
    files = {f"pbs/{path.name}": path.read_bytes() for path in paths}
    places = os.pathsep.join(
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme(kind))
        for kind in ("prefix", "user")
    )
    if command := shutil.which("harvester", path=places):
        folder = shlex.quote(str(Path(command).parent))
        files[SITE_FILE] += os.fsencode(f"\n# Where harvester is installed.\nPATH=$PATH:{folder}\n")
    return files
