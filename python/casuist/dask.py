"""Runs the shards of one command on an existing Dask cluster, and combines them.

Example:
  python -m casuist.dask --scheduler tcp://head:8786 -o suite.jsonl \\
      tests tax.catala_en -s Tax --cover paths --timeout 3600
"""

import argparse
import gzip
import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

try:
    from dask.delayed import delayed
    from distributed import Client, Future, KilledWorker, as_completed
    from tqdm import tqdm
except ImportError as missing:
    raise ImportError("casuist.dask needs its extra: pip install 'casuist[dask]'") from missing

from . import CasuistError, _rows, executable
from ._shard import ShardResult, run_shard
from ._sources import flag_values, pack

__all__ = ["run"]

# Small shards even out, and little is lost with a worker.
_SHARDS_PER_THREAD = 16
_FEWEST_SHARDS = 64
_MOST_SHARDS = 4096

_COMMANDS = ("tests", "mutate", "check", "run")
_OWN_FLAGS = ("--shard", "--format", "-o", "--output", "--report", "--resume")


def run(
    client: Client,
    arguments: Sequence[str],
    *,
    output: str | Path | None = None,
    root: str | Path = ".",
    shards: int | None = None,
    retries: int = 3,
    as_json: bool = False,
    force: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs `casuist ARGUMENTS` in shards, and gives what `casuist combine` made of them.

    The project in `root` is sent to the workers, and paths in `arguments` are relative to it.
    `output` takes the joined suite, rows or JSON report, and `force` lets it replace a file that
    would be left alone. `progress` is told how many shards are done, and of how many.
    Raises `CasuistError` if a shard is refused, or fails on every try.
    """
    arguments = _checked(arguments, output)
    has_rows = arguments[0] == "run"
    arguments += _rows.format_flags(arguments, output, force) if has_rows else ["--format", "json"]
    if shards is None:
        threads = sum(client.nthreads().values())
        shards = min(max(_SHARDS_PER_THREAD * threads, _FEWEST_SHARDS), _MOST_SHARDS)
    if shards < 1:
        raise CasuistError("error: there must be at least one shard")
    # The scheduler keeps the sources as part of the graph, so no worker holds the only copy.
    archive = delayed(pack(Path(root), arguments), traverse=False)
    tasks = [
        delayed(run_shard)(archive, tuple(arguments), f"{index}/{shards}")
        for index in range(1, shards + 1)
    ]
    futures = client.compute(tasks, retries=retries)
    # Beside the output, since a temporary folder may be too small for a large suite.
    near = Path(output).absolute().parent if output else None
    with tempfile.TemporaryDirectory(prefix=".casuist-", dir=near) as folder:
        try:
            endings = _collect(futures, Path(folder), progress)
        finally:
            client.cancel(futures)
        names = [str(index) for index in range(1, shards + 1)]
        if has_rows and output:
            files = [Path(folder, name) for name in names]
            return _rows.join(files, [endings[name] for name in names], Path(output))
        flags = ["--output", str(Path(output).absolute())] if output else []
        flags += ["--force"] if force else []
        flags += ["--format", "json" if as_json else "text"]
        command = [executable(), "combine", *names, *flags]
        joined = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", check=False
        )
    if not joined.stdout:
        raise CasuistError(joined.stderr.strip())
    return joined


def _checked(arguments: Sequence[str], output: str | Path | None) -> list[str]:
    if not arguments or arguments[0] not in _COMMANDS:
        raise CasuistError("error: the command must start with tests, mutate, check or run")
    if arguments[0] == "tests" and not output:
        raise CasuistError("error: a suite needs a file; give -o before the command")
    if output and not Path(output).absolute().parent.is_dir():
        raise CasuistError(f"error: there is no folder for `{output}`")
    # `combine` would refuse it too, but only after every shard has run.
    extension = ".jsonl" if arguments[0] == "tests" else ".json"
    if output and arguments[0] != "run" and Path(output).suffix.lower() not in ("", extension):
        raise CasuistError(f"error: the name of `{output}` must end in {extension}")
    for flag in _OWN_FLAGS:
        if any(True for _ in flag_values(arguments, [flag])):
            raise CasuistError(f"error: {flag} cannot be given to the shards; see --help")
    words = [word for word in arguments if word not in ("-q", "--quiet")]
    # Dask decides how many tasks a machine runs at once.
    has_jobs = any(word.startswith(("-j", "--jobs")) for word in words)
    return words if has_jobs else [*words, "--jobs", "1"]


def _collect(
    futures: Sequence["Future[ShardResult]"],
    folder: Path,
    progress: Callable[[int, int], None] | None,
) -> dict[str, tuple[int, str]]:
    """Saves each shard as it ends, and frees the cluster of it. Gives its exit code and text."""
    endings = {}
    names = {future.key: str(index) for index, future in enumerate(futures, start=1)}
    for done, future in enumerate(as_completed(futures), start=1):
        try:
            result: ShardResult = future.result()
        except KilledWorker as error:
            shard = f"{names[future.key]}/{len(futures)}"
            raise CasuistError(f"error: every worker that tried shard {shard} died") from error
        if result.gzipped_output is None:
            raise CasuistError(result.messages)
        with (
            gzip.GzipFile(fileobj=io.BytesIO(result.gzipped_output)) as source,
            (folder / names[future.key]).open("wb") as file,
        ):
            shutil.copyfileobj(source, file)
        endings[names[future.key]] = (result.code, result.messages)
        future.release()
        if progress:
            progress(done, len(futures))
    return endings


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m casuist.dask",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    cluster = parser.add_mutually_exclusive_group(required=True)
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="such as tcp://head:8786")
    cluster.add_argument("--scheduler-file", metavar="PATH", help="as `dask scheduler` wrote it")
    parser.add_argument("-o", "--output", metavar="PATH", help="for the suite, rows or report")
    parser.add_argument("--root", metavar="DIR", default=".", help="the project to send")
    parser.add_argument("--shards", metavar="N", type=int, help="default: 16 for each thread")
    parser.add_argument("--retries", metavar="N", type=int, default=3, help="after a crash")
    parser.add_argument("--force", action="store_true", help="as `casuist combine` takes it")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="as `casuist` takes it")
    return parser


def main() -> int:
    flags = _parser().parse_args()
    try:
        with (
            Client(flags.scheduler, scheduler_file=flags.scheduler_file) as client,
            tqdm(unit="shard", disable=None, leave=False) as bar,
        ):

            def show(_done: int, total: int) -> None:
                bar.total = total
                bar.update()

            joined = run(
                client,
                flags.command,
                output=flags.output,
                root=flags.root,
                shards=flags.shards,
                retries=flags.retries,
                as_json=flags.format == "json",
                force=flags.force,
                progress=show,
            )
    except (CasuistError, OSError, ValueError) as error:
        print(error if isinstance(error, CasuistError) else f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    sys.stdout.write(joined.stdout)
    sys.stderr.write(joined.stderr)
    return joined.returncode


if __name__ == "__main__":
    sys.exit(main())
