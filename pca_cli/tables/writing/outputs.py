"""Files that are replaced whole or not at all, and never over an input."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.spec import STDIO


@dataclass(frozen=True)
class Output:
    name: str
    file: IO[bytes]
    draft: Path | None = None  # where the bytes go until all is well
    target: Path | None = None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def write(self, data: bytes | memoryview) -> None:
        with blamed(self.name):
            self.file.write(data)
            self.file.flush()


@contextmanager
def blamed(name: str, advice: str = "Check the path, its permissions and the free space.") -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        shown = "stdout" if name == STDIO else name
        raise DataError(f"Cannot write {shown}: {error.strerror or error}.\n{advice}") from None


class Outputs:
    """Open every output before the work starts. They replace their targets together, when the block ends well."""

    def __init__(self, inputs: Sequence[str | None] = ()) -> None:
        self._inputs: dict[object, str] = {
            identity: name for name in inputs if name and (identity := _identity(name, 0))
        }
        self._open: list[Output] = []
        self._made: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def open(self, name: str) -> Output:
        if (source := self._inputs.get(_identity(name, 1))) is not None:
            shown = "stdout" if name == STDIO else name
            raise UsageError(f"{shown} is the input {source}, and would be overwritten.\nWrite to another file.")
        target = Path(os.path.realpath(name))
        if any(name == other.name != os.devnull or target == other.target for other in self._open):
            raise UsageError(f"{name} is named for two outputs.\nGive each its own.")
        with blamed(name):
            if name == STDIO:
                # A buffer of our own, since an unbuffered stdout may write only a part.
                output = Output(name, open(sys.stdout.fileno(), "wb", closefd=False))  # noqa: SIM115
            elif name.endswith("/") or name.startswith(("/dev/std", "/dev/fd/")) or _is_special(name):
                output = Output(name, open(name, "ab"))  # noqa: SIM115
            else:
                output = _draft(name, target)
        self._open.append(output)
        return output

    def folder(self, name: str) -> None:
        path = Path(name)
        self._made += [folder for folder in (path, *path.parents) if not folder.exists()]
        with blamed(name):
            path.mkdir(parents=True, exist_ok=True)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            # A reader that has seen enough of stdout is no reason to lose the files that were finished.
            if kind is None or kind is BrokenPipeError:
                self._commit(finished_only=kind is not None)
        finally:
            for output in self._open:
                if output.draft:
                    output.draft.unlink(missing_ok=True)
                with suppress(OSError):
                    output.file.close()
            for folder in self._made:
                with suppress(OSError):  # it stays if it holds something
                    folder.rmdir()

    def _commit(self, finished_only: bool) -> None:
        drafts = [output for output in self._open if output.draft and not (finished_only and not output.file.tell())]
        for output in drafts:
            with blamed(output.name):
                output.file.close()
        for output in drafts:
            assert output.draft and output.target
            with blamed(output.name):
                output.draft.replace(output.target)


def _draft(name: str, target: Path) -> Output:
    if target.exists():
        os.close(os.open(target, os.O_WRONLY))  # fails where the file is read-only
        mode = stat.S_IMODE(target.stat().st_mode)
    else:
        os.umask(mask := os.umask(0o077))
        mode = 0o666 & ~mask
    handle, draft = tempfile.mkstemp(prefix=f".{target.name[:40]}.", suffix=".part", dir=target.parent)
    with suppress(OSError):  # some file systems have no modes
        os.fchmod(handle, mode)
    return Output(name, os.fdopen(handle, "wb"), Path(draft), target)


def _is_special(name: str) -> bool:
    return Path(name).exists() and not Path(name).is_file()


def _identity(name: str, standard: int) -> tuple[int, int] | None:
    """What two names of one regular file have in common."""
    try:
        status = os.stat(standard if name == STDIO else name)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
