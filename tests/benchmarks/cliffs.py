"""The costliest options, each over a plain fit of a table of the same size: python tests/benchmarks/cliffs.py"""

import numpy as np
import polars as pl
from inputs import array_for, csv_for, shape_of
from run import PCACTL, alternating, heading, parsed_options, row


def timestamped(x, rng):
    x[:, 0] = 1.7e9 + rng.integers(0, 30_000_000, len(x))
    x[:, 1:13] = np.eye(12)[rng.integers(0, 12, len(x))]
    return pl.DataFrame(x)


def gappy(x, rng):
    return pl.DataFrame(np.where(rng.random(x.shape) < 0.05, np.nan, x), nan_to_null=True)


def priced(x, _):
    return pl.DataFrame(abs(x) + 10).select(pl.all().cast(pl.Decimal(9, 2)).cast(pl.String).str.replace("^", "$$"))


JOBS = [
    ("2100x700", timestamped, "fit"),
    ("3600x1200", timestamped, "fit"),
    ("5000x500", None, "loadings --rotate varimax -k 80"),
    ("5000x500", None, "loadings --rotate oblimin -k 80"),
    ("450x21000", None, "report -o report.html"),
    ("450x21000", None, "choose"),
    ("450x21000", None, "outliers"),
    ("600000x22", gappy, "fit --missing iterative"),
    ("600000x22", gappy, "fit --missing mean"),
    ("600000x22", priced, "fit"),
    ("600000x22", None, "fit --transpose"),
    ("600000x22", None, "report -o report.html"),
    ("2200x2200", None, "compare"),
    ("2200x2200", None, "fit --variance 0.95"),
    ("2200x2200", None, "choose"),
    ("2200x2200", None, "outliers"),
]

if __name__ == "__main__":
    options = parsed_options(__doc__)
    heading("table", "command", "time and memory", "over `fit`")
    for size, change, command in JOBS:
        file = plain = csv_for(size, options.folder, options.seed)
        if change and not (file := plain.with_stem(f"{plain.stem}-{change.__name__}")).exists():
            x = array_for(shape_of(size), options.seed)
            change(x, np.random.default_rng(options.seed)).write_csv(file, float_precision=5)
        fit, its = alternating([f"{PCACTL} fit {plain}", f"{PCACTL} {command} {file}"], options.folder, options.runs)
        table = size.replace("x", " × ") + (f", {change.__name__}" if change else "")
        row(table, f"`{command.split(' -o')[0]}`", its, f"{its[0] / fit[0]:.1f}×")
