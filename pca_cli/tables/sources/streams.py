"""A file or a pipe as chunks of bytes that can be read again."""

import fcntl
import gzip
import io
import os
import select
import stat
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from pca_cli.errors import DataError
from pca_cli.limits import LARGEST_INFLATED, LARGEST_INFLATION, MB, size_text
from pca_cli.tables.spec import STDIO

CHUNK = 4 * MB
FIRST_CHUNK = MB // 4
_PATIENCE = 0.05  # seconds that a live pipe may stay quiet before its rows so far are passed on


class Stream:
    """The bytes of one input. A pipe is copied to a temporary file as it is read, unless it is `live`."""

    def __init__(self, path: str, live: bool = False, name: str | None = None) -> None:
        self.path, self.live = path, live
        self.name = name or ("stdin" if path == STDIO else path)
        self.position = 0
        status = os.stat(0 if path == STDIO else path)
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        # A named file is opened for each pass, so that thousands of them need no open handles.
        self._reopens = path != STDIO and self.size is not None
        if not self._reopens:
            pipe = io.FileIO(os.dup(0) if path == STDIO else path)
            with suppress(AttributeError, OSError):  # Linux only; 64 kB at a time is slow
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, MB)
            self._pipe, self._spool, self._recording = pipe, tempfile.TemporaryFile(buffering=0), True  # noqa: SIM115
            weakref.finalize(self, _close, pipe, self._spool)

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(io.FileIO(self.path) if self._reopens else _Replay(self))

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def seekable(self) -> IO[bytes]:
        """The whole input, for formats that are not read from front to back."""
        if self._reopens:
            return self.open()
        with self.open() as file:
            while file.read(CHUNK):
                pass
        spool = io.BufferedReader(io.FileIO(os.dup(self._spool.fileno())))
        spool.seek(0)
        return spool

    def last_pass(self) -> None:
        """Stop copying a live pipe, which may never end."""
        self._recording = not self.live

    def chunks(self) -> Iterator[bytes]:
        """From the start, and inflated if they are gzip."""
        with self.open() as raw:
            zipped = self.head(2) == b"\x1f\x8b"
            file: io.BufferedIOBase = gzip.GzipFile(fileobj=raw) if zipped else raw
            try:
                size = FIRST_CHUNK
                while chunk := self._read(file, size):
                    self.position, size = raw.tell(), CHUNK
                    if zipped:
                        self._check_inflation(file.tell())
                    yield chunk
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise DataError(f"{self.name} is a damaged or cut-off gzip file: {error}.\nFetch it again.") from None

    def _read(self, file: io.BufferedIOBase, size: int) -> bytes:
        if self._reopens or not self.live:
            return file.read(size)
        chunk = bytearray(file.read1(size))
        while 0 < len(chunk) < size and select.select([self._pipe], [], [], _PATIENCE)[0]:
            if not (more := file.read1(size - len(chunk))):
                break
            chunk += more
        return bytes(chunk)

    def _check_inflation(self, inflated: int) -> None:
        ratio = inflated / self.position
        whole = ratio * (self.size or self.position)
        if inflated >= CHUNK and ratio > LARGEST_INFLATION and whole > LARGEST_INFLATED:
            raise DataError(
                f"{self.name} inflates {ratio:,.0f} times, to about {size_text(whole)}, and the limit is "
                f"{LARGEST_INFLATION} times.\nIf it really is a table, pipe it in through `gunzip -c`."
            )


class _Replay(io.RawIOBase):
    """A pipe from its start: first what the spool holds, then the pipe itself."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._at = stream, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._at

    def readinto(self, buffer: Any) -> int:
        stream = self._stream
        count = os.preadv(stream._spool.fileno(), [buffer], self._at)
        if not count:
            count = stream._pipe.readinto(buffer) or 0
            rest = memoryview(buffer)[: count if stream._recording else 0]
            while rest:
                rest = rest[stream._spool.write(rest) :]
        self._at += count
        return count


def _close(*files: IO[bytes]) -> None:
    for file in files:
        file.close()
