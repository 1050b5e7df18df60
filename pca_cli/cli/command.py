"""The decorator that gives a command its shared options, and puts it inside the error boundary."""

import inspect
import sys
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Annotated, Any

import typer

from pca_cli.cli.boundary import boundary
from pca_cli.cli.options import SHARED, option
from pca_cli.errors import UsageError
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.spec import STDIO, Input, ReadSpec, SelectSpec

Command = Callable[..., None]

_FILES = typer.Argument(
    metavar="[FILE]...",
    help="Text, gzip, xlsx, Parquet or .npy; - is stdin. Several are one table.",
    show_default=False,
)
# A model has settled these. A smaller -k is still possible.
_SETTLED = {field.name for field in fields(FitSpec)} - {"k"} | {"weights"}


def command(without: Collection[str] = (), iris_by_default: bool = False) -> Callable[[Command], Command]:
    """Flatten each dataclass parameter into options, apart from the fields in `without`, and rebuild it on the call."""

    def decorate(function: Command) -> Command:
        own = inspect.signature(function).parameters
        groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
        flat = [_parameter("context", typer.Context)]
        for name, parameter in own.items():
            if name in groups:
                flat += _flattened(groups[name], without)
            elif name != "command_line":
                flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        if "form" in own:
            flat.append(_parameter("json", Annotated[bool, option("--json", None, "Short for --format json.")], False))

        @wraps(function)
        def call(context: typer.Context, **values: Any) -> None:
            with boundary():
                given = {
                    name for name in values if getattr(context.get_parameter_source(name), "name", "") != "DEFAULT"
                }
                _check(values, given)
                if not values["files"]:
                    values["files"] = _default_files(iris_by_default and not values.get("matrix"))
                built = {name: _built(group, values, without) for name, group in groups.items()}
                built |= {"command_line": ["pcactl", *context.obj]} if "command_line" in own else {}
                function(**built, **values)

        call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        return call

    return decorate


def _parameter(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _flattened(group: Any, without: Collection[str]) -> list[inspect.Parameter]:
    if group is Input:
        files = _parameter("files", Annotated[list[str] | None, _FILES], None)
        return [files, *_flattened(ReadSpec, without), *_flattened(SelectSpec, without)]
    parameters = []
    for field in fields(group):
        if field.name not in without:
            kind, default = (list[str] | None, None) if field.default == () else (field.type, field.default)
            parameters.append(_parameter(field.name, Annotated[kind, option(*SHARED[field.name])], default))
    return parameters


def _built(group: Any, values: dict[str, Any], without: Collection[str]) -> Any:
    if group is Input:
        return Input(values.pop("files"), _built(ReadSpec, values, without), _built(SelectSpec, values, without))
    taken = {field: values.pop(field.name) for field in fields(group) if field.name not in without}
    return group(**{f.name: tuple(value or ()) if f.default == () else value for f, value in taken.items()})


def _check(values: dict[str, Any], given: set[str]) -> None:
    if values.pop("json", False):
        if "form" in given and values["form"] != "json":
            raise UsageError(f"--json and --format {values['form']} contradict each other.\nGive one of them.")
        values["form"] = "json"
    if values.get("model") is not None:
        # Without transposing, the model also picks the columns.
        picking = set() if values.get("transpose") else {"columns", "exclude"}
        if clashes := sorted(given & (_SETTLED | picking)):
            flags = ", ".join(SHARED[name][0].strip(" /") for name in clashes)
            raise UsageError(
                f"{flags} cannot be used with --model, which has settled that.\nLeave it out, or fit again."
            )


def _default_files(iris: bool) -> list[str]:
    if iris:
        from pca_cli.tables.containers import bundled_iris

        return [bundled_iris()]
    return [] if sys.stdin is None or sys.stdin.isatty() else [STDIO]
