"""The rows over their limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from pca_cli.analysis.outliers import Limits
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import counted
from pca_cli.workflow.monitoring import Outliers

_SHOWN = 20


@dataclass(slots=True)
class _Flagged:
    row: int
    name: str | None
    t2: float
    q: float
    top_features: list[str]
    t2_features: list[str]


def as_json(found: Outliers) -> dict[str, Any]:
    monitor, features = found.monitor, np.array(found.monitor.model.features, object)
    figures = (found.t2, found.q, features[found.q_features], features[found.t2_features])
    return {
        **_limits(monitor.limits),
        "excluded_rows_limits": monitor.unfitted_limits and _limits(monitor.unfitted_limits),
        "alpha": monitor.alpha,
        "k": monitor.model.k,
        "new_rows": monitor.new_rows,
        "rows_scored": found.scored,
        "rows_not_scored": found.unscored,
        "flagged": list(
            map(_Flagged, found.rows.tolist(), found.names or repeat(None), *(f.tolist() for f in figures))
        ),
    }


def _limits(limits: Limits) -> dict[str, Any]:
    return {"t2_limit": limits.t2, "q_limit": limits.q, "q_method": limits.q_method}


def document(found: Outliers, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"Outliers in {found.monitor.rows.table.name}", 1)
    yield from findings(found, num)


def findings(found: Outliers, num: NumberFormat) -> Iterator[Block]:
    monitor, limits = found.monitor, found.monitor.limits
    over = [f"{int((ratio > 1).sum()):,} over {name}" for name, ratio in (("T²", found.t2_ratio), ("Q", found.q_ratio))]
    pairs = {
        "Rows": f"{found.scored:,} {'new ' * monitor.new_rows}scored on {counted(monitor.model.k, 'component')}"
        + f", and {found.unscored:,} that could not be" * bool(found.unscored),
        "T² limit": f"{num(limits.t2)} (Hotelling's)" if limits.t2 else "none: there are too few rows for this k",
        "Q limit": f"{num(limits.q)} ({limits.q_method})" if limits.q else limits.q_method,
        "Flagged": f"{len(found.rows):,}: {' and '.join(over)}. At α = {monitor.alpha:g}, chance alone puts about "
        f"{monitor.alpha * found.scored:,.0f} over each",
    }
    if other := monitor.unfitted_limits:
        pairs["Unfitted"] = (
            f"rows have the limits of new ones: T² {num(other.t2) or 'none'}, Q {num(other.q) or 'none'}"
        )
    yield Facts(pairs)
    rows = []
    for i in found.worst(_SHOWN):
        by_q = found.q_ratio[i] > found.t2_ratio[i]
        features = [monitor.model.features[j] for j in (found.q_features if by_q else found.t2_features)[i]]
        t2, q = (num(v[i]) + " *"[int(r[i] > 1)] for v, r in ((found.t2, found.t2_ratio), (found.q, found.q_ratio)))
        rows.append([f"{found.rows[i]} {found.names[i] if found.names else ''}".strip(), t2, q, ", ".join(features)])
    if rows:
        yield TextTable(["row", "T² ", "Q ", "mostly from"], rows, text_last=True)
        rest = f" These are the worst {len(rows)}; all are in --format csv and --json." * (len(rows) < len(found.rows))
        yield Paragraph(f"* is over the limit.{rest}")
