"""Results for programs: JSON and CSV at full precision, never through Rich."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from pca_cli.tables.writing.formulas import defused

_ENCODER = msgspec.json.Encoder(enc_hook=lambda array: array.tolist())


def json_line(value: Any) -> bytes:
    """NaN and infinities become null."""
    return _ENCODER.encode(value) + b"\n"


def csv_text(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [defused(c) if isinstance(c, str) else c for c in row] for row in rows
    )
    return text.getvalue().encode()
