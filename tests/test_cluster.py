"""`fit --scheduler`, on a cluster of this machine's own."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import polars as pl
import pytest
from support import factors, lapack_eigenvalues, write, write_table

X = factors(1200, 6, 2) + 1e6


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(silence_logs=50, **options) as cluster, distributed.Client(cluster) as connected:
        yield connected


@pytest.fixture
def parts():
    for number, rows in enumerate(np.split(X, 12)):
        pl.DataFrame(rows, schema=list("abcdef")).write_parquet(f"{number:02}.parquet")
    return sorted(os.listdir())


@pytest.mark.parametrize("options", ["", "--route svd --standardize", "--missing mean --top 4 --log2"])
def test_the_cluster_gives_the_local_result_each_time(cli, client, parts, options):
    local = cli.json("fit", *parts, *options.split())
    found, again = (cli.json("fit", *parts, *options.split(), "--scheduler", client.scheduler.address) for _ in "12")
    assert found == again
    assert (found["rows_used"], found["features"]) == (1200, local["features"])
    assert found["eigenvalues"] == pytest.approx(local["eigenvalues"], rel=1e-11, abs=0)


def test_an_edited_file_is_read_again_and_its_faults_come_back(cli, client):
    command = ["fit", write_table("a.csv", X[:600]), "b.csv", "--scheduler", client.scheduler.address]
    for end in (900, 1200):
        write_table("b.csv", X[600:end, ::-1], [f"x{j}" for j in range(6, 0, -1)])
        assert cli.json(*command)["eigenvalues"] == pytest.approx(lapack_eigenvalues(X[:end]), rel=1e-9)
    write("b.csv", Path("b.csv").read_text() + "1,2,x,4,5,6\n")
    assert 'b.csv, line 602, column "x4"' in cli.error(*command)


def test_a_worker_killed_midway_changes_nothing(cli, client):
    for number, rows in enumerate(np.split(X, 6)):
        write_table(f"{number}.csv", rows)
    files, late = sorted(os.listdir()), Path("3.csv")
    command = partial(cli.json, "fit", *files, "--scheduler", client.scheduler.address)
    undisturbed, pids = command(), client.run(os.getpid)
    # The worker that takes this file waits on a named pipe, and so is sure to be killed in mid-task.
    late.rename("real")
    os.mkfifo(late)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(command)
        with open(late, "wb"):
            os.replace("real", late)
            for pid in pids.values():
                os.kill(pid, signal.SIGKILL)
        assert running.result(120) == undisturbed
    client.wait_for_workers(2)
    assert not set(pids.values()) & set(client.run(os.getpid).values())


def test_what_a_cluster_cannot_do_is_refused(cli, parts, monkeypatch):
    command = ["fit", *parts, "--scheduler", "tcp://127.0.0.1:0"]
    assert "--transpose" in cli.error(*command, "--transpose", status=2)
    assert "--save" in cli.error(*command, "-o", "z.csv", status=2)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in cli.error(*command, status=2)
