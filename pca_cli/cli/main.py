"""The `pcactl` entry point."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    import typer

    from pca_cli.cli.app import COMMANDS, make_app
    from pca_cli.cli.boundary import usage_failure

    app = make_app([name for name in arguments[:1] if name in COMMANDS] or COMMANDS)
    try:
        return int(app(list(arguments), prog_name="pcactl", obj=["pcactl", *arguments], standalone_mode=False) or 0)
    except typer.TyperException as error:
        return usage_failure(
            " ".join(error.format_message().split()), [name for name in arguments[:1] if name in COMMANDS]
        )
    except SystemExit as ending:
        return int(ending.code or 0)


def _terminated(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)  # as an exception, so that unfinished files are removed


def main() -> NoReturn:
    # A run makes many long-lived objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(500_000)
    # Idle OpenBLAS threads spin for a while by default, on the cores that parsing needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "14")
    with suppress(AttributeError):
        # glibc would hand each block's buffers back to the kernel, and fault them in again for the next.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        mallopt(_M_ARENA_MAX, 1)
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
