"""A file or a pipe, packed or not, as chunks of bytes that can be read again."""

import io
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

from pca_cli.errors import DataError
from pca_cli.limits import LARGEST_INFLATED, LARGEST_INFLATION, MB, affordable_block, size_text
from pca_cli.tables.sources.pipes import Pipe, Spool
from pca_cli.tables.spec import STDIO

CHUNK = affordable_block(4 * MB)
FIRST_CHUNK = MB // 4
_HEAD = 512  # bytes that tell a format. tar's mark is the deepest
_LEAST_HEAD = 8  # a live pipe is not kept waiting for more


class Stream(ABC):
    """The bytes of one input."""

    name: str
    size: int | None = None  # as stored
    position = 0  # likewise, in the latest pass
    depth = 0  # how many times it has been unpacked
    live = False  # a pipe that is read once, and whose rows should not wait for more

    @abstractmethod
    def open(self) -> io.BufferedReader:
        """As stored, from the start."""

    def seekable(self) -> io.BufferedReader:
        """The whole input, for formats that are not read from front to back."""
        return self.open()

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(_HEAD)

    def chunks(self) -> Iterator[bytes]:
        with self.open() as file:
            size = FIRST_CHUNK
            while chunk := self._read(file, size):
                self.position, size = file.tell(), CHUNK
                yield chunk
        self.check_unchanged()

    def check_unchanged(self) -> None:  # noqa: B027
        """Raise if it is no longer what it was when it was first opened."""

    def last_pass(self) -> None:  # noqa: B027
        """Nothing will be read again after the next pass."""

    def share(self) -> float | None:
        return min(self.position / self.size, 1) if self.size else None

    def _read(self, file: io.BufferedReader, size: int) -> bytes:
        return file.read(size)


def open_stream(path: str, live: bool = False, name: str | None = None) -> Stream:
    status = os.stat(0 if path == STDIO else path)
    if path != STDIO and stat.S_ISREG(status.st_mode):
        # An open file's own status, since Windows and network drives may answer for a name from a stale cache.
        with io.FileIO(path) as file:
            status = os.fstat(file.fileno())
        return _File(path, name or path, status, may_grow=live)
    return _Piped(path, status, live)


class _File(Stream):
    """Opened for each pass, so that thousands of files need no open handles."""

    def __init__(self, path: str, name: str, status: os.stat_result, may_grow: bool) -> None:
        self._path, self.name, self.size = path, name, status.st_size
        self._status, self._may_grow = status, may_grow

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Checked(self._path, self._check))

    def _check(self, now: os.stat_result) -> None:
        then = self._status
        grown = self._may_grow and now.st_size > then.st_size
        same = (now.st_size, now.st_mtime_ns) == (then.st_size, then.st_mtime_ns)
        if now.st_ino != then.st_ino or not (same or grown):
            raise DataError(f"{self.name} changed while it was being read.\nRun again when it is complete.")


class _Checked(io.FileIO):
    """Checked after each read, so that no byte of another version reaches the parser."""

    def __init__(self, path: str, check: Callable[[os.stat_result], None]) -> None:
        super().__init__(path)
        self._check = check

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        self._check(os.fstat(self.fileno()))
        return count

    def readall(self) -> bytes:
        data = super().readall()
        self._check(os.fstat(self.fileno()))
        return data


class _Piped(Stream):
    """Copied to a temporary file as it is read, unless it is live."""

    def __init__(self, path: str, status: os.stat_result, live: bool) -> None:
        self.name, self._once = "stdin" if path == STDIO else path, live
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        self.live = live and self.size is None
        self._pipe = Pipe(path)
        self._spool = Spool(self._pipe)

    def open(self) -> io.BufferedReader:
        return self._spool.open()

    def seekable(self) -> io.BufferedReader:
        self._spool.fill()
        return self.open()

    def head(self) -> bytes:
        with self.open() as file:
            head = self._read(file, _HEAD)
            return head + file.read(0 if b"\n" in head else max(_LEAST_HEAD - len(head), 0))

    def last_pass(self) -> None:
        self._spool.recording = not self._once  # it may never end

    def _read(self, file: io.BufferedReader, size: int) -> bytes:
        if not self.live:
            return file.read(size)
        chunk = bytearray(file.read1(size))
        while 0 < len(chunk) < size and (self._spool.has(file.tell()) or not self._pipe.quiet()):
            if not (more := file.read1(size - len(chunk))):
                break
            chunk += more
        return bytes(chunk)


class Unpacked(Stream):
    """What a compressed stream holds. `unpack` takes that stream, and gives a file to read."""

    def __init__(self, packed: Stream, kind: str, unpack: Callable[[io.BufferedReader], Any]) -> None:
        self._packed, self._kind, self._unpack = packed, kind, unpack
        self.name, self.size, self.live = packed.name, packed.size, packed.live
        self.depth = packed.depth + 1

    @cached_property
    def _spool(self) -> Spool:
        spool = Spool(self.chunks())
        spool.fill()
        return spool

    def open(self) -> io.BufferedReader:
        return self._spool.open()

    def head(self) -> bytes:
        return next(self._inflated(_HEAD, whole=True), b"")

    def chunks(self) -> Iterator[bytes]:
        return self._inflated(FIRST_CHUNK, whole=not self.live)

    def last_pass(self) -> None:
        self._packed.last_pass()

    def _inflated(self, size: int, whole: bool) -> Iterator[bytes]:
        import lzma
        import zipfile
        import zlib

        from isal.igzip_lib import IsalError

        damage: Any = (EOFError, OSError, zlib.error, IsalError, lzma.LZMAError, zipfile.BadZipFile)
        inflated = 0
        with self._packed.open() as raw:
            try:
                with closing(self._unpack(raw)) as file:
                    while chunk := file.read(size) if whole else file.read1(size):
                        self.position, size, inflated = raw.tell(), CHUNK, inflated + len(chunk)
                        self._check_inflation(inflated)
                        yield chunk
            except damage as error:
                if getattr(error, "errno", None):  # the system's fault, and not the file's
                    raise
                raise DataError(
                    f"{self.name} is a damaged or cut-off {self._kind} file: {error}.\nFetch it again."
                ) from None
        self._packed.check_unchanged()

    def _check_inflation(self, inflated: int) -> None:
        ratio = inflated / max(self.position, 1)
        whole = ratio * (self.size or self.position)
        if inflated >= CHUNK and ratio > LARGEST_INFLATION and whole > LARGEST_INFLATED:
            raise DataError(
                f"{self.name} inflates {ratio:,.0f} times, to about {size_text(whole)}, and the limit is "
                f"{LARGEST_INFLATION} times.\nIf it really is a table, unpack it first."
            )
