"""The flag and help of each shared option. Types and defaults come from the dataclass that owns the field."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pca_cli.errors import UsageError

READING, SELECTING, PREPARING, FITTING, OUTPUT = "Reading", "Selecting", "Preparing, in this order", "Fitting", "Output"


@dataclass(frozen=True)
class Display:
    digits: int = 6
    quiet: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.digits <= 17:
            raise UsageError(f"--digits must be from 0 to 17, not {self.digits}.")


@dataclass(frozen=True)
class Flag:
    names: str  # separated by |, and empty for a positional argument
    value: str | None
    text: str
    panel: str = OUTPUT


_PANELS: dict[str, dict[str, tuple[str, str | None, str]]] = {
    READING: {
        "sep": ("--sep", "CHAR", "The separator: one character, tab or space."),
        "decimal": ("--decimal", "MARK", "The decimal mark: . or ,"),
        "header": ("--header/--no-header", None, "Whether the first row names the columns."),
        "skip_rows": ("--skip-rows", "N", "Skip the first N lines."),
        "encoding": ("--encoding", "NAME", "The text encoding, such as cp1252."),
        "na": ("--na", "TOKEN", "Also count this cell as missing. May be repeated."),
        "sheet": ("--sheet", "NAME", "The workbook's sheet, by name or position."),
    },
    SELECTING: {
        "columns": ("--columns", "COLS", "Fit only these: names, globs, positions, 2-14 or first:last."),
        "exclude": ("--exclude", "COLS", "Carry these columns, and do not fit them."),
        "label": ("--label", "COL", "Carry this column, and colour plots by it."),
        "supplementary": ("--supplementary", "COLS", "Describe these columns, and do not fit them."),
        "weights": ("--weights", "COL", "Count each row as often as this column says."),
        "transpose": ("--transpose", None, "The file's columns are the samples."),
        "exclude_rows": ("--exclude-rows", "ROWS", "Project these rows, and do not fit them."),
        "samples": ("--samples", "FILE", "Join more carried columns by row name."),
        "categorical": ("--categorical", "COLS", "Fit these columns as categories."),
        "matrix": ("--matrix/--no-matrix", None, "The file is itself a matrix, or is rows though it looks like one."),
    },
    PREPARING: {
        "missing": ("--missing", "HOW", "For missing cells: drop the row (default), mean, iterative or error."),
        "normalize": ("--normalize", "HOW", "Scale each row: total (to a million), l2 or snv."),
        "log2": ("--log2", None, "Take log2(x + 1)."),
        "top": ("--top", "N", "Keep the N features of most variance."),
        "center": ("--center/--no-center", None, "Subtract the mean (default), or do not."),
        "standardize": ("--standardize", None, "Divide each feature by its sd."),
    },
    FITTING: {
        "route": ("--route", "ROUTE", "auto (default), evd (the covariance) or svd (the data)."),
        "k": ("-k", "N", "Keep N components. Default 2."),
        "variance": ("--variance", "SHARE", "Keep the fewest that reach this share, such as 0.95."),
        "ddof": ("--ddof", "N", "Divide by n − N. Default 0; R and scikit-learn use 1."),
        "whiten": ("--whiten", None, "Scale the scores to unit variance."),
        "order": ("--order", "ORDER", "The pivot order: largest or cyclic."),
        "tol": ("--tol", "X", "The relative tolerance. Default 1e-12."),
        "max_rounds": ("--max-rounds", "N", "Fail if round N has not converged."),
        "warm_start": ("--warm-start/--no-warm-start", None, "Above 64 columns, start from LAPACK's basis (default)."),
    },
    OUTPUT: {
        "keep": ("--keep", "COLS", "Write only these carried columns, or none."),
        "raw_text": ("--raw-text", None, "Put no apostrophe before spreadsheet formulas."),
        "digits": ("--digits", "N", "Decimals shown to people. Default 6."),
        "quiet": ("-q|--quiet", None, "No notes and no progress."),
    },
    "Drawing": {
        "pcs": ("--pcs", "I,J", "The components to draw, such as 2,3."),
        "marker": ("--marker", "COL", "Shape the points by this column."),
        "ellipses": ("--ellipses", None, "Draw each group's 95% ellipse."),
        "annotate": ("--annotate", "COL", "Name the points by this column."),
        "shape": ("--shape", "HxW", "Each row is an image this high and wide, such as 8x8."),
        "alpha": ("--alpha", "RATE", "The false-alarm rate of each outlier limit. Default 0.05."),
        "dpi": ("--dpi", "N", "Dots per inch. Default 300."),
    },
}
SHARED = {name: Flag(*entry, panel) for panel, entries in _PANELS.items() for name, entry in entries.items()}

Format = Literal["table", "json", "csv", "markdown", "latex"]
FormatOption = Annotated[Format, Flag("--format", "FORMAT", "table (default), json, csv, markdown or latex.")]
RowsOption = Annotated[
    str, Flag("-o|--output", "PATH", "Write here, not to stdout: .csv, .tsv, .gz, .parquet or .npy.")
]
ModelOption = Annotated[str | None, Flag("--model", "PATH", "Use this saved model, and fit nothing.", FITTING)]
PlotsOption = Annotated[
    str | None, Flag("--plots", "DIR", "Draw convergence, scores and variance here, as SVG and PNG.")
]
