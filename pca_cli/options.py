"""Groups of options. Each field gives its type, default and help once, for the command line and for Python alike."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

from pca_cli.errors import UsageError

G = TypeVar("G", bound="Options")

READING, SELECTING, PREPARING, FITTING, OUTPUT = "Reading", "Selecting", "Preparing, in this order", "Fitting", "Output"

# What other tools call our options.
_SYNONYMS = {
    "n_components": "k",
    "ncp": "k",
    "rank": "k",
    "nfactors": "k",
    "svd_solver": "route",
    "solver": "route",
    "scale": "standardize",
    "with_std": "standardize",
    "with_mean": "center",
    "max_iter": "max_rounds",
    "sample_weight": "weights",
    "delimiter": "sep",
    "na_values": "na",
    "usecols": "columns",
    "n_obs": "sample_size",
}

if TYPE_CHECKING:

    class Items(tuple[str, ...]):
        """Given as one name or position, or several, and read as a tuple of strings."""

        def __get__(self, instance: object, owner: object) -> tuple[str, ...]: ...
        def __set__(self, instance: object, value: str | float | Iterable[str | float] | None) -> None: ...

    class Item:
        """Given as a name, a position or a path, and read as a string."""

        def __get__(self, instance: object, owner: object) -> str | None: ...
        def __set__(self, instance: object, value: str | int | os.PathLike[str] | None) -> None: ...
else:
    Items, Item = tuple[str, ...], str | None

NO_ITEMS: Any = ()
NO_ITEM: Any = None


@dataclass(frozen=True)
class Help:
    panel: str
    value: str | None  # what stands for the value, such as N; None for a switch
    text: str
    flag: str | None = None  # where it is not the option's own name
    least: int | None = None


@dataclass(frozen=True)
class Option:
    name: str
    annotation: Any
    default: Any
    help: Help

    @property
    def flag(self) -> str:
        return self.help.flag or "--" + self.name.replace("_", "-")

    @property
    def kinds(self) -> tuple[Any, ...]:
        return get_args(self.annotation) if get_origin(self.annotation) in (Union, UnionType) else (self.annotation,)

    def checked(self, value: Any) -> Any:
        """The value as the option's own type."""
        kind, least = self.kinds[0], self.help.least
        if hasattr(value, "dtype") and hasattr(value, "tolist"):  # numpy's and pandas' own types
            value = value.tolist()
        if kind is Any or (value is None and NoneType in self.kinds):
            return value
        number = isinstance(value, Real) and not isinstance(value, bool)
        if get_origin(kind) is tuple:
            items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            items = [] if value is None else list(items)
            if all(isinstance(item, str | Real) and not isinstance(item, bool) for item in items):
                return tuple(map(str, items))
            wanted = "a name or a position, or a list of them"
        elif get_origin(kind) is Literal:
            if isinstance(value, str) and value in get_args(kind):
                return value
            wanted = f"one of {' '.join(get_args(kind))}" if "," in get_args(kind) else _one_of(get_args(kind))
        elif kind is bool:
            if isinstance(value, bool):
                return value
            wanted = "True or False"
        elif kind is int:
            if number and isinstance(value, Integral) and (least is None or int(value) >= least):
                return int(value)
            wanted = "a whole number" if least is None else f"a whole number from {least} up"
        elif kind is float:
            if number:
                return float(value)
            wanted = "a number"
        elif isinstance(value, str | os.PathLike) or (number and isinstance(value, Integral)):
            return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
        else:
            wanted = "text"
        raise UsageError(f"{self.flag.split('/')[0]} must be {wanted}, not {value!r}.")


def _one_of(words: Iterable[str]) -> str:
    return f"one of {', '.join(words)}"


@dataclass(frozen=True, repr=False, eq=False)
class Options:
    """A field that is `Annotated` with its `Help` is an option. A subclass adds its own rules in `check`."""

    without: ClassVar[tuple[str, ...]] = ()  # inherited options that have no meaning here

    def __post_init__(self) -> None:
        for name, option in offered(type(self)).items():
            if (value := getattr(self, name)) is not option.default:
                object.__setattr__(self, name, option.checked(value))
        for group in reversed(type(self).__mro__):
            if rules := vars(group).get("check"):
                rules(self)

    def check(self) -> None:
        """Raise UsageError for values that are out of range, or that contradict each other."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], *positional: Any) -> Self:
        for name in keywords.keys() - offered(cls).keys():
            import difflib

            meant = [_SYNONYMS[name]] if _SYNONYMS.get(name) in offered(cls) else []
            meant = meant or ([] if name in cls.without else difflib.get_close_matches(name, offered(cls), 1))
            way_out = f"Did you mean {meant[0]!r}?" if meant else f"The options are {', '.join(offered(cls))}."
            raise UsageError(f"There is no option {name!r} here.\n{way_out}")
        return cls(*positional, **keywords)

    def changed(self, plain: Self, *names: str) -> dict[str, str]:
        """The flag of each of these options, or of any, that differs from `plain`."""
        options = offered(type(self))
        differing = (name for name in names or options if getattr(self, name) != getattr(plain, name))
        return {name: options[name].flag.split("/")[-(getattr(self, name) is False)] for name in differing}

    def part(self, group: type[G]) -> G:
        """One of the groups that these options were put together from."""
        return group(**{name: getattr(self, name) for name in offered(group)})


def offered(group: type[Options]) -> dict[str, Option]:
    if group not in _OFFERED:
        _OFFERED[group] = {
            field.name: Option(field.name, get_args(field.type)[0], field.default, get_args(field.type)[-1])
            for field in fields(group)
            if field.name not in group.without and isinstance((get_args(field.type) or [None])[-1], Help)
        }
    return _OFFERED[group]


_OFFERED: dict[type[Options], dict[str, Option]] = {}
