"""Text that was written for the command's user, for a reader who has neither the command nor the author's folders."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse, takewhile

from pca_cli.views.document import Block, Facts, Paragraph

_FLAG = re.compile(r'(?<![\w"-])(?:--[a-z][a-z0-9-]+|-k\b)')
_OPTION = re.compile(f"{_FLAG.pattern}|`pcactl")
_ELSEWHERE = re.compile(r"in --(?:format csv|json)(?: and --json)?")
_SENTENCE = re.compile(r"(?<=\.) (?=[A-Z`-])")
_CLAUSE = re.compile(r"(?=; |[:,] (?:so |or )?(?:use|give|try) )")


@dataclass(frozen=True)
class Rewording:
    paths: Mapping[str, str]  # each with its file's name

    def without_folders(self, text: str) -> str:
        for path in sorted(self.paths, key=len, reverse=True):
            if os.path.dirname(path):
                text = text.replace(path.rstrip("/" + os.sep), self.paths[path])
        return text

    def __call__(self, text: str) -> str:
        """An option in the opening clause is a fact, and is put in words. Later, it is advice, and goes."""
        text = _ELSEWHERE.sub("in the saved table", self.without_folders(text))
        if not _OPTION.search(text):
            return text
        first, *later = _SENTENCE.split(text)
        opening, *clauses = _CLAUSE.split(first)
        kept = opening + "".join(takewhile(lambda clause: not _OPTION.search(clause), clauses))
        said = _FLAG.sub(lambda flag: f"the author's “{flag[0].lstrip('-')}” setting", kept)
        if not text.endswith("."):
            return said
        sentences = [said[0].upper() + said[1:] if kept[0] == "-" else said, *filterfalse(_OPTION.search, later)]
        return " ".join(sentence.rstrip(".") + "." for sentence in sentences)

    def blocks(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Tables hold the users' own names, and are left as they are."""
        for block in blocks:
            if isinstance(block, Paragraph):
                yield replace(block, text=self(block.text))
            elif isinstance(block, Facts):
                yield Facts({key: self(value) for key, value in block.pairs.items()})
            else:
                yield block
