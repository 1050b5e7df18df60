"""Jobs past a stated limit are refused with their size, and memory stays flat below it."""

import gzip
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from support import IRIS, PCACTL, factors, lapack_eigenvalues, shell, write, write_table

from pca_cli import limits
from pca_cli.limits import MB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's accounting of memory")
# A child starts with its parent's peak, so a small process stands between.
PEAK = "import os,sys; print(os.wait4(os.spawnvp(1, 'sh', ['sh', '-c', sys.argv[1]]), 0)[2].ru_maxrss)"


def refusal(script, megabytes=3000):
    done = shell(f"ulimit -v {megabytes * 1024}; {script}", check=False)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def test_a_job_that_cannot_fit_in_memory():
    np.save("x.npy", np.random.default_rng(0).normal(size=(5, 40_000)))
    assert re.search(r"needs at least [\d.]+ GB.*\n.*--top", refusal("pcactl describe x.npy --covariance"))


def test_rows_that_cannot_be_held():
    np.lib.format.open_memmap("x.npy", "w+", np.float32, (40_000, 40_000))  # sparse, so it takes no disk
    assert re.search(r"needs at least [\d.]+ GB.*\n.*--top", refusal("pcactl fit x.npy"))


@pytest.mark.parametrize("source", ["yes 1, | tr -d '\\n'", "(printf 'a,b\\n1,2\\n3,\"'; yes 4)"])
def test_a_record_that_never_ends(source):
    assert "limit of 64 MB" in refusal(f"set +o pipefail; {source} | pcactl fit")


def test_a_runaway_gzip():
    write("t.gz", gzip.compress(b"1,2\n" * 2**22) * 200)
    assert re.search(r"inflates [\d,]+ times, to about [\d.]+ GB", refusal("pcactl fit t.gz"))


@pytest.mark.parametrize("command", ["fit", "transform --model m.json"])
def test_memory_is_flat_on_a_long_pipe(cli, command):
    cli("fit", write_table("t.csv", factors(20_000, 50, 5).round(1)), "--save", "m.json")
    # A million rows, which would take 400 MB as doubles.
    script = f"(cat t.csv; for i in $(seq 49); do tail -n +2 t.csv; done) | pcactl {command} > out && touch done"
    assert int(shell(f"python -c \"{PEAK}\" '{script}'; test -e done").stdout) < 300 * 1024


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """150 MB of text, and 190 MB as doubles."""
    x, path = factors(1_000_000, 24, 3).round(3), tmp_path_factory.mktemp("large") / "t.csv"
    pl.from_numpy(x).write_csv(path)
    return path, lapack_eigenvalues(x)[:2]


@pytest.mark.parametrize("cap", ["-v 430000", "-v 700000", "-v 1000000", "-d 250000"])
def test_a_large_file_is_scored_under_a_cap(large, cap):
    path, variances = large
    shell(f"ulimit {cap}; pcactl transform {path} -o z.csv")
    assert pl.read_csv("z.csv").to_numpy().var(axis=0) == pytest.approx(variances, rel=1e-10)
    assert os.listdir() == ["z.csv"]


@pytest.mark.parametrize("megabytes", [40, 300])
def test_a_cap_too_low_to_start_under(megabytes):
    assert f"memory to start, and ulimit -v allows {megabytes} MB" in refusal("pcactl fit iris.csv", megabytes)


@pytest.mark.parametrize("megabytes", [385, 420, 455])
def test_running_out_inside_a_library_is_a_plain_error(large, megabytes):
    """A report loads more libraries than these caps can hold, and each of them fails in its own way."""
    message = refusal(f"pcactl report {large[0]} -o {write('r.html', 'old')}", megabytes)
    assert f"Error: Out of memory: ulimit -v allows {megabytes} MB" in message
    assert (os.listdir(), Path("r.html").read_text()) == (["r.html"], "old")


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_signals_reach_a_run_under_a_cap(cli, name, status):
    cli("fit", "iris.csv", "--save", "m.json")
    command = ["sh", "-c", 'ulimit -v 2000000; exec "$@"', "sh", *PCACTL, "transform", "--model", "m.json"]
    with subprocess.Popen(command, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)) as process:
        process.stdin.write(IRIS.read_bytes())
        process.stdin.flush()
        assert all(process.stdout.readline() for _ in range(151))
        assert psutil.Process(process.pid).children()
        process.send_signal(getattr(signal, name))
        # stderr ends only once the child has gone too.
        assert (process.wait(60), process.stderr.read()) == (status, b"")


def test_advice_names_only_options_that_the_command_has(cli):
    np.save("x.npy", np.random.default_rng(0).normal(size=(3000, 3001)).astype(np.float32))
    advised = re.findall(r" (--?[a-z][a-z-]*)", refusal("pcactl choose x.npy", 450).split("\n", 1)[1])
    assert advised
    assert all(f" {option} " in cli("choose", "--help").out for option in advised)


V1, V2 = "cgroup cgroup rw,memory", "cgroup2 cgroup2 rw,nsdelegate"
JOB, NONE = "slurm/uid_1/job_7", "9223372036854771712"


@pytest.mark.parametrize(
    ("group", "root", "kind", "files", "expected"),
    [
        (f"0::/{JOB}/step_0", "/", V2, {f"{JOB}/step_0/memory.max": "max", f"{JOB}/memory.max": 600 * MB}, 600),
        ("0::/a/b:c.scope", "/", V2, {"a/b:c.scope/memory.high": 500 * MB, "a/memory.max": 900 * MB}, 500),
        ("0::/", "/", V2, {"memory.max": 700 * MB}, 700),
        (
            f"5:cpu,cpuacct:/\n4:memory:/{JOB}\n0::/",
            "/",
            V1,
            {f"{JOB}/memory.limit_in_bytes": 800 * MB, "memory.limit_in_bytes": NONE},
            800,
        ),
        ("4:memory:/docker/1f", "/docker/1f", V1, {"memory.limit_in_bytes": 400 * MB}, 400),
        ("4:memory:/ours", "/", V1, {"ours/memory.limit_in_bytes": NONE, "other/memory.limit_in_bytes": MB}, None),
    ],
    ids=["Slurm", "systemd", "container", "Slurm on version 1", "container on version 1", "none"],
)
def test_the_tightest_cgroup_sets_the_budgets(monkeypatch, tmp_path, group, root, kind, files, expected):
    write("cgroup", group + "\n")
    write("mountinfo", f"20 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 20 0:26 {root} {tmp_path}/sys rw shared:4 - {kind}\n")
    for name, value in files.items():
        Path("sys", name).parent.mkdir(parents=True, exist_ok=True)
        write(Path("sys", name), f"{value}\n")
    monkeypatch.setattr(limits, "_PROC", tmp_path)
    if expected is None:
        assert (limits.memory_allowed(), limits.affordable_threads(64)) == (psutil.virtual_memory().total, 64)
    else:
        assert (expected - 100) * MB < limits.memory_allowed() < expected * MB
        assert 1 < limits.affordable_threads(64) < expected / 100
