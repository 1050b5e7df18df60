"""The phrases that messages, reports and figures share."""

import re
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def printable(text: str) -> str:
    """A cell may hold a line break, or an escape sequence that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text)


def component_name(index: int, rotated: bool = False) -> str:
    """`index` counts from 0."""
    return f"{'RC' if rotated else 'PC'}{index + 1}"


def natural_order(name: str) -> tuple[str, str]:
    """A sort key under which `b2` comes before `B10`."""
    return re.sub("[0-9]+", lambda run: run[0].zfill(20), name.lower()), name
