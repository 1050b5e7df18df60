"""`fit --scheduler`, on a scheduler and workers that are real processes on this machine's loopback."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import ROOT, factors, lapack_eigenvalues, launched, posix_only, write, write_table

import pca_cli
from pca_cli.workflow.cluster import ClusterRows

X = factors(1200, 6, 2) + 1e6
LIFETIME = 600  # seconds, after which a process ends even if no test is left to end it
LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
WITHOUT_PCACTL = "sys.modules['pca_cli'] = None"
# On Windows, Dask spins until it has seen the clock stand still between its ticks. Wine's clock never does.
IMPORT_DASK = """
import sys, time
exact = time.time, time.monotonic
if sys.platform == "win32":
    time.time, time.monotonic = (lambda clock=clock: int(clock() * 64) / 64 for clock in exact)
import distributed
time.time, time.monotonic = exact
"""
exec(IMPORT_DASK, {})
SERVE = (
    IMPORT_DASK
    + """
import asyncio
{prelude}
async def serve():
    async with distributed.{kind}(*{arguments!r}, **{options!r}) as server:
        print(server.address, flush=True)
        await asyncio.sleep({lifetime})
asyncio.run(serve())
"""
)


class Cluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        # It only passes tasks on, so it must do without pcactl.
        self.scheduler, self.address = self._start("Scheduler", WITHOUT_PCACTL, port=0)

    def worker(self, prelude=""):
        return self._start("Worker", prelude, self.address, nthreads=1, local_directory=str(self._folder))[0]

    def _start(self, kind, prelude, *arguments, **options):
        code = SERVE.format(
            prelude=prelude, kind=kind, arguments=arguments, options=LOOPBACK | options, lifetime=LIFETIME
        )
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        self._processes.append(process := subprocess.Popen([sys.executable, "-c", code], cwd=self._folder, **streams))
        address = process.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        return process, address

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            with process:
                process.kill()


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as cluster:
        cluster.worker(), cluster.worker()
        yield cluster.address


@pytest.fixture
def cluster(tmp_path_factory):
    """With no worker yet, for a test to spoil."""
    with Cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("pca_cli.workflow.workers._PATIENCE", 5)


@pytest.fixture
def parts():
    for number, rows in enumerate(np.split(X, 12)):
        pl.DataFrame(rows, schema=list("abcdef")).write_parquet(f"{number:02}.parquet")
    return sorted(os.listdir())


@pytest.fixture
def files():
    return [write_table(f"{number}.csv", rows) for number, rows in enumerate(np.split(X, 6))]


@contextmanager
def in_mid_task(command):
    """Start the command, and hold the worker that takes 3.csv on a named pipe until the block ends."""
    os.rename("3.csv", "real")
    os.mkfifo("3.csv")
    with ThreadPoolExecutor(1) as pool:
        running, deadline = pool.submit(command), time.monotonic() + 120
        while not (pipe := writing_end("3.csv")):
            assert time.monotonic() < deadline and not running.done(), running.result(0)
            time.sleep(0.02)
        try:
            os.replace("real", "3.csv")
            yield running
        finally:
            os.close(pipe)


def writing_end(name):
    try:
        return os.open(name, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:  # nobody reads it yet
        return None


@pytest.mark.parametrize("options", ["", "--route svd --standardize", "--missing mean --top 4 --log2"])
def test_the_cluster_gives_the_local_result_each_time(cli, healthy, parts, options):
    local = cli.json("fit", *parts, *options.split())
    found, again = (cli.json("fit", *parts, *options.split(), "--scheduler", healthy) for _ in "12")
    assert found == again
    assert (found["rows_used"], found["features"]) == (1200, local["features"])
    assert found["eigenvalues"] == pytest.approx(local["eigenvalues"], rel=1e-11, abs=0)


@pytest.mark.parametrize("options", ["--missing iterative", "--categorical kind", "--rotate varimax", "--robust"])
def test_what_is_learnt_from_all_the_rows_is_merged(cli, healthy, options):
    x = factors(300, 4, 2)
    x[::17, 1], x[250] = np.nan, 90
    # The last file alone has the level c.
    kinds = ["ab" * 50, "ba" * 50, "ac" * 50]
    names = [write_table(f"{i}.csv", rows, kind=kinds[i]) for i, rows in enumerate(np.split(x, 3))]
    command = partial(cli.json, "fit", *names, *options.split())
    local, found = command(), command("--scheduler", healthy, "--save", "m.json")
    assert (found["rows_used"], found["features"]) == (local["rows_used"], local["features"])
    assert np.array(found["components"]) == pytest.approx(np.array(local["components"]), abs=1e-9)
    assert found["eigenvalues"] == pytest.approx(local["eigenvalues"], rel=1e-9)


def test_an_edited_file_is_read_again_and_its_faults_come_back(cli, healthy):
    command = ["fit", write_table("a.csv", X[:600]), "b.csv", "--scheduler", healthy]
    assert "Cannot read" in cli.error(*command)
    for end in (900, 1200):
        write_table("b.csv", X[600:end, ::-1], [f"x{j}" for j in range(6, 0, -1)])
        assert cli.json(*command)["eigenvalues"] == pytest.approx(lapack_eigenvalues(X[:end]), rel=1e-9)
    write("b.csv", Path("b.csv").read_text() + "1,2,x,4,5,6\n")
    assert 'b.csv, line 602, column "x4"' in cli.error(*command)


def test_a_file_that_changes_between_passes_is_an_error(cli, healthy, files, monkeypatch):
    def run_and_edit(self, work, run=ClusterRows.run):
        result = run(self, work)
        write_table("4.csv", X[:50])
        return result

    monkeypatch.setattr(ClusterRows, "run", run_and_edit)
    assert "4.csv changed" in cli.error("fit", *files, "--top", 3, "--scheduler", healthy)


@posix_only
def test_a_worker_killed_midway_changes_nothing(cli, cluster, files):
    first = cluster.worker()
    with in_mid_task(partial(cli.json, "fit", *files, "--scheduler", cluster.address)) as running:
        first.kill()
        cluster.worker()
    assert running.result()["eigenvalues"] == pytest.approx(lapack_eigenvalues(X), rel=1e-9)


@posix_only
def test_losing_the_last_worker_is_an_error(cli, cluster, files, impatient):
    worker = cluster.worker()
    with in_mid_task(partial(cli.error, "fit", *files, "--scheduler", cluster.address)) as running:
        worker.kill()
        assert "has had no worker for 5 seconds" in running.result(120)


@posix_only
def test_a_scheduler_that_dies_is_one_plain_message(cluster, files):
    cluster.worker()
    command = partial(launched, "fit", *files, "--scheduler", cluster.address, "--save", "m.json", status=1)
    with in_mid_task(command) as running:
        cluster.scheduler.kill()
        first, _ = running.result(120).stderr.decode().splitlines()
    assert first == f"Error: The cluster at {cluster.address} has stopped answering."
    assert sorted(os.listdir()) == files


@posix_only
def test_a_scheduler_that_hangs_is_an_error(cli, cluster, files, impatient):
    cluster.worker()
    with in_mid_task(partial(cli.error, "fit", *files, "--scheduler", cluster.address)) as running:
        cluster.scheduler.send_signal(signal.SIGSTOP)
        assert "has stopped answering" in running.result(120)


def test_no_worker_and_then_no_scheduler(cli, cluster, files, impatient):
    command = partial(cli.error, "fit", *files, "--scheduler", cluster.address)
    assert f"dask worker {cluster.address}" in command()
    cluster.scheduler.kill()
    cluster.scheduler.wait()
    assert "Cannot reach the scheduler" in command()


@pytest.mark.parametrize(
    ("prelude", "fault"),
    [
        (WITHOUT_PCACTL, "lacks pcactl"),
        ("import pca_cli; pca_cli.__version__ = '0.0.9'", f"has pcactl 0.0.9, and this is {pca_cli.__version__}"),
        ("sys.path.insert(0, {edited!r})", "has another build of pcactl"),
    ],
    ids=["none", "another version", "edited"],
)
def test_a_worker_without_this_pcactl_is_refused(cli, cluster, files, prelude, fault):
    edited = Path(shutil.copytree(ROOT / "pca_cli", "edited/pca_cli"))
    write(edited / "limits.py", (edited / "limits.py").read_bytes() + b"MB = 1000\n")
    cluster.worker(prelude.format(edited=str(edited.parent.absolute())))
    assert fault in cli.error("fit", *files, "--scheduler", cluster.address)


@posix_only
def test_a_worker_that_joins_late_is_vetted_too(cli, cluster, files):
    cluster.worker()
    with in_mid_task(partial(cli.error, "fit", *files, "--scheduler", cluster.address)) as running:
        cluster.worker(WITHOUT_PCACTL)
        assert "lacks pcactl" in running.result(120)


def test_what_a_cluster_cannot_do_is_refused(cli, parts, monkeypatch):
    command = ["fit", *parts, "--scheduler", "tcp://127.0.0.1:0"]
    assert "--transpose" in cli.error(*command, "--transpose", status=2)
    assert "--save" in cli.error(*command, "-o", "z.csv", status=2)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in cli.error(*command, status=2)
