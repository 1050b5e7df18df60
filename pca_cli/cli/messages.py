"""What goes to stderr: errors, notes and progress."""

import shutil
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from pca_cli.progress import latest
from pca_cli.wording import printable

if TYPE_CHECKING:
    from pca_cli.cli.shared import Messages

_PROGRESS_AFTER = 1.0  # seconds


def say(*lines: str) -> None:
    for line in map(printable, lines):
        if sys.stderr.isatty():
            line = textwrap.fill(line, shutil.get_terminal_size().columns, break_on_hyphens=False)
        with suppress(OSError):  # a message that has nowhere to go must not cost the result
            print(line, file=sys.stderr)


def tell(messages: "Messages", notes: Iterable[str]) -> None:
    if not messages.quiet:
        sys.stdout.flush()
        say(*(f"Note: {note}" for note in dict.fromkeys(notes)))


@contextmanager
def progress(messages: "Messages", to_stdout: bool = False) -> Iterator[None]:
    """Show a bar on a terminal once the work has taken a second, unless its rows are going to that terminal too."""
    if messages.quiet or not sys.stderr.isatty() or (to_stdout and sys.stdout.isatty()):
        yield
        return
    done = threading.Event()
    watcher = threading.Thread(target=_show_progress, args=(done,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _show_progress(done: threading.Event) -> None:
    if done.wait(_PROGRESS_AFTER):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Working", total=None)
        while True:
            now = latest()
            bar.tasks[0].total = None if now.share is None else 1  # None makes the bar pulse
            bar.update(task, description=now.task, completed=now.share or 0)
            if done.wait(0.1):
                return
