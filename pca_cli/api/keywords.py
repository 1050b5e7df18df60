"""A function of a group of options, as a function of their keywords."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from pca_cli.options import Options, offered

P = ParamSpec("P")
G = TypeVar("G", bound=Options)
R = TypeVar("R")
G_contra = TypeVar("G_contra", bound=Options, contravariant=True)
R_co = TypeVar("R_co", covariant=True)


class Function(Protocol[P, G_contra, R_co]):
    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R_co: ...

    def run(self, options: G_contra, /) -> R_co:
        """The same, for options that are already checked."""


def with_keywords(group: Callable[P, G]) -> Callable[[Callable[[G], R]], Function[P, G, R]]:
    """Editors see the group's own signature, and `help` also gives each option's text."""
    kind = cast(type[G], group)
    positional = [field for field in fields(kind) if not field.kw_only]
    parameter = inspect.Parameter

    def decorate(run: Callable[[G], R]) -> Function[P, G, R]:
        def function(*args: Any, **keywords: Any) -> R:
            named = [keywords.pop(field.name) for field in positional[len(args) :] if field.name in keywords]
            return run(kind.of(keywords, *args, *named))

        options = offered(kind).values()
        parameters = [
            parameter(
                f.name, parameter.POSITIONAL_OR_KEYWORD, default=parameter.empty if f.default is MISSING else f.default
            )
            for f in positional
        ]
        parameters += [
            parameter(o.name, parameter.KEYWORD_ONLY, default=o.default, annotation=o.annotation) for o in options
        ]
        listing = "\n".join(f"{o.name}\n{textwrap.indent(o.help.text, '    ')}" for o in options)
        function.__name__, function.__qualname__, function.__module__ = run.__name__, run.__name__, "pca_cli"
        function.__doc__ = f"{inspect.getdoc(run)}\n\nOptions\n-------\n{listing}"
        vars(function).update(run=run, __signature__=inspect.signature(run).replace(parameters=parameters))
        return cast(Function[P, G, R], function)

    return decorate
