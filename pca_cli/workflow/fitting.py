"""The one fit recipe: learn the steps, summarise the rows, solve, and assemble the model."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from pca_cli.errors import UsageError
from pca_cli.jacobi.arrays import Indices
from pca_cli.pca.assembling import assemble
from pca_cli.pca.model import Model, Training
from pca_cli.pca.preparation.categories import Categories
from pca_cli.pca.preparation.sequence import STEPS, Preparation
from pca_cli.pca.preparation.step import Lesson, Step
from pca_cli.pca.published import factor_of_matrix, summary_of_matrix
from pca_cli.pca.scatter import NO_LEVELS, Scatter
from pca_cli.pca.spec import DEFAULT_K, FitSpec
from pca_cli.pca.spectrum import Spectrum
from pca_cli.pca.strategy import Extent, Rounds, find_spectrum
from pca_cli.sparse_block import NARROW
from pca_cli.tables.spec import Input, SelectSpec
from pca_cli.workflow.cache import Rereading
from pca_cli.workflow.counting import RowCounts
from pca_cli.workflow.rows import LocalRows, Provenance, Rows
from pca_cli.workflow.summarising import measured, summarised, summarised_as_factor

if TYPE_CHECKING:
    from pca_cli.workflow.screening import Screened


@dataclass(frozen=True)
class Purpose:
    """What a caller will do with a fit, so that it does no more work than that."""

    extent: Extent = "affordable"
    rounds: Rounds = "unseen"
    rereading: Rereading = "seldom"  # of the rows, once they are fitted
    limits: bool = False  # the model will judge outliers, now or after it is saved
    components: int = DEFAULT_K  # to keep, where the options leave that open and the data has them
    robust: bool = False  # likewise


@dataclass(frozen=True, eq=False)
class Problem:
    """The data after its passes, ready for either route."""

    rows: Rows | None  # None for a matrix
    spec: FitSpec
    provenance: Provenance
    preparation: Preparation
    scatter: Scatter
    notes: tuple[str, ...]
    counts: RowCounts
    weight_unit: float = 1.0  # what a weight of 1 in the table counts for
    screened: "Screened | None" = None  # the rows that a robust fit keeps

    @classmethod
    def open(cls, data: Input, spec: FitSpec, purpose: Purpose) -> "Problem":
        if data.select.matrix:
            return cls.of_matrix(data, spec)
        categorical = bool(data.select.categorical)
        learns = spec.robust or any(isinstance(kind.plan(spec, categorical, NO_LEVELS), Lesson) for kind in STEPS)
        rereading = "lean" if learns and purpose.rereading == "seldom" else purpose.rereading
        return cls.of_rows(LocalRows.open(data, rereading), spec, purpose, categorical)

    @classmethod
    def of_rows(cls, rows: Rows, spec: FitSpec, purpose: Purpose, categorical: bool = False) -> "Problem":
        if spec.sample_size:
            raise UsageError("--sample-size is for a --matrix: a table's rows are counted.\nLeave it out.")
        if categorical and not spec.center:
            raise UsageError("--no-center has no meaning for --categorical, whose levels are centred.\nLeave it out.")
        spec = replace(spec, standardize=True) if categorical else spec
        if spec.robust or (purpose.robust and spec.robust is None):
            spec = replace(spec, robust=can_be_robust(rows.provenance, spec))
        screened = _screened(rows, spec, categorical, purpose.components) if spec.robust else None
        # A level that only outliers have must still be known, or they could not be scored.
        levels = Preparation((), screened.steps).step(Categories) if screened else None
        steps = _learn_steps(screened or rows, spec, categorical, levels)
        found = (screened or rows).run(partial(summarised, steps=steps, spec=spec, extent=purpose.extent))
        provenance, counts = rows.provenance, found.counts
        preparation = Preparation(provenance.features, steps)
        counts.check(provenance.name, preparation, spec)
        assert found.summary
        summary = screened.corrected(found.summary) if screened else found.summary
        scatter = Scatter.of(summary, spec, preparation.features, preparation.levels)
        if screened:
            aside = len(screened.set_aside.rows)
            counts = replace(counts, rows=counts.rows - aside, excluded=counts.excluded - aside)
        notes = (*provenance.notes, *counts.notes(preparation, spec), *(screened.notes() if screened else ()))
        if not found.summary.whole_weights:
            notes += (f"The weights are not whole numbers, so they are relative: scaled to sum to {counts.used:,}.",)
        return cls(
            rows, spec, provenance, preparation, scatter, notes, counts, scatter.weight / counts.weight, screened
        )

    @classmethod
    def of_matrix(cls, data: Input, spec: FitSpec) -> "Problem":
        from pca_cli.tables.matrix import read_matrix

        rowless = spec.changed(FitSpec(), "missing", "normalize", "log2", "top", "center", "whiten", "ddof")
        rowless |= {"robust": "--robust"} if spec.robust else {}
        rowless |= data.select.changed(
            SelectSpec(columns=data.select.columns, exclude=data.select.exclude, matrix=True)
        )
        if rowless:
            raise UsageError(f"{', '.join(rowless.values())} needs rows, and a --matrix has none.\nLeave it out.")
        source, names, a, notes = read_matrix(data)
        names = tuple(names)
        scatter = Scatter.of(summary_of_matrix(a, names, source, spec.sample_size), spec, names)
        provenance = Provenance(source, names, Training(names, True, matrix=True), tuple(notes))
        preparation = Preparation(names, _learn_steps(None, spec, False))
        return cls(None, spec, provenance, preparation, scatter, tuple(notes), RowCounts.none(preparation))

    @property
    def set_aside(self) -> Indices:
        """The rows, from 1, that a robust fit left out."""
        return self.screened.set_aside.rows if self.screened else np.empty(0, np.intp)

    @cached_property
    def factored(self) -> Scatter:
        """For route two. After co-moments, that takes another pass."""
        if self.scatter.factored:
            return self.scatter
        if self.rows is None:
            return replace(self.scatter, matrix=factor_of_matrix(self.scatter.matrix), factored=True)
        again = (self.screened or self.rows).run(
            partial(summarised_as_factor, steps=self.preparation.steps, spec=self.spec)
        )
        assert again.summary
        summary = self.screened.corrected(again.summary) if self.screened else again.summary
        return Scatter.of(summary, self.spec, self.preparation.features, self.preparation.levels)

    def solve(self, purpose: Purpose, spec: FitSpec | None = None) -> Spectrum:
        solved = partial(find_spectrum, spec=spec or self.spec, extent=purpose.extent, rounds=purpose.rounds)
        spectrum = solved(self.scatter) or solved(self.factored)
        assert spectrum
        return spectrum

    def model(self, spectrum: Spectrum, spec: FitSpec | None = None) -> Model:
        training, spec = self.provenance.training, spec or self.spec
        model = assemble(self.scatter, spectrum, spec, self.preparation, training, self.counts.skipped, self.notes)
        return replace(model, robust=True, rows_set_aside=len(self.set_aside)) if self.screened else model

    def fit(self, purpose: Purpose) -> Model:
        spec = self.spec
        if not (spec.k or spec.variance) and purpose.components > DEFAULT_K:
            spec = replace(spec, k=min(purpose.components, self.scatter.most))
        return self.finished(self.solve(purpose, spec), purpose, spec.k)

    def finished(self, spectrum: Spectrum, purpose: Purpose, k: int | None) -> Model:
        spec = replace(self.spec, k=k)
        model = self.model(spectrum, spec)
        if not (purpose.limits and self.rows):
            return model
        from pca_cli.workflow.calibrating import calibrated

        return calibrated(model, self.screened or self.rows, spec, self.scatter, self.counts)


def can_be_robust(provenance: Provenance, spec: FitSpec) -> bool:
    """The screen works on every cell of a row. Where that was asked for and cannot be, say so."""
    if not provenance.sparse or min(spec.top or len(provenance.features), len(provenance.features)) <= NARROW:
        return True
    if spec.robust:
        raise UsageError(
            f"--robust works on every cell, and this sparse table has {len(provenance.features):,} features.\n"
            f"Leave it out, or keep at most {NARROW:,} with --top."
        )
    return False


def _screened(rows: Rows, spec: FitSpec, categorical: bool, k: int) -> "Screened":
    """The screen judges a row by its present cells, so the cheapest way to fill the others will do."""
    from pca_cli.workflow.screening import Screened

    filling = replace(spec, missing="mean") if spec.missing == "iterative" else spec
    return Screened(rows, _learn_steps(rows, filling, categorical), spec, k)


def _learn_steps(rows: Rows | None, spec: FitSpec, categorical: bool, known: Step | None = None) -> tuple[Step, ...]:
    steps: tuple[Step, ...] = ()
    for kind in STEPS:
        step = known if isinstance(known, kind) else kind.plan(spec, categorical, Preparation((), steps).levels)
        if isinstance(step, Lesson):
            assert rows
            step = step.conclude(rows.run(partial(measured, steps=steps, measure=step.measure)))
        steps += (step,) if step else ()
    return steps
