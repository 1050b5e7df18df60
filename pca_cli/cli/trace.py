import re
import sys
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Annotated, Literal

import click

from pca_cli.cli.command import command
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.options import (
    Display,
    Flag,
    Format,
)
from pca_cli.cli.showing import emit, show
from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.settings import Angle
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.tables.spec import Input

if TYPE_CHECKING:
    from pca_cli.analysis.working import Working

_TRACING = "Tracing"
_EXPORT_WIDTH = 90


@command(without=["route", "whiten", "warm_start"], iris_by_default=True)
def trace(
    data: Input,
    spec: FitSpec,
    display: Display,
    rounds: Annotated[str | None, Flag("--round", "N|A-B", "Show only these rounds.", _TRACING)] = None,
    routes: Annotated[
        Literal["evd", "svd", "both"], Flag("--route", "ROUTE", "evd (default), svd or both.", _TRACING)
    ] = "evd",
    angle: Annotated[Angle, Flag("--angle", "RULE", "atan2 (default), or small for |θ| ≤ 45°.", _TRACING)] = "atan2",
    step: Annotated[bool, Flag("--step", None, "Move through the rounds by key.", _TRACING)] = False,
    check: Annotated[
        str | None, Flag("--check", "ANSWERS", "Mark your own round, such as theta=1.172,c=0.3883.", _TRACING)
    ] = None,
    blank: Annotated[bool, Flag("--blank", None, "Hide the answers, to make a worksheet.", _TRACING)] = False,
    form: Annotated[
        Literal["table", "json", "markdown", "latex"],
        Flag("--format", "FORMAT", "table (default), json (a line a round), markdown or latex."),
    ] = "table",
) -> None:
    """Show the solver's working, round by round. With no file, use iris.

    Example: pcactl trace --round 1
    """
    from pca_cli.workflow.replay import open_replay
    from pca_cli.workflow.tracing import chosen_rounds, set_out

    wanted = _read_rounds(rounds or ("1" if check is not None else None))
    _refuse(blank and (form == "json" or check is not None), "--blank makes a worksheet, so not with JSON or --check.")
    _refuse(step and (form != "table" or not sys.stdout.isatty()), "--step needs a terminal, and no other --format.")
    if check is not None:
        one_rotation = wanted and len(wanted) == 1 and routes != "both" and spec.order != "cyclic" and not step
        _refuse(not one_rotation, "--check marks one rotation: one --round, one --route, and the largest order.")
    table = open_replay(data)
    chosen: list[Route] = ["evd", "svd"] if routes == "both" else [routes]
    with progress(display, table):
        workings, notes = set_out(table, spec, chosen, angle, bool(data.select.matrix))
        shown = chosen_rounds(workings, wanted)
    tell(display, notes)
    if check is not None:
        _mark(workings[0], shown.start, check, display, form)
    elif form == "json":
        _show_events(workings, shown)
    else:
        _show_pages(workings, shown, display, form, blank, step)


def _refuse(condition: object, message: str) -> None:
    if condition:
        raise UsageError(message)


def _read_rounds(text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise UsageError(f"--round takes a round from 1 up, or a range such as 2-5; not {text!r}.")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _show_events(workings: list["Working"], shown: range) -> None:
    from pca_cli.views.machine import json_line
    from pca_cli.views.trace.rounds import as_json

    rounds = islice(zip_longest(*(working.rounds() for working in workings)), shown.start - 1, shown[-1])
    emit(json_line(as_json(w, event)) for events in rounds for w, event in zip(workings, events, strict=True) if event)


def _show_pages(
    workings: list["Working"], shown: range, display: Display, form: Format, blank: bool, step: bool
) -> None:
    from pca_cli.views.figures import Figures
    from pca_cli.views.pager import page_through
    from pca_cli.views.terminal import Terminal, column_width
    from pca_cli.views.trace.pages import pages
    from pca_cli.views.trace.style import Style

    terminal = Terminal()
    width, half = (terminal.width, column_width(terminal.width)) if form == "table" else (_EXPORT_WIDTH, _EXPORT_WIDTH)
    made = pages(workings, shown, Style(Figures(display.digits), Figures(display.digits, blank), width), half)
    if step:
        page_through(terminal, made, click.getchar)
    else:
        show(form, chain.from_iterable(made))


def _mark(working: "Working", number: int, answers: str, display: Display, form: Format) -> None:
    from pca_cli.analysis.marking import mark, read_answers
    from pca_cli.analysis.working import steps
    from pca_cli.views.figures import Figures
    from pca_cli.views.trace.closing import marking

    step, num = next(islice(steps(working), number - 1, None)), Figures(display.digits)
    if step.event.converged:
        raise DataError(f"Round {number} finds convergence, and has no rotation to check.\nUse an earlier --round.")
    marks = mark(working, step, read_answers(answers), num.rounding)
    right = all(found.right for found in marks)
    show(form, marking(number, marks, num), lambda: {"round": number, "right": right, "marks": marks})
    if not right:
        raise SystemExit(1)
