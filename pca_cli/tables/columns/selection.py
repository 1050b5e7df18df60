"""Lists of columns or rows as users type them: names, globs, positions and ranges."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from pca_cli.errors import DataError, UsageError
from pca_cli.wording import listed

_POSITIONS = re.compile(r"(@?)([0-9]{1,18}) *(?:- *([0-9]{1,18}))?")


def fold(name: str) -> str:
    return name.strip().lower()


class _Index:
    """Where each key stands. Only repeated keys get a list, since a transposed table can have a million names."""

    def __init__(self, keys: list[str], positions: list[int]) -> None:
        self._last, self._earlier = dict(zip(keys, positions, strict=True)), defaultdict[str, list[int]](list)
        if len(self._last) < len(keys):
            for key, position in zip(keys, positions, strict=True):
                if self._last[key] != position:
                    self._earlier[key].append(position)

    def of(self, key: str) -> list[int]:
        return [*self._earlier.get(key, ()), self._last[key]] if key in self._last else []


class Names:
    """Named things to choose among. The names may be sparse, and the count unknown, as for the rows of a stream."""

    def __init__(self, names: Sequence[str] | Mapping[int, str], noun: str = "column", count: int | None = None):
        self.names = names if isinstance(names, Mapping) else dict(enumerate(names))
        self._count, self._noun = count if isinstance(names, Mapping) else len(names), noun

    @cached_property
    def _exact(self) -> "_Index":
        return _Index(list(self.names.values()), list(self.names))

    @cached_property
    def _folded(self) -> "_Index":
        return _Index(list(map(fold, self.names.values())), list(self.names))

    def named(self, name: str) -> list[int]:
        return self._exact.of(name) or self._folded.of(fold(name))

    def items(self, lists: Sequence[str]) -> Iterator[str]:
        """Split at commas, but not those within a name."""
        for text in lists:
            parts = text.split(",")
            while parts:
                size = next((n for n in range(min(len(parts), 8), 1, -1) if self.named(",".join(parts[:n]))), 1)
                if (item := ",".join(parts[:size])).strip():
                    yield item
                parts = parts[size:]

    def select(self, lists: Sequence[str], option: str) -> list[int]:
        return list(dict.fromkeys(j for item in self.items(lists) for j in self.find(item, option)))

    def find(self, item: str, option: str) -> Sequence[int]:
        found, match = self.named(item), _POSITIONS.fullmatch(item := item.strip())
        if found:
            if match and self._noun == "row" and not (match[1] or match[3]):
                self._check_one_meaning(item, found, option)
            return found
        if match:
            return self._by_position(match[2], match[3], bool(match[1]), option)
        for colon in re.finditer(":", item):
            first, last = self.named(item[: colon.start()]), self.named(item[colon.end() :])
            if first and last:
                return first if first == last else range(min(first[0], last[0]), max(first[-1], last[-1]) + 1)
        if re.search(r"[*?\[]", item):
            for key in (str, fold):
                if found := [j for j, name in self.names.items() if fnmatchcase(key(name), key(item))]:
                    return found
        import difflib

        known = {fold(name): name for name in self.names.values()}
        missed = next((end for end in item.split(":") if not self.named(end)), item)
        nearest = difflib.get_close_matches(fold(missed), known, 1, 0.5)
        hint = f'Did you mean "{known[nearest[0]]}"?' if nearest else f"There are {listed(list(known.values()))}."
        raise DataError(f'{option}: no {self._noun} matches "{item}".\n{hint if known else "Give positions."}')

    def _check_one_meaning(self, item: str, named: list[int], option: str) -> None:
        if named != [int(item) - 1] and 1 <= int(item) <= (self._count or 0):
            raise UsageError(
                f"{option} {item} is the name of row {named[0] + 1}, and the position of another.\n"
                f"For the name, write {item}:{item}. For the position, write @{item}."
            )

    def _by_position(self, first: str, last: str | None, sure: bool, option: str) -> range:
        low, high = sorted((int(first), int(last or first)))
        one, other = self.named(first), self.named(last) if last else []
        if one and other and not sure and sorted(one + other) != [low - 1, high - 1]:
            raise UsageError(
                f"{option} {first}-{last} could be positions or names, since both ends name {self._noun}s.\n"
                f"For the names, write {first}:{last}. For the positions, write @{first}-{last}."
            )
        if low < 1 or (self._count is not None and high > self._count):
            extent = "start at 1" if self._count is None else f"run from 1 to {self._count}"
            raise DataError(f"{option}: there is no {self._noun} {low if low < 1 else high}.\nPositions {extent}.")
        return range(low - 1, high)


def select_one(item: str, names: Sequence[str], option: str, noun: str = "column") -> int:
    found = Names(names, noun).find(item, option)
    if len(found) > 1:
        raise UsageError(f'{option} takes one {noun}, and "{item}" matches {listed([names[j] for j in found])}.')
    return found[0]
