"""The rows over their limits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pca_cli.analysis.limits import Limits
from pca_cli.analysis.outliers import Causes
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import component_name, counted
from pca_cli.workflow.monitoring import Outliers

_SHOWN = 20
_ENOUGH = 0.8  # of a statistic: once the features named hold this much, the next adds little


def as_json(found: Outliers) -> dict[str, Any]:
    monitor, features = found.monitor, np.array(found.monitor.model.features, object)
    columns = {
        "row": found.rows,
        "name": np.array(found.names, object) if found.names else np.full(len(found.rows), None),
        "t2": found.t2,
        "q": found.q,
        "set_aside": found.set_aside,
    }
    for prefix, causes in (("top", found.q_causes), ("t2", found.t2_causes)):
        columns[f"{prefix}_features"] = features[causes.features]
        columns[f"{prefix}_shares"], columns[f"{prefix}_signs"] = causes.shares, causes.signs
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return {
        **_limits(monitor.limits),
        "excluded_rows_limits": monitor.unfitted_limits and _limits(monitor.unfitted_limits),
        "alpha": monitor.alpha,
        "k": monitor.model.k,
        "new_rows": monitor.new_rows,
        "robust": monitor.model.robust,
        "rows_scored": found.scored,
        "rows_not_scored": found.unscored,
        "set_aside": monitor.set_aside.tolist(),
        "ruled_components": [vars(ruled) for ruled in found.ruled],
        "flagged": [dict(zip(columns, row, strict=True)) for row in rows],
    }


def _limits(limits: Limits) -> dict[str, Any]:
    return {"t2_limit": limits.t2, "t2_method": limits.t2_method, "q_limit": limits.q, "q_method": limits.q_method}


def document(found: Outliers, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"Outliers in {found.monitor.rows.table.name}", 1)
    yield from findings(found, num)


def findings(found: Outliers, num: NumberFormat) -> Iterator[Block]:
    yield _facts(found, num)
    if found.ruled:
        shares = " and ".join(f"{ruled.share:.0%} of {component_name(ruled.component - 1)}" for ruled in found.ruled)
        they = "row that was" if len(found.monitor.set_aside) == 1 else "rows that were"
        yield Paragraph(
            f"The {they} set aside would rule a plain fit, making {shares}. Its components would then describe the "
            "outliers and not the bulk. To fit the bulk in other commands, use --robust."
        )
    if len(found.rows):
        yield from _worst(found, num)


def _facts(found: Outliers, num: NumberFormat) -> Facts:
    monitor, limits, aside = found.monitor, found.monitor.limits, len(found.monitor.set_aside)
    new = "new " if monitor.new_rows else ""
    unscored = f", and {found.unscored:,} that could not be" if found.unscored else ""
    pairs = {"Rows": f"{found.scored:,} {new}scored on {counted(monitor.model.k, 'component')}{unscored}"}
    if not monitor.new_rows:
        robust = f"robust: {counted(aside, 'row')} set aside" if aside else "robust: every row follows the bulk"
        pairs["Fit"] = robust if monitor.model.robust else "plain, so outliers may hide each other"
    pairs["T² limit"] = f"{num(limits.t2)} ({limits.t2_method})" if limits.t2 else limits.t2_method
    pairs["Q limit"] = f"{num(limits.q)} ({limits.q_method})" if limits.q else limits.q_method
    if other := monitor.unfitted_limits:
        pairs["Unfitted"] = (
            f"rows have the limits of new ones: T² {num(other.t2) or 'none'}, Q {num(other.q) or 'none'}"
        )
    over = [f"{int((ratio > 1).sum()):,} over {name}" for name, ratio in (("T²", found.t2_ratio), ("Q", found.q_ratio))]
    rest = f" of the other {found.scored - aside:,} rows" if aside else ""
    pairs["Flagged"] = (
        f"{len(found.rows):,}: {' and '.join(over)}. At α = {monitor.alpha:g}, chance alone puts about "
        f"{monitor.alpha * (found.scored - aside):,.0f}{rest} over each"
    )
    return Facts(pairs)


def _worst(found: Outliers, num: NumberFormat) -> Iterator[Block]:
    rows, aside, worst = [], found.set_aside, found.worst(_SHOWN)
    statistics = ["T² ", "Q "] if found.monitor.limits.q or (found.q_ratio > 0).any() else ["T² "]
    for i in worst:
        causes = found.q_causes if found.q_ratio[i] > found.t2_ratio[i] else found.t2_causes
        t2, q = (num(v[i]) + " *"[int(r[i] > 1)] for v, r in ((found.t2, found.t2_ratio), (found.q, found.q_ratio)))
        names = [f"{found.rows[i]}{'†' if aside[i] else ''}", *([found.names[i]] if found.names else [])]
        rows.append([*names, *[t2, q][: len(statistics)], _causes(causes, i, found.monitor.model.features)])
    heads = ["row", "name"] if found.names else ["row"]
    yield TextTable([*heads, *statistics, "largest shares"], rows, text_columns=len(heads), text_last=True)
    key = ["* is over the limit.", *(["† was set aside."] if aside[worst].any() else [])]
    key.append("The shares are of the statistic that is further over, with ↑ for a cell too high and ↓ too low.")
    if len(rows) < len(found.rows):
        key.append(f"These are the worst {len(rows)}; all are in --format csv and --json.")
    yield Paragraph(" ".join(key))


def _causes(causes: Causes, i: int, features: tuple[str, ...]) -> str:
    shares = causes.shares[i]
    shown = range(min(int(np.searchsorted(np.cumsum(shares), _ENOUGH)) + 1, len(shares)))
    return ", ".join(
        f"{features[causes.features[i, j]]} {'↑' if causes.signs[i, j] > 0 else '↓'}{_percent(shares[j])}"
        for j in shown
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else f"{share:.1%}"
