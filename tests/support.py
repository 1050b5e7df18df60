"""Inputs and outside references that the tests share."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
IRIS = ROOT / "data" / "iris.csv"
IRIS_NAMES, *_ROWS = csv.reader(IRIS.read_text().splitlines())
IRIS_VALUES = np.array([row[:4] for row in _ROWS], float)
IRIS_LABELS = [row[4] for row in _ROWS]
PCACTL = [sys.executable, "-m", "pca_cli"]
WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(WINDOWS, reason="needs POSIX signals, links or named pipes")
EPS = np.finfo(float).eps


def lapack_eigenvalues(x, standardize=False):
    """Good to about ε·λ₁. The divisor is n."""
    x = x - x.mean(axis=0)
    return np.linalg.svd(x / x.std(axis=0) if standardize else x, compute_uv=False)[: len(x) - 1] ** 2 / len(x)


def exact_eigenvalues(x, digits=80):
    """By mpmath, on the very doubles in x. The divisor is n."""
    with mpmath.workdps(digits):
        columns = [[mpmath.mpf(value) for value in column] for column in x.T.tolist()]
        centred = [[value - mean for value in c] for c in columns for mean in [mpmath.fsum(c) / len(x)]]
        side = centred if len(x) > x.shape[1] else list(zip(*centred, strict=True))
        gram = mpmath.matrix([[mpmath.fdot(a, b) / len(x) for a in side] for b in side])
        return np.array(sorted(map(float, mpmath.eigsy(gram, eigvals_only=True)), reverse=True))[: len(x) - 1]


def same_signs(theirs, ours):
    """Columns from a tool with another sign rule."""
    return theirs * np.sign((theirs * ours).sum(axis=0))


def correlated(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) + rng.normal(size=columns)


def factors(rows, columns, rank, seed=0, strength=3.0):
    """A few factors under unit noise."""
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(rank, columns)) * np.linspace(strength, strength / 2, rank)[:, None]
    return rng.normal(size=(rows, rank)) @ mixing + rng.normal(size=(rows, columns))


def graded(rows, columns, decades=9, seed=0):
    rng = np.random.default_rng(seed)
    mixed = rng.normal(size=(rows, columns)) @ (np.eye(columns) + 0.5 * rng.normal(size=(columns, columns)) / columns)
    return mixed * rng.permutation(np.geomspace(10.0**-decades, 10.0**decades, columns))


def collinear(kappa, rows=200, columns=6, seed=0):
    rng = np.random.default_rng(seed)
    u, v = (np.linalg.qr(rng.normal(size=(size, columns)))[0] for size in (rows, columns))
    return u * np.geomspace(1, 1 / kappa, columns) @ v.T


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_table(name, values, names=None, **text_columns):
    """A clean CSV at full precision, with NaN as an empty cell."""
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*text_columns, *(names or [f"x{j + 1}" for j in range(values.shape[1])])])
        for i, row in enumerate(values.tolist()):
            writer.writerow([*(cells[i] for cells in text_columns.values()), *(v if v == v else "" for v in row)])
    return name


def records(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def numbers(text, names=None):
    """The named columns of a CSV, or else its scores."""
    rows = records(text)
    names = names or [name for name in rows[0] if name.startswith("PC")]
    return np.array([[float(row[name] or "nan") for name in names] for row in rows])


def shell(script, check=True, **options):
    """Run bash, with this environment's pcactl and python first on the PATH."""
    if WINDOWS:
        pytest.skip("needs bash")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    options = {"stdin": subprocess.DEVNULL, "timeout": 300, "encoding": "utf-8"} | options
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATH": path}, **options)
    assert not check or done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def launched(*arguments, status=0, feed=b"", **options):
    """A real process with no shell, on any system. Its streams are bytes."""
    done = subprocess.run([*PCACTL, *map(str, arguments)], input=feed, capture_output=True, timeout=300, **options)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False), done.stderr
    return done


def require(found, what):
    """Skip for want of a program or a font, except where the run is meant to cover everything."""
    if not found:
        (pytest.fail if os.environ.get("PCACTL_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return found
