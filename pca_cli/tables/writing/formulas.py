"""Text that a spreadsheet would run."""

import re

from pca_cli.tables.spec import FORMULA


def defused(cell: str) -> str:
    """The cell, after an apostrophe if it would be taken for a formula."""
    return f"'{cell}" if re.match(FORMULA, cell) else cell
