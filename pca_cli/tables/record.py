"""The one account of a table's lines and columns. `describe` prints it, and the notes come from it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pca_cli.tables.columns.layout import Layout
from pca_cli.tables.sources.reasons import UNREMARKABLE, Aside, Reason
from pca_cli.wording import listed

_MOST_RUNS = 50  # listed for each reason. A double-spaced file has one for each row


@dataclass(frozen=True)
class SetAside:
    """Lines that are neither the header nor data."""

    source: str
    lines: range  # from 1
    reason: str


@dataclass(frozen=True)
class Record:
    layout: Layout  # each column's role, and why
    set_aside: tuple[SetAside, ...] = ()
    notes: tuple[str, ...] = ()


class Ledger:
    """The lines of one source that a pass sets aside."""

    def __init__(self, source: str, unit: str) -> None:
        self._source, self._unit = source, unit
        self._runs: dict[Reason, list[range]] = defaultdict(list)
        self._counts, self._last = Counter[Reason](), dict[Reason, int]()

    def add(self, aside: Aside) -> None:
        for reason, lines in aside.items():
            if not len(lines):
                continue
            runs, numbers = self._runs[reason], np.asarray(lines)
            breaks = np.flatnonzero(np.diff(numbers) > 1)
            firsts, lasts = numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)]
            for first, last in zip(firsts[:_MOST_RUNS].tolist(), lasts.tolist(), strict=False):
                if runs and runs[-1].stop == first:
                    runs[-1] = range(runs[-1].start, last + 1)
                elif len(runs) < _MOST_RUNS:
                    runs.append(range(first, last + 1))
            self._counts[reason] += len(numbers)
            self._last[reason] = int(numbers[-1])

    def items(self) -> list[SetAside]:
        items = []
        for reason, runs in self._runs.items():
            items += [SetAside(self._source, run, reason.value) for run in runs]
            if more := self._counts[reason] - sum(map(len, runs)):
                span = range(runs[-1].stop, self._last[reason] + 1)
                items.append(SetAside(self._source, span, f"{reason}: {more:,} of these"))
        return sorted(items, key=lambda item: item.lines.start)

    def notes(self) -> Iterator[str]:
        parts = [f"{self._named(reason)} ({reason})" for reason in self._runs if reason not in UNREMARKABLE]
        if parts:
            yield f"{self._source}: skipped {'; '.join(parts)}."

    def _named(self, reason: Reason) -> str:
        runs, count = self._runs[reason], self._counts[reason]
        if len(runs) > 4:
            return f"{count:,} {self._unit}s from {self._unit} {runs[0].start}"
        spans = listed([f"{run.start}-{run[-1]}" if len(run) > 1 else str(run.start) for run in runs])
        return f"{self._unit}{'s' if count > 1 else ''} {spans}"
