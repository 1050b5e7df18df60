"""What differs between systems, tried through real processes with no shell. All but the marked ones run everywhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import every_command
import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread
from sklearn.decomposition import PCA
from support import IRIS, IRIS_VALUES, WINDOWS, launched, numbers, records, write, write_table

from pca_cli.cli.app import COMMANDS

SCORES = PCA(2).fit_transform(IRIS_VALUES)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
windows_only = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


def test_the_comparison_has_every_command():
    assert {command.split()[0] for command in every_command.COMMANDS} == set(COMMANDS)


@pytest.mark.skipif("PCACTL_REFERENCE" not in os.environ, reason="needs another system's outputs: see .ci/windows")
def test_every_command_gives_the_other_systems_text_and_numbers():
    reference = Path(os.environ["PCACTL_REFERENCE"])
    for name in ("mixed.csv", "wide.csv"):
        shutil.copy(reference / name, name)
    for number, command in enumerate(every_command.COMMANDS):
        ours, theirs = every_command.output_of(command).decode(), (reference / f"{number}.out").read_bytes().decode()
        assert NUMBER.sub("#", ours) == NUMBER.sub("#", theirs), command
        found, expected = (np.array(NUMBER.findall(text), float) for text in (ours, theirs))
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12, err_msg=command)
    assert np.abs(imread("biplot.png") - imread(reference / "biplot.png")).mean() < 1e-3
    cells = [re.findall("<td.*?</td>", (folder / "report.html").read_text("utf-8")) for folder in (Path(), reference)]
    assert cells[0] == cells[1] != []


def test_redirected_text_is_utf8_with_bare_newlines():
    windows_like = os.environ | {"PYTHONIOENCODING": "cp1252"}
    out = launched("trace", "--round", 1, env=windows_like).stdout
    assert "θ = 1.172046".encode() in out
    assert "═".encode() in out
    assert b"\r" not in out
    assert "長さ".encode() in launched("fit", "iris.csv", "--columns", "長さ", status=1, env=windows_like).stderr


def test_bytes_pass_unchanged_through_stdin_and_stdout():
    # A text stream on Windows would end at Ctrl-Z, and change the line ends.
    notes = ["a\x1ab", "two\r\nlines", "one\nmore"] * 50
    pl.DataFrame(IRIS_VALUES).with_columns(note=pl.Series(notes)).write_parquet("t.parquet")
    out = launched("transform", "--raw-text", feed=Path("t.parquet").read_bytes()).stdout.decode()
    assert [row["note"] for row in records(out)] == notes
    assert numbers(out) == pytest.approx(SCORES, abs=1e-11)


def test_patterns_are_expanded_in_files_and_nowhere_else(cli):
    os.mkdir("run[1]")
    for number, rows in enumerate(np.split(IRIS_VALUES, 3)):
        write_table(f"run[1]/part{number}.csv", rows, ["NIR1", "NIR2", "NIR3", "NIR4"])
    write("NIR.txt", "")
    for pattern in (Path("run[1]", "*.csv").absolute(), "run?1?/part[012].csv"):
        assert numbers(cli("transform", pattern, "--columns", "NIR*").out) == pytest.approx(SCORES, abs=1e-11)
    assert "No file matches *.tsv" in cli.error("fit", "*.tsv")


def test_a_name_that_exists_is_no_pattern(cli):
    write_table("t1.csv", IRIS_VALUES[:10])
    assert cli.json("fit", write_table("t[1].csv", IRIS_VALUES))["rows_used"] == 150


def test_absolute_paths_with_spaces_and_any_letters(cli):
    folder = Path("my données 表").absolute()  # on Windows, with a drive letter
    folder.mkdir()
    shutil.copy(IRIS, folder / "t.csv")
    launched("fit", folder / "t.csv", "--save", folder / "m.json", "--plots", folder / "new" / "plots")
    cli("transform", folder / "t.csv", "--model", folder / "m.json", "-o", folder / "z.parquet")
    assert pl.read_parquet(folder / "z.parquet").drop("species").to_numpy() == pytest.approx(SCORES, abs=1e-11)
    assert (folder / "new" / "plots" / "scores.png").exists()


def test_an_output_that_another_program_has_open(cli):
    with open(write("z.csv", "old")) as held:
        result = cli("fit", "iris.csv", "--save", "m.json", "-o", "z.csv", status=int(WINDOWS))
        assert held.read() == "old"
    assert ("open in another program" in result.err) == WINDOWS
    assert sorted(os.listdir()) == (["z.csv"] if WINDOWS else ["m.json", "z.csv"])


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.npy"])
def test_no_input_is_left_open(cli, name):
    cli("transform", "iris.csv", "-o", name)
    cli("outliers", name, "-k", 1)
    os.remove(name)  # which Windows refuses while it is open
    assert not os.listdir()


@windows_only
def test_the_filter_in_cmd(iris):
    line = f'type {iris} | "{sys.executable}" -m pca_cli transform -k 2 > scores.csv 2> NUL'
    subprocess.run(line, shell=True, check=True, timeout=300)
    assert numbers(Path("scores.csv").read_text()) == pytest.approx(SCORES, abs=1e-11)


def test_using_the_library_changes_nothing_in_the_process():
    code = """
import csv, gc, os, signal, sys, threading
import numpy, polars, pyarrow, scipy
def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return handlers, dict(os.environ), csv.field_size_limit(), gc.get_threshold(), sys.stdout.encoding
before = state()
import pca_cli, pca_cli.cli.main
pca_cli.fit("iris.csv").transform("iris.csv")
assert state() == before
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)
