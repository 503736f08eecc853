"""The `casuist` command, as a Python package. `casuist.dask` runs it on a cluster."""

import os
import shutil
from importlib import metadata
from pathlib import Path

__all__ = ["CasuistError", "executable"]


class CasuistError(Exception):
    """There is no result. The message is ready to be shown."""


def executable() -> str:
    """The `casuist` that was installed with this package, whether or not it is on PATH."""
    name = "casuist.exe" if os.name == "nt" else "casuist"
    try:
        files = metadata.files("casuist") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        path = Path(str(file.locate()))
        if path.name == name and path.is_file():
            return str(path.resolve())
    found = shutil.which(name)
    if found is None:
        raise CasuistError("error: there is no `casuist` executable; install the casuist wheel")
    return found
