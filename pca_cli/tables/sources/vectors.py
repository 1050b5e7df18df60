"""A column of lists of numbers, as embeddings are stored, counts as that many columns."""

import shlex
from collections import Counter
from collections.abc import Sequence

from pca_cli.errors import DataError

_EVEN = 0.9  # with this share of one length, the other lists are faults and not the column's nature


def vector_length(lengths: Sequence[int]) -> int:
    """The length that the first lists have in common, or 0."""
    length, count = Counter(lengths).most_common(1)[0] if lengths else (0, 0)
    return length if count >= _EVEN * len(lengths) else 0


def spread_names(title: str, length: int | None) -> list[str]:
    return [f"{title}_{i + 1}" for i in range(length)] if length else [title]


def uneven_list(place: str, title: str, length: int, usual: int) -> DataError:
    return DataError(
        f'{place}, column "{title}": the list has {length} numbers, and the others have {usual}.\n'
        f"Make them all one length, or use --exclude {shlex.quote(title + '_*')}."
    )
