"""Results for programs: JSON and CSV at full precision, never through Rich."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from pca_cli.tables.spec import FORMULA

_ENCODER = msgspec.json.Encoder(enc_hook=lambda array: array.tolist())


def json_line(value: Any) -> bytes:
    """NaN and infinities become null."""
    return _ENCODER.encode(value) + b"\n"


def csv_text(rows: Iterable[Sequence[object]]) -> bytes:
    text, formula = io.StringIO(), re.compile(FORMULA)
    safe = ([f"'{cell}" if isinstance(cell, str) and formula.match(cell) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue().encode()
