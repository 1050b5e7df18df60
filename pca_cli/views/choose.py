"""The rules for k, and the recommendation."""

from collections.abc import Iterator
from typing import Any

from pca_cli.analysis.choosing import Choice
from pca_cli.views.document import Block, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import component_name, counted

_RULES = {
    "variance": ("variance target", "reaches {target:g}% of the variance"),
    "kaiser": ("Kaiser", "λ above the mean"),
    "broken_stick": ("broken stick", "λ above a random split of the total"),
    "parallel": ("parallel analysis", "λ above the 95th percentile of noise"),
    "gavish_donoho": ("Gavish-Donoho", "σ above ω(β) times the median σ"),
    "mle": ("Minka's MLE", "most evidence; needs more rows than features"),
}


def as_json(choice: Choice) -> dict[str, Any]:
    return {key: getattr(choice, key) for key in (*_RULES, "recommended", "reason", "target")}


def as_rows(choice: Choice) -> list[list[object]]:
    return [["rule", "k"], *([key, getattr(choice, key)] for key in (*_RULES, "recommended"))]


def rules(choice: Choice) -> Iterator[Block]:
    counts = {key: getattr(choice, key) for key in _RULES}
    rows = [
        [name, "n/a" if counts[key] is None else str(counts[key]), test.format(target=100 * choice.target)]
        for key, (name, test) in _RULES.items()
    ]
    yield TextTable(["rule", "k", "keeps"], rows, text_last=True)
    yield Paragraph(f"Recommended: {counted(choice.recommended, 'component')}, since {choice.reason}.")


def document(choice: Choice, source: str, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"How many components of {source} to keep", 1)
    columns = {"λ": choice.eigenvalues, "broken stick": choice.sticks}
    columns |= {} if choice.noise is None else {"noise, 95%": choice.noise}
    shown = range(min(len(choice.eigenvalues), max(choice.recommended + 2, 8)))
    yield TextTable(
        ["", *columns], [[component_name(j), *(num(column[j]) for column in columns.values())] for j in shown]
    )
    yield from rules(choice)
