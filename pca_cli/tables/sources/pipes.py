"""Bytes that come once, made readable again."""

import io
import os
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from queue import Queue
from typing import Any

from pca_cli.limits import MB
from pca_cli.tables.parallel import awaited
from pca_cli.tables.spec import STDIO

_PATIENCE = 0.05  # seconds that a live pipe may stay quiet before its rows so far are passed on
_READS_AHEAD = 4  # of up to a megabyte each


class Pipe(Iterator[bytes]):
    """A thread does the reading, so that waiting for it can be timed and interrupted on any system."""

    def __init__(self, path: str) -> None:
        self._reads: Queue[bytes | OSError] = Queue(_READS_AHEAD)
        self._ended = False
        threading.Thread(target=_pump, args=(path, self._reads), daemon=True).start()

    def __next__(self) -> bytes:
        data = b"" if self._ended else awaited(self._reads)
        if isinstance(data, OSError) or not data:
            self._ended = True
            raise data or StopIteration
        return data

    def quiet(self) -> bool:
        """Whether nothing more comes for a moment."""
        deadline = time.monotonic() + _PATIENCE
        while self._reads.empty() and not self._ended and time.monotonic() < deadline:
            time.sleep(_PATIENCE / 50)
        return self._reads.empty()


def _pump(path: str, reads: Queue[bytes | OSError]) -> None:
    try:
        with io.FileIO(os.dup(0) if path == STDIO else path) as pipe:
            with suppress(ImportError, AttributeError, OSError):  # a hint for Linux, where 64 kB at a time is slow
                import fcntl

                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, MB)
            while data := pipe.read(MB):
                reads.put(data)
        reads.put(b"")
    except OSError as error:
        reads.put(error)


class Spool:
    """Copies chunks to a temporary file as they are asked for, until `recording` is turned off."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.recording, self.size = True, 0
        self._chunks, self._unread, self._turn = chunks, memoryview(b""), threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Replay(self))

    def fill(self) -> None:
        for chunk in self._chunks:
            self._append(chunk)

    def has(self, at: int) -> bool:
        """Whether reading from here needs no new chunk."""
        return at < self.size or bool(self._unread)

    def read(self, buffer: Any, at: int) -> int:
        with self._turn:
            if at < self.size:
                self._file.seek(at)
                return self._file.readinto(buffer)
            chunk = self._unread or memoryview(next(self._chunks, b""))
            count = min(len(chunk), len(buffer))
            buffer[:count] = chunk[:count]
            if self.recording:
                self._append(chunk)
            else:
                self._unread = chunk[count:]
            return count

    def _append(self, chunk: bytes | memoryview) -> None:
        self._file.seek(self.size)
        self.size += self._file.write(chunk)


class _Replay(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._at = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._spool.size)[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        count = self._spool.read(buffer, self._at)
        self._at += count
        return count
