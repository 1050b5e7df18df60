"""The `pcactl` entry point. It alone changes the process: its streams, signals, allocator and environment."""

import ctypes
import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from pca_cli.cli.boundary import boundary, usage_failure
from pca_cli.limits import MB, memory_caps

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_GRACE = 1.0  # seconds for a run to stop by itself after a signal
_SHOW_CURSOR = b"\x1b[?25h"
_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    import typer

    from pca_cli.cli.app import COMMANDS, make_app

    named = [name for name in arguments[:1] if name in COMMANDS]
    app = make_app(named or COMMANDS)
    try:
        return int(app(list(arguments), prog_name="pcactl", standalone_mode=False) or 0)
    except typer.TyperException as error:
        return usage_failure(" ".join(error.format_message().split()), named)
    except SystemExit as ending:
        return int(ending.code or 0)


def main() -> NoReturn:
    # A run makes many long-lived objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(500_000)
    # Idle OpenBLAS threads spin for a while by default, on the cores that parsing needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "14")
    _hold_closed_streams()
    _write_utf8()
    _tune_allocator()
    for number in _STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    status = 0
    try:
        with boundary():
            if any(cap.mapped or cap.threads < (os.cpu_count() or 1) for cap in memory_caps()):
                from pca_cli.cli.capped import run_capped

                status = run_capped(_run_stoppably)
            else:
                status = _run_stoppably()
    except SystemExit as ending:
        status = status or int(ending.code or 0)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now. Tearing down numpy and polars takes longer than a small fit.
    os._exit(status)


def _hold_closed_streams() -> None:
    """After `>&-`, the next file to be opened would become stdout. Only stderr's text may go nowhere unnoticed."""
    for number, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.dup2(os.open(os.devnull, mode), number)
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", closefd=False)  # noqa: SIM115


def _write_utf8() -> None:
    """A file or a pipe gets the same bytes on every system. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def _tune_allocator() -> None:
    """glibc would hand each block's buffers back to the kernel, and fault them in again for the next."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 * MB)
        mallopt(_M_TRIM_THRESHOLD, 64 * MB)
        mallopt(_M_ARENA_MAX, 1)


def _stop(number: int, frame: object) -> NoReturn:
    """As an exception, so that the terminal and the outputs are put in order. No second signal may disturb that."""
    signal.signal(number, lambda *_: None)
    sys.exit(128 + number)


def _run_stoppably() -> int:
    """Python sees a signal only between its own steps: not in a long BLAS call, nor in a write to a full pipe, which
    polars' hook for Ctrl-C resumes. So a thread ends a run that has not stopped by itself. The drafts go with it."""
    signals, wakeup = os.pipe()
    if sys.platform != "win32":
        os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)

    def enforce() -> None:
        number = os.read(signals, 1)[0]
        time.sleep(_GRACE)
        if sys.platform != "win32" and os.isatty(2):
            os.write(2, _SHOW_CURSOR)  # the progress bar hides it
        os._exit(128 + number)

    threading.Thread(target=enforce, daemon=True).start()
    return run(sys.argv[1:])
