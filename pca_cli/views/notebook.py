"""A result's table in a notebook."""

from html import escape
from typing import Any

from pca_cli.views.numbers import NumberFormat

_ROWS, _COLUMNS = 60, 30


def html_table(frame: Any) -> str:
    def cell(value: object) -> str:
        return NumberFormat()(value) if value is None or isinstance(value, float) else escape(str(value))

    shown = frame[:_ROWS, :_COLUMNS]
    head = "".join(f"<th>{escape(name)}</th>" for name in shown.columns)
    body = "".join("<tr>" + "".join(f"<td>{cell(value)}</td>" for value in row) + "</tr>" for row in shown.iter_rows())
    cut = "" if shown.shape == frame.shape else f"<p>Of {frame.height:,} × {frame.width:,}: see to_polars().</p>"
    # The classes keep MathJax from reading a name's $ as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{cut}'
    )
