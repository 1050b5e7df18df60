"""A result on stdout, in the format that was asked for."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from pca_cli.cli.options import Format

if TYPE_CHECKING:
    from pca_cli.views.document import Block


def show(
    form: Format,
    document: Iterable["Block"],
    as_json: Callable[[], object] = dict,
    as_rows: Callable[[], Iterable[Sequence[object]]] = list,
    stderr: bool = False,
) -> None:
    if form == "table":
        from pca_cli.views.terminal import Terminal

        Terminal(stderr).show(document)
    elif form in ("json", "csv"):
        from pca_cli.views.machine import csv_text, json_line

        emit([json_line(as_json()) if form == "json" else csv_text(as_rows())], stderr)
    else:
        from pca_cli.views import latex, markdown

        emit((text.encode() for text in (latex if form == "latex" else markdown).render(document)), stderr)


def emit(chunks: Iterable[bytes], stderr: bool = False) -> None:
    # A buffer of our own, since an unbuffered stream may write only a part.
    with open((sys.stderr if stderr else sys.stdout).fileno(), "wb", closefd=False) as file:
        file.writelines(chunks)
