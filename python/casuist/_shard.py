"""One shard, as a worker runs it."""

import gzip
import io
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from distributed import get_worker

from . import CasuistError, executable
from ._sources import unpack

# A verdict, or bad input. Any other ending may be the machine's fault, and is worth another try.
_DELIBERATE_EXITS = (0, 1, 2, 3)
# What a search says that a scheduler pre-empted. Its exit code is that of a time limit.
_SIGNALLED = "stopped by a signal"


@dataclass(frozen=True)
class ShardResult:
    """What the command printed. A shard that was refused has no output, and says why."""

    gzipped_output: bytes | None
    messages: str
    code: int


def run_shard(archive: bytes, arguments: Sequence[str], shard: str) -> ShardResult:
    # Dask clears this folder after a worker that died.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        unpack(archive, Path(folder))
        command = [executable(), *arguments, "--shard", shard, "--quiet"]
        compressed = io.BytesIO()
        with (
            tempfile.TemporaryFile() as errors,
            # Through a pipe, so that a suite stops being listed when its worker dies.
            subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
            ) as process,
        ):
            assert process.stdout is not None
            with gzip.GzipFile(fileobj=compressed, mode="wb", compresslevel=1) as output:
                shutil.copyfileobj(process.stdout, output)
                is_empty = output.tell() == 0
            code = process.wait()
            errors.seek(0)
            messages = errors.read().decode(errors="replace").strip()
    if _SIGNALLED in messages.splitlines():
        raise CasuistError(f"error: shard {shard} was {_SIGNALLED}")
    if code not in _DELIBERATE_EXITS:
        raise CasuistError(f"error: shard {shard} ended with status {code}\n{messages}".strip())
    if arguments[0] == "run":
        # A share of a table may hold no row, and one with an ambiguous cell keeps its other rows.
        is_refused = code == 2 and any(it.startswith("error") for it in messages.splitlines())
    else:
        # A project with a file that does not load still has a report.
        is_refused = is_empty or (code == 2 and arguments[0] != "check")
    return ShardResult(None if is_refused else compressed.getvalue(), messages, code)
