"""What the analysis found, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.associations import Association
from pca_cli.analysis.loadings import strongest
from pca_cli.jacobi.arrays import Vector
from pca_cli.pca.model import Model
from pca_cli.plots.loadings import spectral_axis
from pca_cli.views.numbers import p_value
from pca_cli.views.report.rewording import Rewording
from pca_cli.wording import component_name, counted, listed
from pca_cli.workflow.monitoring import Outliers
from pca_cli.workflow.points import Points
from pca_cli.workflow.reporting import Findings

_COMPONENTS, _DRIVERS, _COLUMNS, _ROWS = 6, 4, 6, 3  # the most that are told of
_DRIVES = 0.35  # of the largest loading. A weaker feature has under an eighth of its part in the component
_NOTABLE_SHARE, _NOTABLE_P = 0.1, 0.01  # a link must be both large enough to see and unlikely to be chance
_ALONE = 0.7  # the share of a statistic at which one feature tells the story
_FAR = 2  # times a limit: chance puts rows just over one, and seldom here


@dataclass(frozen=True)
class Finding:
    question: str
    answers: list[str]


def in_words(found: Findings, chose_k: bool, reword: Rewording) -> list[Finding]:
    findings = [
        Finding("How many components", list(_how_many(found, chose_k, reword))),
        Finding("What drives each", list(_drivers(found.study.model))),
        Finding("What goes with them", list(_links(found))),
        Finding("Which rows stand out", list(_standing_out(found.rows.outliers, found)) if found.rows else []),
        Finding("Notes on the data", [reword(note) for note in found.notes]),
    ]
    return [finding for finding in findings if finding.answers]


def _joined(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _how_many(found: Findings, chose_k: bool, reword: Rewording) -> Iterator[str]:
    model, choice = found.study.model, found.choice
    each = listed([f"{name} {share:.1%}" for name, share in zip(model.names, model.shares, strict=True)], _COMPONENTS)
    hold = f"{counted(model.k, 'component')} {'holds' if model.k == 1 else 'hold'}"
    whose = " in the rows that the model was fitted on" if found.study.new_rows else ""
    share = f"{model.cumulative_ratio[model.k - 1]:.1%} of the variance of {counted(len(model.features), 'feature')}"
    yield f"{hold} {share}{whose}{f': {each}' if model.k > 1 else ''}."
    if choice is None:
        return
    why = "as its author chose" if chose_k else "the usual number for a picture"
    best, reason = choice.recommended, reword(choice.reason)
    if best == model.k:
        yield f"That is also the number that the data supports, since {reason}."
    elif best < model.k:
        doubtful = "Some of those kept" if model.turn else listed(model.names[best:], 3)
        yield (
            f"This report keeps {model.k}, {why}. The data supports {best or 'none'}, since {reason}. "
            f"{doubtful} may show little but noise."
        )
    else:
        yield (
            f"This report keeps {model.k}, {why}. The data supports {best}, with {choice.share:.1%} of the variance, "
            f"since {reason}. So there is more to see than the kept ones show."
        )


def _drivers(model: Model) -> Iterator[str]:
    spectrum = spectral_axis(model.features) is not None
    for name, column in list(zip(model.names, model.pattern.T, strict=True))[:_COMPONENTS]:
        if not column.any():
            yield f"{name} has no variance."
            continue
        ends = (("rises", column), ("falls", -column))
        sides = [f"{verb} with {names}" for verb, side in ends if (names := _end(model, side, spectrum))]
        yield f"{name} {'; it '.join(sides)}."
    if model.k > _COMPONENTS:
        yield f"For the other {model.k - _COMPONENTS:,}, see the loadings."


def _end(model: Model, side: Vector, spectrum: bool) -> str:
    """The features that load strongly on the positive side."""
    strong = side >= _DRIVES * abs(side).max()
    if spectrum:  # neighbouring wavelengths go together, so each band is told by its peak
        bands = np.split(np.flatnonzero(strong), np.flatnonzero(np.diff(np.flatnonzero(strong)) > 1) + 1)
        peaks = sorted((band[side[band].argmax()] for band in bands if len(band)), key=lambda j: -side[j])
        return f"the bands around {_joined([model.features[j] for j in peaks[:_DRIVERS]])}" if peaks else ""
    count = int(strong.sum())
    names = [model.features[j] for j in strongest(side * strong, min(count, _DRIVERS))]
    return _joined([*names, f"{count - _DRIVERS:,} more"] if count > _DRIVERS else names) if count else ""


def _links(found: Findings) -> Iterator[str]:
    model, kept = found.view.model, found.study.model.k
    columns = [one for one in found.view.associations if one.column not in model.preparation.categorical]
    notable = {one.column: np.flatnonzero((one.r2 >= _NOTABLE_SHARE) & (one.p < _NOTABLE_P)) for one in columns}
    linked = sorted((one for one in columns if len(notable[one.column])), key=lambda one: -one.r2 @ model.shares)
    for one in linked[:_COLUMNS]:
        # The strongest link among the kept components, if there is one.
        best, *others = sorted(notable[one.column].tolist(), key=lambda j: (j >= kept, -one.r2[j]))
        also = listed([f"{model.names[j]} ({one.r2[j]:.0%})" for j in others], 3)
        yield (
            f"{one.column} goes with {model.names[best]}, and accounts for {one.r2[best]:.0%} of its variance "
            f"(p {p_value(one.p[best], '= ')}): {_direction(one, best)}.{f' It also goes with {also}.' if also else ''}"
        )
    if rest := [one.column for one in linked[_COLUMNS:]]:
        yield f"Weaker links: {listed(rest)}."
    if unlinked := [one.column for one in columns if not len(notable[one.column])]:
        span = f"{model.names[0]} to {model.names[-1]}" if model.k > 2 else _joined(model.names)
        yield f"No clear link with {span}: {listed(unlinked)}."


def _direction(one: Association, component: int) -> str:
    if one.centroids is None:
        assert one.correlations is not None
        return "they rise together" if one.correlations[component] > 0 else "one rises as the other falls"
    means = {level: centroid[component] for level, centroid in one.centroids.items()}
    return f"{max(means, key=means.__getitem__)} is highest and {min(means, key=means.__getitem__)} lowest"


def _standing_out(outliers: Outliers, found: Findings) -> Iterator[str]:
    assert found.rows
    monitor, count = outliers.monitor, len(outliers.rows)
    tests = sum(limit is not None for limit in (monitor.limits.t2, monitor.limits.q))
    if not tests:
        yield "There are too few rows to tell."
        return
    if not count:
        yield f"None of the {counted(outliers.scored, 'row')} is over a limit."
        return
    ratios = np.maximum(outliers.t2_ratio, outliers.q_ratio)
    chance, far = outliers.scored * (1 - (1 - monitor.alpha) ** tests), int((ratios > _FAR).sum())
    yield (
        f"{count:,} of {counted(outliers.scored, 'row')} {'is' if count == 1 else 'are'} over a limit, where chance "
        f"alone would put about {chance:,.0f}. Of those, {f'{far:,}' if far else 'none'} {'are' if far > 1 else 'is'} "
        "over twice a limit."
    )
    if outliers.ruled and not found.study.model.robust:
        ruled = _joined([f"{one.share:.0%} of {component_name(one.component - 1)}" for one in outliers.ruled])
        yield (
            f"{counted(len(monitor.set_aside), 'row')} far from the bulk can account for {ruled}. To that extent, "
            "the components in this report describe the outliers and not the bulk."
        )
    for i in outliers.worst(_ROWS).tolist():
        by_q = outliers.q_ratio[i] > outliers.t2_ratio[i]
        how = "breaks the pattern of the others" if by_q else "lies far out along the components"
        causes = outliers.q_causes if by_q else outliers.t2_causes
        told = range(min(1 if causes.shares[i, 0] > _ALONE else 2, causes.features.shape[1]))
        features = [_cause(monitor.model, causes.features[i, place], causes.signs[i, place] > 0) for place in told]
        row, name = int(outliers.rows[i]), outliers.names[i].strip() if outliers.names else ""
        yield (
            f"{_row_title(row, name, found.rows.points)} {how}, at {ratios[i]:.3g} times the {'Q' if by_q else 'T²'} "
            f"limit, above all by {_joined(features)}."
        )


def _row_title(row: int, name: str, points: Points) -> str:
    if name in ("", str(row)):
        return f"Row {row}"
    return f"Row {row} ({name})" if points.names_tell else f"Row {row} ({points.name_column}: {name})"


def _cause(model: Model, feature: int, high: bool) -> str:
    if feature >= len(model.features) - model.preparation.levels.count:
        return f"{'having' if high else 'lacking'} {model.features[feature]}"
    return f"a {'high' if high else 'low'} {model.features[feature]}"
