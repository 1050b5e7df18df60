"""The one place where errors become messages and exit statuses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pca_cli.cli.messages import say
from pca_cli.errors import PcaError, UsageError


@contextmanager
def boundary() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise SystemExit(0) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except PcaError as error:
        raise _failure(str(error), error.exit_status) from None
    except MemoryError:
        raise _failure("Out of memory.\nChoose fewer features with --columns or --top, or allow more.") from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = "Check the paths, and the free space where output and temporary files (TMPDIR) go."
        raise _failure(f"{place}{error.strerror or error}.\n{advice}") from None


def usage_failure(message: str, command: list[str]) -> int:
    """Typer's own complaints, in the form of ours. With no arguments it has none, and has shown the help."""
    if message:
        _failure(f"{message}\nSee `{' '.join(['pcactl', *command])} --help`.")
    return UsageError.exit_status


def _failure(message: str, status: int = 1) -> SystemExit:
    with suppress(OSError):
        say(*f"Error: {message}".split("\n"))
    return SystemExit(status)
