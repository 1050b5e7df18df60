"""The one place where errors become messages and exit statuses."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pca_cli.cli.messages import say
from pca_cli.errors import PcaError, UsageError
from pca_cli.limits import memory_caps
from pca_cli.tables.writing.faults import CLOSED_STDOUT, reader_left


@contextmanager
def boundary() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except PcaError as error:
        raise _failure(str(error), error.exit_status) from None
    except MemoryError:
        raise _failure(_out_of_memory()) from None
    except OSError as error:
        raise (SystemExit(0) if reader_left(error) else _failure(_system_fault(error))) from None


def _out_of_memory() -> str:
    if caps := memory_caps():
        return f"Out of memory: {caps[0]}.\nRaise the limit, or give a table with fewer columns."
    return "Out of memory.\nClose other programs, or give a table with fewer columns."


def _system_fault(error: OSError) -> str:
    if error.errno == errno.ENOMEM:
        return _out_of_memory()
    if error.errno == errno.EBADF:
        return CLOSED_STDOUT
    place = f"{error.filename}: " if error.filename else ""
    advice = "Check the paths, and the free space where output and temporary files (TMPDIR) go."
    return f"{place}{error.strerror or error}.\n{advice}"


def usage_failure(message: str, command: list[str]) -> int:
    """Typer's own complaints, in the form of ours. With no arguments it has none, and has shown the help."""
    if message:
        _failure(f"{message}\nSee `{' '.join(['pcactl', *command])} --help`.")
    return UsageError.exit_status


def _failure(message: str, status: int = 1) -> SystemExit:
    say(*f"Error: {message}".split("\n"))
    return SystemExit(status)
