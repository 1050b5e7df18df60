"""After the rounds: the convergence table, and from the diagonal to components and scores."""

from collections.abc import Iterator, Sequence

from pca_cli.analysis.marking import Mark
from pca_cli.analysis.working import Conclusion, Data, Step, Working
from pca_cli.views.document import Block, Formulas, Heading, Paragraph, TextTable
from pca_cli.views.fit import ROUTE_NAMES
from pca_cli.views.numbers import NumberFormat
from pca_cli.views.trace.style import Style, divisor_term, grid, pair, sub
from pca_cli.wording import component_name

_SHOWN = 12


def progress_row(working: Working, step: Step, num: NumberFormat) -> list[str]:
    event, off = step.event, num(step.largest_off)
    if working.settings.order == "cyclic":
        return [str(event.number), str(event.rotated or "done"), off]
    if event.converged:
        return [str(event.number), "done", off, "", "", ""]
    pivot = step.pivot
    return [str(event.number), pair(pivot.p, pivot.q), off, num(pivot.theta), num(pivot.c), num(pivot.s)]


def convergence(working: Working, rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    yield Heading(f"Convergence of route {ROUTE_NAMES[working.route]}")
    if working.settings.order == "cyclic":
        yield TextTable(["round", "rotations", "largest off-diagonal"], rows)
    else:
        yield TextTable(["round", "pivot", "largest off-diagonal", "θ", "c", "s"], rows)


def conclusion(working: Working, found: Conclusion, style: Style) -> Iterator[Block]:
    num, data = style.answer, working.data
    yield Heading(f"The result of route {ROUTE_NAMES[working.route]}")
    one = working.route == "evd"
    what = "The diagonal of A holds the eigenvalues λ" if one else "The column norms √G_jj are the singular values σ"
    columns = {"λ" if one else "σ": found.values}
    if data:
        divisor = divisor_term(working.spec.ddof)
        what += (
            f", and σ = √({divisor}·λ). Each share is λ/Σλ" if one else f", and λ = σ²/{divisor}. Each share is λ/Σλ"
        )
        columns |= {"σ": found.singular_values} if one else {"λ": found.eigenvalues}
    yield Paragraph(f"{what}. Sort them, largest first, and the columns of V with them.")
    rows = [
        [component_name(j) if data else str(j + 1), str(column + 1), *(num(values[j]) for values in columns.values())]
        + ([num.share(found.shares[j])] if data else [])
        for j, column in enumerate(found.order[:_SHOWN])
    ]
    yield TextTable(["", "from column", *columns, *(["share"] if data else [])], rows)
    v, components = found.unsigned[:_SHOWN], found.components[:_SHOWN]
    window, labels = style.window([v]), range(1, len(v) + 1)
    lifted = f", taken back to the features as {'X̃ᵀ·V/σ' if one else 'Q·V'}" if data and data.scatter.wide else ""
    some = f", first {len(v)} rows" if len(v) < len(found.unsigned) else ""
    yield grid(f"V, sorted{lifted}{some}", v, num, window, row_labels=labels)
    flipped = ", ".join(str(j + 1) for j in window if found.signs[j] < 0) or "none"
    rule = "The sign rule makes each column's entry of largest magnitude positive."
    yield Paragraph(rule if num.blank else f"{rule} Columns that change sign: {flipped}.")
    yield grid(
        f"The {'components' if data else 'vectors'}, as columns{some}", components, num, window, row_labels=labels
    )
    if data:
        yield from _projection(data, found, num)


def _projection(data: Data, found: Conclusion, num: NumberFormat) -> Iterator[Block]:
    x, k, shown = data.centred[0], len(found.scores), range(min(len(data.features), _SHOWN))
    yield Paragraph(f"Row {data.row_numbers[0]}'s scores are its row of X̃ times each kept component:")
    lines = []
    for c, score in enumerate(found.scores[:_SHOWN]):
        terms = [f"{num.term(x[j])}·{num.term(found.components[j, c])}" for j in shown]
        lines.append(f"z{sub(c)} = {' + '.join(terms)}{' + …' if len(shown) < len(x) else ''} = {num(score)}")
    yield Formulas(lines)
    total = " + ".join(f"z{sub(c)}·{component_name(c)}" for c in range(min(k, 3))) + (" + …" if k > 3 else "")
    scaled = f"sd·({total})" if (data.scatter.scale != 1).any() else total
    yield Paragraph(f"Its reconstruction is x̂ = mean + {scaled}:")
    columns = data.rows[0], found.restored, found.error
    yield TextTable(["feature", "x", "x̂", "x − x̂"], [[data.features[j], *(num(c[j]) for c in columns)] for j in shown])


def marking(number: int, marks: Sequence[Mark], num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"Your round {number}", 1)
    rows = []
    for mark in marks:
        expected = str(mark.expected) if mark.answer.key in "pq" else num(mark.expected)
        rows.append([mark.answer.key, mark.answer.typed, expected, "right" if mark.right else "WRONG"])
    yield TextTable(["", "yours", "expected", ""], rows, text_last=True)
    causes: dict[str, list[str]] = {}
    for mark in marks:
        if not mark.right:
            cause = mark.cause or f"No usual slip gives this. See the working with --round {number} and no --check."
            causes.setdefault(cause, []).append(mark.answer.key)
    yield from (Paragraph(f"{', '.join(keys)}: {cause}") for cause, keys in causes.items())
