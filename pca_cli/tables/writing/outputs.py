"""Files that are replaced whole or not at all, and never over an input."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from pca_cli.errors import UsageError
from pca_cli.tables.spec import STDIO
from pca_cli.tables.writing.drafts import Draft
from pca_cli.tables.writing.faults import blamed, reader_left

__all__ = ["Output", "Outputs", "blamed"]


@dataclass(frozen=True)
class Output:
    name: str
    file: IO[bytes]
    draft: Draft | None = None  # where the bytes go until all is well

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def write(self, data: bytes | memoryview) -> None:
        with blamed(self.name):
            self.file.write(data)
            self.file.flush()


class Outputs:
    """Open every output before the work starts. They replace their targets together, when the block ends well."""

    def __init__(self, inputs: Sequence[str | None] = ()) -> None:
        self._inputs: dict[object, str] = {
            identity: name for name in inputs if name and (identity := _identity(name, 0))
        }
        self._open: list[Output] = []
        self._new_folders: list[Path] = []  # each before its parent

    def __enter__(self) -> Self:
        return self

    def open(self, name: str) -> Output:
        if (source := self._inputs.get(_identity(name, 1))) is not None:
            shown = "stdout" if name == STDIO else name
            raise UsageError(f"{shown} is the input {source}, and would be overwritten.\nWrite to another file.")
        with blamed(name):
            target = Path(os.path.realpath(name))
            for other in self._open:
                if target == other.draft.target if other.draft else name == other.name != os.devnull:
                    raise UsageError(f"{name} is named for two outputs.\nGive each its own.")
            if name == STDIO:
                # A buffer of our own, since an unbuffered stdout may write only a part.
                output = Output(name, open(sys.stdout.fileno(), "wb", closefd=False))  # noqa: SIM115
            elif name.endswith(("/", os.sep)) or name.startswith(("/dev/std", "/dev/fd/")) or _is_special(name):
                output = Output(name, open(name, "ab"))  # noqa: SIM115
            else:
                draft = Draft(target, next(folder for folder in target.parents if folder not in self._new_folders))
                output = Output(name, draft.file, draft)
        self._open.append(output)
        return output

    def folder(self, name: str) -> None:
        """Allow outputs in it. If it is new, it is made only once they are finished."""
        with blamed(name):
            path = Path(os.path.realpath(name))
            self._new_folders += [folder for folder in (path, *path.parents[:-1]) if not folder.exists()]

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, *_: object) -> None:
        try:
            # A reader that has seen enough of stdout is no reason to lose the files that were finished.
            if error is None or reader_left(error):
                self._commit(finished_only=error is not None)
        finally:
            for output in self._open:
                with suppress(OSError):
                    output.file.close()
                if output.draft:
                    output.draft.discard()
            for folder in self._new_folders:
                with suppress(OSError):  # it stays if it holds something
                    folder.rmdir()

    def _commit(self, finished_only: bool) -> None:
        drafts = {o.name: o.draft for o in self._open if o.draft and (o.file.tell() or not finished_only)}
        for step in (Draft.finish, Draft.replace_target):
            for name, draft in drafts.items():
                with blamed(name):
                    step(draft)


def _is_special(name: str) -> bool:
    return Path(name).exists() and not Path(name).is_file()


def _identity(name: str, standard: int) -> tuple[int, int | str] | None:
    """What two names of one regular file have in common."""
    try:
        status = os.stat(standard if name == STDIO else name)
    except OSError:
        return None
    # Some of Windows' network and cloud drives number every file 0.
    return (status.st_dev, status.st_ino or os.path.realpath(name)) if stat.S_ISREG(status.st_mode) else None
