"""A table of loadings, and what goes with it in a paper."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pca_cli.analysis.associations import Association
from pca_cli.analysis.kinds import LOADING_TITLES
from pca_cli.analysis.loadings import Loadings, strongest
from pca_cli.jacobi.arrays import Vector
from pca_cli.pca.spec import RotationMethod
from pca_cli.views.document import Block, Heading, Paragraph, TextTable
from pca_cli.views.fit import ALL_FEATURES_UP_TO, STRONGEST
from pca_cli.views.numbers import NumberFormat, p_value

_CENTROIDS_SHOWN = 12
_ROTATIONS: dict[RotationMethod, str] = {
    "varimax": "After varimax rotation of V√λ, with Kaiser normalisation.",
    "promax": "After promax rotation of V√λ, with power 4.",
    "oblimin": "After oblimin rotation of V√λ, with γ = 0 and Kaiser normalisation.",
}


def as_json(found: Loadings) -> dict[str, Any]:
    return {
        "kind": found.kind,
        "rotation": found.rotation,
        "components": found.components,
        "shares": found.shares,
        "sums_of_squares": found.sums_of_squares,
        "features": found.features,
        "loadings": found.values,
        "communalities": found.communalities,
        "component_correlations": found.correlations,
        "supplementary": found.supplementary,
        "supplementary_loadings": found.supplementary_values,
        "associations": [
            {"column": column.column, "r2": column.r2, "p": column.p}
            | ({} if column.centroids is None else {"centroids": column.centroids})
            for column in found.associations
        ],
    }


def as_rows(found: Loadings) -> Iterator[list[object]]:
    """With supplementary columns, a last column tells their rows from the features'."""
    rows = [(name, row, "fitted") for name, row in zip(found.features, found.values, strict=True)]
    rows += [
        (name, row, "supplementary") for name, row in zip(found.supplementary, found.supplementary_values, strict=True)
    ]
    for column in found.associations:
        rows += [(f"{column.column}={level}", row, "centroid") for level, row in (column.centroids or {}).items()]
    marked = len(rows) > len(found.features)
    yield ["feature", *found.components, *(["role"] if marked else [])]
    yield from ([name, *row.tolist(), *([role] if marked else [])] for name, row, role in rows)


def document(found: Loadings, num: NumberFormat, everything: bool = False, cutoff: float = 0) -> Iterator[Block]:
    oblique = found.rotation in ("promax", "oblimin")
    pattern = "Pattern loadings: each feature's regression on the scores"
    yield Heading(pattern if oblique and found.kind == "scaled" else LOADING_TITLES[found.kind], 1)
    if found.rotation:
        yield Paragraph(_ROTATIONS[found.rotation])
    own = num.fixed() if found.bounded else num.alike(found.values)

    def cells(values: Vector) -> list[str]:
        return [own(value) if abs(value) >= cutoff else "" for value in values]

    if everything or len(found.features) <= ALL_FEATURES_UP_TO:
        features = zip(found.features, found.values, found.communalities, strict=True)
        rows = [[name, *cells(row), num.fixed()(held)] for name, row, held in features]
        rows.append(["(sum of squares)", *map(num, found.sums_of_squares), ""])
        rows.append(["(share of variance)", *map(num.share, found.shares), ""])
        yield TextTable(["feature", *found.components, "communality"], rows)
    else:
        yield Paragraph(f"The {STRONGEST} strongest of {len(found.features):,} in each. All are in --format csv.")
        for name, share, column in zip(found.components, found.shares, found.values.T, strict=True):
            top = [
                [found.features[j], own(column[j])] for j in strongest(column, STRONGEST) if abs(column[j]) >= cutoff
            ]
            yield TextTable(["feature", f"{name} ({num.share(share)})"], top)
    if found.supplementary:
        rows = [[name, *cells(row)] for name, row in zip(found.supplementary, found.supplementary_values, strict=True)]
        yield TextTable(["supplementary", *found.components], rows)
    if cutoff:
        yield Paragraph(f"Values under {cutoff:g} in size are left blank.")
    if oblique and len(found.components) > 1:
        yield Heading("Correlations between the components")
        rows = [[name, *map(num.fixed(), row)] for name, row in zip(found.components, found.correlations, strict=True)]
        yield TextTable(["", *found.components], rows)
    yield from associations(found.associations, found.components, num, everything)


def associations(
    columns: Sequence[Association], components: Sequence[str], num: NumberFormat, everything: bool = False
) -> Iterator[Block]:
    if not columns:
        return
    yield Heading("The share of each component that a column explains")
    rows = []
    for column in columns:
        rows.append([column.column, "r²" if column.centroids is None else "η²", *map(num.fixed(), column.r2)])
        rows.append(["", "p", *("" if np.isnan(p) else p_value(p) for p in column.p)])
    yield TextTable(["column", "", *components], rows, text_columns=2)
    for column in columns:
        levels = list((column.centroids or {}).items())
        if shown := levels if everything else levels[:_CENTROIDS_SHOWN]:
            own = num.alike(np.array([centroid for _, centroid in shown]))
            rows = [[level, *map(own, centroid)] for level, centroid in shown]
            yield TextTable([f"mean scores by {column.column}", *components], rows)
        if len(shown) < len(levels):
            yield Paragraph(f"{len(levels) - len(shown):,} more are in --format csv and --json.")
