"""A whole trace, as a page for the opening, each round and the result. Pages are made only as they are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from pca_cli.analysis.working import Conclusion, Step, Working, steps
from pca_cli.views.document import Block
from pca_cli.views.trace import closing
from pca_cli.views.trace.opening import opening, title
from pca_cli.views.trace.rounds import round_blocks
from pca_cli.views.trace.style import Style


def pages(workings: Sequence[Working], shown: range, style: Style, half_width: int) -> Iterator[list[Block]]:
    lead: list[Block] = [title(workings)]
    if shown.start == 1:
        yield [*lead, *opening(workings, style)]
        lead = []
    history: list[list[list[str]]] = [[] for _ in workings]
    last: dict[int, Step] = {}
    for number, found in enumerate(islice(zip_longest(*map(steps, workings)), shown[-1]), 1):
        current = {i: step for i, step in enumerate(found) if step}
        last |= current
        for i, step in current.items():
            history[i].append(closing.progress_row(workings[i], step, style.answer))
        if number in shown:
            pairs = [(workings[i], step) for i, step in current.items()]
            yield [*lead, *round_blocks(pairs, style, replace(style, width=half_width))]
            # On a worksheet, each later round starts from the student's own answers.
            lead, style = [], style.as_answers()
    ending: list[Block] = []
    for i, working in enumerate(workings):
        ending += closing.convergence(working, history[i])
        if solution := last[i].event.solution:
            ending += closing.conclusion(working, Conclusion.of(working, solution), style)
    yield ending
