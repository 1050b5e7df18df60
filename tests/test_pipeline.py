"""The scores that come out, pipes, and files that are never left half written."""

import gzip
import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from sklearn.decomposition import PCA
from support import (
    IRIS,
    IRIS_LABELS,
    IRIS_VALUES,
    PCACTL,
    WINDOWS,
    factors,
    numbers,
    posix_only,
    records,
    shell,
    write,
    write_table,
)

SCORES = PCA(2).fit_transform(IRIS_VALUES)
HEADER, BODY = IRIS.read_bytes().split(b"\n", 1)


def test_the_filter_writes_only_data_and_says_that_it_fitted(iris):
    done = shell(f"cat {iris} | pcactl transform -k 2")
    assert done.stdout.startswith("species,PC1,PC2\n")
    assert numbers(done.stdout) == pytest.approx(SCORES, abs=1e-11)
    assert [row["species"] for row in records(done.stdout)] == IRIS_LABELS
    assert "Fitted on this input" in done.stderr


def test_process_substitution_gzip_and_a_pipe_are_one_table(iris):
    script = f"tail -n 50 {iris} | pcactl transform <(head -n 51 {iris}) <(sed -n '1p;52,101p' {iris} | gzip) -"
    assert numbers(shell(script).stdout) == pytest.approx(SCORES, abs=1e-11)


def test_several_files_are_matched_by_name(cli):
    write_table("a.csv", IRIS_VALUES[:70], list("abcd"))
    write_table("b.csv", IRIS_VALUES[70:, ::-1], list("dcba"))
    assert numbers(cli("transform", "a.csv", "b.csv").out) == pytest.approx(SCORES, abs=1e-11)
    assert "b.csv lacks a" in cli.error("transform", "a.csv", write_table("b.csv", IRIS_VALUES, list("xbcd")))


def test_rows_keep_their_order_through_a_spill_to_disk(cli, small_blocks, monkeypatch):
    monkeypatch.setattr("pca_cli.workflow.cache._BUDGETS", {"fast": 24_000})
    x, names = factors(3000, 5, 2), [f"r{i}" for i in range(3000)]
    out = cli("transform", write_table("t.csv", x, who=names)).out
    assert [row["who"] for row in records(out)] == names
    assert numbers(out) == pytest.approx(PCA(2).fit_transform(x), abs=1e-10)


TYPED = ["007", "NA", " padded ", "1e3", 'a "b", c', "two\nlines", "-5 °C", "é中"]


def test_carried_cells_are_as_typed(cli):
    write_table("t.csv", factors(8, 3, 1), note=TYPED, id=[f"{i:03}" for i in range(8)])
    rows = records(cli("transform", "t.csv", "--exclude", "note").out)
    assert [(row["note"], row["id"]) for row in rows] == [(cell, f"{i:03}") for i, cell in enumerate(TYPED)]


@pytest.mark.parametrize("width", [3, 300])
def test_a_reconstruction_keeps_text_gaps_and_every_digit(cli, width):
    x = factors(8, width, 1)
    x[2, 1] = np.nan
    write_table("t.csv", x, note=TYPED)
    out = cli("transform", "t.csv", "--exclude", "note", "--reconstruct").out
    cli("transform", "t.csv", "--exclude", "note", "--reconstruct", "-o", "r.npy")
    assert [row["note"] for row in records(out)] == TYPED
    np.testing.assert_array_equal(numbers(out, [f"x{j + 1}" for j in range(width)]), np.load("r.npy"))
    assert "nan" not in out.lower()


def test_formulas_are_made_harmless(cli):
    cells = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "-2+3", "a=b"]
    write_table("t.csv", factors(5, 2, 1), ["=x", "y"], **{"=note": cells})
    result = cli("transform", "t.csv")
    assert [row["'=note"] for row in records(result.out)] == [*(f"'{cell}" for cell in cells[:3]), *cells[3:]]
    assert "--raw-text" in result.err
    assert [row["=note"] for row in records(cli("transform", "t.csv", "--raw-text").out)] == cells
    assert records(cli("loadings", "t.csv", "--format", "csv").out)[0]["feature"] == "'=x"


def test_an_input_column_named_pc1_does_not_clash(cli):
    result = cli("transform", write_table("t.csv", factors(4, 3, 1), PC1=list("abcd")))
    assert list(records(result.out)[0]) == ["PC1_input", "PC1", "PC2"]
    assert "PC1_input" in result.err


def test_keep_narrows_the_carried_columns(cli):
    write_table("t.csv", factors(4, 3, 1), a=list("abcd"), b=list("efgh"))
    assert list(records(cli("transform", "t.csv", "--keep", "b").out)[0]) == ["b", "PC1", "PC2"]
    assert list(records(cli("transform", "t.csv", "--keep", "none").out)[0]) == ["PC1", "PC2"]
    assert "not carried" in cli.error("transform", "t.csv", "--keep", "x1")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("z.tsv", lambda path: numbers(Path(path).read_text().replace(",", "?").replace("\t", ","))),
        ("z.csv.gz", lambda path: numbers(gzip.decompress(Path(path).read_bytes()).decode())),
        ("z.parquet", lambda path: pl.read_parquet(path).drop("species").to_numpy()),
        ("z.npy", np.load),
    ],
)
def test_the_extension_picks_the_output(cli, small_blocks, name, read):
    cli("transform", "iris.csv", "-o", name)
    assert read(name) == pytest.approx(SCORES, abs=1e-11)


def test_float32_is_summed_in_float64_and_written_as_float32(cli):
    x = (factors(5000, 6, 2) + 1000).astype(np.float32)
    np.save("x.npy", x)
    pl.DataFrame({"embedding": x}).write_parquet("x.parquet")
    theirs = PCA(2, svd_solver="full").fit(x.astype(float))
    for name, read in (("x.npy", np.load), ("x.parquet", lambda path: pl.read_parquet(path).to_numpy())):
        found = cli.json("fit", name, "--ddof", 1, "-o", f"z{name}")
        assert found["eigenvalues"][:2] == pytest.approx(theirs.explained_variance_, rel=1e-12)
        assert read(f"z{name}").dtype == np.float32


@pytest.fixture
def streaming(cli):
    """A `transform --model` that has been fed some rows, and whose input has not ended."""
    cli("fit", "iris.csv", "--save", "m.json")
    started = []

    def start(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(process := subprocess.Popen([*PCACTL, "transform", "--model", "m.json", *arguments], **pipes))
        process.stdin.write(HEADER + b"\n" + BODY)
        process.stdin.flush()
        return process

    yield start
    for process in started:
        with suppress(OSError), process:
            process.kill()


def test_a_model_scores_rows_before_the_input_ends(streaming):
    process = streaming()
    seen = [process.stdout.readline() for _ in range(151)]
    process.stdin.write(BODY.split(b"\n")[0] + b"\n")
    process.stdin.flush()
    seen.append(process.stdout.readline())
    assert numbers(b"".join(seen).decode()) == pytest.approx(SCORES[[*range(150), 0]], abs=1e-11)


def keep_busy(process):
    """Far more than the pipe and the read-ahead hold, so that scores have been written by the time it is taken."""
    process.stdin.write(BODY * 15_000)
    process.stdin.flush()


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_write_loses_nothing(streaming, name):
    process, number = streaming("-o", write("z.csv", "old")), getattr(signal, name)
    keep_busy(process)
    process.send_signal(number)
    assert process.wait(60) == 128 + number
    assert process.stderr.read() == b""
    assert (Path("z.csv").read_text(), sorted(os.listdir())) == ("old", ["m.json", "z.csv"])


@posix_only
def test_ctrl_c_stops_a_wait_on_a_quiet_pipe(streaming):
    process = streaming()
    assert all(process.stdout.readline() for _ in range(151))
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read()) == (130, b"")


@posix_only
@pytest.mark.parametrize("command", ["transform t.csv", "trace t.csv"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_stops_a_write_that_nobody_reads(command, name):
    write_table("t.csv", factors(20_000, 12, 3))
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    while select.select([], [writing], [], 0)[1]:
        os.write(writing, bytes(4096))
    os.set_blocking(writing, True)
    with subprocess.Popen([*PCACTL, *command.split(), "-q"], stdout=writing, stderr=subprocess.PIPE) as process:
        try:
            watched, used = psutil.Process(process.pid), None
            while used != (used := watched.cpu_times()):  # until it does nothing but wait
                time.sleep(0.5)
            process.send_signal(getattr(signal, name))
            assert (process.wait(60), process.stderr.read()) == (128 + getattr(signal, name), b"")
        finally:
            process.kill()
            os.close(reading)
            os.close(writing)


@pytest.mark.parametrize(
    "command", ["transform --model m.json -o z.csv", "fit -o z.csv --save n.json --plots new/figures"]
)
def test_a_killed_run_leaves_nothing(cli, command):
    cli("fit", "iris.csv", "--save", "m.json")
    write("z.csv", "old")
    with subprocess.Popen([*PCACTL, *command.split()], stdin=subprocess.PIPE) as process:
        process.stdin.write(HEADER + b"\n")
        keep_busy(process)
        process.kill()
    assert (Path("z.csv").read_text(), sorted(os.listdir())) == ("old", ["m.json", "z.csv"])


@pytest.mark.parametrize("lacking", ["O_TMPFILE", "/proc"])
def test_a_draft_is_copied_where_it_cannot_be_linked(cli, monkeypatch, lacking):
    if lacking == "/proc":
        monkeypatch.setattr("pca_cli.tables.writing.drafts._OPEN_FILES", "absent")
    else:
        monkeypatch.setattr("pca_cli.tables.writing.drafts.Draft._open_linkable", lambda *_: None)
    cli("transform", "iris.csv", "-o", write("z.csv", "old"))
    assert numbers(Path("z.csv").read_text()) == pytest.approx(SCORES, abs=1e-11)
    assert os.listdir() == ["z.csv"]


@pytest.mark.parametrize("nowhere", ["2>&-", "2</dev/null", "<&- 2>&-"])
def test_scores_do_not_depend_on_stderr(nowhere):
    assert numbers(shell(f"pcactl transform iris.csv {nowhere}").stdout) == pytest.approx(SCORES, abs=1e-11)


@pytest.mark.parametrize("command", ["transform iris.csv", "fit iris.csv --save m.json", "trace --json", "--help"])
def test_a_closed_stdout_is_an_error(command):
    done = shell(f"pcactl {command} >&-", check=False)
    assert (done.returncode, os.listdir()) == (1, [])
    assert "stdout: it is closed" in done.stderr


def test_a_file_needs_none_of_the_streams():
    shell("pcactl transform iris.csv -o z.csv <&- >&- 2>&-")
    assert numbers(Path("z.csv").read_text()) == pytest.approx(SCORES, abs=1e-11)


@pytest.mark.parametrize("name", ["z.csv", "z.csv.gz", "z.parquet", "z.npy"])
def test_a_full_disk_loses_nothing(name):
    write_table("t.csv", factors(3000, 3, 1))
    done = shell(f"ulimit -f 8; pcactl transform t.csv -o {write(name, 'old')}", check=False)
    assert done.returncode == 1
    assert f"Cannot write {name}" in done.stderr
    assert (Path(name).read_text(), sorted(os.listdir())) == ("old", ["t.csv", name])


@pytest.mark.skipif(WINDOWS or not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["transform iris.csv", "fit iris.csv", "trace --json"])
def test_a_full_stdout_is_an_error(command):
    done = shell(f"pcactl {command} > /dev/full", check=False)
    assert done.returncode == 1
    assert "No space left" in done.stderr


@pytest.mark.parametrize("command", ["transform t.csv -q", "trace t.csv", "trace t.csv --json"])
def test_a_closed_pipe_is_silent(command):
    write_table("t.csv", factors(20_000, 8, 3))
    with subprocess.Popen([*PCACTL, *command.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_a_failure_replaces_none_of_the_outputs(cli):
    write("t.csv", "a,b\n1,2\n3,x\n4,4\n")
    cli.error("fit", "t.csv", "-o", write("z.csv", "old"), "--save", "m.json", "--plots", "new/figures")
    assert (Path("z.csv").read_text(), sorted(os.listdir())) == ("old", ["t.csv", "z.csv"])


@pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=posix_only), os.link])
def test_an_input_is_never_overwritten(cli, iris, link):
    link(iris, "link.csv")
    for arguments in (["transform", iris, "-o", iris], ["fit", iris, "--save", "link.csv"]):
        assert "would be overwritten" in cli.error(*arguments, status=2)
    assert shell(f"pcactl transform -o link.csv < {iris}", check=False).returncode == 2
    assert shell(f"pcactl transform {iris} >> link.csv", check=False).returncode == 2
    assert Path(iris).read_bytes() == IRIS.read_bytes()


@posix_only
def test_replacing_keeps_links_and_permissions(cli):
    Path(write("z.csv", "old")).chmod(0o600)
    os.symlink("z.csv", "link.csv")
    cli("transform", "iris.csv", "-o", "link.csv")
    assert len(records(Path("z.csv").read_text())) == 150
    assert (Path("link.csv").is_symlink(), Path("z.csv").stat().st_mode & 0o777) == (True, 0o600)


def test_devices_and_named_pipes_are_written_and_not_replaced(cli):
    cli("transform", "iris.csv", "-o", os.devnull)
    assert Path(os.devnull).is_char_device()
    assert len(records(shell("mkfifo z; cat z & pcactl transform iris.csv -o z; wait").stdout)) == 150


def test_a_style_sheet_is_an_input_too(cli):
    sheet = write("look.svg", "font.size: 9\n")
    assert "would be overwritten" in cli.error("plot", "scores", "iris.csv", "--style", sheet, "-o", sheet, status=2)


def test_a_bad_output_is_reported_before_the_input_is_read(cli):
    write("t.csv", "")
    assert "Cannot write no/z.csv" in cli.error("transform", "t.csv", "-o", "no/z.csv")
    assert ".xlsx" in cli.error("transform", "t.csv", "-o", "z.xlsx", status=2)
