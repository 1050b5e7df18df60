"""What a failed write means."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pca_cli.errors import DataError
from pca_cli.tables.spec import STDIO

CLOSED_STDOUT = "Cannot write stdout: it is closed.\nSend it to a file, or to the null device."


def reader_left(error: BaseException) -> bool:
    """Whether the far end of a pipe has seen enough, as `head` does. Windows calls that an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
        return stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


@contextmanager
def blamed(name: str, advice: str = "Check the path, its permissions and the free space.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if reader_left(error):
            raise
        if name == STDIO and error.errno == errno.EBADF:
            raise DataError(CLOSED_STDOUT) from None
        if sys.platform == "win32" and isinstance(error, PermissionError):
            advice = "If it is open in another program, such as Excel, close it there. Else check its permissions."
        reason = str(error.strerror or error).rstrip(".")
        raise DataError(f"Cannot write {'stdout' if name == STDIO else name}: {reason}.\n{advice}") from None
