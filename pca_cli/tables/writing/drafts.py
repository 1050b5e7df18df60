"""The next content of a file. The system removes it with the process, even after `kill -9`, until it is finished."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from pca_cli.limits import MB

_OPEN_FILES = "/proc/self/fd"


class Draft:
    def __init__(self, target: Path, folder: Path) -> None:
        """`folder` exists, on the target's file system."""
        self.target = target
        self._old_mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        self._path = folder / f".{target.name[:40]}.{os.urandom(6).hex()}.part"
        self._check_target()
        linkable = self._open_linkable(folder)
        self._linkable = linkable is not None
        self.file: IO[bytes] = linkable or tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def finish(self) -> None:
        """Give it a name beside the target. Whatever can fail should fail here, before any target is replaced."""
        self._check_target()
        self.file.flush()
        if not (self._linkable and self._linked()):
            self.file.seek(0)
            with open(self._path, "xb", opener=self._create) as copy:
                shutil.copyfileobj(self.file, copy, MB)
        if self._old_mode is not None:
            with suppress(OSError):  # some file systems have no modes
                self._path.chmod(self._old_mode)
        self.target.parent.mkdir(parents=True, exist_ok=True)

    def replace_target(self) -> None:
        self._path.replace(self.target)

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _check_target(self) -> None:
        if self.target.exists():
            os.close(os.open(self.target, os.O_WRONLY))  # fails where the file is read-only
            self.target.replace(self.target)  # changes nothing, but fails on Windows while a program has it open

    def _create(self, path: str | Path, flags: int) -> int:
        return os.open(path, flags, 0o666 if self._old_mode is None else self._old_mode)

    def _open_linkable(self, folder: Path) -> IO[bytes] | None:
        """On Linux, most file systems can name such a file later, which saves copying it."""
        if hasattr(os, "O_TMPFILE"):
            with suppress(OSError):
                return open(self._create(folder, os.O_TMPFILE | os.O_RDWR), "w+b")
        return None

    def _linked(self) -> bool:
        try:
            # Python follows the link only when it is also given a descriptor, which an absolute path ignores.
            os.link(f"{_OPEN_FILES}/{self.file.fileno()}", self._path, src_dir_fd=self.file.fileno())
        except OSError:
            return False
        return True
