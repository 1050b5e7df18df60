"""How often the reader stops an honest table, or takes its first row for a header.

python tests/benchmarks/false_stops.py [TABLES OF EACH KIND] [SEED]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.opening import confirm, open_table
from pca_cli.tables.spec import Input

# Each has a word that could also mark a summary.
LABELS = (["Poor", "Average", "Good"], ["ALL", "AML"], ["Total", "Partial"], ["SD", "ND", "MN", "IA", "NE", "WY"])


def _geometric(rng, n, p):
    series = np.outer(rng.choice([0.5, rng.uniform(0.3, 0.9)]) ** np.arange(n), rng.uniform(50, 900, p))
    noisy = series * (1 + rng.choice([0, 1e-3, 0.05]) * rng.normal(size=(n, p)))
    return noisy[:: rng.choice([1, -1])].round(rng.choice([0, 2, 9]))


KINDS = {
    "binary": lambda rng, n, p: rng.random((n, p)) < rng.choice([0.05, 0.25, 0.5]),
    "counts": lambda rng, n, p: rng.negative_binomial(
        rng.choice([0.3, 2]), 1 / (1 + 10 ** rng.uniform(-1, 3, p)), (n, p)
    ),
    "Likert": lambda rng, n, p: (
        (1.5 * rng.normal(size=(n, 1)) + rng.normal(size=(n, p))).round().clip(-3, 3) + rng.choice([0, 4])
    ),
    "skewed": lambda rng, n, p: np.exp(
        rng.choice([0, 2]) * rng.normal(size=(n, 1)) + rng.choice([0.3, 1, 3]) * rng.normal(size=(n, p)) + 2
    ).round(rng.choice([0, 2])),
    "many zeros": lambda rng, n, p: (
        (rng.random((n, p)) < rng.choice([0.1, 0.5])) * rng.normal(rng.choice([5, 99, 500]), 10, (n, p)).round()
    ),
    "geometric": _geometric,
    "signed": lambda rng, n, p: (rng.standard_t(3, (n, p)) * rng.choice([1, 5, 50])).round(rng.choice([0, 1])),
    "growth curves": lambda rng, n, p: (
        np.linspace(40, 100, p) + rng.choice([1, 3, 9]) * rng.normal(size=(n, p))
    ).round(1),
}


def honest_table(kind, rng):
    """Small tables are drawn most often, since chance has most room in them."""
    rows = int(8 * 1250 ** (rng.random() ** 3))
    return np.asarray(KINDS[kind](rng, rows, rng.choice([2, 3, 4, 5, 8, 12, 30])), float)


def stop_of(values, rng):
    frame = pl.DataFrame(values, orient="row")
    if rng.random() < 0.5:
        frame = frame.with_columns(kind=rng.choice(LABELS[rng.integers(len(LABELS))], len(values)))
    try:
        confirm(open_table(Input([frame])), lambda *_: None)
    except DataError as error:
        return "code for missing" if "--na" in str(error) else "matrix" if "--matrix" in str(error) else "summary row"
    return None


def loses_first_row(values, path):
    pl.DataFrame(values[:60], orient="row").write_csv(path, include_header=False)
    return open_table(Input([path])).named


def main(count=1500, seed=0):
    rules = ("summary row", "code for missing", "matrix", "header")
    print("| kind | tables | " + " | ".join(rules) + " |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for number, kind in enumerate(KINDS):
            rng, found = np.random.default_rng([seed, number]), Counter()
            for _ in range(count):
                values = honest_table(kind, rng)
                found[stop_of(values, rng)] += 1
                found["header"] += loses_first_row(values, Path(folder, "t.csv"))
            print(f"| {kind} | {count:,} | " + " | ".join(str(found[rule]) for rule in rules) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
