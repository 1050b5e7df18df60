"""A result on stdout, in the format that was asked for."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pca_cli.cli.messages import tell
from pca_cli.cli.shared import Display, Format

if TYPE_CHECKING:
    from pca_cli.api.result import Result, Shown
    from pca_cli.views.document import Block


def show_and_tell(result: "Result", display: Display) -> None:
    show(result, display)
    tell(display, result.notes)


def show(result: "Shown", display: Display, stderr: bool = False, **details: Any) -> None:
    """`details` are for the document."""
    from pca_cli.views.numbers import NumberFormat

    if display.form in ("json", "csv"):
        from pca_cli.views.machine import csv_text, json_line

        emit([json_line(result.as_json()) if display.form == "json" else csv_text(result.as_rows())], stderr)
    else:
        document = result.as_document(NumberFormat(display.digits), display.form != "table", **details)
        show_document(document, display.form, stderr)


def show_document(document: Iterable["Block"], form: Format, stderr: bool = False) -> None:
    if form == "table":
        from pca_cli.views.terminal import Terminal

        Terminal(stderr).show(document)
    else:
        from pca_cli.views import latex, markdown

        emit((text.encode() for text in (latex if form == "latex" else markdown).render(document)), stderr)


def emit(chunks: Iterable[bytes], stderr: bool = False) -> None:
    # A buffer of our own, since an unbuffered stream may write only a part.
    with open((sys.stderr if stderr else sys.stdout).fileno(), "wb", closefd=False) as file:
        file.writelines(chunks)
