"""Users' names, cut to fit a figure."""

from collections.abc import Sequence
from itertools import takewhile

from pca_cli.pca.model import Model
from pca_cli.wording import printable


def short(name: str, most: int = 26) -> str:
    """Long names lose their middle, since they often differ only at the end."""
    name = printable(name).strip()
    return name if len(name) <= most else f"{name[: most * 3 // 5]}…{name[-(most - most * 3 // 5 - 1) :]}"


def short_names(names: Sequence[str], most: int = 26) -> list[str]:
    """Shortened together, so that they can still be told apart."""
    shown = [short(name, most) for name in names]
    if len(set(shown)) < len(set(names)):
        # Survey questions share their opening and their ending, so those go first.
        words = [name.split() for name in names]
        start = _shared(words)
        end = _shared([some[start:][::-1] for some in words])
        cores = (" ".join(some[start : len(some) - end]) for some in words)
        before, after = ("…" if cut else "" for cut in (start, end))
        shown = [short(before + core + after, most) for core in cores]
    if len(set(shown)) < len(set(names)):
        shown = [f"{short(text, most - 4)} ({j + 1})" for j, text in enumerate(shown)]
    return shown


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """The number of leading words that all have in common."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def axis_title(model: Model, component: int) -> str:
    return f"{model.names[component]} ({model.shares[component]:.2%})"
