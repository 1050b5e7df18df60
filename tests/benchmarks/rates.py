"""How often each limit flags a good row, and how often `choose` is right. docs/outliers.md and analysis.md quote these.

python tests/benchmarks/rates.py [limits] [choosing] [--rows 6000] [--seed 0]
"""

import argparse
from typing import NamedTuple

import numpy as np

import pca_cli

NEW_ROWS = 300
LEAST_TABLES = 20


def planted(rng, n, p, sds, noise=1.0):
    """Normal rows with these sd along random directions, plus noise."""
    axes = np.linalg.qr(rng.normal(size=(p, len(sds))))[0].T
    return rng.normal(size=(n, len(sds))) * sds @ axes + noise * rng.normal(size=(n, p))


class Case(NamedTuple):
    n: int
    p: int
    sds: tuple
    k: int
    options: dict = {}  # noqa: RUF012
    gaps: float = 0.0

    def __str__(self):
        options = (f"--{name}" if value is True else f"--{name} {value}" for name, value in self.options.items())
        return " | ".join(
            [f"{self.n:,} × {self.p:,}", str(len(self.sds)), str(self.k), f"{self.gaps:.0%}", " ".join(options)]
        )


WEAK, STRONG = (9, 7, 5), (20, 15, 10)
GRID = [
    Case(2000, 12, WEAK, 3),
    Case(2000, 12, WEAK, 2),
    Case(100, 10, (), 5),
    Case(50, 10, WEAK, 3, {"standardize": True}),
    Case(20, 5, (4, 2), 2),
    Case(100, 100, WEAK, 10),
    Case(40, 300, WEAK, 3),
    Case(40, 300, WEAK, 3, {"standardize": True}),
    Case(60, 150, (15, 10), 2),
    Case(20, 2000, (60, 40), 2),
    Case(1000, 12, WEAK, 3, {"missing": "mean"}, 0.1),
    Case(1000, 12, WEAK, 3, {"missing": "iterative"}, 0.1),
    Case(60, 200, STRONG, 3, {"missing": "mean"}, 0.1),
    Case(60, 200, STRONG, 3, {"missing": "iterative"}, 0.1),
    Case(300, 100, WEAK, 3, {"top": 20}),
    Case(60, 1000, STRONG, 3, {"top": 100}),
]


def shares_over(found):
    flags = found.to_polars()["flag"]
    return [flags.str.contains(statistic).mean() for statistic in ("T2", "Q")]


def false_alarms(case, tables, seed=0):
    """T² and Q on the fitted rows, by default and under --no-robust, and on new rows."""
    rng, rates, options = np.random.default_rng(seed), [], {"k": case.k, **case.options}
    for _ in range(tables):
        x = planted(rng, case.n + NEW_ROWS, case.p, case.sds)
        x[rng.random(x.shape) < case.gaps] = np.nan
        fitted, new = x[: case.n], x[case.n :]
        found = [
            pca_cli.outliers(fitted, **options),
            pca_cli.outliers(fitted, robust=False, **options),
            pca_cli.outliers(new, model=pca_cli.fit(fitted, **options)),
        ]
        rates.append([share for one in found for share in shares_over(one)])
    return np.mean(rates, axis=0)


def limits(arguments):
    print("| table | factors | k | gaps | options | fitted: T², Q | `--no-robust` | new rows |\n" + "|---" * 8 + "|")
    for case in GRID:
        rates = 100 * false_alarms(case, max(arguments.rows // case.n, LEAST_TABLES), arguments.seed)
        print(f"| {case} |", " | ".join(f"{t2:.1f}, {q:.1f}" for t2, q in rates.reshape(3, 2)), "|", flush=True)


def survey(rng, n, traits, items, correlation=0.0):
    weights = np.kron(np.eye(traits), np.ones(items)) * rng.uniform(0.5, 0.85, traits * items)
    z = np.sqrt(1 - correlation) * rng.normal(size=(n, traits)) + np.sqrt(correlation) * rng.normal(size=(n, 1))
    return z @ weights + rng.normal(size=(n, traits * items)) * np.sqrt(1 - weights.sum(axis=0) ** 2)


FAMILIES = {  # the table, and its true number of components
    "one ruling component, 300 × 14": (lambda rng: planted(rng, 300, 14, (26, 7, 3.5), 0.3), 3),
    "weak after strong, 500 × 50": (lambda rng: planted(rng, 500, 50, (5, 1.2, 1.1)), 3),
    "many, 500 × 60": (lambda rng: planted(rng, 500, 60, np.geomspace(30, 3, 20)), 20),
    "few columns, 200 × 5": (lambda rng: planted(rng, 200, 5, (9, 4), 0.5), 2),
    "few rows, 25 × 10": (lambda rng: planted(rng, 25, 10, (9, 6)), 2),
    "many rows, 20,000 × 10": (lambda rng: planted(rng, 20_000, 10, (9, 6, 2)), 3),
    "survey, 600 × 25": (lambda rng: survey(rng, 600, 5, 5), 5),
    "correlated traits in Likert items, 400 × 16": (lambda rng: survey(rng, 400, 4, 4, 0.4).round().clip(-2, 2), 4),
    "wide, 80 × 400": (lambda rng: planted(rng, 80, 400, (60, 20, 10, 8)), 4),
    "wide with uneven noise, 60 × 500": (lambda rng: planted(rng, 60, 500, (60, 30, 20), np.geomspace(0.3, 3, 500)), 3),
    "very wide, 8 × 2000": (lambda rng: planted(rng, 8, 2000, (60, 40)), 2),
    "unrelated, in unlike units, 300 × 10": (lambda rng: rng.normal(size=(300, 10)) * np.geomspace(1, 100, 10), 0),
    "unrelated counts, 100 × 300": (lambda rng: rng.poisson(np.geomspace(0.1, 20, 300), (100, 300)), 0),
}


def right_choices(family, tables, seed=0):
    """The shares of tables on which the recommendation, and parallel analysis, give the true number."""
    rng, (make, truth) = np.random.default_rng(seed), FAMILIES[family]
    found = [pca_cli.choose(make(rng), standardize=bool(number % 2)) for number in range(tables)]
    return np.mean([[choice.recommended == truth, choice.parallel == truth] for choice in found], axis=0)


def choosing(arguments):
    print("| tables | true k | recommended | parallel analysis |\n" + "|---" * 4 + "|")
    for family, (_, truth) in FAMILIES.items():
        ours, horn = right_choices(family, 100, arguments.seed)
        print(f"| {family} | {truth} | {ours:.0%} | {horn:.0%} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (limits, choosing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--rows", type=int, default=6000, help="fitted rows in all, for each line of the grid")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
