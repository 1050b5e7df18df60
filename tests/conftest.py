import json
import os
import shutil
import signal
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from support import IRIS

from pca_cli.cli.main import run

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


# Under nohup or &, the commands that tests start would inherit deafness to these. A handler is not inherited.
for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@dataclass
class Result:
    status: int
    out: str
    err: str


class Cli:
    """The command, run in this process. Tests of pipes and signals start a real one."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments, status=0):
        self._capture.readouterr()
        result = Result(run(list(map(str, arguments))), *self._capture.readouterr())
        assert result.status == status, result.err
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out)

    def error(self, *arguments, status=1):
        result = self(*arguments, status=status)
        assert result.out == ""
        assert "Error: " in result.err
        return result.err


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)


@pytest.fixture
def cli(capfd):
    return Cli(capfd)


@pytest.fixture
def iris():
    """A copy that a test may spoil."""
    return shutil.copy(IRIS, "flowers.csv")


@pytest.fixture
def small_blocks(monkeypatch):
    """Read a few hundred bytes at a time, so that a small file meets what a large one does."""
    monkeypatch.setattr("pca_cli.tables.sources.streams.CHUNK", 700)
    monkeypatch.setattr("pca_cli.tables.sources.streams.FIRST_CHUNK", 700)
    monkeypatch.setattr("pca_cli.workflow.summarising.SMALL_TABLE", 0)
