"""The one fit recipe, for every command and for Python."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pca_cli.analysis import calibration
from pca_cli.errors import DataError
from pca_cli.pca.model import Calibration, Model
from pca_cli.pca.notes import spectrum_notes
from pca_cli.pca.preparation import Preparation
from pca_cli.pca.routes import falling
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import Spectrum, count_kept
from pca_cli.pca.strategy import LEADING_FROM, find_spectrum, leading_suits
from pca_cli.wording import counted, listed
from pca_cli.workflow.gathering import Gathered, gather, joined_weights, residual_stats
from pca_cli.workflow.places import Here, Outline, Place
from pca_cli.workflow.preparing import learn_preparation
from pca_cli.workflow.replay import Replay

_UNEQUAL_TOTALS = 2  # the ratio of the largest row total to the smallest


@dataclass(frozen=True)
class Needs:
    """What a caller will ask of a fit, so that it does no more work than that."""

    leading_from: int = LEADING_FROM  # see find_spectrum
    limits: bool = False  # outlier limits, or a saved model


REPORT, SCORES, LIMITS = Needs(), Needs(leading_from=0), Needs(limits=True)
WHOLE_SPECTRUM = Needs(leading_from=2**62)


@dataclass(frozen=True)
class Survey:
    """The data after its first pass, ready for either route."""

    place: Place
    spec: FitSpec
    outline: Outline
    preparation: Preparation
    gathered: Gathered
    scatter: Scatter

    @classmethod
    def of(cls, place: Place, spec: FitSpec, needs: Needs = REPORT) -> "Survey":
        preparation = learn_preparation(place, spec)
        p = len(preparation.features)
        hold = p >= max(needs.leading_from, LEADING_FROM) and leading_suits(p, spec)
        job = partial(gather, preparation=preparation, factored=spec.route == "svd", hold=hold, retain=needs.limits)
        gathered, outline = place.run(job), place.outline()
        _check_rows(gathered, outline, spec)
        return cls(place, spec, outline, preparation, gathered, _scatter(gathered, spec, preparation))

    def factored(self) -> Scatter:
        if self.scatter.factored:
            return self.scatter
        again = self.place.run(partial(gather, preparation=self.preparation, factored=True, hold=False, retain=False))
        return _scatter(again, self.spec, self.preparation)

    def notes(self) -> list[str]:
        return [*self.outline.notes, *_row_notes(self.gathered, self.spec, self.outline)]

    def model(self, spectrum: Spectrum) -> Model:
        scatter, spec, gathered = self.scatter, self.spec, self.gathered
        k = count_kept(spectrum.eigenvalues, scatter.total, spec)
        components = spectrum.axes(k).T
        components[np.ix_(spectrum.eigenvalues[:k] > 0, ~scatter.varies)] = 0
        return Model(
            preparation=self.preparation,
            mean=scatter.mean,
            scale=scatter.scale,
            components=components,
            eigenvalues=spectrum.eigenvalues,
            variances=scatter.sd**2,
            centered=spec.center,
            standardized=spec.standardize,
            whitened=spec.whiten,
            ddof=int(spec.ddof),
            rows_used=gathered.used,
            rows_skipped=gathered.rows - gathered.excluded - gathered.used,
            weight=scatter.weight,
            solving=spectrum.solving,
            training=self.outline.training,
            notes=(*self.notes(), *spectrum_notes(scatter, spectrum, k, spec, self.preparation.features)),
        )


def survey_table(table: Replay, spec: FitSpec, needs: Needs = REPORT) -> Survey:
    if spec.top or spec.missing in ("mean", "iterative"):
        table.keep(lean=True)
    return table.settled(lambda: Survey.of(Here(table), spec, needs))


def fit_table(table: Replay, spec: FitSpec, needs: Needs = REPORT) -> Model:
    return fit_survey(survey_table(table, spec, needs), needs)


def fit_survey(survey: Survey, needs: Needs = REPORT) -> Model:
    model = survey.model(find_spectrum(survey.scatter, survey.factored, survey.spec, needs.leading_from))
    if needs.limits and (parts := survey.gathered.few_rows) and model.rows_used > 3:
        rows, weights = [rows for rows, _ in parts], joined_weights(parts)
        if model.weight < calibration.FEW_ROWS_PER_FEATURE * len(model.features):
            measure = partial(calibration.held_out, rows, weights, survey.spec, model.k, model.total_variance)
            model = replace(model, q_held_out=Calibration(measure))
    if needs.limits and model.leading_only:
        moments = calibration.moments(survey.place.run(partial(residual_stats, model=model)), model.total_variance)
        model = replace(model, q_fitted=Calibration(moments.view))
    return model


def _scatter(gathered: Gathered, spec: FitSpec, preparation: Preparation) -> Scatter:
    assert gathered.summary
    with np.errstate(over="ignore", invalid="ignore"):
        return Scatter.of(gathered.summary, spec, preparation.features)


def _worst_gaps(gathered: Gathered, outline: Outline) -> str:
    worst = falling(gathered.gaps)[: np.count_nonzero(gathered.gaps)]
    return listed([f"{outline.features[j]} ({gathered.gaps[j]:,.0f})" for j in worst], 5)


def _check_rows(gathered: Gathered, outline: Outline, spec: FitSpec) -> None:
    offered = gathered.used + gathered.unusable
    if spec.missing == "drop" and 2 * gathered.with_gaps > offered:
        raise DataError(
            f"{outline.name}: {gathered.with_gaps:,} of {counted(offered, 'row')} have a missing cell, and leaving "
            f"them out would lose more than half. The most are missing in {_worst_gaps(gathered, outline)}.\n"
            "Leave those columns out with --exclude, or fill the gaps with --missing mean or --missing iterative."
        )
    if gathered.used < 2:
        of = f" of {gathered.rows:,}" if gathered.rows > gathered.used else ""
        raise DataError(
            f"{outline.name} has {counted(gathered.used, 'usable row')}{of}.\nPCA needs at least two rows of numbers."
        )


def _row_notes(gathered: Gathered, spec: FitSpec, outline: Outline) -> Iterator[str]:
    dropped = gathered.with_gaps if spec.missing == "drop" else 0
    if dropped:
        yield (
            f"Left out {counted(dropped, 'row')} with missing cells, in {_worst_gaps(gathered, outline)}. "
            "To fill them, use --missing mean or iterative."
        )
    elif gathered.with_gaps:
        how = "with the columns' means" if spec.missing == "mean" else "by iterative PCA"
        cells = counted(int(gathered.gaps.sum()), "missing cell")
        yield f"Filled {cells} in {counted(gathered.with_gaps, 'row')} {how}: {_worst_gaps(gathered, outline)}."
    if flat := gathered.unusable - dropped:
        yield f"Left out {counted(flat, 'row')} of size zero, which --normalize {spec.normalize} cannot scale."
    if weightless := gathered.rows - gathered.excluded - gathered.used - gathered.unusable:
        yield f"Left out {counted(weightless, 'row')} whose weight is zero or missing."
    if gathered.excluded:
        yield f"--exclude-rows kept {counted(gathered.excluded, 'row')} out of the fit."
    if gathered.least_total >= 0 and gathered.most_total > _UNEQUAL_TOTALS * gathered.least_total:
        yield (
            f"The row totals run from {gathered.least_total:,.6g} to {gathered.most_total:,.6g}. If these are counts, "
            "PC1 will mostly show that depth: use --normalize total."
        )
