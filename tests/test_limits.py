"""Jobs past a stated limit are refused with their size, and memory stays flat below it."""

import gzip
import re
import sys

import numpy as np
import pytest
from support import factors, shell, write, write_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's accounting of memory")
# A child starts with its parent's peak, so a small process stands between.
PEAK = "import os,sys; print(os.wait4(os.spawnvp(1, 'sh', ['sh', '-c', sys.argv[1]]), 0)[2].ru_maxrss)"


def refusal(script):
    # Each thread reserves address space, so their number is fixed.
    done = shell(f"export OPENBLAS_NUM_THREADS=2 POLARS_MAX_THREADS=2; ulimit -v 3000000; {script}", check=False)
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
