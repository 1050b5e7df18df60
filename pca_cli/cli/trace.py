import re
import sys
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pca_cli.api.options import TRACING, TraceOptions, group
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Display, with_groups
from pca_cli.cli.showing import emit, show_document
from pca_cli.errors import DataError, UsageError
from pca_cli.options import OUTPUT, Help
from pca_cli.pca.spec import Route

if TYPE_CHECKING:
    from pca_cli.analysis.working import Working

_EXPORT_WIDTH = 90


@group
class TraceDisplay(Display):
    format: Annotated[
        Literal["table", "json", "markdown", "latex"] | None,
        Help(OUTPUT, "FORMAT", "table (default), json (a line a round), markdown or latex."),
    ] = None
    round: Annotated[str | None, Help(TRACING, "N|A-B", "Show only these rounds.")] = None
    step: Annotated[bool, Help(TRACING, None, "Move through the rounds by key.")] = False
    answers: Annotated[
        str | None, Help(TRACING, "ANSWERS", "Mark your own round, such as theta=1.172,c=0.3883.", "--check")
    ] = None
    blank: Annotated[bool, Help(TRACING, None, "Hide the answers, to make a worksheet.")] = False


@with_groups(stdin=False)
def trace(
    options: TraceOptions,
    display: TraceDisplay,
    route: Annotated[
        Literal["evd", "svd", "both"],
        typer.Option(
            "--route", metavar="ROUTE", help="evd (default), svd or both.", show_default=False, rich_help_panel=TRACING
        ),
    ] = "evd",
) -> None:
    """Show the solver's working, round by round. With no file, use iris.

    Example: pcactl trace --round 1
    """
    from pca_cli.api import trace as api
    from pca_cli.workflow.tracing import chosen_rounds

    check, form, blank, step = display.answers, display.form, display.blank, display.step
    wanted = _read_rounds(display.round or ("1" if check is not None else None))
    _refuse(blank and (form == "json" or check is not None), "--blank makes a worksheet, so not with JSON or --check.")
    _refuse(step and (form != "table" or not sys.stdout.isatty()), "--step needs a terminal, and no other --format.")
    if check is not None:
        one_rotation = wanted and len(wanted) == 1 and route != "both" and options.order != "cyclic" and not step
        _refuse(not one_rotation, "--check marks one rotation: one --round, one --route, and the largest order.")
    routes: list[Route] = ["evd", "svd"] if route == "both" else [route]
    with progress(display):
        workings, notes = api.workings(options, routes)
        shown = chosen_rounds(workings, wanted)
    tell(display, notes)
    if check is not None:
        _mark(workings[0], shown.start, check, display)
    elif form == "json":
        _show_events(workings, shown)
    else:
        _show_pages(workings, shown, display)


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


def _show_pages(workings: list["Working"], shown: range, display: TraceDisplay) -> None:
    from pca_cli.views.numbers import NumberFormat
    from pca_cli.views.pager import page_through
    from pca_cli.views.terminal import Terminal, column_width
    from pca_cli.views.trace.pages import pages
    from pca_cli.views.trace.style import Style

    terminal, form, blank = Terminal(), display.form, display.blank
    width, half = (terminal.width, column_width(terminal.width)) if form == "table" else (_EXPORT_WIDTH, _EXPORT_WIDTH)
    made = pages(workings, shown, Style(NumberFormat(display.digits), NumberFormat(display.digits, blank), width), half)
    if display.step:
        page_through(terminal, made, typer.getchar)
    else:
        show_document(chain.from_iterable(made), form)


def _mark(working: "Working", number: int, answers: str, display: Display) -> None:
    from pca_cli.analysis.marking import mark, read_answers
    from pca_cli.analysis.working import steps
    from pca_cli.views.machine import json_line
    from pca_cli.views.numbers import NumberFormat
    from pca_cli.views.trace.closing import marking

    step, num = next(islice(steps(working), number - 1, None)), NumberFormat(display.digits)
    if step.event.converged:
        raise DataError(f"Round {number} finds convergence, and has no rotation to check.\nUse an earlier --round.")
    marks = mark(working, step, read_answers(answers), num.rounding)
    right = all(found.right for found in marks)
    if display.form == "json":
        emit([json_line({"round": number, "right": right, "marks": marks})])
    else:
        show_document(marking(number, marks, num), display.form)
    if not right:
        raise SystemExit(1)
