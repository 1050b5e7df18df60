"""Documents as LaTeX that compiles with the base packages, under pdflatex, xelatex or lualatex."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pca_cli.views.document import Beside, Block, Facts, Formulas, Heading, MatrixView, Paragraph, TextTable
from pca_cli.views.numbers import BLANK
from pca_cli.wording import printable

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,longtable,iftex}
\setcounter{MaxMatrixCols}{30}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
% A character that pdflatex's fonts lack is shown by its code point.
\newcommand{\unichar}[2]{\ifPDFTeX\texttt{[U+#1]}\else#2\fi}
\begin{document}
\raggedright
"""
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "ε": "varepsilon", "θ": "theta", "κ": "kappa", "λ": "lambda"}
_GREEK |= {"μ": "mu", "µ": "mu", "π": "pi", "σ": "sigma", "χ": "chi", "Δ": "Delta", "Λ": "Lambda", "Σ": "Sigma"}
_SIGNS = {"·": "cdot", "×": "times", "≤": "leq", "≥": "geq", "←": "leftarrow", "→": "rightarrow", "∞": "infty"}
_SIGNS |= {"‖": "Vert", "√": "surd", "≈": "approx", "±": "pm", "…": "dots", "\\": "backslash", "~": "sim"}
_MATH = {sign: f"\\{name} " for sign, name in (_GREEK | _SIGNS).items()} | {
    "−": "-",
    "<": "<",
    ">": ">",
    "|": "|",
    "½": r"\tfrac12",
    "°": r"{}^\circ",
    "′": "{}'",
    "X̃": r"\tilde X",
    "x̃": r"\tilde x",
    "x̂": r"\hat x",
    "$": r"\$",
    "✓": r"\surd",
}
_TEXT = {sign: f"\\{sign}" for sign in "&%#_{}"} | {
    "^": r"\^{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "-": "-{}",
    BLANK: r"\rule{4em}{0.4pt}",
}
_SUBSCRIPTS, _SUPERSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₖⱼ", "²ᵀ"
_TOKEN = re.compile(rf"{BLANK}|[Xx][̃̂]|[{_SUBSCRIPTS}]+(?:,[{_SUBSCRIPTS}]+)?|(?<![\w-])-(?=\d)|[^\w ]|_|[^\x00-\x7f]")
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
_COLUMNS = 7  # of numbers, that fit across a page


def escape(text: str) -> str:
    return _TOKEN.sub(_token, printable(text))


def _token(match: re.Match[str]) -> str:
    token = match[0]
    if token == "-" and match.string[match.end() :][:1].isdigit() and not match.string[: match.start()][-1:].isalnum():
        return "$-$"
    if token[0] in _SUBSCRIPTS + _SUPERSCRIPTS:
        return f"${{}}{'_' if token[0] in _SUBSCRIPTS else '^'}{{{unicodedata.normalize('NFKC', token)}}}$"
    if token in _MATH:
        return f"${{{_MATH[token]}}}$"
    letter, *accents = list(unicodedata.normalize("NFD", token))
    if token.isascii() or token in "ßæÆøØ" or (letter.isascii() and len(accents) == 1 and accents[0] in _ACCENTS):
        return _TEXT.get(token, token)
    return "".join(rf"\unichar{{{ord(character):04X}}}{{{character}}}" for character in token)


def render(blocks: Iterable[Block]) -> Iterator[str]:
    yield _PREAMBLE
    yield from ("\n".join(_lines(block)) + "\n\n" for block in blocks)
    yield "\\end{document}\n"


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield rf"\{'sub' if level > 1 else ''}section*{{{escape(text)}}}"
        case Paragraph(text):
            yield escape(text)
        case Formulas(lines):
            yield from (r"\begin{quote}", " \\\\\n".join(map(escape, lines)), r"\end{quote}")
        case Facts(pairs):
            yield r"\begin{tabular}{@{}lp{0.75\linewidth}}"
            yield from (rf"\textbf{{{escape(key)}}} & {escape(value)} \\" for key, value in pairs.items())
            yield r"\end{tabular}"
        case TextTable():
            yield from _table(block)
        case MatrixView():
            yield from _grid(block)
        case Beside(left, right):
            yield from (line for inner in (*left, *right) for line in (*_lines(inner), ""))


def _table(table: TextTable) -> Iterator[str]:
    left, width = table.text_columns, len(table.columns)
    for start in range(left, max(width, left + 1), _COLUMNS):
        part = [*range(left), *range(start, min(start + _COLUMNS, width))]
        alignment = "".join("r" if left <= j < width - table.text_last else "l" for j in part)
        head, *rows = (" & ".join(escape(row[j]) for j in part) + r" \\" for row in (table.columns, *table.rows))
        yield from (rf"\begin{{longtable}}[l]{{{alignment}}}", head, r"\hline\endhead", *rows, r"\end{longtable}")


def _grid(grid: MatrixView) -> Iterator[str]:
    def cell(i: int, j: int) -> str:
        form = {"pivot": r"\boxed{{{}}}", "changed": "{}^*", None: "{}"}[grid.marks.get((i, j))]
        return form.format(rf"\text{{{escape(grid.cells[i][j])}}}")

    rows = (" & ".join(cell(i, j) for j in range(len(row))) for i, row in enumerate(grid.cells))
    yield from (escape(grid.title) + r"\nopagebreak", r"\[ \begin{bmatrix}", " \\\\\n".join(rows), r"\end{bmatrix} \]")
