"""Rows that summarise the others: totals, subtotals, means and sds. A total would swamp the first component."""

import re
from collections import defaultdict
from functools import reduce
from itertools import accumulate
from operator import add

import numpy as np
import polars as pl

from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import Floats
from pca_cli.tables.rows.evidence import Moments, Statistic, chance, halves, headings, subtotals
from pca_cli.tables.rows.suspects import Row, RowNamer

# A word in a row's label, and the statistic to test. The last few only go with a row that passes.
_WORDS: dict[str, Statistic | None] = {
    **dict.fromkeys(("total", "totals", "subtotal", "totale", "gesamt", "insgesamt", "summe", "sum", "all"), "sum"),
    **dict.fromkeys(("mean", "means", "average", "avg", "moyenne", "mittelwert"), "mean"),
    **dict.fromkeys(("sd", "std", "stdev", "stddev", "deviation"), "sd"),
    **dict.fromkeys(("median", "min", "max", "minimum", "maximum", "count", "variance", "sem"), None),
}
_ANY_WORD = rf"(?i-u)\b({'|'.join(_WORDS)})\b"
_SURE_WORD = re.compile("total|gesamt")  # no sample is likely to be called so
_PLAIN_LABEL = r"(?i)\W*(?:grand |overall )?(?:totals?|mean|average)\W*"

_MOST_LABELLED = 200  # rows. Past this, the word is a level of some category
_LAST_ROWS = 4  # a mean, a count or a note may follow the totals
_FIRST_CELLS = 2**21  # those rows keep their batches in memory
_FIRST_ROWS, _MOST_RUNS = 400, 20  # searched for subtotals that have no such word
# The chances below which a row is taken for a summary. tests/benchmarks/false_stops.py measures what they let through.
_WITH_A_WORD, _WITHOUT = 1e-3, 2e-5
_TELLING, _LEAST_DIGITS = 0.1, 0.02  # for one row, with a word and without. Likelier agreements say nothing
_MOST = 0.55  # of the rows with a word. The rest may be groups of one row, or totals of totals
_SAID = {
    "sum": "is the sum of other rows, so it is a total",
    "mean": "is the mean of other rows",
    "sd": "is the sd of other rows",
}


class SummaryWatch:
    """Watches the batches of one file."""

    def __init__(self, namer: RowNamer) -> None:
        self._namer = namer
        self._first_rows = max(min(_FIRST_ROWS, _FIRST_CELLS // namer.width), 2)
        self._labelled: list[tuple[Row, str]] = []  # each with its word
        self._runs: list[Moments] = []  # of the other rows: before the first of those, and after each
        self._first: list[tuple[Batch, int]] = []
        self._last: list[tuple[Batch, int]] = []

    def add(self, batch: Batch, rows: np.ndarray) -> None:
        """`rows` are those that will be fitted."""
        if not len(rows) or not batch.values.shape[1]:
            return
        values = batch.values[slice(None) if len(rows) == len(batch) else rows, self._namer.columns]
        self._first += [(batch, at) for at in rows[: self._first_rows - len(self._first)].tolist()]
        self._last = [*self._last, *((batch, at) for at in rows[-_LAST_ROWS - 1 :].tolist())][-_LAST_ROWS - 1 :]
        start = 0
        with np.errstate(all="ignore"):
            for i, (label, word) in [*sorted(self._labels(batch, rows).items()), (len(rows), ("", ""))]:
                run = Moments.of(values[start:i], batch.complete, spread=bool(self._namer.label_columns))
                self._runs.append(self._runs.pop() + run if self._runs and not start else run)
                if word:
                    self._labelled.append((self._namer.row(batch, int(rows[i]), label), word))
                start = i + 1

    def _labels(self, batch: Batch, rows: np.ndarray) -> dict[int, tuple[str, str]]:
        found: dict[int, tuple[str, str]] = {}
        for column in map(batch.column, self._namer.label_columns):
            room = _MOST_LABELLED - len(self._labelled) - len(found)
            if column.dtype == pl.String and room > 0:
                cells = column if len(rows) == len(batch) else column.gather(rows)
                for i in cells.str.contains(_ANY_WORD).arg_true().head(room):
                    word = re.findall(_ANY_WORD.replace("-u", "a"), cells[i])[0]
                    found.setdefault(i, (cells[i].strip(), word.lower()))
        return found

    def verdict(self) -> list[str]:
        """Raise, or give notes on what is in doubt."""
        if not self._runs:
            return []
        with np.errstate(all="ignore"):
            labelled = self._proven_by_word()
            found = labelled or [(row, "sum") for row in self._subtotals()]
            found += [(row, "sum") for row in self._totals([row for row, _ in found])]
        if found:
            rows = [row for row, _ in found]
            beside = [row for row, _ in self._labelled if row.number not in {other.number for other in rows}]
            while near := [row for row in beside if any(abs(row.number - other.number) == 1 for other in rows)]:
                rows, beside = rows + near, [row for row in beside if row.number not in {n.number for n in near}]
            raise self._namer.stop(rows, _SAID[found[0][1]], own_names=bool(labelled))
        ends = {batch.start + at + 1 for batch, at in (self._first[0], *self._last)}
        labels = [row.label for row, _ in self._labelled]
        doubts = [
            row
            for row, _ in self._labelled
            if row.number in ends and re.fullmatch(_PLAIN_LABEL, row.label) and labels.count(row.label) == 1
        ]
        return [
            f'{row.place}: row {row.number} is called "{row.label}", but does not add up to that, and is fitted. '
            f"If it is no sample, use {self._namer.option([row], own_names=True)}."
            for row in doubts
        ]

    def _proven_by_word(self) -> list[tuple[Row, Statistic]]:
        """A word counts where most of its rows bear it out, since "Average" is also a rating."""
        runs, chances = self._runs, defaultdict[tuple[str, Statistic], list[tuple[Row, float]]](list)
        so_far = list(accumulate(runs))
        for i, (row, word) in enumerate(self._labelled):
            if (statistic := _WORDS[word]) and (statistic != "sd" or self._beside_another(i)):
                before = next((run for run in runs[i::-1] if run.rows), runs[i])
                after = next((run for run in runs[i + 1 :] if run.rows), runs[i + 1])
                share = 0.49 if _SURE_WORD.search(word) else 0.5  # a rate or a mean may stand in half of the columns
                groups = (before, after, so_far[i], so_far[-1])
                chances[word, statistic].append((row, min(chance(row.values, statistic, g, share) for g in groups)))
        found = []
        for (word, statistic), tested in chances.items():
            borne_out = [value for _, value in tested if value < _TELLING]
            sure = bool(_SURE_WORD.search(word))
            if len(borne_out) > _MOST * len(tested) and np.prod(borne_out) < (_TELLING if sure else _WITH_A_WORD):
                found += [(row, statistic) for row, value in tested if sure or value < _TELLING]
        return sorted(found, key=lambda pair: pair[0].number)

    def _beside_another(self, i: int) -> bool:
        """Whether a labelled row is the last, or next to one with another word. Alone, SD is South Dakota."""
        (row, word), (batch, at) = self._labelled[i], self._last[-1]
        near = self._labelled[max(i - 1, 0) : i + 2]
        return row.number == batch.start + at + 1 or any(abs(r.number - row.number) == 1 and w != word for r, w in near)

    def _subtotals(self) -> list[Row]:
        values = np.nan_to_num(np.array([self._values(place) for place in self._first]))
        for found, step in ((subtotals(values), -1), (headings(values), 1)):
            if len(found) < 2 or any(halves(values[i], values[i + step]) for i in found[:2]):
                continue
            exact = [Moments(2, values[i], values[i], values[i]) for i in found[:_MOST_RUNS]]
            if np.prod([chance(each.sum, "sum", each) * len(values) for each in exact]) < _WITHOUT**2 * len(values):
                return [self._namer.row(*self._first[i]) for i in found]
        return []

    def _totals(self, known: list[Row]) -> list[Row]:
        """A first row, or one of the last, that is the sum of all the others but the `known` summaries."""
        everything = reduce(add, [*self._runs, *(Moments.of(row.values[None]) for row, _ in self._labelled)])
        everything = reduce(Moments.without, (row.values for row in known), everything)
        numbers = {row.number for row in known}
        first, last = (
            [(b, at) for b, at in end if b.start + at + 1 not in numbers] for end in (self._first, self._last)
        )
        trials = []
        above = everything
        for place, neighbour in zip(last[:0:-1], last[-2::-1], strict=True):
            trials.append((place, neighbour, above := above.without(self._values(place))))
        if len(first) > 1:
            trials.append((first[0], first[1], everything.without(self._values(first[0]))))
        for place, neighbour, others in trials:
            values = self._values(place)
            # The more rows, the less likely it is that one outweighs them all.
            if others.rows > 2 and (found := chance(values, "sum", others)) < _LEAST_DIGITS:
                telling = np.count_nonzero(np.nan_to_num(values))
                if telling > 1 and found / others.rows**2 < _WITHOUT and not halves(values, self._values(neighbour)):
                    return [self._namer.row(*place)]
        return []

    def _values(self, place: tuple[Batch, int]) -> Floats:
        return np.asarray(place[0].values[place[1], self._namer.columns], np.float64)
