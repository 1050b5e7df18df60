"""The one place where errors become messages and exit statuses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pca_cli.cli.messages import say
from pca_cli.errors import PcaError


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


def _failure(message: str, status: int = 1) -> SystemExit:
    with suppress(OSError):
        say(*f"Error: {message}".split("\n"))
    return SystemExit(status)
