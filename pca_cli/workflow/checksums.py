"""What a study was made from, by file name and checksum. No folder is named, since a report gets shared."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pca_cli.pca.model_file import encode
from pca_cli.sparse_block import SparseBlock
from pca_cli.tables.sources.formats import bundled_iris
from pca_cli.tables.spec import IRIS, STDIO
from pca_cli.workflow.study import Study


@dataclass(frozen=True)
class Origin:
    role: str
    name: str
    sha256: str
    of: str = ""  # what was summed, where that is not the file's bytes


def file_name(path: str | os.PathLike[str]) -> str:
    return os.path.basename(os.path.abspath(path))


def origins(study: Study, model: Any) -> list[Origin]:
    """`model` is the saved model's path, the model itself, or None."""
    found = [_of_path("Data", item) for item in study.data.data]
    if None in found:
        found = [_of_numbers(study)]
    found.append(_of_path("Samples", study.data.select.samples))
    if model is not None:
        name = file_name(model) if isinstance(model, str | os.PathLike) else "a model in memory"
        found.append(_of_path("Model", model) or Origin("Model", name, hashlib.sha256(encode(study.model)).hexdigest()))
    return list(filter(None, found))


def _of_path(role: str, item: Any) -> Origin | None:
    """None for what cannot be read again, such as a pipe."""
    if not isinstance(item, str | os.PathLike) or item == STDIO:
        return None
    path = Path(bundled_iris() if os.fspath(item) == IRIS and not os.path.lexists(item) else item)
    if path.is_file():
        return Origin(role, file_name(path), _digest(path))
    if path.is_dir():
        parts = "".join(f"{_digest(part)}\n" for part in sorted(path.rglob("*")) if part.is_file())
        return Origin(role, file_name(path), hashlib.sha256(parts.encode()).hexdigest(), "its files' checksums")
    return None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of_numbers(study: Study) -> Origin:
    if not study.has_rows:
        return Origin(
            "Data", study.source, hashlib.sha256(study.model.eigenvalues.tobytes()).hexdigest(), "its eigenvalues"
        )
    digest = hashlib.sha256()
    for batch in study.rows.again().batches:
        values = _cells(batch.values, batch.start) if isinstance(batch.values, SparseBlock) else batch.values
        digest.update(np.ascontiguousarray(values, "<f8").data)
    return Origin("Data", study.source, digest.hexdigest(), "its numbers")


def _cells(block: SparseBlock, start: int) -> Any:
    """The row, column and value of each stored cell."""
    cells = block.stored.sorted_indices().tocoo()
    return np.column_stack([start + cells.row, cells.col, cells.data])
