"""The numbers and names that the page's script draws and saves."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.colors import to_hex

from pca_cli.analysis.ellipses import LEAST_ROWS, prediction_radius
from pca_cli.analysis.loadings import find_loadings, level_centroids
from pca_cli.jacobi.arrays import Matrix
from pca_cli.plots.cloud import marker_of
from pca_cli.plots.labels import axis_title
from pca_cli.plots.outliers import SQUASHED
from pca_cli.plots.spec import PlotSpec
from pca_cli.plots.style import palette
from pca_cli.tables.spec import FORMULA
from pca_cli.views import fit
from pca_cli.workflow.colouring import Gradient, Groups
from pca_cli.workflow.monitoring import Outliers
from pca_cli.workflow.reporting import Findings, RowFindings

Json = dict[str, Any]

# A table of up to this many numbers keeps all 16 digits, in 1.6 MB. A larger one keeps 7.
_DOUBLES_UP_TO = 150_000
_MOST_COLOURINGS = 16
MOST_FLAGGED = 100_000
_SHADES = 64
_SINGLE = np.finfo(np.float32)


def payload(found: Findings, spec: PlotSpec, components: list[int], stem: str) -> Json:
    """Within `drawing`, whose colours it takes."""
    model, supplementary = found.view.model, found.view.supplementary
    scaled, correlations = (find_loadings(model, kind, supplementary) for kind in ("scaled", "correlation"))
    groups = {f"{one.column}={level}": at for one in supplementary for level, at in (one.centroids or {}).items()}
    return {
        "stem": stem,
        "formula": FORMULA.removeprefix("(?s)"),
        "palette": palette(),
        "shades": [to_hex(shade) for shade in colormaps[rcParams["image.cmap"]](np.linspace(0, 1, _SHADES))],
        "components": model.names,
        "titles": [axis_title(model, j) for j in range(model.k)],
        "opening": {
            "components": components,
            "equal": not spec.free_axes,
            "ellipses": spec.ellipses,
            "centroids": spec.centroids,
            "names": bool(spec.annotate or spec.names),
        },
        "features": {
            "names": model.features,
            "levels": model.preparation.levels.count,
            "loadings": _columns(scaled.values),
            "supplementary": correlations.supplementary,
            "correlations": _columns(np.vstack([correlations.values, correlations.supplementary_values]), exact=False),
        },
        "levels": [(name, at.tolist()) for name, at in (level_centroids(model) | groups).items()],
        "rows": found.rows and _rows(found.rows),
        "tables": _tables(found),
    }


def _packed(values: np.ndarray, form: str) -> Json:
    return {"packed": form, "bytes": base64.b64encode(np.ascontiguousarray(values, f"<{form}").data).decode()}


def _columns(values: Matrix, exact: bool = True) -> list[Json]:
    sizes = np.fmax.reduce(abs(values), axis=0, initial=0)
    in_range = ((sizes < _SINGLE.max) & ((sizes == 0) | (sizes > _SINGLE.tiny / _SINGLE.eps))).all()
    form = "f4" if in_range and (not exact or values.size > _DOUBLES_UP_TO) else "f8"
    return [_packed(column, form) for column in values.T]


def _rows(rows: RowFindings) -> Json:
    points, limits = rows.points, rows.outliers.monitor.limits
    assert points.distances is not None
    first = [one for one in (points.colours, points.shapes, points.dates) if one]
    columns = list({one.title: one for one in (*first, *points.columns, *first[::-1])}.values())[:_MOST_COLOURINGS]
    over = points.distances[:, 2:] > 1
    return {
        "numbers": _packed(points.rows, "u4"),
        "nameColumn": points.name_column,
        "names": None if points.names is None else points.names.to_list(),
        "namesTell": points.names_tell,
        "unscored": list(points.unscored.items()),
        "scores": _columns(points.scores),
        "distances": _columns(points.distances[:, :2], exact=False),
        "flags": _packed(over[:, 0] + 2 * over[:, 1], "u1"),
        "limits": [limits.t2, limits.q],
        "squashed": SQUASHED,
        "columns": [_colouring(one, len(columns)) for one in columns],
        "colour": points.colours and points.colours.title,
        "shapes": points.shapes and _colouring(points.shapes, 1),
        "radius": prediction_radius(len(points.rows)),
        "leastForEllipse": LEAST_ROWS,
    }


def _colouring(column: Groups | Gradient, among: int) -> Json:
    if isinstance(column, Groups):
        count = len(column.names)
        return {
            "title": column.title,
            "names": column.names,
            "codes": _packed(column.codes, "u1"),
            "markers": [marker_of(group, count) for group in range(count)],
            "radii": [prediction_radius(size) for size in np.bincount(column.codes).tolist()],
        }
    if column.dates:  # a browser counts milliseconds
        return {"title": column.title, "dates": True, "values": _packed(np.rint(column.values * 86_400) * 1000, "f8")}
    exact = 4 * among * len(column.values) <= _DOUBLES_UP_TO
    return {"title": column.title, "values": _columns(column.values[:, None], exact)[0]}


def _tables(found: Findings) -> Json:
    """Those that the script cannot put together from what it draws."""
    tables, names = {"variances": _by_rows(fit.as_rows(found.study.model))}, found.view.model.names
    if found.rows:
        tables["flagged-rows"] = _flagged(found.rows.outliers)
    rows: list[Sequence[object]] = [["column", "quantity", "level", *names]]
    for one in found.view.associations:
        rows.append([one.column, "r2" if one.centroids is None else "eta2", "", *one.r2.tolist()])
        rows.append([one.column, "p", "", *(None if np.isnan(p) else p for p in one.p.tolist())])
        rows += [[one.column, "mean score", level, *at.tolist()] for level, at in (one.centroids or {}).items()]
    return tables | {"associations": _by_rows(rows)}


def _by_rows(rows: Iterable[Sequence[object]]) -> Json:
    header, *body = rows
    return {"header": header, "columns": list(zip(*body, strict=True))}


def _flagged(found: Outliers) -> Json:
    worst, features = found.worst(MOST_FLAGGED), np.array(found.monitor.model.features, object)
    by_t2, by_q = found.t2_ratio[worst], found.q_ratio[worst]
    causes = np.where((by_q > by_t2)[:, None], found.q_causes.features[worst], found.t2_causes.features[worst])
    table: Json = {"row": _packed(found.rows[worst], "u4")}
    if found.names:
        table["name"] = [found.names[i] for i in worst.tolist()]
    table |= {"T2": _packed(found.t2[worst], "f8"), "Q": _packed(found.q[worst], "f8")}
    table["flag"] = np.array(["", "T2", "Q", "T2+Q"])[(by_t2 > 1) + 2 * (by_q > 1)].tolist()
    table["set_aside"] = np.where(found.set_aside[worst], "yes", "no").tolist()
    table |= {f"cause_{place}": features[column].tolist() for place, column in enumerate(causes.T, 1)}
    return {"header": list(table), "columns": list(table.values())}
