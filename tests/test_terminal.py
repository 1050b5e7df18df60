"""What only a terminal shows, and text that must stay text."""

import os
import re
import select
import shutil
import subprocess
import time

import pytest
from markdown_it import MarkdownIt
from support import IRIS, IRIS_VALUES, PCACTL, shell, write_table

from pca_cli.cli.app import COMMANDS
from pca_cli.views.document import Paragraph
from pca_cli.views.pager import page_through
from pca_cli.views.terminal import Terminal

MARKUP = ["[bold]a[/s]", ":smile: *b* | <i>", "`c` [d](e) $f$", "\x1b[31mg_"]


class OnTerminal:
    def __init__(self, *arguments, **streams):
        self._termios = pytest.importorskip("termios")
        self.terminal, far_end = os.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), far_end) | streams
        environment = os.environ | {"TERM": "xterm", "LINES": "200"}
        self.process = subprocess.Popen([*PCACTL, *arguments], env=environment, start_new_session=True, **streams)
        self._far_end = far_end

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)
        os.close(self._far_end)

    def until(self, text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.terminal], [], [], 60)[0], seen.decode()
            seen += os.read(self.terminal, 65536)
        return seen.decode(errors="replace")

    def press(self, key):
        # A key that came before the terminal went raw would be thrown away.
        deadline = time.monotonic() + 60
        while self._termios.tcgetattr(self._far_end)[3] & self._termios.ICANON and time.monotonic() < deadline:
            time.sleep(0.01)
        os.write(self.terminal, key.encode())


def test_step_moves_forwards_and_backwards():
    with OnTerminal("trace", "--step") as run:
        assert "Before round 1" in run.until("q: quit")
        for key, page in [(" ", "Round 1"), ("\x1b[C", "Round 2"), ("b", "Round 1")]:
            run.press(key)
            assert page in run.until("q: quit")
        run.press("q")
        assert run.process.wait(60) == 0


@pytest.mark.parametrize(
    ("on", "back"),
    [("\x1b[C", "\x1b[D"), ("\x1bOC", "\x1b[5~"), ("\xe0M", "\xe0K"), ("\x00Q", "\x00I"), ("\r", "\b")],
)
def test_the_pager_knows_the_keys_of_terminals_and_of_windows(capfd, on, back):
    pages = ([Paragraph(f"sheet {number}")] for number in range(3))
    page_through(Terminal(), pages, iter([on, on, "\xe0S", back, "q"]).__next__)
    assert re.findall(r"sheet (\d)", capfd.readouterr().out) == list("01221")


def test_slow_work_shows_progress_on_a_terminal():
    rows = IRIS.read_bytes().split(b"\n", 1)[1]
    with OnTerminal("transform", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as run:
        run.process.stdin.write(rows * 100)
        run.process.stdin.flush()
        assert "0:00:0" in run.until("0:00:0")
        run.process.stdin.close()
        assert run.process.wait(60) == 0


def test_no_input_on_a_terminal_is_an_error_and_no_wait():
    with OnTerminal("fit") as run:
        assert run.process.wait(60) == 2
        assert "No input" in run.until("pipe a table in")


@pytest.mark.parametrize("command", ["fit", "describe", "loadings", "trace"])
def test_names_are_never_markup(cli, command):
    write_table("t.csv", IRIS_VALUES, MARKUP)
    out = cli(command, "t.csv").out
    assert all(name in out for name in MARKUP[:3])
    assert "\x1b" not in out
    page = MarkdownIt("commonmark").enable("table").render(cli(command, "t.csv", "--format", "markdown").out)
    assert all(name.replace("<", "&lt;").replace(">", "&gt;") in page for name in MARKUP[:3])


def test_a_table_too_wide_is_split_and_no_digit_is_cut(cli):
    out = cli("fit", "iris.csv", "-k", 4, "--digits", 15).out
    assert max(map(len, out.splitlines())) <= 80
    assert all(f"{value:.15f}" in out for row in cli.json("fit", "iris.csv", "-k", 4)["components"] for value in row)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_groups_and_an_example_that_runs(cli, command):
    out = cli(command, "--help").out
    assert "─ Reading ─" in out
    assert "─ Output ─" in out
    assert max(map(len, out.splitlines())) <= 80
    cli("fit", "iris.csv", "--save", "model.json", "-o", "scores.csv")
    shutil.copytree(IRIS.parent, "data")
    (example,) = re.findall("Example: (.*)", out)
    assert f"pcactl {command} " in example
    shell(example)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "polars", "matplotlib"}),
        ("fit --help", {"numpy", "polars", "matplotlib"}),
        ("fit iris.csv", {"matplotlib", "scipy", "chardet", "jinja2", "distributed"}),
        ("transform iris.csv", {"matplotlib", "scipy", "rich", "psutil"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    lines = shell(f"python -X importtime -m pca_cli {arguments}").stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "typer" in imported
    assert not imported & unwanted


def test_completion_offers_commands_and_choices(cli):
    assert "_PCACTL_COMPLETE" in shell("pcactl --show-completion; :").stdout
    ask = "_PCACTL_COMPLETE=complete_bash COMP_WORDS='pcactl {}' COMP_CWORD={} pcactl".format
    assert shell(ask("tra", 1)).stdout.split() == ["transform", "trace"]
    assert shell(ask("fit --route s", 3)).stdout.split() == ["svd"]
