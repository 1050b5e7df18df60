"""How far the work has come, for whoever draws a progress bar."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    task: str = "Working"
    share: float | None = None  # None where the end cannot be foreseen


_latest = Progress()


def report(task: str, share: float | None = None) -> None:
    global _latest
    _latest = Progress(task, share)


def latest() -> Progress:
    return _latest
