"""An input that changes under a run gives an error, and never a mixture of two versions."""

import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import WINDOWS, factors, records, write_table

from pca_cli.tables.writing.outputs import Output
from pca_cli.workflow import rows

X = factors(4000, 4, 2)
WRITERS = {"t.csv": write_table, "t.npy": np.save, "t.parquet": lambda name, x: pl.from_numpy(x).write_parquet(name)}


def replaced(name):
    WRITERS[name](f"new{name}", 10 * X)
    os.replace(f"new{name}", name)


def grown(name):
    with open(name, "ab") as file:
        file.write(b"1,2,3,4\n")


def cut(name):
    os.truncate(name, os.path.getsize(name) // 2)


def overwritten(name):
    with open(name, "r+b") as file:
        file.seek(-3, os.SEEK_END)
        file.write(b"77")
    os.utime(name, (0, 0))  # in case the clock has not ticked since it was written


@pytest.fixture
def after_batch(monkeypatch, small_blocks):
    """Call `change` once, when the first pass has had its first batch, or with -1 its last."""

    def arrange(place, change):
        pending = [change]

        def reported(batches):
            for batch in batches:
                yield batch
                if pending and place == 0:
                    pending.pop()()
            if pending:
                pending.pop()()

        monkeypatch.setattr(rows, "_reported", reported)

    return arrange


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("change", [replaced, grown, cut, overwritten])
def test_between_passes(cli, after_batch, monkeypatch, name, change):
    monkeypatch.setattr("pca_cli.workflow.cache.Cache.if_it_pays", lambda *_: None)
    WRITERS[name](name, X)
    after_batch(-1, lambda: change(name))
    assert f"{name} changed while it was being read" in cli.error("transform", name, "-o", "z.csv")
    assert os.listdir() == [name]


@pytest.mark.parametrize("change", [grown, cut, overwritten])
def test_within_a_pass(cli, after_batch, change):
    after_batch(0, lambda: change("t.csv"))
    assert "t.csv changed while it was being read" in cli.error("fit", write_table("t.csv", X))


@pytest.mark.skipif(WINDOWS, reason="Windows does not replace an open file")
def test_a_file_replaced_within_its_only_pass_is_read_as_it_was(cli, after_batch):
    undisturbed = cli.json("fit", write_table("t.csv", X))
    after_batch(0, lambda: replaced("t.csv"))
    assert cli.json("fit", "t.csv") == undisturbed


def test_a_log_may_grow_while_a_model_scores_it(cli, monkeypatch, small_blocks):
    cli("fit", write_table("t.csv", X), "--save", "m.json")
    changes = [grown]

    def write(self, data, write=Output.write):
        if changes:
            changes.pop()("t.csv")
        write(self, data)

    monkeypatch.setattr(Output, "write", write)
    cli("transform", "t.csv", "--model", "m.json", "-o", "z.csv")
    assert len(records(Path("z.csv").read_text())) == len(X) + 1
    changes.append(cut)
    assert "t.csv changed" in cli.error("transform", "t.csv", "--model", "m.json", "-o", "z.csv")
