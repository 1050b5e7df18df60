"""Options that commands share. Typer sees each field of a group as a parameter of its own."""

import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from pca_cli.api.options import DEFAULT_DIGITS, Digits, check_digits, group
from pca_cli.cli.boundary import boundary
from pca_cli.errors import DataError, UsageError
from pca_cli.options import OUTPUT, Help, Option, Options, offered
from pca_cli.plots.spec import Kind
from pca_cli.tables.spec import STDIO

Format = Literal["table", "json", "csv", "markdown", "latex"]

RowsOutput = Annotated[
    str,
    typer.Option(
        "-o", "--output", metavar="PATH", show_default=False, rich_help_panel=OUTPUT,
        help="Write here, not to stdout: .csv, .tsv, .gz, .parquet or .npy.",
    ),
]  # fmt: skip

_POSITIONAL = {
    "kind": Annotated[Kind, typer.Argument(metavar="KIND", show_choices=False, help=f"{', '.join(get_args(Kind))}.")],
    "data": Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", show_default=False, help="A table, or - for stdin. Several are one table."),
    ],
}


def output_option(text: str, *flags: str, value: str = "PATH") -> Any:
    return typer.Option(
        *flags or ("-o", "--output"), metavar=value, help=text, show_default=False, rich_help_panel=OUTPUT
    )


PlotsFolder = Annotated[
    str | None, output_option("Draw convergence, scores and variance here, as SVG and PNG.", "--plots", value="DIR")
]


@group
class Messages(Options):
    quiet: Annotated[bool, Help(OUTPUT, None, "No notes and no progress.", "-q|--quiet")] = False


@group
class Display(Messages):
    format: Annotated[Format | None, Help(OUTPUT, "FORMAT", "table (default), json, csv, markdown or latex.")] = None
    json: Annotated[bool, Help(OUTPUT, None, "Short for --format json.")] = False
    digits: Digits = DEFAULT_DIGITS

    def check(self) -> None:
        check_digits(self.digits)
        if self.json and self.format not in (None, "json"):
            raise UsageError(f"--json and --format {self.format} contradict each other.\nGive one of them.")

    @property
    def form(self) -> Format:
        return "json" if self.json else self.format or "table"


def with_groups(*, stdin: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Spread each `Options` parameter into its fields, and run the command inside the error boundary.

    With `stdin`, a pipe is read where no file is named. A parameter of the command's own hides an option of its name.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = dict(inspect.signature(command).parameters)
        groups = {
            name: p.annotation
            for name, p in own.items()
            if inspect.isclass(p.annotation) and issubclass(p.annotation, Options)
        }
        own = {name: p.replace(kind=p.KEYWORD_ONLY) for name, p in own.items() if name not in groups}

        def spread(**values: Any) -> None:
            with boundary():
                piped = (stdin or values.get("matrix")) and sys.stdin is not None and not sys.stdin.isatty()
                values["data"] = _expanded(values["data"] or ([STDIO] if piped else [])) or ()
                built = {}
                for name, kind in groups.items():
                    given = {
                        key: values[key]
                        for key in offered(kind)
                        if key not in own and values[key] not in (None, [], ())
                    }
                    built[name] = kind.of(given, *(values[key] for key in _positional(kind)))
                command(**built, **{name: values[name] for name in own})

        parameters = {}
        for kind in groups.values():
            for name in _positional(kind):
                default = None if name == "data" else inspect.Parameter.empty
                parameters[name] = inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=_POSITIONAL[name]
                )
            parameters |= {name: _parameter(option) for name, option in offered(kind).items()}
        spread.__doc__ = command.__doc__
        vars(spread)["__signature__"] = inspect.Signature(list((parameters | own).values()))
        return spread

    return decorate


def _expanded(names: list[str]) -> list[str]:
    """cmd and PowerShell leave patterns to the program. A name that exists is no pattern."""
    files = []
    for name in names:
        if os.path.lexists(name) or not set(name) & set("*?["):
            files.append(name)
            continue
        from glob import glob

        # Brackets are more often part of a folder's name than a choice of characters.
        if not (found := glob(name.replace("[", "[[]")) or glob(name)):
            raise DataError(f"No file matches {name}.\nCheck the path.")
        files += sorted(found)
    return files


def _positional(kind: type[Options]) -> list[str]:
    return [field.name for field in fields(kind) if not field.kw_only]


def _parameter(option: Option) -> inspect.Parameter:
    """Its default is None, so that only what the user gave is passed on."""
    kind, about = option.kinds[0], option.help
    kind = list[str] if get_origin(kind) is tuple else str if kind is Any else kind
    info = typer.Option(
        *option.flag.split("|"),
        metavar=about.value or " ",
        help=about.text,
        rich_help_panel=about.panel,
        show_default=False,
    )
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, info]
    )
