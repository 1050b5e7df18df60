"""The decorator that turns a typed function into a command, with its shared options, inside the error boundary."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click

from pca_cli.cli.boundary import boundary
from pca_cli.cli.options import SHARED, Flag
from pca_cli.errors import UsageError
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import STDIO, Input, ReadSpec, SelectSpec

_FILES = "FILE is text, gzip, xlsx, Parquet or .npy, and - is stdin. Several files are one table."
_JSON = Flag("--json", None, "Short for --format json.")
# A model has settled these. A smaller -k is still possible.
_SETTLED = {field.name for field in fields(FitSpec)} - {"k"} | {"weights"}


class _Grouped(click.Command):
    flags: dict[str, Flag]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        panels = defaultdict(list)
        for parameter in self.params:
            if record := isinstance(parameter, click.Option) and parameter.get_help_record(ctx):
                panels[self.flags[str(parameter.name)].panel].append(record)
        for panel, records in panels.items():
            with formatter.section(panel):
                formatter.write_dl(records, col_max=24)


def command(
    without: Collection[str] = (), iris_by_default: bool = False
) -> Callable[[Callable[..., None]], click.Command]:
    """A dataclass parameter becomes an option for each field that is not in `without`, and is rebuilt on the call.

    Any other parameter is `Annotated` with its Flag.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        own = inspect.signature(function).parameters
        groups = {name: parameter.annotation for name, parameter in own.items() if is_dataclass(parameter.annotation)}
        specs = [spec for group in groups.values() for spec in _flattened(group) if spec[0] not in without]
        specs += [
            (n, p.annotation.__origin__, p.annotation.__metadata__[0], p.default)
            for n, p in own.items()
            if n not in groups
        ]
        specs += [("json", bool, _JSON, False)] if "form" in own else []

        def call(**values: Any) -> None:
            source = click.get_current_context().get_parameter_source
            with boundary():
                _check(
                    values, given={name for name in values if source(name) is click.core.ParameterSource.COMMANDLINE}
                )
                values["files"] = values["files"] or _default_files(iris_by_default and not values.get("matrix"))
                built = {name: _built(group, values) for name, group in groups.items()}
                function(**built, **values)

        files = click.Argument(["files"], nargs=-1, metavar="[FILE]...", type=click.Path(readable=False))
        summary, example = inspect.getdoc(function).split("\n\n")  # type: ignore[union-attr]
        made = _Grouped(
            function.__name__,
            callback=call,
            params=[*(_parameter(*spec) for spec in specs), files],
            help="\n\n".join(
                [summary, f"\b\n{example}", *(flag.text for _, _, flag, _ in specs if not flag.names), _FILES]
            ),
            short_help=summary,
        )
        made.flags = {name: flag for name, _, flag, _ in specs}
        return made

    return decorate


def _flattened(group: Any) -> Iterator[tuple[str, Any, Flag, Any]]:
    for part in (ReadSpec, SelectSpec) if group is Input else (group,):
        yield from ((field.name, field.type, SHARED[field.name], field.default) for field in fields(part))


def _parameter(name: str, kind: Any, flag: Flag, default: Any) -> click.Parameter:
    many = get_origin(kind) is tuple
    if many or get_origin(kind) in (Union, UnionType):
        kind = next(inner for inner in get_args(kind) if inner is not NoneType)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    elif flag.value in ("PATH", "FILE", "DIR"):
        kind = click.Path(readable=False)  # for shell completion; whoever opens the path checks it
    if not flag.names:
        return click.Argument([name], type=kind, metavar=flag.value)
    given: dict[str, Any] = {"required": True} if default is inspect.Parameter.empty else {"default": default}
    given |= {"is_flag": True} if kind is bool else {"type": kind, "multiple": many, "metavar": flag.value}
    return click.Option([name, *flag.names.split("|")], help=flag.text, **given)


def _built(group: Any, values: dict[str, Any]) -> Any:
    if group is Input:
        return Input(values.pop("files"), _built(ReadSpec, values), _built(SelectSpec, values))
    return group(**{field.name: values.pop(field.name) for field in fields(group) if field.name in values})


def _check(values: dict[str, Any], given: set[str]) -> None:
    if values.pop("json", False):
        if "form" in given and values["form"] != "json":
            raise UsageError(f"--json and --format {values['form']} contradict each other.\nGive one of them.")
        values["form"] = "json"
    if values.get("model") is not None:
        # Without transposing, the model also picks the columns.
        picking = set() if values.get("transpose") else {"columns", "exclude"}
        if clashes := sorted(given & (_SETTLED | picking)):
            flags = ", ".join(SHARED[name].names for name in clashes)
            raise UsageError(f"{flags} cannot be used with --model, which has settled that.\nLeave it out, or refit.")


def _default_files(iris: bool) -> list[str]:
    if iris:
        from pca_cli.tables.sources.formats import bundled_iris

        return [bundled_iris()]
    return [] if sys.stdin is None or sys.stdin.isatty() else [STDIO]
