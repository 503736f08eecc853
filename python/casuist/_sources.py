"""Taking a project to a machine that shares no disk with this one."""

import io
import json
import os
import subprocess
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import CasuistError, executable

# The flags whose value is a file to read, and those whose value is one after an `@`.
_FILE_FLAGS = ("--suite", "--baseline", "--config", "--inputs")
_JSON_FLAGS = ("--input", "--start")


def pack(root: Path, arguments: Sequence[str]) -> bytes:
    """The sources and settings below `root`, with the files that the flags name."""
    listing = subprocess.run(
        [executable(), "sources", "--format", "json"],
        cwd=root,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if listing.returncode != 0:
        raise CasuistError(listing.stderr.strip())
    names = {*json.loads(listing.stdout)["files"], *_named_files(arguments)}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        for name in sorted({os.path.normpath(name) for name in names}):
            # A file elsewhere is for the workers to find on a disk that they share.
            if not Path(name).is_absolute() and (root / name).is_file():
                files.writestr(Path(_inside(name)).as_posix(), (root / name).read_bytes())
    return archive.getvalue()


def unpack(archive: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)


def flag_values(arguments: Sequence[str], flags: Sequence[str]) -> Iterator[str]:
    """The values of these flags, written as `--flag value` or as `--flag=value`."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        flag, equals, value = word.partition("=")
        if flag in flags:
            yield value if equals else following


def _named_files(arguments: Sequence[str]) -> Iterator[str]:
    if "-" in flag_values(arguments, _FILE_FLAGS + _JSON_FLAGS):
        raise CasuistError("error: workers cannot read standard input; name a file")
    yield from flag_values(arguments, _FILE_FLAGS)
    yield from (value[1:] for value in flag_values(arguments, _JSON_FLAGS) if value[:1] == "@")


def _inside(name: str) -> str:
    if Path(name).parts[0] == "..":
        raise CasuistError(f"error: `{name}` lies outside the folder that is sent to the workers")
    return name
