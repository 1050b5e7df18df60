"""Before round 1: from the table to the matrix that is rotated."""

from collections.abc import Iterator, Sequence

from pca_cli.analysis.working import Data, Working
from pca_cli.views.document import Block, Formulas, Heading, Paragraph, TextTable
from pca_cli.views.fit import ROUTE_METHODS, ROUTE_NAMES, divisor_name
from pca_cli.views.trace.style import Style, divisor_term, grid
from pca_cli.wording import counted

_FEATURES_SHOWN = 12


def title(workings: Sequence[Working]) -> Heading:
    routes = "both routes" if len(workings) > 1 else f"route {ROUTE_NAMES[workings[0].route]}"
    return Heading(f"Trace of {workings[0].source}, {routes}", 1)


def opening(workings: Sequence[Working], style: Style) -> Iterator[Block]:
    yield Heading("Before round 1")
    if data := workings[0].data:
        yield from _centring(workings[0], data, style)
    for working in workings:
        yield from _matrix(working, style)


def _centring(working: Working, data: Data, style: Style) -> Iterator[Block]:
    scatter, spec, num = data.scatter, working.spec, style.given
    shown = range(min(len(data.features), _FEATURES_SHOWN))
    step = "(x − mean)/sd" if spec.center and spec.standardize else "x − mean" if spec.center else "x"
    step += "/rms" if spec.standardize and not spec.center else ""
    weighted = " Each row counts as often as its weight." if scatter.weight != scatter.count else ""
    some = f" These are the first {len(shown)} features." if len(shown) < len(data.features) else ""
    yield Paragraph(
        f"n = {scatter.weight:,.10g} rows and {counted(len(data.features), 'feature')}. "
        f"Each cell of X̃ is {step}.{weighted}{some}"
    )
    columns = {"mean": scatter.mean} if spec.center else {}
    columns |= {"sd" if spec.center else "rms": scatter.scale} if spec.standardize else {}
    columns |= {f"x, row {number}": row for number, row in zip(data.row_numbers, data.rows, strict=True)}
    rows = [[f"{j + 1} {data.features[j]}", *(num(column[j]) for column in columns.values())] for j in shown]
    yield TextTable(["column", *columns], rows)
    yield grid("The first rows of X̃", data.centred, num, style.window([data.centred]), row_labels=data.row_numbers)


def _matrix(working: Working, style: Style) -> Iterator[Block]:
    data, tol = working.data, working.settings.tol
    product = "X̃ᵀX̃" if data else "MᵀM"
    if data and data.scatter.wide and working.route == "evd":
        product = "X̃X̃ᵀ"
        yield Paragraph(
            "There are fewer rows than features, so route one works on the small side, X̃ᵀ, whose columns are the "
            "table's rows. Its eigenvalues are the same."
        )
    elif data and data.scatter.wide:
        product = "LᵀL"
        yield Paragraph(
            "There are fewer rows than features, so route two works on L = X̃·Q: the same rows, measured along an "
            "orthonormal basis Q of their own span. L is a triangle, with the rows' lengths and angles."
        )
    if working.route == "evd" and data:
        divisor = divisor_name(working.spec.ddof)
        what = f"The covariance is A = {product}/{divisor_term(working.spec.ddof)}"
        what += f", and {divisor} = {data.scatter.divisor:,.10g}. It is rotated, A ← JᵀAJ, until it is diagonal."
    elif working.route == "evd":
        what = "The file is the matrix A. It is rotated, A ← JᵀAJ, until it is diagonal."
    else:
        what = (
            f"Pairs of columns{'' if data else ' of the file, M,'} are rotated until all are orthogonal. The Gram "
            f"matrix G = {product} lists their inner products, and is not itself rotated."
        )
    method = f", {ROUTE_METHODS[working.route]}" if data else ""
    yield Paragraph(f"Route {ROUTE_NAMES[working.route]}{method}. {what} V starts as the identity.")
    test = f"|a_pq| ≤ {tol:g}·√a_pp·√a_qq" if working.route == "evd" else f"|col_p·col_q| ≤ {tol:g}·‖col_p‖·‖col_q‖"
    yield Formulas([f"A pair (p,q) is finished when {test}."])
    if working.route == "svd" and (not data or data.scatter.wide):
        rows = data.row_numbers if data else range(1, len(working.head) + 1)
        yield grid(
            f"The first rows of {'L' if data else 'M'}",
            working.head,
            style.given,
            style.window([working.head]),
            row_labels=rows,
        )
