"""A run under a memory cap. The libraries read their settings as they load, so this comes before any of them."""

import ctypes
import mmap
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from pca_cli.errors import DataError
from pca_cli.limits import MB, affordable_threads, cores, memory_caps, size_text

_PR_SET_PDEATHSIG = 1
_STACK = 2 * MB  # for each thread, in place of 8 MB. Nothing here recurses deeply
_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS")
# Left alone, the allocators of polars and pyarrow reserve address space by the gigabyte, and never give it back.
_FRUGAL = {
    "_RJEM_MALLOC_CONF": "background_thread:false,narenas:1,retain:false",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def run_capped(run: Callable[[], int]) -> int:
    caps = memory_caps()
    if caps[0].size < caps[0].least:
        raise DataError(f"pcactl needs {size_text(caps[0].least)} of memory to start, and {caps[0]}.\nRaise the limit.")
    if (threads := affordable_threads(cores())) < cores():
        asked = [int(count) for name in _THREAD_COUNTS if (count := os.environ.get(name, "")).isdecimal()]
        os.environ.update(dict.fromkeys(_THREAD_COUNTS, str(min([threads, *filter(None, asked)]))))
    if sys.platform != "linux" or not any(cap.mapped for cap in caps):
        return run()
    os.environ.update(_FRUGAL)  # over any that are inherited: a parent that imported polars has set its own
    os.environ["RUST_BACKTRACE"] = "0"  # making one takes memory, just when there is none
    threading.stack_size(_STACK)
    return _watched(run)


def _watched(run: Callable[[], int]) -> int:
    """Run in a child. polars and BLAS answer a failed allocation by ending the process, so another must report it."""
    finished = mmap.mmap(-1, 1)  # shared with the child
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the child's status is lost
    if not (child := os.fork()):
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        try:
            return run()
        except BaseException as error:
            # A library that cannot be mapped, a thread that cannot start, or the panic that either is in Rust.
            if isinstance(error, ImportError | RuntimeError | SystemError) or type(error).__name__ == "PanicException":
                raise MemoryError from error
            raise
        finally:
            finished[0] = 1

    def pass_on(number: int, frame: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, pass_on)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if -status in (signal.SIGABRT, signal.SIGSEGV) or (0 < status < 128 and not finished[0]):
        raise MemoryError
    return status if status >= 0 else 128 - status
