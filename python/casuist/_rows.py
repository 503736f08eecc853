"""Joining the shards of a table, which follow each other as they are."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import CasuistError
from ._sources import flag_values

# From the least to the most pressing.
_EXITS = (0, 3, 1, 2)


def format_flags(arguments: Sequence[str], output: str | Path | None, force: bool) -> list[str]:
    """What makes each shard write the format of `output`. Refuses what cannot be written."""
    tables = list(flag_values(arguments, ["--inputs"]))
    if not tables or not output:
        raise CasuistError("error: `run` needs --inputs, and -o before the command")
    path = Path(output)
    if (path.exists() or path.is_symlink()) and not force:
        raise CasuistError(f"error: `{output}` exists; --force replaces it")
    if path.suffix.lower() == ".jsonl":
        return ["--format", "json"]
    if path.suffix.lower() != ".csv" or Path(tables[0]).suffix.lower() in (".jsonl", ".ndjson"):
        raise CasuistError("error: the rows go to a .jsonl file, or from CSV to a .csv one")
    return []


def join(
    shards: Sequence[Path], endings: Sequence[tuple[int, str]], output: Path
) -> subprocess.CompletedProcess[str]:
    """`shards` are in order, in a folder beside `output`. Each ending is an exit code and text."""
    whole = shards[0].with_name("whole")
    with whole.open("wb") as file:
        # Without a byte-order mark, Excel misreads accents.
        file.write("\ufeff".encode() if output.suffix.lower() == ".csv" else b"")
        for shard in shards:
            with shard.open("rb") as rows:
                shutil.copyfileobj(rows, file)
    whole.replace(output)
    code = max((code for code, _ in endings), key=_EXITS.index)
    messages = "".join(f"{text}\n" for _, text in endings if text)
    return subprocess.CompletedProcess([], code, "", messages)
