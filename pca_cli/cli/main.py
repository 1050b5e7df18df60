"""The `pcactl` entry point."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import typer

COMMANDS = (
    *("fit", "transform", "inverse", "trace", "compare"),
    *("describe", "choose", "loadings", "outliers", "plot", "report"),
)


def build_app(names: Sequence[str] = COMMANDS) -> "typer.Typer":
    import typer

    from pca_cli.cli.root import root

    app = typer.Typer(no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(root)
    for name in names:
        app.command(name)(getattr(import_module(f"pca_cli.cli.{name}"), name))
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        # Building every command's options would be a tenth of a small run.
        app = build_app([name for name in COMMANDS if name in arguments[:1]] or COMMANDS)
        app(arguments, prog_name="pcactl", obj=arguments)
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def _terminated(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)  # as an exception, so that unfinished files are removed


def main() -> NoReturn:
    # A run makes many long-lived objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(500_000)
    # Idle OpenBLAS threads spin for a while by default, on the cores that parsing needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "14")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _terminated)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    # Every file is closed by now. Tearing down numpy and polars takes longer than a small fit.
    os._exit(status)
