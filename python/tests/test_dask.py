"""`casuist.dask` on a cluster of two worker processes on loopback. Needs the wheel installed."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from casuist import CasuistError, executable
from casuist.dask import run

AMOUNTS = 7
PATHS = ["tests", "acts/law.catala_en", "--cover", "paths", "--timeout", "600"]


@pytest.fixture
def project(tmp_path: Path) -> Path:
    """A law in two files, of which each path has a total of its own."""
    inputs = "".join(f"  input x{n} content integer\n" for n in range(AMOUNTS))
    digits = (
        f"(if x{n} < {n} then 0 else if x{n} < 100 then {3**n} else {2 * 3**n})"
        for n in range(AMOUNTS)
    )
    acts = tmp_path / "acts"
    acts.mkdir()
    (acts / "names.catala_en").write_text(
        f"```catala\ndeclaration scope S:\n{inputs}  output total content integer\n```\n"
    )
    (acts / "law.catala_en").write_text(
        "> Include: names.catala_en\n"
        f"```catala\nscope S:\n  definition total equals {' + '.join(digits)}\n```\n"
    )
    return tmp_path


@pytest.fixture
def client() -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def paths_in(suite: str) -> list[tuple[str, str]]:
    cases = map(json.loads, suite.splitlines())
    return sorted((case["output"]["total"], case["path"]) for case in cases)


def alone(project: Path, arguments: list[str]) -> str:
    command = [executable(), *arguments, "--format", "json"]
    return subprocess.run(command, cwd=project, capture_output=True, text=True).stdout


def test_a_worker_that_is_killed_loses_no_path(project: Path, client: Client) -> None:
    expected = paths_in(alone(project, PATHS))
    assert len(set(expected)) == 3**AMOUNTS
    processes = client.run(os.getpid)
    killed: list[str] = []

    def kill_a_busy_worker(done: int, _total: int) -> None:
        busy = [worker for worker, tasks in client.processing().items() if tasks]
        if done >= 3 and busy and not killed:
            killed.append(busy[0])
            os.kill(processes[busy[0]], signal.SIGKILL)

    suite = project / "suite.jsonl"
    joined = run(client, PATHS, output=suite, root=project, shards=24, progress=kill_a_busy_worker)
    assert killed and killed[0] not in client.nthreads()
    assert (joined.returncode, joined.stdout.split(":")[0]) == (0, "complete")
    assert paths_in(suite.read_text()) == expected
    assert sorted(path.name for path in project.iterdir()) == ["acts", "suite.jsonl"]


def test_the_command_sends_the_files_that_flags_name(project: Path, client: Client) -> None:
    (project / "few.jsonl").write_text(alone(project, [*PATHS, "--max-cases", "2"]))
    (project / "fixed.json").write_text('{"x0": 1}')
    command = [sys.executable, "-m", "casuist.dask", "--scheduler", client.scheduler.address]
    command += ["--shards", "3", "--format", "json"]
    for arguments, counted in [
        (["mutate", "acts/law.catala_en", "--suite=few.jsonl", "--input", "@fixed.json"], "killed"),
        (["check", "acts"], "results"),
    ]:
        ran = subprocess.run([*command, *arguments], cwd=project, capture_output=True, text=True)
        assert json.loads(ran.stdout)[counted] == json.loads(alone(project, arguments))[counted]
        assert ran.returncode == (arguments[0] == "mutate"), ran.stderr


@pytest.mark.parametrize(
    ("name", "message"), [("KILL", "ended with status -9"), ("TERM", "was stopped by a signal")]
)
def test_a_shard_that_a_signal_ends_is_tried_again(
    project: Path, client: Client, name: str, message: str
) -> None:
    tries = project / "tries"
    # This solver signals the `casuist` that starts it.
    (project / "crash.sh").write_text(
        f"echo $PPID >> '{tries}'; kill -{name} $PPID; cat > /dev/null"
    )
    arguments = ["check", "acts", "--solver", f"sh '{project / 'crash.sh'}'"]
    arguments += ["--ensure", "x0 * x0 != 2 * x1 * x1 or x1 = 0"]
    with pytest.raises(CasuistError, match=f"shard 1/1 {message}"):
        run(client, arguments, root=project, shards=1, retries=2)
    assert len(set(tries.read_text().split())) == 3


def test_bad_input_is_told_once_and_leaves_the_old_suite(project: Path, client: Client) -> None:
    suite = project / "suite.jsonl"
    suite.write_text("old")
    for arguments, message in [
        ([*PATHS, "-s", "T"], "has no scope `T`"),
        (PATHS[:2], "--cover paths"),
        ([*PATHS, "-o", "a.jsonl"], "-o cannot be given"),
        ([*PATHS, "--input", "-"], "cannot read standard input"),
        (["diff"], "must start with"),
    ]:
        with pytest.raises(CasuistError, match=message):
            run(client, arguments, output=suite, root=project, shards=4)
    with pytest.raises(CasuistError, match="lies outside"):
        run(client, ["mutate", "law.catala_en", "--suite", "../suite.jsonl"], root=project / "acts")
    with pytest.raises(CasuistError, match="must end in .jsonl"):
        run(client, PATHS, output=project / "acts/law.catala_en", root=project)
    link = project / "link.jsonl"
    link.symlink_to(suite)
    with pytest.raises(CasuistError, match="is a symbolic link"):
        run(client, PATHS, output=link, root=project, shards=1)
    assert run(client, PATHS, output=link, root=project, shards=1, force=True).returncode == 0
    assert suite.read_text() == "old"


def test_the_rows_of_a_table_keep_their_order(project: Path, client: Client) -> None:
    header = ",".join(f"x{n}" for n in range(AMOUNTS))
    rows = [",".join([str(row) if row != 150 else "?"] * AMOUNTS) for row in range(300)]
    (project / "table.csv").write_text("\n".join([header, *rows]))
    command = ["run", "acts/law.catala_en", "--inputs", "table.csv"]
    subprocess.run([executable(), *command, "-o", "alone.csv"], cwd=project, check=False)

    joined = run(client, command, output=project / "joined.csv", root=project, shards=5)

    assert (project / "joined.csv").read_bytes() == (project / "alone.csv").read_bytes()
    assert (joined.returncode, joined.stderr[:8]) == (1, "row 152:")
