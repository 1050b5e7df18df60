"""One round, on either route or on both."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from pca_cli.analysis.working import Step, Working
from pca_cli.jacobi.events import Round
from pca_cli.views.document import Beside, Block, Emphasis, Formulas, Heading, Paragraph, TextTable
from pca_cli.views.fit import ROUTE_NAMES
from pca_cli.views.numbers import BLANK, NumberFormat
from pca_cli.views.trace.style import Style, grid, pair, sub
from pca_cli.wording import counted

_ROTATIONS_SHOWN = 300


def as_json(working: Working, event: Round) -> dict[str, Any]:
    line = {"route": working.route, "round": event.number, "converged": event.converged, "off_max": event.off_max}
    turns = [{"p": r.p + 1, "q": r.q + 1, "theta": r.theta, "c": r.c, "s": r.s} for r in event.rotations]
    single = working.settings.order == "largest"
    rotations: dict[str, Any] = (turns[0] if turns else {}) if single else {"rotations": turns}
    return line | rotations | {"before": event.before, "after": event.after, "v": event.v}


def round_blocks(pairs: Sequence[tuple[Working, Step]], style: Style, half: Style) -> Iterator[Block]:
    """`half` is the style for one of two routes that stand side by side."""
    yield Heading(f"Round {pairs[0][1].event.number}", 1)
    if len(pairs) == 1:
        yield from _one_route(*pairs[0], style)
        return
    if all(step.event.rotated and working.settings.order == "largest" for working, step in pairs):
        yield _side_by_side([step for _, step in pairs], style.answer)
    left, right = ([Heading(f"Route {ROUTE_NAMES[w.route]}"), *_one_route(w, step, half)] for w, step in pairs)
    yield Beside(left, right)


def _side_by_side(steps: Sequence[Step], num: NumberFormat) -> TextTable:
    pivots = [step.pivot for step in steps]
    names = {"a_pp or α": "a_pp", "a_qq or β": "a_qq", "a_pq or γ": "a_pq", "θ": "theta", "c": "c", "s": "s"}
    rows = [[name, *(num(getattr(pivot, key)) for pivot in pivots)] for name, key in names.items()]
    return TextTable(["route", *ROUTE_NAMES.values()], [["pivot", *(pair(r.p, r.q) for r in pivots)], *rows])


def _one_route(working: Working, step: Step, style: Style) -> Iterator[Block]:
    name = "A" if working.route == "evd" else "G"
    if step.event.converged:
        yield grid(name, step.before, style.given, style.window([step.before]))
        largest = style.answer(step.largest_off)
        yield Paragraph(f"Every pair is finished: the largest off-diagonal entry is {largest}. Converged.")
    elif working.settings.order == "cyclic":
        yield from _sweep(name, step, style)
    elif working.route == "evd":
        yield from _two_sided(working, step, style)
    else:
        yield from _one_sided(working, step, style)


def _angle(working: Working, step: Step, names: Sequence[str], style: Style) -> list[str]:
    """From the three numbers, called `names`, to c and s."""
    pivot, given, num = step.pivot, style.given, style.answer
    (y, x, tangent), (pp, qq, pq) = step.tangent, names
    if working.settings.angle == "small":
        branch = [f"2θ = atan({num(tangent)}) = {num(2 * pivot.theta)}, the root with |θ| ≤ 45°"]
    else:
        side = (
            "negative, so 2θ is atan " + ("+ π" if y > 0 else "− π") if x < 0 else "not negative, so 2θ is atan itself"
        )
        branch = [
            f"2θ = atan2({num(y)}, {num(x)}) = {num(2 * pivot.theta)}",
            *([] if num.blank else [f"     (the denominator is {side})"]),
        ]
    degrees = BLANK if num.blank else f"{math.degrees(pivot.theta):{'.2f' if abs(pivot.theta) > 1e-3 else '.2e'}}"
    return [
        f"tan 2θ = 2·{pq} / ({qq} − {pp})",
        f"       = 2·{given.term(pivot.a_pq)} / ({given(pivot.a_qq)} − {given.term(pivot.a_pp)})",
        f"       = {num(y)} / {num.term(x)} = {num(tangent)}",
        *branch,
        f"θ = {num(pivot.theta)} rad = {degrees}°",
        f"c = cos θ = {num(pivot.c)}",
        f"s = sin θ = {num(pivot.s)}",
    ]


def _marks(step: Step) -> tuple[dict[tuple[int, int], Emphasis], ...]:
    """The pivot; what M·J changes; and what JᵀMJ changes."""
    p, q, size = step.pivot.p, step.pivot.q, len(step.v)
    pivot: dict[tuple[int, int], Emphasis] = {(p, q): "pivot", (q, p): "pivot"}
    columns: dict[tuple[int, int], Emphasis] = {(i, j): "changed" for i in range(size) for j in (p, q)}
    return pivot, columns, columns | {(j, i): mark for (i, j), mark in columns.items()} | pivot


def _pivot_sentence(step: Step, name: str, num: NumberFormat) -> Paragraph:
    p, q = step.pivot.p, step.pivot.q
    among = "" if abs(step.pivot.a_pq) >= step.largest_off * (1 - 1e-9) else " among the unfinished pairs"
    return Paragraph(
        f"The pivot is (p,q) = {pair(p, q)}: {name} = {num(step.pivot.a_pq)} is the off-diagonal entry of largest "
        f"magnitude{among}."
    )


def _two_sided(working: Working, step: Step, style: Style) -> Iterator[Block]:
    p, q, given, num = step.pivot.p, step.pivot.q, style.given, style.answer
    window = style.window([step.before, step.halfway, step.after, step.v], (p, q))
    pivot, columns, both = _marks(step)
    yield grid("A, with the pivot in brackets", step.before, given, window, pivot)
    yield _pivot_sentence(step, f"a{sub(p, q)}", given)
    yield Formulas(_angle(working, step, [f"a{sub(p, p)}", f"a{sub(q, q)}", f"a{sub(p, q)}"], style))
    corners: dict[tuple[int, int], Emphasis] = {(i, j): "changed" for i in (p, q) for j in (p, q)}
    yield grid("J: the identity, with c, s above and −s, c below", step.j, num, window, corners)
    yield grid(f"C = A·J: {_recipe('col', p, q)}", step.halfway, num, window, columns)
    yield grid(f"B = JᵀAJ = Jᵀ·C: {_recipe('row', p, q)}", step.after, num, window, both)
    yield Paragraph("The entry in brackets is now zero, and those with * were disturbed. B is the next round's A.")
    yield from _running_product(step, style, window)
    (trace, new_trace), (off, new_off) = step.traces, step.off_norms
    yield Formulas(
        [
            f"trace: {num(trace)} before, {num(new_trace)} after (a rotation keeps it)",
            f"off-diagonal norm √Σa²: {num(off)} before, {num(new_off)} after",
            f"     (its square falls by 2·a{sub(p, q)}²)",
        ]
    )


def _recipe(line: str, p: int, q: int) -> str:
    a, b = f"{line}{sub(p)}", f"{line}{sub(q)}"
    return f"{a} ← c·{a} − s·{b} and {b} ← s·{a} + c·{b}"


def _running_product(step: Step, style: Style, window: Sequence[int]) -> Iterator[Block]:
    if step.event.number > 1:
        yield grid("V so far", step.v_before, style.given, window)
    yield grid("V ← V·J, by the same two columns", step.v, style.answer, window, _marks(step)[1])


def _one_sided(working: Working, step: Step, style: Style) -> Iterator[Block]:
    pivot, given, num = step.pivot, style.given, style.answer
    p, q = pivot.p, pivot.q
    window = style.window([step.before, step.after, step.v], (p, q))
    marked, _, both = _marks(step)
    a, b = f"col{sub(p)}", f"col{sub(q)}"
    yield grid("G, the columns' inner products, with the pivot in brackets", step.before, given, window, marked)
    yield _pivot_sentence(step, "γ", given)
    products = [
        f"α = ‖{a}‖² = {given(pivot.a_pp)}",
        f"β = ‖{b}‖² = {given(pivot.a_qq)}",
        f"γ = {a}·{b} = {given(pivot.a_pq)}",
    ]
    yield Formulas([*products, *_angle(working, step, "αβγ", style)])
    if (data := working.data) and not data.scatter.wide:
        yield Paragraph(
            f"α, β and γ are route one's a{sub(p, p)}, a{sub(q, q)} and a{sub(p, q)} times "
            f"{data.scatter.divisor:,.10g}. That factor cancels in tan 2θ, so both routes turn by the same θ."
        )
    matrix = "M" if not data else "L" if data.scatter.wide else "X̃"
    yield Paragraph(f"The first rows of {matrix}·V: {_recipe('col', p, q)}")
    labels = data.row_numbers if data else range(1, len(working.head) + 1)
    rows = [
        [str(label), given(before[p]), given(before[q]), num(after[p]), num(after[q])]
        for label, before, after in zip(labels, step.rows_before, step.rows_after, strict=True)
    ]
    before, after = step.norms
    rows.append(["norm", *map(num, (before[p], before[q], after[p], after[q]))])
    yield TextTable(["row", f"{a} before", f"{b} before", f"{a} after", f"{b} after"], rows)
    yield grid("G afterwards, which equals JᵀGJ", step.after, num, window, both)
    yield Paragraph("The zero in brackets says that the two columns are now orthogonal. Those with * have changed.")
    yield Formulas([f"column norms √G_jj: {', '.join(num(after[j]) for j in window)}"])
    yield from _running_product(step, style, window)


def _sweep(name: str, step: Step, style: Style) -> Iterator[Block]:
    num, rotations = style.answer, step.event.rotations
    window = style.window([step.before, step.after, step.v])
    yield grid(f"{name} before the sweep", step.before, style.given, window)
    pp, qq, pq = ("a_pp", "a_qq", "a_pq") if name == "A" else "αβγ"
    yield Paragraph(
        f"The sweep makes {counted(len(rotations), 'rotation')}, skipping finished pairs. Each starts from the matrix "
        f"that the one before it left, with tan 2θ = 2·{pq} / ({qq} − {pp})."
    )
    rows = [
        [pair(r.p, r.q), *map(num, (r.a_pp, r.a_qq, r.a_pq, r.theta, r.c, r.s))] for r in rotations[:_ROTATIONS_SHOWN]
    ]
    yield TextTable(["pair", pp, qq, pq, "θ", "c", "s"], rows)
    if len(rotations) > len(rows):
        yield Paragraph(f"{len(rotations) - len(rows):,} more are in --format json.")
    yield grid(f"{name} after the sweep", step.after, num, window)
    yield grid("V", step.v, num, window)
    yield Formulas([f"off-diagonal norm: {num(step.off_norms[0])} before, {num(step.off_norms[1])} after"])
