"""The rules for k, and the recommendation."""

from collections.abc import Iterator
from typing import Any

from pca_cli.analysis.choosing import Choice
from pca_cli.views.document import Block, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import component_name, counted

_FIRST, _LAST = 8, 12  # components shown: the leading ones, and those around the recommendation
_RULES = {
    "variance": ("variance target", "reaches {target:g}% of the variance"),
    "kaiser": ("Kaiser", "λ above the mean"),
    "broken_stick": ("broken stick", "λ above a random split of the total"),
    "parallel": ("parallel analysis", "λ above the 95th percentile of noise"),
    "gavish_donoho": ("Gavish-Donoho", "σ above ω(β) times the median σ"),
    "mle": ("Minka's MLE", "most evidence; needs more rows than features"),
    "sufficiency": ("sufficiency test", "λ above chance, given the earlier ones"),
}


def as_json(choice: Choice) -> dict[str, Any]:
    return {key: getattr(choice, key) for key in (*_RULES, "recommended", "share", "reason", "target", "thresholds")}


def as_rows(choice: Choice) -> list[list[object]]:
    return [["rule", "k"], *([key, getattr(choice, key)] for key in (*_RULES, "recommended"))]


def rules(choice: Choice) -> Iterator[Block]:
    counts = {key: getattr(choice, key) for key in _RULES}
    rows = [
        [name, "n/a" if counts[key] is None else str(counts[key]), test.format(target=100 * choice.target)]
        for key, (name, test) in _RULES.items()
    ]
    yield TextTable(["rule", "k", "keeps"], rows, text_last=True)
    percent = "over 99.9%" if 0.999 < choice.share < 1 else f"{choice.share:.1%}"
    share = f", with {percent} of the variance" if choice.recommended else ""
    yield Paragraph(f"Recommended: {counted(choice.recommended, 'component')}{share}, since {choice.reason}.")


def document(choice: Choice, source: str, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"How many components of {source} to keep", 1)
    columns = {"λ": choice.eigenvalues, "broken stick": choice.sticks}
    columns |= {} if choice.noise is None else {"noise, 95%": choice.noise}
    columns |= {} if choice.sufficiency is None or choice.thresholds is None else {"sufficiency": choice.thresholds}
    end = min(len(choice.eigenvalues), max(choice.recommended + 2, _FIRST))
    rows = [
        [component_name(j), *(num(column[j]) if j < len(column) else "" for column in columns.values())]
        for j in range(end)
        if j < _FIRST or j >= end - _LAST
    ]
    yield TextTable(["", *columns], rows)
    yield from rules(choice)
