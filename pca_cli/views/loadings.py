"""A table of loadings."""

from collections.abc import Iterator, Sequence
from typing import Any

from pca_cli.analysis.kinds import LOADING_TITLES
from pca_cli.analysis.loadings import Loadings, strongest
from pca_cli.jacobi.arrays import Matrix
from pca_cli.views.document import Block, Heading, Paragraph, Table
from pca_cli.views.figures import Figures
from pca_cli.views.fit import ALL_FEATURES_UP_TO, STRONGEST


def as_json(found: Loadings) -> dict[str, Any]:
    return {
        "kind": found.kind,
        "rotation": "varimax" if found.rotated else None,
        "components": found.components,
        "shares": found.shares,
        "features": found.features,
        "loadings": found.values,
        "supplementary": found.supplementary,
        "supplementary_loadings": found.supplementary_values,
    }


def as_rows(found: Loadings) -> Iterator[list[object]]:
    yield ["feature", *found.components]
    for names, values in ((found.features, found.values), (found.supplementary, found.supplementary_values)):
        yield from ([name, *row] for name, row in zip(names, values.tolist(), strict=True))


def document(found: Loadings, num: Figures, everything: bool = False) -> Iterator[Block]:
    yield Heading(LOADING_TITLES[found.kind], 1)
    yield from tables(found, num, everything)


def tables(found: Loadings, num: Figures, everything: bool = False) -> Iterator[Block]:
    def rows(names: Sequence[str], values: Matrix) -> list[list[str]]:
        return [[name, *map(num, row)] for name, row in zip(names, values, strict=True)]

    if found.rotated:
        yield Paragraph("After varimax rotation of V√λ, with Kaiser normalisation.")
    if everything or len(found.features) <= ALL_FEATURES_UP_TO:
        shares = ["(share of variance)", *map(num.share, found.shares)]
        yield Table(["feature", *found.components], [*rows(found.features, found.values), shares])
    else:
        yield Paragraph(f"The {STRONGEST} strongest of {len(found.features):,} in each. All are in --format csv.")
        for name, share, column in zip(found.components, found.shares, found.values.T, strict=True):
            top = [[found.features[j], num(column[j])] for j in strongest(column, STRONGEST)]
            yield Table(["feature", f"{name} ({num.share(share)})"], top)
    if found.supplementary:
        yield Table(["supplementary", *found.components], rows(found.supplementary, found.supplementary_values))
