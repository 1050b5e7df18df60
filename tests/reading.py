"""The reader alone, for tests that look at its rows and not at a fit."""

from dataclasses import fields

import numpy as np
import pytest
from support import write

from pca_cli.errors import DataError
from pca_cli.tables.opening import confirm, open_table
from pca_cli.tables.spec import Input, ReadSpec, SelectSpec

X = np.random.default_rng(0).normal(10, 1, (30, 3)).round(2)


def rows_of(values, names=None):
    starts = [""] * len(values) if names is None else [f"{name}," for name in names]
    return "".join(s + ",".join(f"{v:.10g}" for v in row) + "\n" for s, row in zip(starts, values, strict=True))


def batches_of(data, wanted=None, **options):
    """`data` is a file's contents, a list of paths, or a frame."""
    inputs = data if isinstance(data, list) else [write("t.csv", data) if isinstance(data, str | bytes) else data]
    reading = {field.name: options.pop(field.name) for field in fields(ReadSpec) if field.name in options}
    table = open_table(Input(inputs, ReadSpec(**reading), SelectSpec(**options)), wanted)
    return confirm(table, lambda _, batches: list(batches))


def read(data, wanted=None, **options):
    table, batches = batches_of(data, wanted, **options)
    return table, np.concatenate([batch.values for batch in batches])


def fitted(data, **options):
    batches = batches_of(data, **options)[1]
    return np.concatenate([b.values if b.excluded is None else b.values[~b.excluded] for b in batches])


def stop(data, wanted=None, **options):
    with pytest.raises(DataError) as caught:
        read(data, wanted, **options)
    return str(caught.value)
